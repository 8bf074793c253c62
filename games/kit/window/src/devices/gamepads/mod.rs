//! Gamepads, in one layout on every platform.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
mod system;

pub use system::Gamepads;

/// What a gamepad is doing.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Reading {
    /// Right and up are positive.
    pub stick: [f32; 2],
    /// Left, then right.
    pub triggers: [f32; 2],
    /// Bit `i` is button `i` of the W3C's standard layout.
    pub buttons: u32,
}
