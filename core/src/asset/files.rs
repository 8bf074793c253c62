//! A game's folder of assets, and the files that it comes to.

use std::borrow::Cow;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;
use std::{env, fmt, fs};

use super::AssetError;
use crate::State;

const MOST_MEBIBYTES: u64 = 64;
const MOST_FILES: usize = 20_000;
const DEEPEST_FOLDER: usize = 16;

/// Where a game keeps its files. Make it with [`folder!`](super::folder).
#[derive(Clone, Copy, Debug)]
pub struct Folder {
    path: &'static str,
    built_in: &'static [(&'static str, &'static [u8])],
}

/// A [`Folder`] of this crate, for [`Game::FOLDER`](crate::Game::FOLDER): `folder!("assets")`.
///
/// Its files are read as the program runs, so a change needs no build. Those named after it, as in
/// `folder!("assets", "cars.toml")`, are also built in, for a program that is copied without its folder.
#[macro_export]
#[doc(hidden)]
macro_rules! asset_folder {
    ($folder:literal $(, $file:literal)* $(,)?) => {
        $crate::asset::Folder::new(
            concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder),
            &[$(($file, include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/", $folder, "/", $file)))),*],
        )
    };
}

impl Folder {
    /// That of a game with no files.
    pub const NONE: Self = Self::new("", &[]);

    #[doc(hidden)]
    pub const fn new(
        path: &'static str,
        built_in: &'static [(&'static str, &'static [u8])],
    ) -> Self {
        // A page is handed its files.
        let path = if cfg!(target_arch = "wasm32") {
            ""
        } else {
            path
        };
        Self { path, built_in }
    }

    #[doc(hidden)]
    pub fn built_in(&self) -> Files {
        let mut files = Files::default();
        for &(path, bytes) in self.built_in {
            files.insert(path, Contents::BuiltIn(bytes));
        }
        files
    }

    /// Lists the files of `game`: those in `assets/GAME` beside the program, as `export --native`
    /// leaves them, or else those in its crate.
    pub fn open(&self, game: &str) -> Result<Files, AssetError> {
        self.open_under(game, None)
    }

    /// As [`open`](Self::open), with the files in `more` replacing them or added. Given those, the
    /// game's own folder may be missing, as it is for a program that was copied alone.
    #[doc(hidden)]
    pub fn open_under(&self, game: &str, more: Option<&Path>) -> Result<Files, AssetError> {
        let files = self.built_in();
        if cfg!(target_arch = "wasm32") {
            return Ok(files);
        }
        let program = env::current_exe().unwrap_or_default();
        let shipped = program.with_file_name("assets").join(game);
        // Once a program is installed, its checkout may move on without it.
        let is_in_build = (program.ancestors()).any(|it| it.join("CACHEDIR.TAG").is_file());
        let files = match Path::new(self.path) {
            _ if self.path.is_empty() => Ok(files),
            _ if shipped.is_dir() => files.with_folder(&shipped),
            own if own.is_dir() && (is_in_build || self.built_in.is_empty()) => {
                files.with_folder(own)
            }
            _ if self.built_in.is_empty() && more.is_none() => Err(AssetError::of_file(
                &shipped.to_string_lossy(),
                format!("this folder of assets is missing, and so is {}", self.path),
            )),
            _ => Ok(files),
        }?;
        more.into_iter().try_fold(files, Files::with_folder)
    }
}

#[derive(Clone, PartialEq, Eq)]
enum Contents {
    BuiltIn(&'static [u8]),
    Given(Arc<[u8]>),
    OnDisk {
        path: PathBuf,
        len: u64,
        saved: Option<SystemTime>,
    },
}

/// A game's files, by paths such as `sprites/hero.png`. Cheap to clone.
///
/// Letter case and the kind of slash do not matter, so what works on one system works on all. A file
/// is at most 64 MiB. Two lists are equal unless a file was added, removed or saved between them.
// `Eq` lets two copies of one list be compared by their address.
#[derive(Clone, Default, PartialEq, Eq)]
pub struct Files(Arc<Vec<Entry>>);

/// In order of key, which is the path in lower case.
#[derive(Clone, PartialEq, Eq)]
struct Entry {
    key: String,
    path: String,
    contents: Contents,
}

impl Files {
    /// The bytes of a file.
    pub fn get(&self, path: &str) -> Result<Cow<'_, [u8]>, AssetError> {
        let failed = |cause: String| AssetError::of_file(path, cause);
        match self.contents(path) {
            Some(Contents::BuiltIn(bytes)) => Ok(Cow::Borrowed(bytes)),
            Some(Contents::Given(bytes)) => Ok(Cow::Borrowed(bytes)),
            Some(Contents::OnDisk { len, .. }) if *len > MOST_MEBIBYTES << 20 => Err(failed(
                format!("the file is larger than the limit of {MOST_MEBIBYTES} MiB"),
            )),
            Some(Contents::OnDisk { path, .. }) if !cfg!(target_arch = "wasm32") => {
                (fs::read(path).map(Cow::Owned)).map_err(|error| failed(error.to_string()))
            }
            _ => {
                let wanted = key(path);
                let distance = |other: &&str| strsim::osa_distance(&key(other), &wanted);
                let near = self.paths().filter(|it| distance(it) <= wanted.len() / 3);
                Err(failed(match near.min_by_key(distance) {
                    Some(near) => format!("there is no such asset; did you mean {near}?"),
                    None => "there is no such asset".to_owned(),
                }))
            }
        }
    }

    /// Reads a TOML file, as [`parse`](super::parse) does.
    pub fn parse<T: State>(&self, path: &str) -> Result<T, AssetError> {
        super::parse(path, self.get(path)?)
    }

    /// Every path, in an order that is the same on all machines.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(|it| it.path.as_str())
    }

    /// The paths that begin and end so, as in `matching("tracks/", ".toml")`.
    pub fn matching(&self, start: &str, end: &str) -> impl Iterator<Item = &str> + use<'_> {
        let (start, end) = (start.to_lowercase(), end.to_lowercase());
        let found =
            (self.0.iter()).filter(move |it| it.key.starts_with(&start) && it.key.ends_with(&end));
        found.map(|it| it.path.as_str())
    }

    /// As [`matching`](Self::matching), with the paths of `first` before the others. Replays know an asset by
    /// its place, so this lets a game keep the places that it has released.
    pub fn matching_after<'a>(&'a self, first: &[&'a str], start: &str, end: &str) -> Vec<&'a str> {
        let is_other = |path: &&str| !first.iter().any(|it| it.eq_ignore_ascii_case(path));
        first
            .iter()
            .copied()
            .chain(self.matching(start, end).filter(is_other))
            .collect()
    }

    /// These, with one file replaced or added.
    #[must_use]
    pub fn with(mut self, path: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.insert(path, Contents::Given(bytes.into().into()));
        self
    }

    /// These, with those in `folder` replacing them or added. Hidden files and backups are left out.
    pub fn with_folder(self, folder: &Path) -> Result<Self, AssetError> {
        let mut found = Self::default();
        found.list(folder, "")?;
        Ok(self.with_all(&found))
    }

    /// These, with `more` replacing them or added.
    #[doc(hidden)]
    #[must_use]
    pub fn with_all(mut self, more: &Self) -> Self {
        for it in more.0.iter() {
            self.insert(&it.path, it.contents.clone());
        }
        self
    }

    /// These, with the file at `on_disk` as `path`.
    #[doc(hidden)]
    pub fn with_file(mut self, path: &str, on_disk: &Path) -> Result<Self, AssetError> {
        let failed = |cause: String| AssetError::of_file(&on_disk.to_string_lossy(), cause);
        let about = fs::metadata(on_disk).map_err(|error| failed(error.to_string()))?;
        if !about.is_file() {
            return Err(failed("this is not a file".into()));
        }
        let (len, saved) = (about.len(), about.modified().ok());
        let path_on_disk = on_disk.to_owned();
        self.insert(
            path,
            Contents::OnDisk {
                path: path_on_disk,
                len,
                saved,
            },
        );
        Ok(self)
    }

    /// How many bytes a file has; 0 if it is not there.
    #[doc(hidden)]
    pub fn size_of(&self, path: &str) -> usize {
        match self.contents(path) {
            Some(Contents::OnDisk { len, .. }) => (*len).try_into().unwrap_or(usize::MAX),
            _ => self.get(path).map_or(0, |bytes| bytes.len()),
        }
    }

    /// Whether `path` is the same file, as last saved, here and in `other`.
    #[doc(hidden)]
    pub fn agree_on(&self, other: &Self, path: &str) -> bool {
        self.contents(path) == other.contents(path)
    }

    fn insert(&mut self, path: &str, contents: Contents) {
        let (place, entries) = (self.find(path), Arc::make_mut(&mut self.0));
        let entry = Entry {
            key: key(path),
            path: tidy(path),
            contents,
        };
        match place {
            Ok(at) => entries[at] = entry,
            Err(at) => entries.insert(at, entry),
        }
    }

    fn find(&self, path: &str) -> Result<usize, usize> {
        let key = key(path);
        self.0.binary_search_by(|it| it.key.cmp(&key))
    }

    fn contents(&self, path: &str) -> Option<&Contents> {
        Some(&self.0[self.find(path).ok()?].contents)
    }

    fn list(&mut self, folder: &Path, prefix: &str) -> Result<(), AssetError> {
        let failed = |cause: String| AssetError::of_file(&folder.to_string_lossy(), cause);
        if prefix.matches('/').count() > DEEPEST_FOLDER {
            return Err(failed(format!(
                "folders of assets nest at most {DEEPEST_FOLDER} deep"
            )));
        }
        for entry in fs::read_dir(folder).map_err(|error| failed(error.to_string()))? {
            let entry = entry.map_err(|error| failed(error.to_string()))?;
            let (name, on_disk) = (entry.file_name(), entry.path());
            let name = name.to_string_lossy();
            let path = format!("{prefix}{name}");
            if name.starts_with(['.', '#']) || name.ends_with('~') {
                continue;
            } else if on_disk.is_dir() {
                self.list(&on_disk, &format!("{path}/"))?;
            } else if let Ok(twin) = self.find(&path).map(|at| &self.0[at].path) {
                return Err(failed(format!(
                    "{twin} and {path} differ only in letter case; rename one"
                )));
            } else if self.0.len() == MOST_FILES {
                return Err(failed(format!("a game has at most {MOST_FILES} assets")));
            } else if on_disk.is_file() {
                *self = std::mem::take(self).with_file(&path, &on_disk)?;
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Files {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}

/// A path with forward slashes, and with `.` and `..` worked out.
pub fn tidy(path: &str) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
            part => parts.push(part),
        }
    }
    parts.join("/")
}

fn key(path: &str) -> String {
    tidy(path).to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn folder(files: &[(&str, &str)]) -> tempfile::TempDir {
        let folder = tempfile::tempdir().unwrap();
        for (path, text) in files {
            let path = folder.path().join(path);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        folder
    }

    #[test]
    fn a_folder_replaces_and_adds_whatever_the_case_and_leaves_out_hidden_files() {
        let base = Files::default()
            .with("cars/a.toml", "old")
            .with("b", "kept");
        let more = folder(&[
            ("Cars/A.toml", "new"),
            ("cars/._z.toml", ""),
            ("c~", ""),
            ("d", ""),
        ]);
        let files = base.with_folder(more.path()).unwrap();
        assert_eq!(Vec::from_iter(files.paths()), ["b", "Cars/A.toml", "d"]);
        assert_eq!(*files.get(r"maps\..\cars\a.TOML").unwrap(), *b"new");
        assert_eq!(
            Vec::from_iter(files.matching("cars/", ".toml")),
            ["Cars/A.toml"]
        );
        assert!(files.get("../b").is_err());
        let missing = files.get("car/a.toml").unwrap_err().to_string();
        assert_eq!(
            missing,
            "car/a.toml: there is no such asset; did you mean Cars/A.toml?"
        );
    }

    #[test]
    fn a_huge_file_is_refused_unread_and_a_saved_one_is_noticed() {
        let folder = folder(&[("a", ""), ("b", "")]);
        let list = || Files::default().with_folder(folder.path()).unwrap();
        let before = list();
        assert_eq!(before, list());
        let file = fs::File::create(folder.path().join("a")).unwrap();
        file.set_len(1 << 40).unwrap();
        assert!(!before.agree_on(&list(), "a") && before.agree_on(&list(), "b"));
        assert!(list().get("a").unwrap_err().to_string().contains("64 MiB"));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn twins_and_loops_are_refused() {
        let error = |folder: &Path| {
            Files::default()
                .with_folder(folder)
                .unwrap_err()
                .to_string()
        };
        assert!(error(folder(&[("a", ""), ("A", "")]).path()).contains("letter case"));
        let (twins, more) = (folder(&[("a", ""), ("A", "")]), folder(&[("b", "")]));
        let open = |own: &Path| {
            let own = Folder::new(own.to_string_lossy().into_owned().leak(), &[]);
            own.open_under("game", Some(more.path()))
        };
        assert!(open(twins.path()).is_err());
        assert_eq!(open(&twins.path().join("gone")).unwrap().paths().count(), 1);
        let looped = folder(&[]);
        std::os::unix::fs::symlink(".", looped.path().join("again")).unwrap();
        assert!(error(looped.path()).contains("16 deep"));
    }
}
