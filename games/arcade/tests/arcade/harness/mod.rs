//! What tests over real transports stand on: a network of their own, the `instep` binary, and a browser.

mod bed;
mod browser;
mod network;
mod process;
mod recordings;

use std::{
    path::PathBuf,
    time::{Duration, Instant},
};

pub use bed::{Bed, Client, Fault, Player};
pub use browser::{Chromium, Page, Remote};
pub use network::{Needs, add_home, add_machine, isolated, isolated_after, sh};
pub use process::{Process, Server, instep, instep_on};
pub use recordings::{
    assert_same_hashes, copy_from_first_release, kinds_of_input, open_replay, stale_replay,
    start_afresh, wait_for_ticks,
};

/// How long anything may take. Tests wait for conditions, so only a failure waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Tries until it gets `Ok`, and otherwise fails with the last `Err`.
#[track_caller]
pub fn wait_for<T, E: std::fmt::Display>(
    what: &str,
    mut attempt: impl FnMut() -> Result<T, E>,
) -> T {
    let start = Instant::now();
    loop {
        match attempt() {
            Ok(value) => return value,
            Err(last) if start.elapsed() > PATIENCE => {
                panic!("gave up waiting for {what}; last saw: {last}")
            }
            Err(_) => std::thread::sleep(Duration::from_millis(100)),
        }
    }
}

fn test_name() -> String {
    std::thread::current()
        .name()
        .expect("tests run on threads named after them")
        .to_owned()
}

/// The running test's folder under `target/tmp`. Its logs, recordings and screenshots stay there until its next run.
pub fn folder() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join(test_name().replace("::", "-"))
}

/// The exported page, which [`isolated`] builds for tests that need a browser.
pub fn page_folder() -> PathBuf {
    PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("page")
}
