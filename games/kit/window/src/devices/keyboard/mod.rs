//! Keys, named by their place on a US keyboard, so that a binding is the same under every layout.

#[cfg_attr(target_os = "linux", path = "x11.rs")]
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
mod system;

use macroquad::input::{KeyCode, get_keys_down, get_keys_pressed};

pub struct Keyboard(Option<system::Layout>);

impl Keyboard {
    /// Needs the window to be open.
    pub fn new() -> Self {
        Self(system::Layout::new())
    }

    /// The keys that are down, and those pressed since the last frame.
    pub fn read(&mut self) -> [Vec<String>; 2] {
        let name = |key: KeyCode| (key != KeyCode::Unknown).then(|| format!("{key:?}"));
        let mut keys = [get_keys_down(), get_keys_pressed()]
            .map(|all| all.into_iter().filter_map(name).collect());
        self.0.iter().for_each(|layout| layout.correct(&mut keys));
        keys
    }

    /// What the key in this place says, where that is known.
    pub fn label(&self, name: &str) -> Option<String> {
        self.0.as_ref()?.label(name).map(|it| it.to_uppercase())
    }

    /// The place of the key that miniquad calls so.
    pub fn place(&self, name: &str) -> Option<&'static str> {
        self.0.as_ref()?.place(name)
    }
}
