//! Seat tokens that outlive the program.

use std::fs::{self, File, TryLockError};
use std::io::{Read, Seek, Write};
use std::path::Path;

use anyhow::Context;
use instep_netcode::SeatToken;

use super::names::room_file;
use super::system::folder;
use crate::link::Link;

const KEPT_TOKENS: usize = 2000;

/// A seat token in a file, which is locked for as long as its peer runs. So peers on one machine
/// have a token each, and one that is started again finds the token that it left.
pub struct StoredToken {
    file: File,
    token: SeatToken,
}

impl StoredToken {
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
            let file = options.open(room_file(room, folder, &format!("{number}.token")))?;
            match file.try_lock() {
                Ok(()) => break file,
                Err(TryLockError::WouldBlock) => number += 1,
                Err(TryLockError::Error(error)) => return Err(error.into()),
            }
        };
        let mut bytes = [0; 16];
        if file.read_exact(&mut bytes).is_err() {
            getrandom::fill(&mut bytes)?;
        }
        let token = SeatToken::new(bytes);
        let mut kept = Self { file, token };
        // Also for an old token, so that it counts as recently used.
        kept.set(token)?;
        Ok(kept)
    }

    /// The token.
    pub fn get(&self) -> SeatToken {
        self.token
    }

    /// Replaces it.
    pub fn set(&mut self, token: SeatToken) -> anyhow::Result<()> {
        self.token = token;
        self.file.rewind()?;
        Ok(self.file.write_all(&token.to_bytes())?)
    }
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

#[cfg(test)]
mod tests {
    use std::time::{Duration, SystemTime};

    use super::*;

    #[test]
    fn running_peers_have_a_token_each_and_a_restarted_one_has_its_old_one() {
        let folder = tempfile::tempdir().unwrap();
        let room = "lan://maze/a".parse().unwrap();
        let claim = || StoredToken::claim_in(folder.path(), &room).unwrap();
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
