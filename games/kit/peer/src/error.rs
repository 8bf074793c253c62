//! The error of a shell.

use std::fmt;

/// Why something could not be done, in words for the player. Any error converts into it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl<E: Into<anyhow::Error>> From<E> for Error {
    fn from(cause: E) -> Self {
        Self(format!("{:#}", cause.into()))
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
