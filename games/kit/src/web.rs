//! A wasm build starts at a question of `--wasm`, or else in its page.

use std::process::ExitCode;

use instep_peer::{Games, IS_PLAY_ONLY, platform};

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
        #[cfg(feature = "window")]
        instep_window::platform::run_page(games);
    }
    ExitCode::SUCCESS
}
