//! The window around a view, natively and in the page.
//!
//! | Module | Holds |
//! |---|---|
//! | `shell` | one frame: devices in, match on, picture and sound out |
//! | `matches`, `ghost` | the match on this machine or in a room, and a replay that runs beside it |
//! | `devices`, `gamepads`, `bindings`, `latch` | from keys and buttons to one pad a tick |
//! | `overlay`, `menu`, `training` | what is drawn over the game, and its keys |
//! | `native`, `web` | the loop of frames, and what only one of the two has |
//! | `unattended` | a native peer whose window gets no frames |
//! | `audio` | sound |

mod audio;
mod bindings;
mod devices;
mod gamepads;
mod ghost;
mod latch;
mod matches;
mod menu;
#[cfg_attr(target_arch = "wasm32", path = "web.rs")]
#[cfg_attr(not(target_arch = "wasm32"), path = "native.rs")]
pub(crate) mod outside;
mod overlay;
mod shell;
mod training;
#[cfg(not(target_arch = "wasm32"))]
mod unattended;

pub(crate) use audio::Speaker;
pub(crate) use ghost::Ghost;
use macroquad::miniquad::conf::{Conf, LinuxBackend, Platform};
pub(crate) use matches::Match;
pub(crate) use shell::Shell;

use crate::view::{HEIGHT, WIDTH};

fn conf(title: &str) -> Conf {
    Conf {
        window_title: title.to_owned(),
        window_width: WIDTH as i32,
        window_height: HEIGHT as i32,
        high_dpi: true,
        sample_count: 4,
        platform: Platform {
            linux_backend: LinuxBackend::X11WithWaylandFallback,
            ..Platform::default()
        },
        ..Conf::default()
    }
}

/// Opens a window, runs `frames` in it, and returns what that returns; `None` if it was closed first.
#[cfg(not(target_arch = "wasm32"))]
pub(crate) fn open<T: 'static>(
    title: &str,
    frames: impl Future<Output = anyhow::Result<T>> + 'static,
) -> anyhow::Result<Option<T>> {
    use std::cell::Cell;
    use std::panic;
    use std::rc::Rc;

    // miniquad has no other way than a panic to say that there is no display.
    let hook = Rc::new(Cell::new(Some(panic::take_hook())));
    panic::set_hook(Box::new(|_| {}));
    let outcome = Rc::new(Cell::new(None));
    let (hook_inside, outcome_inside) = (Rc::clone(&hook), Rc::clone(&outcome));
    let ran = panic::catch_unwind(panic::AssertUnwindSafe(|| {
        macroquad::Window::from_config(conf(title), async move {
            if let Some(hook) = hook_inside.take() {
                panic::set_hook(hook);
            }
            outcome_inside.set(Some(frames.await));
        });
    }));
    match (hook.take().map(panic::set_hook), ran) {
        (Some(()), _) => anyhow::bail!(
            "cannot open a window: there is no display, or it has no OpenGL.\n\
             `bot`, `sim` and `check` need none."
        ),
        (None, Err(bug)) => panic::resume_unwind(bug),
        (None, Ok(())) => outcome.take().transpose(),
    }
}

/// Runs `frames` on the page's canvas, and shows its error, if it ends with one.
#[cfg(target_arch = "wasm32")]
pub(crate) fn open(title: &str, frames: impl Future<Output = anyhow::Result<()>> + 'static) {
    macroquad::Window::from_config(conf(title), async move {
        if let Err(error) = frames.await {
            crate::page::fail(&format!("{error:#}"));
        }
    });
}
