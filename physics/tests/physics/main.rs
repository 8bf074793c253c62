//! Physics as a game meets it: through entities, phases and snapshots.

mod bad_input;
mod bodies;
mod hard_scenes;
mod order;
mod queries;
mod rollback;
mod sandbox;
mod scenes;
