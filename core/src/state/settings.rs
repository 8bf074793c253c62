//! Setting one field from text, as `--set KEY=VALUE` does.

use super::{Field, Layout, Value};
use crate::SettingsError;
use crate::asset::{names, value_from_text};

/// Returns `bytes`, a struct of this layout, with the field `key` set to `text`.
///
/// The key may be a path such as `wind.speed`. The text is written as in an asset file, except
/// that words need no quotes.
#[doc(hidden)]
pub fn set_field(
    layout: &Layout,
    bytes: &[u8],
    key: &str,
    text: &str,
) -> Result<Vec<u8>, SettingsError> {
    let mut whole = Value::from_bytes(layout, bytes)
        .map_err(|error| SettingsError(format!("the settings cannot be read: {error}")))?;
    let (mut layout, mut value) = (layout, &mut whole);
    for step in key.split('.') {
        let index = position(layout, step)?;
        let Value::Struct(_, values) = value else {
            unreachable!("the value was decoded by this layout");
        };
        (layout, value) = (&fields(layout)[index].layout, &mut values[index].1);
    }
    *value = value_from_text(layout, text.trim())
        .map_err(|cause| SettingsError(format!("setting `{}`: {cause}", key.trim())))?;
    Ok(whole.to_bytes())
}

fn fields(layout: &Layout) -> &[Field] {
    match layout {
        Layout::Struct { fields, .. } => fields,
        _ => &[],
    }
}

fn position(layout: &Layout, key: &str) -> Result<usize, SettingsError> {
    let known: Vec<&str> = fields(layout).iter().map(|field| &*field.name).collect();
    names::find("setting", key, &known).map_err(SettingsError)
}
