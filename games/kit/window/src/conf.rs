//! What a game's window is made from.

use anyhow::Context;
use instep_peer::GameInfo;
use instep_view::backend::MakeView;
use instep_view::{HEIGHT, WIDTH};
use macroquad::miniquad::conf::{Conf, LinuxBackend, Platform};

pub fn view_of(game: &GameInfo) -> anyhow::Result<MakeView> {
    let make = game.view.and_then(|view| view.downcast_ref().copied());
    make.with_context(|| format!("this program has no view of {}", game.name))
}

pub fn conf(title: &str) -> Conf {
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
