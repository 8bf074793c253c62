//! The colours of each kind of scenery.

use instep::view::*;

use crate::rules::{Scenery, Surface, Track};

pub const CHALK: Color = Color::from_hex(0xf4f1e8);
pub const INK: Color = Color::from_hex(0x1b1d26);
pub const SUNSHINE: Color = Color::from_hex(0xffd23f);
pub const FLAME: Color = Color::from_hex(0xff7a1a);
pub const ICE: Color = Color::from_hex(0x4fd8ff);
pub const SHADOW: Color = Color::new(0.0, 0.02, 0.08, 0.3);

pub struct Palette {
    pub zenith: Color,
    pub low_sky: Color,
    /// Also the colour of the fog.
    pub horizon: Color,
    pub hills: Color,
    pub ground: Color,
    pub verge: Color,
    pub asphalt: Color,
    /// Alternates with white on kerbs and walls.
    pub stripe: Color,
}

const DAY: Palette = Palette {
    zenith: Color::from_hex(0x2f86e0),
    low_sky: Color::from_hex(0x93cdf5),
    horizon: Color::from_hex(0xd3ebee),
    hills: Color::from_hex(0x3f7f96),
    ground: Color::from_hex(0x58a33c),
    verge: Color::from_hex(0x72bd48),
    asphalt: Color::from_hex(0x494d5a),
    stripe: Color::from_hex(0xe23b3b),
};

const DUSK: Palette = Palette {
    zenith: Color::from_hex(0x241c52),
    low_sky: Color::from_hex(0xf08a62),
    horizon: Color::from_hex(0x9a5a7c),
    hills: Color::from_hex(0x33245c),
    ground: Color::from_hex(0x39364f),
    verge: Color::from_hex(0x66607c),
    asphalt: Color::from_hex(0x2e2e42),
    stripe: Color::from_hex(0x19b8c9),
};

impl Palette {
    pub fn of(track: &Track) -> &'static Self {
        match track.scenery {
            Scenery::Fields => &DAY,
            Scenery::City => &DUSK,
        }
    }

    pub fn surface(&self, surface: Surface) -> Color {
        match surface {
            Surface::Asphalt => self.asphalt,
            Surface::Dirt => Color::from_hex(0xb98a55),
            Surface::Wet => Color::from_hex(0x3d5a8a),
            Surface::Verge => self.verge,
            Surface::Oil => Color::from_hex(0x120d1c),
        }
    }
}
