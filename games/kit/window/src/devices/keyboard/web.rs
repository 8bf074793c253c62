//! A browser names keys by their place, and some know their labels.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    /// From the server's `site/touch.js`.
    #[wasm_bindgen(js_name = keyLabel)]
    fn key_label(name: &str) -> Option<String>;
}

pub struct Layout;

impl Layout {
    pub fn new() -> Option<Self> {
        Some(Self)
    }

    pub fn correct(&self, _: &mut [Vec<String>; 2]) {}

    pub fn label(&self, name: &str) -> Option<String> {
        key_label(name)
    }

    pub fn place(&self, _: &str) -> Option<&'static str> {
        None
    }
}
