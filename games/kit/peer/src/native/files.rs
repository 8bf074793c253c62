//! Reading files within a limit, and making room for one without losing the one that is there.
//!
//! A program holds a lock on each recording and save that it writes, by which others tell that it
//! is in use. Not so on Windows, where a lock would shut readers out.

use std::fs::{self, File, Metadata, TryLockError};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};

/// `match.1.replay`, `match.2.replay` and so on.
fn numbered_names(path: &Path) -> impl Iterator<Item = PathBuf> {
    (1_u32..).map(move |number| {
        let mut ending = std::ffi::OsString::from(number.to_string());
        if let Some(extension) = path.extension() {
            ending.push(".");
            ending.push(extension);
        }
        path.with_extension(ending)
    })
}

/// Makes an empty file under the first numbered name that is free.
pub fn reserve_numbered(path: &Path) -> io::Result<(File, PathBuf)> {
    for name in numbered_names(path) {
        match File::create_new(&name) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
            made => return Ok((made?, name)),
        }
    }
    Err(ErrorKind::AlreadyExists.into())
}

/// Gives the file at `path`, if there is one, a numbered name. Says so, and returns what it said.
pub fn set_aside(path: &Path) -> io::Result<Option<String>> {
    if !path.is_file() {
        return Ok(None);
    }
    let path = follow_link(path)?;
    let (_, name) = reserve_numbered(&path)?;
    if let Err(error) = fs::rename(&path, &name) {
        fs::remove_file(&name).ok();
        return match error.kind() {
            ErrorKind::NotFound => Ok(None),
            _ => Err(error),
        };
    }
    let news = format!(
        "The earlier {} is kept as {}",
        path.display(),
        name.display()
    );
    note!("{news}");
    Ok(Some(news))
}

/// What a symbolic link leads to. That is what gets renamed, so that the link stays.
pub fn follow_link(path: &Path) -> io::Result<PathBuf> {
    match path.is_symlink() && path.exists() {
        true => path.canonicalize(),
        false => Ok(path.to_owned()),
    }
}

/// Opens an empty file of this program's own at `path`, and returns what [`set_aside`] said of the
/// one that was there. A device or a pipe is opened as it is.
pub fn create(path: &Path) -> io::Result<(File, Option<String>)> {
    if path.metadata().is_ok_and(|found| !found.is_file()) {
        return Ok((File::options().write(true).open(path)?, None));
    }
    let mut news = None;
    loop {
        let file = (File::options().read(true).append(true).create(true)).open(path)?;
        if lock(&file) && file.metadata()?.len() == 0 {
            return Ok((file, news));
        }
        news = set_aside(path)?.or(news);
        // A name such as `/dev/stdout` leads to its file wherever that goes.
        if is_at(&file, path) {
            return Ok((file, news));
        }
    }
}

/// Fails if no file could be written at `path`, and changes nothing. A full disk is no such
/// failure, since it may pass.
pub fn check_writable(path: &Path) -> io::Result<()> {
    let checked = match path.try_exists()? {
        true => File::options().append(true).open(path).map(drop),
        false => tempfile::tempfile_in(std::path::absolute(path)?.with_file_name("")).map(drop),
    };
    checked.or_else(|error| match error.kind() {
        ErrorKind::StorageFull | ErrorKind::QuotaExceeded => Ok(()),
        _ => Err(error),
    })
}

/// Marks a file as in use until it is closed. Returns false if it already is.
pub fn lock(file: &File) -> bool {
    cfg!(windows) || !matches!(file.try_lock(), Err(TryLockError::WouldBlock))
}

/// Whether a running program is recording or saving to `path`.
pub fn is_in_use(path: &Path) -> bool {
    File::open(path)
        .is_ok_and(|file| matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)))
}

/// Whether `path` still leads to `file`.
pub fn is_at(file: &File, path: &Path) -> bool {
    #[cfg(unix)]
    fn identity(of: Metadata) -> impl PartialEq {
        use std::os::unix::fs::MetadataExt;
        (of.dev(), of.ino())
    }
    #[cfg(not(unix))]
    fn identity(of: Metadata) -> impl PartialEq {
        (of.created().ok(), of.modified().ok(), of.len())
    }
    let (ours, there) = (file.metadata(), path.metadata());
    ours.is_ok_and(|ours| there.is_ok_and(|there| identity(ours) == identity(there)))
}

/// Where a file that was made at `path` is now, as another program may have set it aside.
pub fn find(file: &File, path: &Path) -> PathBuf {
    if is_at(file, path) {
        return path.to_owned();
    }
    let search = || {
        let folder = std::path::absolute(follow_link(path).ok()?)
            .ok()?
            .with_file_name("");
        let mut names = folder.read_dir().ok()?.flatten().map(|entry| entry.path());
        names.find(|name| is_at(file, name))
    };
    search().unwrap_or_else(|| path.to_owned())
}

/// A file's bytes, unless there are more than so many MiB.
pub fn read_at_most(path: &Path, mib: u64) -> anyhow::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let length = File::open(path)?
        .take((mib << 20) + 1)
        .read_to_end(&mut bytes)?;
    anyhow::ensure!(
        length as u64 <= mib << 20,
        "the file is larger than the limit of {mib} MiB"
    );
    Ok(bytes)
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;

    use super::*;

    #[test]
    fn programs_that_create_one_file_at_once_each_get_their_own() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("m.replay");
        let files = std::thread::scope(|scope| {
            [(); 8]
                .map(|()| scope.spawn(|| create(&path).unwrap().0))
                .map(|thread| thread.join().unwrap())
        });
        for (mut file, number) in files.iter().zip(0..) {
            file.write_all(&[number]).unwrap();
            assert_eq!(fs::read(find(file, &path)).unwrap(), [number]);
        }
    }

    #[test]
    fn a_link_stays_and_an_empty_file_is_used() {
        let folder = tempfile::tempdir().unwrap();
        let [link, target, kept] = ["link", "m", "m.1"].map(|name| folder.path().join(name));
        fs::write(&target, "").unwrap();
        std::os::unix::fs::symlink(&target, &link).unwrap();
        for text in ["first", "second"] {
            create(&link).unwrap().0.write_all(text.as_bytes()).unwrap();
        }
        let texts = [&kept, &target].map(|path| fs::read_to_string(path).unwrap());
        assert_eq!(texts, ["first", "second"]);
        assert!(link.is_symlink() && folder.path().read_dir().unwrap().count() == 3);
    }
}
