//! Playing on from the tick on show, in the seat that is followed, until Esc goes back to the viewer.

use instep_peer::GameInfo;
use instep_view::KeyCode;
use macroquad::window::next_frame;

use super::state::ViewerState;
use crate::assets::Assets;
use crate::window::Frames;
use crate::{Error, Match, Setup, Window, stock};

pub fn open(game: &GameInfo, state: &ViewerState) -> anyhow::Result<(Window, Frames)> {
    let replay = state.replay();
    let setup = Setup::take_over(replay, state.tick, state.options.seat);
    let window = Window::new(Assets::new(game, false)?, setup.clone(), String::new());
    let game = Match::start(&window, setup).map_err(|error| anyhow::anyhow!("{error}"))?;
    Ok((window, Box::pin(play(game))))
}

async fn play(mut game: Match) -> Result<(), Error> {
    while !game
        .window
        .offer(KeyCode::Escape, "Back to the viewer", true)
    {
        game.update();
        game.draw();
        stock::training(&mut game);
        next_frame().await;
    }
    Ok(())
}
