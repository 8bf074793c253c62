//! Who is in a match, and how that came to be: plain values, which every member holds alike.

mod ancestry;
mod application;
mod change;
mod ids;
mod members;

pub use ancestry::Ancestry;
pub use application::Application;
pub use change::{Ballot, Cause, Change, MOST_ADMITTED, Seal};
pub use ids::{
    MAX_LOCAL_PLAYERS, MAX_MEMBERS, MAX_PLAYER_BYTES, PeerId, RosterId, RosterTag, Seats, Stay,
};
pub use members::{Member, Roster, Start};
