//! Who is in the room, and how all who stay agree on each change to that.

mod branch;
mod change;
mod council;
mod health;
mod lineage;
mod members;
mod pedigree;
mod petitions;
mod round;
mod voter;

pub use branch::Branch;
pub use change::{Application, Ballot, Cause, Change, Seal};
pub use council::{Council, Letter, Sitting};
pub use health::Health;
pub use lineage::Lineage;
pub use members::{MAX_MEMBERS, Member, PeerId, Roster, RosterId, RosterTag, Seats, Stay};
pub use pedigree::Pedigree;
pub use petitions::{Answer, Petition};
