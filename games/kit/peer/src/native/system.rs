//! The clock, Ctrl-C, and the user's folder.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

use anyhow::Context;
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

/// The time since this was first asked.
pub fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// A folder in instep's part of the user's data, which is made if need be.
pub fn folder(name: &str) -> anyhow::Result<PathBuf> {
    let home = std::env::var_os("INSTEP_HOME").filter(|home| !home.is_empty());
    let folder = home
        .map(PathBuf::from)
        .or_else(|| {
            let user = choose_native_strategy().ok()?;
            // On Windows this is the data that does not roam.
            let data = if cfg!(windows) {
                user.cache_dir()
            } else {
                user.data_dir()
            };
            Some(data.join("instep"))
        })
        .context("this user has no data folder; set INSTEP_HOME")?
        .join(name);
    fs::create_dir_all(&folder).with_context(|| {
        format!(
            "cannot make {}; set INSTEP_HOME to another folder",
            folder.display()
        )
    })?;
    Ok(folder)
}

/// Whether the user has asked this program to end. From the first call on, the first Ctrl-C or
/// SIGTERM only makes this true, so that peers leave in good order; a second ends the program.
pub fn is_interrupted() -> bool {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        // This fails only if the game has a handler of its own, which then decides.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        })
        .ok();
    });
    INTERRUPTED.load(Ordering::Relaxed)
}
