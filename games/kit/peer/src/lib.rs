//! A match with no window, natively or in a page. Games reach it through the `instep` crate.
//!
//! | Module | Holds |
//! |---|---|
//! | `games` | [`Games`], a program's list |
//! | `link`, `options` | what a user types: a [`Link`] and its [`Options`] |
//! | `driver`, `network`, `peer` | a session, its transport, and the [`Peer`] that a link makes of them |
//! | `playhead`, `recent` | a [`Playhead`], which shows ticks that were played before; the [`Recent`] ones of a match |
//! | `local`, `ghost`, `replaying`, `play` | a [`LocalMatch`], a replay beside it or in its place, and the [`Play`] that is any of those |
//! | `setup`, `running`, `status`, `matches` | a [`Setup`], the [`Running`] that it starts, and a [`Match`] of that for any renderer |
//! | `rooms` | [`Rooms`]: making, finding and listing those of a server |
//! | `branches`, `comparing` | the numbers of a replay's branches; what is said of two replays |
//! | [`platform`] | the clock, and what is kept: in files, or by the page |

#![warn(clippy::print_stderr)]

/// Prints a line on standard error. `eprintln!` panics once nobody reads that, and a host must outlive
/// its terminal.
#[macro_export]
macro_rules! note {
    ($($line:tt)*) => {{
        use std::io::Write as _;
        writeln!(std::io::stderr(), $($line)*).ok();
    }};
}

mod branches;
mod comparing;
mod driver;
mod error;
mod games;
mod ghost;
mod link;
mod local;
mod matches;
mod network;
mod options;
mod peer;
#[cfg_attr(target_arch = "wasm32", path = "web/mod.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native/mod.rs")]
pub mod platform;
mod play;
mod playhead;
mod recent;
mod replaying;
mod rooms;
mod running;
mod setup;
mod status;
#[cfg(test)]
mod test_game;

pub use branches::{branch, branch_name};
pub use comparing::{Comparison, OTHER_SIDE, cut_short};
pub use driver::Driver;
pub use error::Error;
pub use games::{GameInfo, Games};
pub use ghost::Ghost;
pub use link::{Link, LinkError};
pub use local::{Dummy, LocalMatch};
pub use matches::{Launch, Match};
pub use network::{IS_PLAY_ONLY, USUAL_SERVER, route_advice};
pub use options::{Netcode, Options, PERSONAL_OPTIONS, check_host_key, settings};
pub use peer::{Peer, PeerConfig};
pub use play::Play;
pub use playhead::{Playhead, Recorded};
pub use recent::{Clip, Recent};
pub use replaying::ReplayMatch;
pub use rooms::{OpenRoom, Rooms};
pub use running::{Game, Running};
pub use setup::{Place, Record, Setup};
pub use status::Status;
