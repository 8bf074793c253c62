//! Rigid bodies that roll back.
//!
//! A [`Body`] is ordinary fixed-point state in an entity, and the next state is a function of the
//! bodies and the [`Space`] alone. Nothing is kept between ticks, so a restored world cannot drift.
//! In between are `f64`s, with only operations that IEEE 754 defines exactly; game code sees none.
//!
//! | Module | Holds |
//! |---|---|
//! | `body`, `shape`, `compound`, `joint` | what an entity keeps |
//! | `space`, `terrain` | gravity, and the walls that are an asset |
//! | `physical`, `bodies` | the traits that tie bodies to a game's entities and phases |
//! | `touch`, `ray` | what callbacks and ray casts report |
//! | `float`, `geometry` | the way to `f64` and back |
//! | `step` | one tick, for any game: pairs, contacts, the solver, touches |

mod bodies;
mod body;
mod compound;
mod float;
mod geometry;
mod joint;
mod physical;
mod ray;
mod shape;
mod space;
mod step;
mod terrain;
mod touch;

pub use bodies::Bodies;
pub use body::Body;
pub use compound::Compound;
pub use instep_physics_common::{Layers, Motion, Motor, Other};
pub use joint::{Anchor, Joint, JointKind};
pub use physical::{Physical, PhysicsPhase, PhysicsQueries};
pub use ray::{Ray, RayHit};
pub use shape::{Polygon, Shape, ShapeError};
pub use space::Space;
pub use terrain::{Terrain, Wall};
pub use touch::Touch;
