//! The confirmed and the predicted world.

mod corrections;
mod history;
mod timeline;

pub(crate) use corrections::Corrections;
pub(crate) use history::History;
pub(crate) use timeline::{Feed, Goal, Timeline, copy_into, play_toward, ticks_in_a_slice};
