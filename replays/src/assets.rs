//! The assets that a replay holds, and the files that hold large ones in its place.

use std::io::{self, Read, Write};
use std::path::Path;

use instep_core::Rules;
use instep_core::state::Layout;

use crate::format::{self, MAX_PART, Packed, Part, Patch};
use crate::{Replay, ReplayError};

/// Assets that encode to more are kept beside a replay, once for all replays in the folder.
const MOST_HELD: usize = 256 << 10;

/// Assets as a build encoded them.
pub struct Encoded {
    pub layout: Layout,
    pub value: Vec<u8>,
}

/// Where the assets with this hash are, from a replay's folder or from the game's assets.
fn path_of(hash: u64) -> String {
    format!("replay-assets/{hash:016x}.assets")
}

/// The Patch of `rules`. It holds their assets if it is given a buffer for them.
pub fn patch<'a>(rules: &Rules, buffer: Option<&'a mut Vec<u8>>) -> Patch<'a> {
    let pack = |buffer| {
        let mut bytes = postcard::to_stdvec(&rules.assets_layout()).expect("a layout serialises");
        bytes.extend(rules.encoded_assets());
        Packed::new(&bytes, buffer)
    };
    let fits = rules.assets_size() <= MAX_PART / 2;
    Patch {
        rules: rules.identity().rules,
        input_history: rules.input_history(),
        assets_hash: rules.identity().assets,
        assets: buffer.filter(|_| fits).map(pack),
    }
}

/// The path and the contents of a file that has the assets of `rules` stand for those with `hash`.
pub fn assets_file(rules: &Rules, hash: u64) -> (String, Vec<u8>) {
    let (mut buffer, mut file) = (Vec::new(), Vec::new());
    let patch = Patch {
        assets_hash: hash,
        ..patch(rules, Some(&mut buffer))
    };
    format::write_frame(&Part::Patch(patch), 0, &mut file);
    (path_of(hash), file)
}

/// Sees to it that the assets of `rules` are beside `replay` if they are large, and tells whether they are.
pub fn keep_assets_beside(replay: &Path, rules: &Rules) -> bool {
    let hash = rules.identity().assets;
    let path = replay.with_file_name(path_of(hash));
    let write = || {
        // Under another name first, so that the file is whole once it is there.
        let draft = path.with_extension(format!("{}.part", std::process::id()));
        std::fs::create_dir_all(path.with_file_name(""))?;
        let written = std::fs::File::create(&draft)
            .and_then(|mut file| {
                file.write_all(&assets_file(rules, hash).1)
                    .and_then(|()| file.sync_all())
            })
            .and_then(|()| std::fs::rename(&draft, &path));
        written.inspect_err(|_| _ = std::fs::remove_file(&draft))
    };
    rules.assets_size() > MOST_HELD && (path.is_file() || write().is_ok())
}

impl Replay {
    /// Whether the file has its assets in it, as one of instep 0.1.0 or with large ones has not.
    pub fn holds_assets(&self) -> bool {
        (self.stretches()[0].patch).is_some_and(|at| self.patch(at).assets.is_some())
    }

    /// The assets of the Patch at `at`, which have `hash`: from this file, from beside it, or from
    /// among the files of `rules`.
    pub(crate) fn assets(
        &self,
        at: Option<usize>,
        hash: u64,
        rules: &Rules,
    ) -> Result<Encoded, ReplayError> {
        if let Some(at) = at
            && let Some(packed) = self.patch(at).assets
        {
            return unpack(&packed, at);
        }
        let path = path_of(hash);
        let beside = self.folder().map(|folder| folder.join(&path));
        let (name, file) = match (beside.filter(|it| it.is_file()), rules.files().get(&path)) {
            (Some(beside), _) => (beside.display().to_string(), read(&beside)),
            (None, Ok(file)) => (path, Ok(file.into_owned())),
            (None, Err(_)) => return Err(ReplayError::MissingAssets(path)),
        };
        let assets = || match format::read_frame(&file?, 0)? {
            Some((
                Part::Patch(Patch {
                    assets_hash,
                    assets: Some(packed),
                    ..
                }),
                _,
            )) if assets_hash == hash => unpack(&packed, 0),
            _ => Err(ReplayError::damaged(
                0,
                "it is cut short, or holds other assets",
            )),
        };
        assets().map_err(|error| ReplayError::UnreadableAssets {
            file: name,
            cause: error.to_string(),
        })
    }

    pub(crate) fn patch(&self, at: usize) -> Patch<'_> {
        match self.part(at) {
            Part::Patch(patch) => patch,
            _ => unreachable!("only patches are indexed as patches"),
        }
    }
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    (std::fs::File::open(path)?.take(MAX_PART as u64)).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn unpack(packed: &Packed<'_>, at: usize) -> Result<Encoded, ReplayError> {
    format::limit("its assets", packed.size, MAX_PART)?;
    let bytes = packed.unpack(at)?;
    let start = &bytes[..bytes.len().min(format::MAX_HEADER)];
    let (layout, rest) = postcard::take_from_bytes(start)
        .map_err(|_| ReplayError::damaged(at, "the layout of its assets is malformed"))?;
    let value = bytes[start.len() - rest.len()..].to_vec();
    Ok(Encoded { layout, value })
}
