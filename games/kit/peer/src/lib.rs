//! A match with no window, natively or in a page. Games reach it through the `instep` crate.
//!
//! | Module | Holds |
//! |---|---|
//! | `games` | [`Games`], a program's list |
//! | `link`, `options` | what a user types: a [`Link`] and its [`Options`] |
//! | `driver`, `network`, `peer` | a session, its transport, and the [`Peer`] that a link makes of them |
//! | `playhead`, `recent` | a [`Playhead`], which shows ticks that were played before; the [`Recent`] ones of a match |
//! | `local`, `ghost`, `replaying`, `matches` | a [`LocalMatch`], a replay beside it or in its place, and the [`Match`] that is any of those |
//! | `rooms` | [`Rooms`]: making, finding and listing those of a server |
//! | `branches` | the numbers of a replay's branches |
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
mod driver;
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
mod playhead;
mod recent;
mod replaying;
mod rooms;
#[cfg(test)]
mod test_game;

pub use branches::{branch, branch_name};
pub use driver::Driver;
pub use games::{GameInfo, Games};
pub use ghost::Ghost;
pub use link::{Link, LinkError};
pub use local::{Dummy, LocalMatch};
pub use matches::Match;
pub use network::{IS_PLAY_ONLY, USUAL_SERVER, route_advice};
pub use options::{Netcode, Options, PERSONAL_OPTIONS, check_host_key, settings};
pub use peer::{Peer, PeerConfig};
pub use playhead::{Playhead, Recorded};
pub use recent::{Clip, Recent};
pub use replaying::ReplayMatch;
pub use rooms::{OpenRoom, Rooms};
