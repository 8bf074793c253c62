//! On Windows and macOS, miniquad names keys by their place, and knows no labels.

pub enum Layout {}

impl Layout {
    pub fn new() -> Option<Self> {
        None
    }

    pub fn correct(&self, _: &mut [Vec<String>; 2]) {}

    pub fn label(&self, _: &str) -> Option<String> {
        None
    }

    pub fn place(&self, _: &str) -> Option<&'static str> {
        None
    }
}
