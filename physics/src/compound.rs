//! Shapes made of several convex parts.

use instep_core::{Angle, Fx, State, Vec2};

use crate::{Polygon, Shape, ShapeError};

/// A contact's key has eight bits for a part's number.
pub(crate) const MOST_PARTS: usize = 256;

/// The convex parts of a shape, made by [`Shape::compound`].
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Compound {
    parts: Vec<(Convex, Vec2, Angle)>,
}

/// A [`Shape`] that is no compound, as state cannot contain itself.
#[derive(State, Clone, Debug, PartialEq, Eq)]
enum Convex {
    Circle { radius: Fx },
    Rectangle { size: Vec2 },
    Capsule { length: Fx, radius: Fx },
    Polygon(Polygon),
}

impl Compound {
    pub(crate) fn new(
        parts: impl IntoIterator<Item = (Shape, Vec2, Angle)>,
    ) -> Result<Self, ShapeError> {
        let mut compound = Self { parts: Vec::new() };
        parts.into_iter().for_each(|part| compound.add(part));
        match compound.parts.len() {
            1..=MOST_PARTS => Ok(compound),
            count => Err(ShapeError::PartCount(count)),
        }
    }

    fn add(&mut self, (shape, offset, angle): (Shape, Vec2, Angle)) {
        let convex = match shape {
            Shape::Circle { radius } => Convex::Circle { radius },
            Shape::Rectangle { size } => Convex::Rectangle { size },
            Shape::Capsule { length, radius } => Convex::Capsule { length, radius },
            Shape::Polygon(polygon) => Convex::Polygon(polygon),
            Shape::Compound(nested) => {
                return nested.parts().for_each(|(shape, inner, turn)| {
                    self.add((shape, offset + inner.rotate(angle), angle + turn));
                });
            }
        };
        self.parts.push((convex, offset, angle));
    }

    /// The parts in the order given, each with its place and angle. None is a compound.
    pub fn parts(&self) -> impl Iterator<Item = (Shape, Vec2, Angle)> {
        // Only a damaged snapshot has more.
        let parts = self.parts.iter().take(MOST_PARTS);
        parts.map(|(convex, offset, angle)| {
            let shape = match convex.clone() {
                Convex::Circle { radius } => Shape::Circle { radius },
                Convex::Rectangle { size } => Shape::Rectangle { size },
                Convex::Capsule { length, radius } => Shape::Capsule { length, radius },
                Convex::Polygon(polygon) => Shape::Polygon(polygon),
            };
            (shape, *offset, *angle)
        })
    }
}
