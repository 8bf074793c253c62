//! How hard the compiler works on a page.

use std::env;

use libdeflater::CompressionLvl;

const SETTINGS: [(&str, &str); 5] = [
    ("inherits", "'release'"),
    ("opt-level", "'s'"),
    ("lto", "true"),
    ("codegen-units", "1"),
    ("strip", "'debuginfo'"),
];
/// Crates that compute no tick, and so are made as small as they can be.
const SMALLEST: &str = "anyhow curve25519-dalek egui egui_plot fontdue ggrs instep instep-netcode instep-peer \
    instep-replay instep-window macroquad miniquad miniz_oxide serde_json sha2 snow toml toml_parser \
    ttf-parser";
/// Crates that would make a page drop frames, and that a game's own profile may leave unoptimised.
const OPTIMISED_IN_DEV: &str = "curve25519-dalek fontdue instep-core instep-view macroquad";

/// What a build favours.
#[derive(Clone, Copy)]
pub enum Profile {
    /// A short wait: the crate's own profile `dev`, whose macros the native build has compiled already.
    Dev,
    /// A small download and quick ticks.
    Release,
}

impl Profile {
    /// That of this program itself.
    pub fn of_this_program() -> Self {
        // Not `debug_assertions`, which a game may turn off for its dependencies.
        let program = env::current_exe().unwrap_or_default();
        match (program.ancestors().skip(1).take(2)).any(|folder| folder.ends_with("debug")) {
            true => Self::Dev,
            false => Self::Release,
        }
    }

    pub(crate) fn compression(self) -> CompressionLvl {
        match self {
            Self::Dev => CompressionLvl::fastest(),
            Self::Release => CompressionLvl::best(),
        }
    }

    /// Cargo's flags, for a build that has these `crates`, the program's own first. They are given on the
    /// command line, so that a game's manifest needs nothing. What the environment sets, as by
    /// `CARGO_PROFILE_PAGE_OPT_LEVEL=3`, is left out.
    pub(crate) fn flags(self, crates: &[&str], is_set: impl Fn(&str) -> bool) -> Vec<String> {
        let at_level = |names: &'static str, profile: &'static str, level: &'static str| {
            (names.split(' ').filter(|name| crates.contains(name))).map(move |name| {
                format!("--config=profile.{profile}.package.{name}.opt-level={level}")
            })
        };
        if let Self::Dev = self {
            // The game's world is generic, and so is compiled in the program's own crate.
            let own = crates
                .first()
                .map(|name| format!("--config=profile.dev.package.{name}.opt-level=1"));
            return at_level(OPTIMISED_IN_DEV, "dev", "1").chain(own).collect();
        }
        let variable = |key: &str| {
            format!(
                "CARGO_PROFILE_PAGE_{}",
                key.replace('-', "_").to_uppercase()
            )
        };
        let settings = (SETTINGS.iter().filter(|(key, _)| !is_set(&variable(key))))
            .map(|(key, value)| format!("--config=profile.page.{key}={value}"));
        let mut flags = vec!["--profile=page".to_owned()];
        flags.extend(settings.chain(at_level(SMALLEST, "page", "'z'")));
        flags
    }
}

#[test]
fn the_environment_overrides_the_profile() {
    let flags = Profile::Release.flags(&["ggrs"], |variable| {
        variable == "CARGO_PROFILE_PAGE_OPT_LEVEL"
    });
    let flags = flags.join(" ");
    assert!(flags.contains("package.ggrs") && !flags.contains("package.toml"));
    assert!(flags.contains("page.lto=true") && !flags.contains("page.opt-level"));
}
