//! What each character wears on its skeleton.

mod basalt;
mod kestrel;

use instep::view::*;

use super::ink::Brush;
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

/// Where a scarf or a sash hangs from, its width and its colour.
type Ribbon = (Point, f32, Color);

/// A way to draw a character.
pub struct Look {
    pub build: Build,
    /// The second is for the right-hand seat when both play the same character.
    palettes: [Palette; 2],
    pub ribbons: fn(&Skeleton, &Palette) -> [Ribbon; 2],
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
