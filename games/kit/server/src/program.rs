//! Finds the crate that this program was built from, to build it again for the browser.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{env, fs, io::Write, process::Command};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{MetadataCommand, Package, Target};
use etcetera::base_strategy::{BaseStrategy, choose_native_strategy};

use crate::files;

const NEEDS_CARGO: &str = "building the page needs cargo, which did not run.\n\
    On a machine without Rust, give `serve` --page DIR, with a folder that `export` wrote elsewhere.";

/// Files of source that a program carries, by path.
pub type Bundle = &'static [(&'static str, &'static [u8])];

/// A binary or an example of a crate.
pub struct Program {
    pub(crate) package: Package,
    pub(crate) target: Target,
    /// Where its pages are kept, among cargo's own builds.
    pub(crate) site: PathBuf,
}

impl Program {
    /// The crate that cargo is running, or the one around the executable. Failing those, the source
    /// that the program carries or, if it carries none, the crate in the current folder.
    pub fn locate(bundle: Bundle) -> Result<Self> {
        let executable = env::current_exe()?;
        let name = executable.file_stem().unwrap_or_default();
        let run_by_cargo = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let here = env::current_dir().ok().filter(|_| bundle.is_empty());
        let found = (run_by_cargo.as_deref().into_iter())
            .chain(executable.ancestors())
            .chain(here.iter().flat_map(|here| here.ancestors()))
            .filter(|folder| folder.join("Cargo.toml").is_file())
            .find_map(|folder| Self::find(folder, name).ok());
        ensure!(
            found.is_some() || !bundle.is_empty(),
            "cannot find the source of {}, to build its page.\n\
             Run it in its crate's folder, or run `export DIR` there and give `serve` --page DIR.",
            name.display()
        );
        found.map_or_else(|| Self::unpack(bundle), Ok)
    }

    fn find(folder: &Path, name: &OsStr) -> Result<Self> {
        let metadata = MetadataCommand::new().current_dir(folder).no_deps().exec();
        let metadata = metadata.context(NEEDS_CARGO)?;
        let is_it = |it: &&Target| name == &*it.name && (it.is_bin() || it.is_example());
        let (package, target) = (metadata.packages.iter())
            .find_map(|package| {
                Some((package.clone(), package.targets.iter().find(is_it)?.clone()))
            })
            .with_context(|| format!("{} has no such program", folder.display()))?;
        let site = metadata
            .target_directory
            .join("site")
            .join(&target.name)
            .into();
        Ok(Self {
            package,
            target,
            site,
        })
    }

    fn unpack(bundle: Bundle) -> Result<Self> {
        let cache = choose_native_strategy()
            .context("this user has no cache folder to build the page in")?
            .cache_dir();
        // `cargo install` may have ignored the lock file, and a page's wasm-bindgen must be this program's.
        let version = wasm_bindgen_shared::version();
        let version = version.split(' ').next().unwrap_or_default();
        let pin = format!("\n[target.'cfg(any())'.dependencies]\nwasm-bindgen = \"={version}\"\n");
        let hash = files::hash(
            bundle
                .iter()
                .map(|(_, bytes)| *bytes)
                .chain([pin.as_bytes()]),
        );
        let (root, name) = (cache.join("instep").join(hash), OsStr::new("instep"));
        files::make_once(&root, |draft| {
            (bundle.iter()).try_for_each(|(path, bytes)| files::write(&draft.join(path), bytes))?;
            let manifest = Self::find(draft, name)?.package.manifest_path;
            Ok((fs::File::options().append(true).open(manifest)?).write_all(pin.as_bytes())?)
        })?;
        Self::find(&root, name)
    }

    /// A tool of Rust's, run in the crate's folder, so that the configuration and toolchain there apply.
    pub(crate) fn command(&self, tool: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(tool);
        command.current_dir(self.package.manifest_path.with_file_name(""));
        command
    }
}
