//! Huge, with a horned mask and fists of glowing stone.

use instep::view::*;

use super::{Look, Palette, palette};
use crate::view::ink::{Brush, INK};
use crate::view::skeleton::{Bone, Build, Limb};

pub const LOOK: Look = Look {
    build: Build {
        scale: 1.14,
        shoulders: 17.0,
        arm_bone: 31.0,
        neck: point(7.0, 19.0),
    },
    palettes: [
        palette([0xb86a45, 0xf6ead2, 0x9e1f35, 0x4b4866, 0xffb52e, 0xff8a2a]),
        palette([0x8394c4, 0xffd979, 0x1f6b5c, 0x33304a, 0xf2f2ff, 0xd77bff]),
    ],
    ribbons: |body, colors| {
        [
            (body.trunk.at(-16.0, 10.0), 3.6, colors.trim),
            (body.trunk.at(-15.0, 5.0), 3.0, colors.cloth),
        ]
    },
    head,
    trunk,
    arm,
    leg,
};

fn head(brush: &mut Brush, head: Bone, colors: &Palette) {
    brush.flesh(
        head.at(6.0, 8.0),
        head.at(13.0, 14.0),
        [3.6, 2.6],
        colors.hair,
    );
    brush.flesh(
        head.at(13.0, 14.0),
        head.at(13.0, 24.0),
        [2.6, 0.4],
        colors.hair,
    );
    brush.flesh(
        head.at(0.0, 1.0),
        head.at(3.0, -6.0),
        [10.5, 8.5],
        colors.skin,
    );
    brush.ink();
    brush.plate(
        head.all([
            (-5.0, -4.0),
            (12.0, -6.0),
            (13.0, -13.0),
            (8.0, -23.0),
            (-3.0, -14.0),
        ]),
        colors.hair,
    );
    brush.ink();
    brush.plate(
        head.all([
            (-11.0, -3.0),
            (-9.0, 9.0),
            (0.0, 13.0),
            (10.0, 9.0),
            (14.0, -3.5),
        ]),
        colors.armour,
    );
    brush.ink();
    brush.plate(
        head.all([(1.5, 4.0), (12.0, 1.2), (11.6, -1.0), (4.0, -0.4)]),
        colors.energy,
    );
    brush.plate(
        head.all([(4.0, -9.0), (12.0, -9.0), (11.5, -10.6), (5.0, -10.8)]),
        INK,
    );
    brush.paint();
    glow(head.at(8.0, 1.0), 11.0, colors.energy.with_alpha(0.6));
    brush.flesh(
        head.at(-4.0, 7.0),
        head.at(-11.0, 15.0),
        [4.4, 3.2],
        colors.hair,
    );
    brush.flesh(
        head.at(-11.0, 15.0),
        head.at(-7.0, 27.0),
        [3.2, 0.4],
        colors.hair,
    );
    brush.ink();
}

fn trunk(brush: &mut Brush, trunk: Bone, colors: &Palette) {
    brush.flesh(
        trunk.at(0.0, 14.0),
        trunk.at(0.0, 37.0),
        [16.0, 24.0],
        colors.skin,
    );
    brush.ink();
    brush.flesh(
        trunk.at(-2.0, 37.0),
        trunk.at(14.0, 36.0),
        [10.0, 10.5],
        colors.skin,
    );
    brush.paint();
    for bead in 0..6_u8 {
        let along = f32::from(bead) / 5.0;
        brush.ball(
            trunk.at(-8.0 + along * 32.0, 54.0 - (along * 2.7).sin() * 19.0),
            3.7,
            colors.trim,
        );
        brush.ink();
    }
    brush.plate(
        trunk.all([
            (0.0, 6.0),
            (17.0, 6.0),
            (19.0, -22.0),
            (10.0, -28.0),
            (2.0, -22.0),
        ]),
        colors.armour,
    );
    brush.ink();
    brush.flesh(
        trunk.at(-13.0, 7.0),
        trunk.at(13.0, 6.0),
        [5.5, 5.5],
        colors.trim,
    );
    brush.ink();
}

fn arm(brush: &mut Brush, arm: Limb, colors: &Palette) {
    brush.flesh(arm.root, arm.upper(0.55), [12.0, 10.5], colors.skin);
    brush.flesh(arm.upper(0.55), arm.joint, [10.5, 8.0], colors.skin);
    brush.flesh(arm.joint, arm.lower(0.6), [8.0, 9.0], colors.skin);
    brush.ink();
    brush.flesh(arm.lower(0.3), arm.lower(0.75), [9.5, 11.5], colors.armour);
    brush.ink();
    let fist = arm.end;
    brush.plate(
        fist.all([
            (-8.0, 9.0),
            (2.0, 13.5),
            (12.0, 10.0),
            (14.0, -6.0),
            (5.0, -13.0),
            (-8.0, -10.0),
        ]),
        colors.armour,
    );
    brush.ink();
    let facet = mix_colors(colors.armour, WHITE, 0.22);
    brush.plate(
        fist.all([(-8.0, 9.0), (2.0, 13.5), (12.0, 10.0), (3.0, 3.0)]),
        facet,
    );
    brush.plate(
        fist.all([(-7.0, -1.0), (3.0, 4.0), (3.0, 1.4)]),
        colors.energy,
    );
    brush.plate(
        fist.all([(2.0, 3.6), (12.0, 9.0), (4.0, 1.4)]),
        colors.energy,
    );
    brush.plate(
        fist.all([(2.0, 3.0), (4.6, 3.0), (8.0, -10.0)]),
        colors.energy,
    );
    brush.paint();
    glow(fist.at(3.0, 2.0), 15.0, colors.energy.with_alpha(0.35));
}

fn leg(brush: &mut Brush, leg: Limb, colors: &Palette) {
    brush.flesh(
        leg.lower(0.4),
        leg.end.at(0.0, 3.0),
        [10.0, 7.5],
        colors.armour,
    );
    brush.flesh(
        leg.end.at(-2.0, 1.5),
        leg.end.at(14.0, 0.0),
        [6.5, 5.0],
        colors.armour,
    );
    brush.flesh(leg.root, leg.joint, [15.0, 12.5], colors.cloth);
    brush.flesh(leg.joint, leg.lower(0.25), [12.5, 11.5], colors.cloth);
    brush.ink();
}
