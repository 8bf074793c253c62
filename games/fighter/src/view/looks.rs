//! What each character wears on its skeleton.

use instep::view::*;

use super::ink::{Brush, INK};
use super::pose::{LEAD, REAR};
use super::skeleton::{Bone, Build, Limb, Skeleton};
use crate::rules::{Character, Fight, Fighter, SEATS};

#[derive(Clone, Copy, Debug)]
pub struct Palette {
    skin: Color,
    hair: Color,
    cloth: Color,
    armour: Color,
    /// Scarves and sashes.
    pub trim: Color,
    /// Shots, trails and auras.
    pub energy: Color,
}

const fn palette([skin, hair, cloth, armour, trim, energy]: [u32; 6]) -> Palette {
    const fn hex(rgb: u32) -> Color {
        Color::from_hex(rgb)
    }
    Palette {
        skin: hex(skin),
        hair: hex(hair),
        cloth: hex(cloth),
        armour: hex(armour),
        trim: hex(trim),
        energy: hex(energy),
    }
}

/// A way to draw a character.
pub struct Look {
    pub build: Build,
    /// The second is for the right-hand seat when both play the same character.
    palettes: [Palette; 2],
    /// Where its ribbons hang from, how wide each is, and in which colour.
    pub ribbons: fn(&Skeleton, &Palette) -> [(Point, f32, Color); 2],
    head: fn(&mut Brush, Bone, &Palette),
    trunk: fn(&mut Brush, Bone, &Palette),
    arm: fn(&mut Brush, Limb, &Palette),
    leg: fn(&mut Brush, Limb, &Palette),
}

/// In the order of the roster; further characters take these in turn.
const LOOKS: [Look; 2] = [kestrel::LOOK, basalt::LOOK];

impl Look {
    pub fn of(character: Handle<Character>) -> &'static Self {
        &LOOKS[usize::from(character.index()) % LOOKS.len()]
    }

    pub fn first_palette(&self) -> Palette {
        self.palettes[0]
    }

    /// Draws from the far side of the body to the near.
    pub fn draw(&self, brush: &mut Brush, skeleton: &Skeleton, palette: &Palette) {
        (self.arm)(brush, skeleton.arms[LEAD], palette);
        (self.leg)(brush, skeleton.legs[LEAD], palette);
        (self.leg)(brush, skeleton.legs[REAR], palette);
        (self.trunk)(brush, skeleton.trunk, palette);
        (self.head)(brush, skeleton.head, palette);
        (self.arm)(brush, skeleton.arms[REAR], palette);
    }
}

impl Palette {
    pub fn of(fighter: &Fighter, world: &World<Fight>) -> Self {
        let is_twin = |(_, first): (_, &Fighter)| {
            first.seat != fighter.seat && first.character == fighter.character
        };
        Look::of(fighter.character).palettes
            [usize::from(world.of_seat(SEATS[0]).is_some_and(is_twin))]
    }
}

/// Slender, with a ponytail, a long scarf and wide trousers.
mod kestrel {
    use super::*;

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
}

/// Huge, with a horned mask and fists of glowing stone.
mod basalt {
    use super::*;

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
}
