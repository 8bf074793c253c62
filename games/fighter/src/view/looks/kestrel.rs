//! Slender, with a ponytail, a long scarf and wide trousers.

use instep::view::*;

use super::{Look, Palette, palette};
use crate::view::ink::{Brush, INK};
use crate::view::skeleton::{Bone, Build, Limb};

pub const LOOK: Look = Look {
    build: Build {
        scale: 1.05,
        shoulders: 8.0,
        arm_bone: 28.0,
        neck: point(2.0, 18.0),
    },
    palettes: [
        palette([0xf5bf98, 0xeef4ff, 0x12b5b0, 0x232c63, 0xff3d54, 0x6ff3ff]),
        palette([0xc98a5e, 0x38265c, 0xf4ecdf, 0x8f2447, 0xffc233, 0xc9ff6b]),
    ],
    ribbons: |body, colors| {
        [
            (body.trunk.at(-6.0, 51.0), 5.0, colors.trim),
            (body.head.at(-10.0, 13.0), 4.2, colors.hair),
        ]
    },
    head,
    trunk,
    arm,
    leg,
};

fn head(brush: &mut Brush, head: Bone, colors: &Palette) {
    brush.ball(head.at(-2.0, 2.5), 11.5, colors.hair);
    brush.flesh(
        head.at(2.0, 0.0),
        head.at(6.0, -7.5),
        [9.5, 4.5],
        colors.skin,
    );
    brush.ink();
    brush.plate(
        head.all([(3.0, 1.2), (10.4, -0.2), (9.6, -3.2), (5.0, -2.8)]),
        WHITE,
    );
    brush.plate(
        head.all([(7.0, 0.5), (9.6, 0.0), (9.2, -3.0), (7.2, -3.0)]),
        colors.armour,
    );
    brush.plate(
        head.all([(1.5, 2.4), (11.0, 0.6), (10.8, -0.6), (2.6, 0.6)]),
        INK,
    );
    brush.paint();
    brush.flesh(
        head.at(-3.0, -11.5),
        head.at(6.5, -10.5),
        [5.0, 3.8],
        colors.trim,
    );
    brush.ink();
    brush.plate(
        head.all([(-2.0, 13.5), (8.0, 11.5), (17.0, 2.5), (2.0, 6.0)]),
        colors.hair,
    );
    brush.plate(
        head.all([(-5.0, 10.0), (4.0, 8.0), (-1.5, -6.0)]),
        colors.hair,
    );
    brush.plate(
        head.all([(-6.0, 12.0), (6.0, 11.0), (12.0, 15.0)]),
        colors.hair,
    );
    brush.ink();
    brush.flesh(
        head.at(-11.0, 10.0),
        head.at(-7.5, 14.0),
        [2.0, 2.0],
        colors.trim,
    );
    brush.ink();
}

fn trunk(brush: &mut Brush, trunk: Bone, colors: &Palette) {
    brush.plate(
        trunk.all([(-10.0, 12.0), (10.0, 12.0), (15.0, -12.0), (-4.0, -6.0)]),
        colors.cloth,
    );
    brush.plate(
        trunk.all([(-10.0, 12.0), (0.0, 8.0), (-8.0, -10.0), (-24.0, -20.0)]),
        colors.cloth,
    );
    brush.flesh(
        trunk.at(0.0, 16.0),
        trunk.at(1.0, 37.0),
        [8.5, 13.0],
        colors.cloth,
    );
    brush.ink();
    brush.plate(
        trunk.all([(-1.0, 49.0), (3.0, 49.0), (11.0, 27.0), (8.5, 23.0)]),
        colors.hair,
    );
    brush.paint();
    brush.plate(
        trunk.all([(-10.0, 18.0), (9.5, 18.0), (10.5, 10.0), (-11.0, 10.0)]),
        colors.trim,
    );
    brush.flesh(
        trunk.at(-5.0, 51.0),
        trunk.at(6.0, 49.0),
        [5.5, 5.0],
        colors.trim,
    );
    brush.ink();
}

fn arm(brush: &mut Brush, arm: Limb, colors: &Palette) {
    brush.flesh(arm.root, arm.joint, [6.2, 4.4], colors.skin);
    brush.flesh(arm.joint, arm.lower(0.4), [4.4, 4.8], colors.skin);
    brush.flesh(arm.lower(0.4), arm.lower(0.85), [5.4, 4.0], colors.armour);
    brush.flesh(
        arm.end.at(-1.0, 0.0),
        arm.end.at(2.0, 0.0),
        [5.0, 5.8],
        colors.trim,
    );
    brush.ink();
}

fn leg(brush: &mut Brush, leg: Limb, colors: &Palette) {
    brush.flesh(leg.lower(0.4), leg.end.origin, [5.8, 3.8], colors.hair);
    brush.flesh(
        leg.end.at(-1.0, -0.5),
        leg.end.at(13.0, -2.5),
        [4.6, 2.6],
        colors.trim,
    );
    brush.flesh(leg.root, leg.joint, [10.5, 9.0], colors.armour);
    brush.flesh(leg.joint, leg.lower(0.35), [9.0, 8.5], colors.armour);
    brush.ink();
}
