//! Benchmarks in wasm, which is where players are. The native program asks, and the
//! wasm answers, under Node.js.

use instep_core::Pad;
use instep_core::state;

use crate::App;

/// What a question for this module starts with.
pub const TAG: &[u8] = b"bench";

/// The names of the benchmarks, and the inputs.
type Question = (Vec<String>, Vec<Vec<Pad>>);

#[cfg(not(target_arch = "wasm32"))]
pub fn ask(app: &App, names: &[String], inputs: &[Vec<Pad>]) -> anyhow::Result<super::Results> {
    let question: Question = (names.to_vec(), inputs.to_vec());
    let question = [TAG, &state::to_bytes(&question)].concat();
    let answer = crate::rerun::WasmBuild::ask_benchmarks(app, &question)?;
    Ok(serde_json::from_slice(&answer)?)
}

#[cfg(target_arch = "wasm32")]
pub fn answer(app: &App, question: &[u8]) -> anyhow::Result<Vec<u8>> {
    let (names, inputs): Question = state::from_bytes(question)?;
    let bench = super::Bench {
        inputs,
        clock: crate::page::now,
    };
    Ok(serde_json::to_vec(&bench.run(app, &names, |_| {})?)?)
}
