//! A native program keeps its recordings, seat tokens and settings in one folder of the user's.

pub mod files;
pub mod matches;
mod names;
mod recording;
mod request;
mod save;
mod sources;
mod system;
mod tokens;

use std::io::Write;

use anyhow::Context;
pub use names::{redacted, room_file};
pub use recording::Recording;
pub use request::Request;
pub use save::Save;
pub use sources::Sources;
use system::folder;
pub use system::{is_interrupted, now};
pub use tokens::StoredToken;

/// What [`store_setting`] stored.
pub fn setting(key: &str) -> Option<String> {
    std::fs::read_to_string(folder("settings").ok()?.join(format!("{key}.json"))).ok()
}

/// Keeps a value for later runs. A crash at any moment leaves the old one or the new one, whole.
pub fn store_setting(key: &str, value: &str) -> anyhow::Result<()> {
    let folder = folder("settings")?;
    let path = folder.join(format!("{key}.json"));
    let replace = || {
        let mut file = tempfile::NamedTempFile::new_in(&folder)?;
        file.write_all(value.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&path).map(drop).map_err(|error| error.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
