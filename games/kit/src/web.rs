//! A wasm build starts at a question of `--wasm`, or else in its page.

use std::process::ExitCode;

use instep_peer::platform::page;
use instep_peer::{Games, IS_PLAY_ONLY, Launch, platform};

pub fn run(mut games: Games, _source: &[(&str, &[u8])]) -> ExitCode {
    let answer = |question: Vec<u8>| {
        let question = games.take_files(&question)?;
        #[cfg(feature = "bench-wasm")]
        if let Some(answer) = instep_bench::Question::answer(&games, question) {
            return answer;
        }
        games.rerun(question.to_vec())
    };
    if IS_PLAY_ONLY || !platform::answer_if_asked(answer) {
        run_page(games);
    }
    ExitCode::SUCCESS
}

fn run_page(mut games: Games) {
    match page::start(&mut games) {
        Ok(Some(page::Request { game, setup, .. })) if game.renderer.is_some() => {
            match game.load().map(|rules| Launch::new(&game, rules, setup)) {
                Ok(launch) => _ = game.renderer.map(|run| run(launch)),
                Err(error) => page::fail(&format!("{error:#}")),
            }
        }
        #[cfg(feature = "window")]
        Ok(request) => instep_window::platform::run_page(games, request),
        #[cfg(not(feature = "window"))]
        Ok(_) => page::fail(
            "this page has no view of its game, so it cannot show that. Use `replay play`",
        ),
        Err(error) => page::fail(&format!("{error:#}")),
    }
}
