//! Recording, playing and checking matches.
//!
//! | Part | For |
//! |---|---|
//! | [`Trial`] | a scripted match in a test, recorded or searched for nondeterminism |
//! | [`Recorder`], [`save`] | writing a file |
//! | [`Replay`], [`Playback`], [`Dump`] | opening one, stepping through it, reading it by field name |
//! | [`Prediction`] | what a peer really showed |
//! | [`diff`], [`Parting`] | where and why two runs differ |

pub use instep_core::{Difference, Dump, DumpedEntity};
pub use instep_replay::{
    Cause, Checked, Event, Fault, FaultKind, InputChange, Message, Parting, Playback, Prediction,
    Progress, Recorder, Replay, ReplayError, Side, Trial, assert_verifies, diff, save,
};
