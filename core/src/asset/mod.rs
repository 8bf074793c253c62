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
//!
//! Keys and variants match whatever their letter case, hyphens and underscores.
//!
//! ```
//! use instep_core::{AssetError, Assets, Fx, State, asset};
//!
//! #[derive(State)]
//! struct Car {
//!     name: String,
//!     grip: Fx,
//! }
//!
//! impl Assets for Car {
//!     fn load() -> Result<Self, AssetError> {
//!         // A game would write `include_str!("car.toml")`.
//!         asset::parse("car.toml", "name = 'Wasp'\ngrip = 0.75")
//!     }
//! }
//!
//! assert_eq!(Car::load().unwrap().grip, Fx::ratio(3, 4));
//! ```

mod catalog;
mod convert;
pub(crate) mod names;
#[cfg(test)]
mod tests;

pub use catalog::{Catalog, Handle};
use convert::{Node, convert};
use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use crate::state::{self, Layout, State, Value};

/// A game's assets. They are loaded once, and peers compare their hash before they play.
pub trait Assets: State {
    /// Reads them, usually with [`parse`] from text that `include_str!` built in.
    fn load() -> Result<Self, AssetError>;
}

impl Assets for () {
    fn load() -> Result<Self, AssetError> {
        Ok(())
    }
}

/// A mistake in an asset file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{file}, line {line}: {cause}")]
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

    /// A mistake that a game's own checks found at `path`, such as `moves[2].startup`, in the TOML
    /// `text`. If that key is not in the text, the line is that of the nearest table around it.
    pub fn at(file: &str, text: &str, path: &str, cause: impl Into<String>) -> Self {
        let offset = document(file, text).map_or(0, |root| locate(&root, path));
        Self::new(
            file,
            line_of(text, offset),
            format!("{path}: {}", cause.into()),
        )
    }

    /// The line of the mistake, counted from 1.
    pub fn line(&self) -> usize {
        self.line
    }
}

/// Reads the TOML `text` into a `T`. `file` names it in errors.
pub fn parse<T: State>(file: &str, text: &str) -> Result<T, AssetError> {
    let bytes = parse_value(file, text, &T::layout())?.to_bytes();
    state::from_bytes(&bytes).map_err(|error| AssetError::new(file, 1, error.to_string()))
}

fn parse_value(file: &str, text: &str, layout: &Layout) -> Result<Value, AssetError> {
    // Line ends within text are the editor's choice, and must not reach the assets' hash.
    let text = text.replace("\r\n", "\n");
    convert(layout, &document(file, &text)?).map_err(|mistake| {
        let cause = match &*mistake.path {
            "" => mistake.cause,
            path => format!("{path}: {}", mistake.cause),
        };
        AssetError::new(file, line_of(&text, mistake.at), cause)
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

fn document<'a>(file: &str, text: &'a str) -> Result<Node<'a>, AssetError> {
    let table = DeTable::parse(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        AssetError::new(file, line_of(text, offset), error.message())
    })?;
    Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
}

fn locate(root: &Node, path: &str) -> usize {
    let mut node = root;
    for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
        let next = match node.get_ref() {
            DeValue::Array(items) => step.parse().ok().and_then(|index: usize| items.get(index)),
            DeValue::Table(table) => (table.iter())
                .find_map(|(key, node)| names::alike(key.get_ref(), step).then_some(node)),
            _ => None,
        };
        let Some(next) = next else { break };
        node = next;
    }
    node.span().start
}

fn line_of(text: &str, offset: usize) -> usize {
    1 + text
        .bytes()
        .take(offset)
        .filter(|byte| *byte == b'\n')
        .count()
}
