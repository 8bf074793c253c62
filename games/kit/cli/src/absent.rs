//! A command that a program was built without says which feature adds it.

/// Stands in for the module of `$command` if `$feature` is off.
macro_rules! absent {
    ($command:ident, without $feature:literal) => {
        #[cfg(not(feature = $feature))]
        mod $command {
            #[derive(clap::Args)]
            #[command(disable_help_flag = true)]
            pub struct Args {
                #[arg(allow_hyphen_values = true)]
                _any: Vec<std::ffi::OsString>,
            }

            pub fn run(_: Args, _: &crate::app::App) -> anyhow::Result<crate::output::Verdict> {
                anyhow::bail!(
                    "this command needs instep's feature `{}`; add it in Cargo.toml",
                    $feature
                )
            }
        }
    };
}
