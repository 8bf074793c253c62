//! What a track is made from.

use instep_core::{Angle, Fx, State, Vec3, fx};

use crate::Terrain;

pub(super) const MOST_POINTS: usize = 50_000;
pub(super) const MOST_COORDINATE: Fx = fx!(100_000);
/// The range of a road's whole width.
pub(super) const WIDTHS: (Fx, Fx) = (fx!(4), fx!(100));
pub(super) const MOST_BANK: Fx = fx!(45);
pub(super) const MOST_JUMP: Fx = fx!(3);
pub(super) const MOST_VERGE: Fx = fx!(50);

#[derive(State, Clone)]
pub(super) struct Plan {
    pub name: String,
    pub theme: String,
    pub points: Vec<Point>,
    /// The names that the points refer to.
    pub surfaces: Vec<String>,
    /// From the road to the walls, and what lies there.
    pub verge: Fx,
    pub verge_surface: String,
    pub pieces: Vec<Piece>,
    /// The pieces' meshes. With any, only the fences are built.
    pub laid: Terrain,
}

impl Plan {
    pub fn is_laid(&self) -> bool {
        !self.laid.meshes().is_empty()
    }

    pub fn through(points: Vec<Point>) -> Self {
        Self {
            name: String::new(),
            theme: String::new(),
            points,
            surfaces: vec!["asphalt".into()],
            verge: fx!(3),
            verge_surface: "grass".into(),
            pieces: Vec::new(),
            laid: Terrain::new([]),
        }
    }
}

/// A point of the centre line.
#[derive(State, Clone, Copy, Default)]
pub(super) struct Point {
    pub at: Vec3,
    /// To the left and to the right.
    pub road: [Fx; 2],
    /// Positive raises the right, as suits a bend to the left.
    pub bank: Angle,
    /// Of the road from here to the next point.
    pub surface: u8,
    /// The height of a ramp that ends here.
    pub jump: Fx,
    /// How far to the left a boost pad lies here.
    pub boost: Option<Fx>,
}

impl Point {
    /// The key that is wrong, and why.
    pub fn check(&self) -> Result<(), (&'static str, String)> {
        let ([left, right], (narrowest, widest)) = (self.road, WIDTHS);
        if self
            .at
            .to_array()
            .iter()
            .any(|x| !(-MOST_COORDINATE..=MOST_COORDINATE).contains(x))
        {
            Err((
                "at",
                format!("a point is at most {MOST_COORDINATE} m from the origin"),
            ))
        } else if left.min(right) < Fx::ZERO {
            Err(("width", "a width cannot be negative".into()))
        } else if left.max(right) > widest || !(narrowest..=widest).contains(&(left + right)) {
            let width = left.to_f64() + right.to_f64();
            Err((
                "width",
                format!(
                    "the road is {width:.1} m wide here, and must be from {narrowest} to {widest} m"
                ),
            ))
        } else if self.bank.to_degrees().abs() > MOST_BANK + Fx::HALF {
            Err((
                "bank",
                format!("a road banks by at most {MOST_BANK} degrees"),
            ))
        } else if !(Fx::ZERO..=MOST_JUMP).contains(&self.jump) {
            Err(("jump", format!("a jump is from 0 to {MOST_JUMP} m high")))
        } else if self
            .boost
            .is_some_and(|boost| !(-right..=left).contains(&boost))
        {
            Err((
                "boost",
                format!("a pad must be on the road, from -{right} to {left} m to the left"),
            ))
        } else {
            Ok(())
        }
    }
}

/// A model that is part of a [`Track`](crate::Track).
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Piece {
    /// Its path among the assets.
    pub model: String,
    /// Where its origin is.
    pub at: Vec3,
    /// How it is turned about z.
    pub turn: Angle,
    /// How much larger it is than in its file.
    pub scale: Fx,
}
