//! Opening a window.

use std::cell::Cell;
use std::panic;
use std::rc::Rc;

use crate::conf::conf;

/// Opens a window, runs `frames` in it, and returns what that returns; `None` if it was closed first.
pub fn open<T: 'static>(
    title: &str,
    frames: impl Future<Output = anyhow::Result<T>> + 'static,
) -> anyhow::Result<Option<T>> {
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
            #[cfg(windows)]
            close_own_console();
            instep_view::backend::use_font(ttf_noto_sans::BOLD);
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

/// A double click opens a console for the program alone. It stays until here, for a mistake to show in.
#[cfg(windows)]
#[allow(unsafe_code, reason = "calls the system")]
fn close_own_console() {
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn GetConsoleProcessList(processes: *mut u32, room: u32) -> u32;
        safe fn FreeConsole() -> i32;
    }
    // SAFETY: there is room for two.
    if unsafe { GetConsoleProcessList([0; 2].as_mut_ptr(), 2) } == 1 {
        FreeConsole();
    }
}
