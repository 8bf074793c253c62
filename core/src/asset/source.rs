//! A file's text, and what to say of a mistake in it.

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{AssetError, convert::Node, names};

const MOST_MEBIBYTES: usize = 16;
const QUOTED_LETTERS: usize = 60;
pub const DECIMAL_POINT: &str = "a number has no comma in it, and its decimals follow a point";

pub struct Source<'a> {
    file: &'a str,
    text: String,
}

impl<'a> Source<'a> {
    pub fn decode(file: &'a str, bytes: &[u8]) -> Result<Self, AssetError> {
        if bytes.len() > MOST_MEBIBYTES << 20 {
            let cause = format!("the file is larger than the limit of {MOST_MEBIBYTES} MiB");
            return Err(AssetError::new(file, 1, cause));
        }
        let (text, is_malformed) = crate::decode_text(bytes);
        let source = Self { file, text };
        match source.text.find(char::REPLACEMENT_CHARACTER) {
            Some(at) if is_malformed => {
                Err(source.error(at, "this is not Unicode text; save the file as UTF-8"))
            }
            _ => Ok(source),
        }
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }

    /// A mistake on the line that holds byte `at`.
    pub fn error(&self, at: usize, cause: impl Into<String>) -> AssetError {
        let before = self.text.bytes().take(at);
        let line = 1 + before.filter(|byte| *byte == b'\n').count();
        AssetError::new(self.file, line, cause)
    }

    pub fn document(&self) -> Result<Node<'_>, AssetError> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let mut error = self.error(error.span().map_or(0, |span| span.start), error.message());
            let line = self.text.lines().nth(error.line - 1).unwrap_or_default();
            let quoted: String = line.trim().chars().take(QUOTED_LETTERS).collect();
            error.cause = match slip(line) {
                Some(slip) => format!("{}, in `{quoted}`; {slip}", error.cause),
                None => format!("{}, in `{quoted}`", error.cause),
            };
            error
        })?;
        Ok(Spanned::new(0..0, DeValue::Table(table.into_inner())))
    }

    /// The byte at which `path` is written, or else the nearest table around it.
    pub fn locate(&self, path: &str) -> Result<usize, AssetError> {
        let root = self.document()?;
        let mut node = &root;
        for step in path.split(['.', '[', ']']).filter(|step| !step.is_empty()) {
            let next = match node.get_ref() {
                DeValue::Array(items) => step.parse().ok().and_then(|at: usize| items.get(at)),
                DeValue::Table(table) => (table.iter())
                    .find_map(|(key, node)| names::alike(key.get_ref(), step).then_some(node)),
                _ => None,
            };
            let Some(next) = next else { break };
            node = next;
        }
        Ok(node.span().start)
    }
}

/// A habit from other writing that may be why `line` is not TOML. The parser can only say what it
/// expected, and some of these cannot be seen in an editor.
fn slip(line: &str) -> Option<String> {
    let unquoted: String = line.split(['"', '\'']).step_by(2).collect();
    let code = unquoted.split('#').next()?;
    let is_decimal_comma = |&[before, comma, after]: &[u8; 3]| {
        before.is_ascii_digit() && comma == b',' && after.is_ascii_digit()
    };
    if let Some(sign) = code.chars().find(|sign| !sign.is_ascii()) {
        let number = u32::from(sign);
        Some(format!(
            "outside straight quotes TOML is ASCII, and `{sign}` is U+{number:04X}"
        ))
    } else if code.as_bytes().array_windows().any(is_decimal_comma) {
        Some(DECIMAL_POINT.into())
    } else if code.contains(';') {
        Some("TOML has no semicolons: commas part a list, and `#` starts a comment".into())
    } else {
        None
    }
}
