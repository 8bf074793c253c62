//! Sparks that fly in three dimensions and bounce on the floor.

use instep::view::macroquad::rand::gen_range;
use instep::view::*;

const MOST: usize = 900;
const GRAVITY: f32 = 3.0;

pub(super) struct Spark {
    pub at: Vec3,
    pub color: Color,
    /// From 1 down to 0.
    pub life: f32,
    velocity: Vec3,
    cue: CueId,
}

#[derive(Default)]
pub(super) struct Sparks(Vec<Spark>);

impl Sparks {
    pub fn add(&mut self, at: Point, color: Color, count: u8, cue: CueId) {
        let speed = f32::from(count).sqrt() * 0.22;
        self.0.extend((0..count).map(|_| Spark {
            at: at.extend(super::figures::HOVER),
            color: mix_colors(color, WHITE, gen_range(0.0, 0.6)),
            life: gen_range(0.5, 1.0),
            velocity: vec3(
                gen_range(-1.0, 1.0),
                gen_range(-1.0, 1.0),
                gen_range(-0.4, 1.2),
            ) * speed,
            cue,
        }));
        self.0.drain(..self.0.len().saturating_sub(MOST));
    }

    pub fn cancel(&mut self, cue: CueId) {
        self.0.retain(|spark| spark.cue != cue);
    }

    pub fn advance(&mut self, dt: f32) {
        self.0.retain_mut(|spark| {
            spark.velocity = spark.velocity * (-2.0 * dt).exp() - Vec3::Z * GRAVITY * dt;
            spark.at += spark.velocity * dt;
            if spark.at.z < 0.02 {
                spark.velocity.z = spark.velocity.z.abs() * 0.6;
            }
            spark.life -= dt * 1.2;
            spark.life > 0.0
        });
    }

    pub fn iter(&self) -> impl Iterator<Item = &Spark> {
        self.0.iter()
    }
}
