//! `KEY=VALUE` assignments to a game's settings, from a flag or a link.

use anyhow::Context;
use clap::Args;
use instep_core::Rules;
use instep_core::state::{Layout, set_field};

/// The `--set` option.
#[derive(Args, Clone, Debug, Default)]
pub(crate) struct SetArgs {
    /// A setting of the game, such as snowballs=10000; repeatable
    #[arg(long, value_name = "KEY=VALUE")]
    pub set: Vec<String>,
}

impl SetArgs {
    /// The encoded settings, which the game has accepted.
    pub fn settings(&self, rules: &Rules) -> anyhow::Result<Vec<u8>> {
        let settings = assign(
            &rules.layout().settings,
            rules.default_settings(),
            &self.set,
        )?;
        rules.check_settings(&settings)?;
        Ok(settings)
    }
}

/// `bytes`, a struct of this layout, with each `KEY=VALUE` applied in turn.
pub(crate) fn assign(layout: &Layout, bytes: &[u8], pairs: &[String]) -> anyhow::Result<Vec<u8>> {
    pairs.iter().try_fold(bytes.to_vec(), |bytes, pair| {
        let (key, value) = pair
            .split_once('=')
            .with_context(|| format!("{pair:?} is not of the form KEY=VALUE"))?;
        Ok(set_field(layout, &bytes, key, value)?)
    })
}
