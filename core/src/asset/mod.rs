//! What never changes in a match: frame data, tracks, maps.
//!
//! [`parse`] reads TOML into any [`State`] type, with no float on the way:
//!
//! | Type | Written as |
//! |---|---|
//! | `Fx` | `1.25` or `3`, read to the nearest step |
//! | `Angle` | degrees |
//! | a struct | a table, or its fields in order: a `Vec2` is `[x, y]` |
//! | an enum | `"name"`, or `{ name = VALUES }` |
//! | `Option`, `bool`, lists and maps | may be left out, for none, false or empty |
//! | a field with `#[state(default)]` | may be left out, for that default |
//!
//! Keys and variants match whatever their letter case, hyphens and underscores. A file is UTF-8, or
//! UTF-16 with a byte order mark, with any line ends; it is at most 16 MiB, and nests at most 80 deep.
//!
//! ```
//! use instep_core::{AssetError, Assets, Files, Fx, State};
//!
//! #[derive(State)]
//! struct Car {
//!     name: String,
//!     grip: Fx,
//! }
//!
//! impl Assets for Car {
//!     fn read(files: &Files) -> Result<Self, AssetError> {
//!         files.parse("car.toml")
//!     }
//! }
//!
//! let files = Files::default().with("car.toml", "name = 'Wasp'\ngrip = 0.75");
//! assert_eq!(Car::read(&files).unwrap().grip, Fx::ratio(3, 4));
//! ```

mod catalog;
mod convert;
mod files;
pub(crate) mod names;
mod source;
#[cfg(test)]
mod tests;

pub use catalog::{Catalog, Handle};
use convert::convert;
#[doc(hidden)]
pub use files::tidy;
pub use files::{Files, Folder};
#[doc(hidden)]
pub use names::find as find_name;
use source::Source;
use toml::{Spanned, de::DeValue};

#[doc(inline)]
pub use crate::asset_folder as folder;
use crate::state::{self, Layout, State, Value};

/// What a game's rules know of its assets. Peers compare the hash of this value before they play, so
/// all else in the files may differ between them.
///
/// Write one of the two functions.
pub trait Assets: State {
    /// Reads them from the files of [`Game::FOLDER`](crate::Game::FOLDER).
    fn read(files: &Files) -> Result<Self, AssetError> {
        _ = files;
        Self::load()
    }

    /// Makes them with no files: in code, or from what `include_bytes!` built in.
    fn load() -> Result<Self, AssetError> {
        let cause = "these assets are made only from files, by `Assets::read`";
        Err(AssetError::of_file(Self::NAME, cause))
    }
}

/// The assets of `G`, from its own folder.
pub fn load<G: crate::Game>() -> Result<G::Assets, AssetError> {
    G::Assets::read(&G::FOLDER.open(G::NAME)?)
}

impl Assets for () {
    fn load() -> Result<Self, AssetError> {
        Ok(())
    }
}

/// A mistake in an asset file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}{}: {cause}", match line { 0 => String::new(), line => format!(", line {line}") })]
pub struct AssetError {
    file: String,
    line: usize,
    cause: String,
}

impl AssetError {
    /// A mistake on this line, counted from 1.
    pub fn new(file: &str, line: usize, cause: impl Into<String>) -> Self {
        let (file, cause) = (file.to_owned(), cause.into());
        Self { file, line, cause }
    }

    /// A mistake in a file as a whole, or in one that has no lines.
    pub fn of_file(file: &str, cause: impl Into<String>) -> Self {
        Self::new(file, 0, cause)
    }

    /// A mistake that a game's own checks found at `path`, such as `moves[2].startup`, in the file
    /// that [`parse`] read. If that key is left out, the line is that of the nearest table around it.
    pub fn at(
        file: &str,
        contents: impl AsRef<[u8]>,
        path: &str,
        cause: impl Into<String>,
    ) -> Self {
        let cause = format!("{path}: {}", cause.into());
        Source::decode(file, contents.as_ref())
            .and_then(|source| Ok(source.error(source.locate(path)?, cause)))
            .unwrap_or_else(|unreadable| unreadable)
    }

    /// The file with the mistake.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// The line of the mistake, counted from 1; 0 if it has none.
    pub fn line(&self) -> usize {
        self.line
    }
}

/// Reads the `contents` of a TOML file, as text or as bytes, into a `T`. `file` names it in errors.
pub fn parse<T: State>(file: &str, contents: impl AsRef<[u8]>) -> Result<T, AssetError> {
    let bytes = parse_value(file, contents.as_ref(), &T::layout())?.to_bytes();
    state::from_bytes(&bytes).map_err(|error| AssetError::new(file, 1, error.to_string()))
}

fn parse_value(file: &str, contents: &[u8], layout: &Layout) -> Result<Value, AssetError> {
    let source = Source::decode(file, contents)?;
    convert(layout, &source.document()?).map_err(|mistake| {
        let cause = match &*mistake.path {
            _ if source.is_blank() => "the file is empty".into(),
            "" => mistake.cause,
            path => format!("{path}: {}", mistake.cause),
        };
        source.error(mistake.at, cause)
    })
}

/// Reads one value as it would be typed on a command line.
pub(crate) fn value_from_text(layout: &Layout, text: &str) -> Result<Value, String> {
    let word = Spanned::new(0..0, DeValue::String(text.into()));
    let as_word = convert(layout, &word);
    let value = match (as_word, DeValue::parse(text)) {
        (Err(_), Ok(node)) => convert(layout, &node),
        (as_word, _) => as_word,
    };
    value.map_err(|mistake| mistake.cause)
}
