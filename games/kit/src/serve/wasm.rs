//! Builds a program for the browser: cargo, then wasm-bindgen, then miniquad's loader beside them.

use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::source::{Program, cargo};

pub const MODULE: &str = "game_bg.wasm";
pub const NEEDS_CARGO: &str = "building the page needs cargo, which did not run.\n\
    On a machine without Rust, give `serve` --page DIR, with a folder that `export` wrote elsewhere.";
const TARGET: &str = "wasm32-unknown-unknown";
/// Given on the command line, so that a game's manifest needs nothing. It favours a short wait after an edit.
const PROFILE: [(&str, &str); 6] = [
    ("inherits", "'release'"),
    ("opt-level", "2"),
    ("lto", "false"),
    ("codegen-units", "16"),
    ("incremental", "true"),
    ("strip", "'debuginfo'"),
];

/// Returns the folder that holds the result.
pub fn build(program: &Program, features: &[&str]) -> Result<PathBuf> {
    let folder = program
        .manifest
        .parent()
        .context("a manifest is in a folder")?;
    add_target(folder)?;
    eprintln!("Building the page.");
    let output = cargo(folder)
        .args([
            "build",
            "--message-format=json-render-diagnostics",
            "--target",
            TARGET,
            "--profile=page",
        ])
        .args(features.iter().flat_map(|feature| ["--features", feature]))
        .args(profile(|variable| env::var_os(variable).is_some()))
        .args([
            if program.is_example {
                "--example"
            } else {
                "--bin"
            },
            &program.name,
        ])
        .stderr(Stdio::inherit())
        .output()
        .context(NEEDS_CARGO)?;
    ensure!(
        output.status.success(),
        "{} does not build for the browser; cargo says why above",
        program.name
    );
    let messages: Vec<Value> = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter()
        .flatten()
        .collect();
    let artifact = |name: &str, key: &str| {
        let of_target = messages
            .iter()
            .filter(|message| message["target"]["name"] == name);
        of_target
            .filter_map(|message| message[key].as_str())
            .next_back()
            .map(Path::new)
    };
    let wasm =
        artifact(&program.name, "executable").context("cargo did not say where it put the wasm")?;
    let miniquad = artifact("miniquad", "manifest_path")
        .context("a page needs the `window` feature of instep")?;
    bind(wasm, &miniquad.with_file_name("js/gl.js"))
}

/// Leaves out what the environment sets, as by `CARGO_PROFILE_PAGE_LTO=true`.
fn profile(is_set: impl Fn(&str) -> bool) -> Vec<String> {
    let variable = |key: &str| {
        format!(
            "CARGO_PROFILE_PAGE_{}",
            key.replace('-', "_").to_uppercase()
        )
    };
    (PROFILE.iter().filter(|(key, _)| !is_set(&variable(key))))
        .map(|(key, value)| format!("--config=profile.page.{key}={value}"))
        .collect()
}

fn add_target(folder: &Path) -> Result<()> {
    let query = Command::new("rustc")
        .current_dir(folder)
        .args(["--print=target-libdir", "--target", TARGET])
        .output();
    if query.is_ok_and(|found| !Path::new(String::from_utf8_lossy(&found.stdout).trim()).is_dir()) {
        eprintln!("Adding Rust's {TARGET} target.");
        let added = Command::new("rustup")
            .current_dir(folder)
            .args(["target", "add", TARGET])
            .status();
        ensure!(
            added.is_ok_and(|status| status.success()),
            "the page needs Rust's {TARGET} target; install it"
        );
    }
    Ok(())
}

/// The result is kept under the wasm's hash, and appears whole, as several servers may start at once.
fn bind(wasm: &Path, loader: &Path) -> Result<PathBuf> {
    let kept = wasm.with_extension("pages");
    let bound = kept.join(format!(
        "{:016x}",
        xxhash_rust::xxh3::xxh3_64(&fs::read(wasm)?)
    ));
    let lock = fs::File::create(wasm.with_extension("lock"))?;
    lock.lock()?;
    if !bound.is_dir() {
        fs::remove_dir_all(&kept).ok();
        let draft = kept.join("draft");
        let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
        bindgen
            .input_path(wasm)
            .out_name("game")
            .web(true)?
            .typescript(false)
            .emit_start(false);
        bindgen
            .omit_default_module_path(false)
            .remove_name_section(true)
            .generate(&draft)?;
        fs::copy(loader, draft.join("gl.js"))
            .with_context(|| format!("cannot copy {}", loader.display()))?;
        fs::rename(draft, &bound)?;
    }
    Ok(bound)
}

#[test]
fn the_environment_overrides_the_profile() {
    let flags = profile(|variable| variable == "CARGO_PROFILE_PAGE_OPT_LEVEL").join(" ");
    assert!(flags.contains("page.lto=false") && !flags.contains("opt-level"));
}
