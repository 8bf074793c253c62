//! A native program keeps its recordings, seat tokens and settings in one folder of the user's.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, ensure};
use instep_netcode::SeatToken;

use crate::Link;

const KEPT_TOKENS: usize = 2000;

/// The time since this was first asked.
pub fn now() -> Duration {
    static START: LazyLock<Instant> = LazyLock::new(Instant::now);
    START.elapsed()
}

/// Bytes that nobody can guess.
pub fn random() -> anyhow::Result<[u8; 16]> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes)
        .map_err(|error| anyhow::anyhow!("cannot get random bytes: {error}"))?;
    Ok(bytes)
}

fn folder(name: &str) -> anyhow::Result<PathBuf> {
    let home = std::env::var_os("INSTEP_HOME").filter(|home| !home.is_empty());
    let folder = home
        .map(PathBuf::from)
        .or_else(|| Some(dirs::data_local_dir()?.join("instep")))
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

/// Removes all but the newest files with this ending. One that cannot go now goes another time.
fn prune(folder: &Path, ending: &str, keep: usize) {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let entries = entries.filter(|entry| entry.path().extension() == Some(ending.as_ref()));
    let dated =
        entries.filter_map(|entry| Some((entry.metadata().ok()?.modified().ok()?, entry.path())));
    let mut files: Vec<_> = dated.collect();
    files.sort();
    for (_, path) in files.iter().rev().skip(keep) {
        fs::remove_file(path).ok();
    }
}

/// A new file name among the recent recordings. It goes with the file, so it tells nothing of the room.
pub fn recent_recording(game: &str) -> anyhow::Result<PathBuf> {
    let folder = folder("recent")?;
    let seconds = SystemTime::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    // One host may begin several at once.
    Ok(folder.join(format!(
        "{game}-{seconds}-{:08x}.replay",
        super::entropy()? as u32
    )))
}

/// A file's bytes, unless there are more than so many MiB.
pub fn read_at_most(path: &Path, mib: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = File::open(path)?
        .take((mib << 20) + 1)
        .read_to_end(&mut bytes)?;
    ensure!(
        length as u64 <= mib << 20,
        "the file is larger than the limit of {mib} MiB"
    );
    Ok(bytes)
}

/// Replaces a file so that a crash at any moment leaves the old one or the new one, whole.
#[cfg(feature = "window")]
fn replace_file(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    let replace = || {
        let beside = std::path::absolute(path)?.with_file_name("");
        let mut file = tempfile::NamedTempFile::new_in(beside)?;
        file.write_all(bytes)?;
        file.as_file().sync_all()?;
        file.persist(path).map(drop).map_err(|error| error.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(feature = "window")]
pub fn setting(key: &str) -> Option<String> {
    fs::read_to_string(folder("settings").ok()?.join(format!("{key}.json"))).ok()
}

#[cfg(feature = "window")]
pub fn store_setting(key: &str, value: &str) -> anyhow::Result<()> {
    replace_file(
        &folder("settings")?.join(format!("{key}.json")),
        value.as_bytes(),
    )
}

/// A seat token in a file, which is locked for as long as its peer runs. So peers on one machine
/// have a token each, and one that is started again finds the token that it left.
pub struct KeptToken {
    file: File,
    token: SeatToken,
}

impl KeptToken {
    /// The first token for this room that no running peer holds.
    pub fn claim(room: &Link) -> anyhow::Result<Self> {
        let folder = folder("seats")?;
        prune(&folder, "token", KEPT_TOKENS);
        Self::claim_in(&folder, room)
            .with_context(|| format!("cannot keep a seat token in {}", folder.display()))
    }

    fn claim_in(folder: &Path, room: &Link) -> anyhow::Result<Self> {
        let mut options = File::options();
        options.read(true).write(true).create(true).truncate(false);
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut number = 1;
        let mut file = loop {
            let file = options.open(room.file_in(folder, &format!("{number}.token")))?;
            match file.try_lock() {
                Ok(()) => break file,
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        };
        let mut bytes = [0; 16];
        if file.read_exact(&mut bytes).is_err() {
            bytes = random()?;
        }
        let token = SeatToken::new(bytes);
        let mut kept = Self { file, token };
        // Also for an old token, so that it counts as recently used.
        kept.set(token)?;
        Ok(kept)
    }

    pub fn get(&self) -> SeatToken {
        self.token
    }

    pub fn set(&mut self, token: SeatToken) -> anyhow::Result<()> {
        self.token = token;
        self.file.rewind()?;
        Ok(self.file.write_all(&token.to_bytes())?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn running_peers_have_a_token_each_and_a_restarted_one_has_its_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let room = "lan://maze/a".parse().unwrap();
        let claim = || KeptToken::claim_in(folder.path(), &room).unwrap();
        let (first, second) = (claim(), claim());
        let token = second.get();
        assert!(first.get() != token);
        drop(second);
        assert!(claim().get() == token);
    }

    #[test]
    fn pruning_keeps_the_newest_and_all_that_is_not_ours() {
        let folder = tempfile::tempdir().unwrap();
        let files = [("a.token", 2), ("b.token", 3), ("c.token", 1), ("d", 4)];
        for (name, age) in files {
            let file = File::create(folder.path().join(name)).unwrap();
            file.set_modified(SystemTime::now() - Duration::from_secs(age))
                .unwrap();
        }
        prune(folder.path(), "token", 2);
        let exists = files.map(|(name, _)| folder.path().join(name).exists());
        assert_eq!(exists, [true, false, true, true]);
    }
}
