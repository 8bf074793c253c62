//! What a room is called in logs and file names.

use std::path::{Path, PathBuf};

use percent_encoding::{AsciiSet, utf8_percent_encode};
use sha2::{Digest, Sha256};

use crate::link::{ESCAPED, Link};

/// All names of up to this many characters can be tried against a digest.
const MOST_GUESSABLE: usize = 7;

/// A link as a log or a report may show it. A room's name is all that keeps it private, so one that is
/// too long to be guessed gives way to its digest.
pub fn redacted(link: &Link) -> Link {
    let mut link = link.clone().without_option("host-key");
    if link.room.chars().count() > MOST_GUESSABLE {
        let digest = Sha256::digest(&link.room);
        let digits = digest[..6].iter().map(|byte| format!("{byte:02x}"));
        link.room = format!("~{}", String::from_iter(digits));
    }
    link
}

/// A room's file in `folder`, with this `ending`. One that 0.1.0 named after the room itself is used where
/// it is.
pub fn room_file(link: &Link, folder: &Path, ending: &str) -> PathBuf {
    let file = |link: &Link| folder.join(format!("{}.{ending}", file_stem(link)));
    Some(file(link))
        .filter(|old| old.exists())
        .unwrap_or_else(|| file(&redacted(link)))
}

/// `GAME-ROOM`, escaped so that it is one file name on any system.
fn file_stem(link: &Link) -> String {
    const IN_FILES: &AsciiSet = &ESCAPED.add(b'.');
    let stem = format!("{}-{}", link.game(), link.room());
    let mut stem = utf8_percent_encode(&stem, IN_FILES).to_string();
    if stem.len() > 160 {
        let hash = xxhash_rust::xxh3::xxh3_64(stem.as_bytes());
        stem.replace_range(140.., &format!("-{hash:016x}"));
    }
    stem
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_names_no_new_file_and_an_old_one_is_found() {
        let link: Link = "http://h/maze/private-0123456789abcdef?host-key=k&lag=2"
            .parse()
            .unwrap();
        assert_eq!(
            redacted(&link).to_string(),
            "http://h/maze/~557369ed4710?lag=2"
        );
        let folder = tempfile::tempdir().unwrap();
        let file = || room_file(&link, folder.path(), "save");
        assert_eq!(file(), folder.path().join("maze-~557369ed4710.save"));
        let old = folder.path().join("maze-private-0123456789abcdef.save");
        std::fs::write(&old, "").unwrap();
        assert_eq!(file(), old);
    }

    #[test]
    fn a_room_name_cannot_leave_its_folder() {
        let stem = |room: &str| file_stem(&format!("http://h/maze/{room}").parse().unwrap());
        assert_eq!(stem("..%2F..%5Cx"), "maze-%2E%2E%2F%2E%2E%5Cx");
        let long = "語".repeat(63);
        assert!(stem(&long).len() <= 160);
        assert_ne!(stem(&format!("{long}a")), stem(&format!("{long}b")));
    }
}
