//! Physics as a game meets it: through entities, phases and snapshots.

mod bad_input;
mod bodies;
mod bounces;
mod compounds;
mod hard_scenes;
mod joints;
mod jumbles;
mod loads;
mod order;
mod queries;
mod rollback;
mod sandbox;
mod scenes;
mod seams;
