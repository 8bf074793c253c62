//! Who is in a match, and how that came to be: plain values, which every member holds alike.

mod ancestry;
mod application;
mod change;
mod ids;
mod members;
mod queue;

pub use ancestry::Ancestry;
pub use application::{Application, Wish};
pub use change::{Ballot, Cause, Change, MOST_ADMITTED, Seal};
pub use ids::{
    MAX_LOCAL_PLAYERS, MAX_MEMBERS, MAX_NAME_BYTES, MAX_PLAYER_BYTES, MAX_QUEUE, PeerId, RosterId,
    RosterTag, Seats, Stay,
};
pub use members::{Member, Roster, Start};
pub use queue::{Queue, Waiter};
