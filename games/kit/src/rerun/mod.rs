//! Playing a recording in another run of this program: a new process, or the page's wasm.
//!
//! The question is a replay file. The answer is a [`Rerun`] as bytes.

#[cfg(not(target_arch = "wasm32"))]
mod ask;
#[cfg(target_arch = "wasm32")]
mod exports;

#[cfg(not(target_arch = "wasm32"))]
pub(crate) use ask::{WasmBuild, answer_in_file, in_new_process};
#[cfg(target_arch = "wasm32")]
pub(crate) use exports::answer_if_asked;
use instep_replay::{Replay, Rerun};

use crate::App;

fn answer(app: &App, question: Vec<u8>) -> anyhow::Result<Vec<u8>> {
    #[cfg(all(feature = "bench-wasm", target_arch = "wasm32"))]
    if let Some(question) = question.strip_prefix(crate::bench::in_wasm::TAG) {
        return crate::bench::in_wasm::answer(app, question);
    }
    let replay = Replay::from_bytes(question)?;
    let rules = app.pick(Some(&replay.identity().game))?.rules()?;
    Ok(Rerun::new(&replay, &rules, &mut |_, _| {})?.to_bytes())
}
