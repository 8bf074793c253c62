//! What stands in for `art` without the feature `assets`.

use crate::lettering::Rendered;

pub fn forget() {}

pub fn generation() -> u32 {
    0
}

pub fn render_line(_: &str, font: Option<&str>, _: f32) -> Option<Rendered> {
    font.inspect(|_| crate::files::complain("a font needs instep's feature `assets`"));
    None
}
