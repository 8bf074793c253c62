//! The games that ship with instep are listed in this crate's binary, `instep`. The library is here
//! so that the tests compile the Rust in the manual.

#[cfg(doctest)]
#[doc = include_str!("../../../docs/tutorial.md")]
#[doc = include_str!("../../../docs/rules.md")]
#[doc = include_str!("../../../docs/views.md")]
#[doc = include_str!("../../../docs/assets.md")]
#[doc = include_str!("../../../docs/shipping.md")]
#[doc = include_str!("../../../docs/rooms.md")]
#[doc = include_str!("../../../docs/physics.md")]
#[doc = include_str!("../../../docs/fighting.md")]
#[doc = include_str!("../../../docs/patches.md")]
#[doc = include_str!("../../../docs/physics-3d.md")]
#[doc = include_str!("../../../docs/racing.md")]
#[doc = include_str!("../../../docs/determinism.md")]
#[doc = include_str!("../../../docs/simulator.md")]
#[doc = include_str!("../../../README.md")]
#[doc = include_str!("../../../docs/debugging.md")]
#[doc = include_str!("../../../docs/replay-format.md")]
struct Manual;
