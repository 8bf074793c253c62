//! Replays: the confirmed log of a match, with hashes and occasional snapshots.
//!
//! | Module | Holds |
//! |---|---|
//! | `format`, `inputs` | the parts of a file, and how a second of inputs is packed |
//! | `recorder`, `frames` | [`Recorder`], which writes a file as the match goes, and [`save`] |
//! | `replay`, `load` | [`Replay`]: a file opened and indexed, with its branches |
//! | `assets` | the assets that a replay holds, or names |
//! | `playable`, `migration` | how this build plays a file of an earlier one, or why it cannot |
//! | `playback` | [`Playback`], which steps and seeks, and holds what it computes against the stored hashes |
//! | `arrivals`, `evidence` | what a peer really showed, as a [`Prediction`]; the other side of a desync |
//! | `verify` | [`Rerun`]: playing a file again, here or elsewhere, against its hashes |
//! | `diff`, `parting`, `report` | [`diff()`], and the [`Parting`] that says where and why two runs differ |
//! | `trial`, `check` | [`Trial`]: a scripted match, recorded or searched for nondeterminism |

mod arrivals;
mod assets;
mod check;
mod diff;
mod error;
mod evidence;
mod format;
mod frames;
mod inputs;
mod load;
mod migration;
mod parting;
mod playable;
mod playback;
mod recorder;
mod replay;
mod report;
mod restage;
mod trial;
mod verify;

pub use arrivals::Prediction;
#[doc(hidden)]
pub use assets::{assets_file, keep_assets_beside};
pub use check::{Checked, Fault, FaultKind};
pub use diff::diff;
pub use error::{ReplayError, contained};
pub use format::VERSION;
pub use parting::{Cause, InputChange, Message, Parting, Side};
pub use playback::Playback;
pub use recorder::{Recorder, save};
pub use replay::{Event, Replay};
pub use trial::Trial;
pub use verify::{Rerun, assert_verifies};

/// Is told now and then how many ticks a long task has done, and of how many.
pub type Progress<'a> = &'a mut dyn FnMut(u32, u32);
