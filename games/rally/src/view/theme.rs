//! The colours, the weather and the plants that a track's `theme` stands for.

use instep::physics3d::Track;
use instep::view::*;

pub const CHALK: Color = Color::from_hex(0xf6f3ea);
pub const INK: Color = Color::from_hex(0x1a1c24);
pub const AMBER: Color = Color::from_hex(0xffc933);
pub const FLAME: Color = Color::from_hex(0xff6a2b);
pub const ICE: Color = Color::from_hex(0x5fd4ff);
pub const MINT: Color = Color::from_hex(0x4be08a);

#[derive(Clone, Copy, PartialEq)]
pub enum Plants {
    Woods,
    Cacti,
    Firs,
}

#[derive(Clone, Copy)]
pub struct Theme {
    pub light: Light,
    pub plants: Plants,
    /// Level ground lies between these two.
    pub ground: [Color; 2],
    pub leaves: [Color; 2],
    pub rock: Color,
    pub peaks: Color,
    pub water: Option<Color>,
    /// Of walls and banners.
    pub accent: Color,
}

impl Theme {
    pub fn of(track: &Track) -> Self {
        let hex = Color::from_hex;
        let meadow = Self {
            light: Light {
                visibility: 1700.0,
                ..Light::default()
            },
            plants: Plants::Woods,
            ground: [hex(0x5fa845), hex(0x9cc452)],
            leaves: [hex(0x1f6e46), hex(0x5ba83c)],
            rock: hex(0x8a8b92),
            peaks: hex(0xf4f7fb),
            water: Some(hex(0x3d9ad1)),
            accent: hex(0xe23d35),
        };
        match track.theme() {
            "desert" => Self {
                light: Light {
                    sun: vec3(0.75, 0.5, 0.36),
                    sunlight: hex(0xffdca6),
                    shade: hex(0xbba5b8),
                    sky: hex(0x4a6fc4),
                    horizon: hex(0xffcf9a),
                    ..meadow.light
                },
                plants: Plants::Cacti,
                ground: [hex(0xe0a560), hex(0xf2cd8b)],
                leaves: [hex(0x3f8a55), hex(0x7fa64e)],
                rock: hex(0xb85a38),
                peaks: hex(0xd98450),
                water: None,
                accent: hex(0x14a3a3),
            },
            "alpine" => Self {
                light: Light {
                    sun: vec3(-0.7, 0.45, 0.42),
                    sunlight: hex(0xe8d3b8),
                    shade: hex(0xa3b6de),
                    horizon: hex(0xe6e6f5),
                    ..meadow.light
                },
                plants: Plants::Firs,
                ground: [hex(0xe4edf8), hex(0xffffff)],
                leaves: [hex(0x1d4f4a), hex(0x2f7560)],
                rock: hex(0x7d8699),
                water: Some(hex(0xa5dcf0)),
                accent: hex(0x2b6be0),
                ..meadow
            },
            _ => meadow,
        }
    }

    /// The colour of a surface of the track.
    pub fn surface(&self, name: &str) -> Color {
        match name {
            "asphalt" => Color::from_hex(0x595c68),
            "dirt" => Color::from_hex(0xa9794b),
            "sand" => Color::from_hex(0xecc486),
            "ice" => Color::from_hex(0xa9dcf2),
            "snow" => Color::from_hex(0xf2f6fc),
            "grass" => Color::from_hex(0x74b54a),
            _ => Color::from_hex(0x8b8d96),
        }
    }
}

pub fn shaded(color: Color, brightness: f32) -> Color {
    Color::from_vec(color.to_vec() * Vec3::splat(brightness).extend(1.0))
}
