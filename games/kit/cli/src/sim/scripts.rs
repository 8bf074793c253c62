//! Who plays on each simulated peer.

use std::path::PathBuf;
use std::rc::Rc;

use instep_core::{AnyWorld, Encoded, Pad, Rules};
use instep_netcode::sim::Setup;

/// A file that is used again starts this many rows further on. It is prime, to suit any length.
const ROWS_APART: usize = 1009;

/// The inputs files of a run, encoded for its game.
#[derive(Clone)]
pub struct Scripts(Rc<[Vec<Encoded>]>);

impl Scripts {
    pub fn read(paths: &[PathBuf], rules: &Rules) -> anyhow::Result<Self> {
        let encode =
            |pads: Vec<Pad>| Vec::from_iter(pads.into_iter().map(|pad| rules.input_from_pad(pad)));
        let files = crate::inputs::read_all(paths)?;
        Ok(Self(files.into_iter().map(encode).collect()))
    }

    /// The input of the `player`th player, from 0, on its `turn`th tick; `None` if bots play.
    fn input(&self, player: usize, turn: usize) -> Option<&Encoded> {
        let rows = &self.0[player.checked_rem(self.0.len())?];
        Some(&rows[(player / self.0.len() * ROWS_APART + turn) % rows.len()])
    }

    pub fn attach(&self, setup: Setup) -> Setup {
        let scripts = self.clone();
        setup.with_controllers(move |peer| {
            let (scripts, mut turns) = (scripts.clone(), 0..);
            move |_, seat, tick, world: &dyn AnyWorld| {
                let scripted = scripts.input(peer.get() as usize - 1, turns.next().unwrap_or(0));
                scripted.cloned().unwrap_or_else(|| world.bot(seat, tick))
            }
        })
    }
}
