//! Rigid bodies in three dimensions that roll back, with cars and the tracks that they race on.
//!
//! A [`Body`] is ordinary fixed-point state in an entity, and the next state is a function of the
//! bodies and the [`Space`] alone. Lengths are in metres, z is up, and a thing faces its x axis.
//! rapier solves contacts and joints, in `f64` with its `enhanced-determinism`; game code sees none
//! of it.
//!
//! | Module | Holds |
//! |---|---|
//! | `body`, `shape`, `joint` | what an entity keeps |
//! | `space`, `terrain` | gravity, and the meshes that are an asset |
//! | `physical` | the traits that tie bodies to a game's entities and phases |
//! | `cast` | ray and shape casts |
//! | `float` | the way to `f64` and back |
//! | `step` | one tick, for any game: contacts, rapier, touches |
//! | `vehicle` | suspension, tyres, engine and drift, tuned from a file |
//! | `track` | a circuit from a centre line or a model, and how far a car has come on it |

mod body;
mod cast;
mod float;
mod joint;
mod physical;
mod shape;
mod space;
mod step;
mod terrain;
mod track;
mod vehicle;

pub use body::{Body, Touch};
pub use cast::{Ray, RayHit};
pub use instep_core::{Quat, Vec3};
pub use instep_physics_common::{Layers, Motion, Motor, Other};
pub use joint::{Anchor, Joint, JointKind};
pub use physical::{Bodies, Physical, PhysicsPhase, PhysicsQueries};
pub use shape::{Convex, Part, Shape, ShapeError};
pub use space::Space;
pub use terrain::{Mesh, Terrain};
pub use track::{Node, Passed, Piece, Progress, Spot, Track, places};
pub use vehicle::tuning::{self, Tuning};
pub use vehicle::{Pedals, Vehicle, WheelState};

/// Makes an `Arc` of some state, and of what is worked out from it, into `State` that is written as
/// that state alone.
macro_rules! state_as {
    ($type:ident, $field:ident: $plain:ty, $build:expr) => {
        impl instep_core::State for $type {
            const NAME: &'static str = stringify!($type);

            fn layout() -> instep_core::state::Layout {
                <$plain>::layout()
            }

            fn duplicate(&self) -> Self {
                self.clone()
            }

            fn copy_from(&mut self, other: &Self) {
                if !std::sync::Arc::ptr_eq(&self.0, &other.0) {
                    self.clone_from(other);
                }
            }

            fn encode(&self, out: &mut Vec<u8>) {
                self.0.$field.encode(out);
            }

            fn decode(
                input: &mut instep_core::state::Reader<'_>,
            ) -> Result<Self, instep_core::state::DecodeError> {
                <$plain>::decode(input).and_then($build)
            }
        }
    };
}
use state_as;

/// Builder methods for public fields.
macro_rules! setters {
    ($($setter:ident sets $field:ident: $type:ty;)*) => {$(
        #[doc = concat!("This with another [`", stringify!($field), "`](Self::", stringify!($field), ").")]
        #[must_use]
        pub fn $setter(self, $field: $type) -> Self {
            Self { $field, ..self }
        }
    )*};
}
use setters;
