//! Turning the bytes of a file into text.

use file_content::{TextData, TextDataError};

/// A file's text: UTF-8, or what its byte order mark says, with `\n` for every line end. The flag
/// tells whether bytes that are not text were replaced by U+FFFD.
pub fn decode_text(bytes: &[u8]) -> (String, bool) {
    // Not encoding_rs, whose tables would add 130 KB to every page's download.
    let (text, is_malformed) = match TextData::try_from(bytes) {
        Ok(text) => (text.data, false),
        Err(TextDataError::FromUtf8(error)) => {
            (String::from_utf8_lossy(error.as_bytes()).into(), true)
        }
        Err(_) => (char::REPLACEMENT_CHARACTER.into(), true),
    };
    // Line ends are the editor's choice, and must not reach the assets' hash.
    (text.replace("\r\n", "\n").replace('\r', "\n"), is_malformed)
}
