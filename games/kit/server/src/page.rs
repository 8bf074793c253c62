//! Builds a game for the browser: cargo, then wasm-bindgen, then miniquad's loader beside them.

use std::collections::HashSet;
use std::io::BufReader;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use cargo_metadata::{Artifact, Message};

use crate::files::{self, Files};
use crate::order;
use crate::profile::Profile;
use crate::program::Program;

/// The wasm, in the folder of a page.
const MODULE: &str = "game_bg.wasm";
const TARGET: &str = "wasm32-unknown-unknown";

/// Told how many crates are compiled, and of how many.
type Progress<'a> = &'a mut dyn FnMut(usize, usize);

/// What a page holds.
#[derive(Clone, Copy)]
pub enum Page<'a> {
    /// What players open. It has no other game if the crate has a feature `page-GAME`.
    Game(&'a str),
    /// Every game, the viewer and ggrs.
    Full,
    /// Those, and the benchmarks.
    Benchmarks,
}

impl Program {
    /// The wasm of a page, built if need be.
    pub fn module(&self, page: Page<'_>, profile: Profile) -> Result<PathBuf> {
        let folder = self.build(page, profile, &mut |_, _| {})?;
        Ok(self.site.join(folder).join(MODULE))
    }

    /// What to call the folder of a page, and the flags that select its code.
    fn select(&self, page: Page<'_>, profile: Profile) -> (String, Vec<String>) {
        let mut flags = vec![format!("--target={TARGET}")];
        let mut name = vec![];
        if let Page::Game(game) = page {
            let feature = format!("page-{game}");
            if self.package.features.contains_key(&feature) {
                flags.extend([
                    "--no-default-features".into(),
                    format!("--features={feature}"),
                ]);
                name.push(game);
            }
        }
        // Cargo can turn on a feature only of a crate that this one names.
        let names_instep =
            (self.package.dependencies.iter()).any(|it| it.name == "instep" && it.rename.is_none());
        name.push(match (page, profile) {
            (Page::Benchmarks, _) => {
                flags.push("--features=instep/bench-wasm".into());
                "bench"
            }
            (Page::Game(_), Profile::Dev) => "dev",
            (Page::Game(_), _) if names_instep => {
                flags.push("--features=instep/play-only".into());
                "play"
            }
            _ => {
                flags.extend(names_instep.then(|| "--features=instep/viewer".into()));
                "full"
            }
        });
        (name.join("."), flags)
    }

    /// Puts a page into the program's own site, in place of its last build.
    pub(crate) fn build(
        &self,
        page: Page<'_>,
        profile: Profile,
        progress: Progress<'_>,
    ) -> Result<String> {
        (self.build_into(&self.site, page, profile, progress))
            .inspect(|folder| files::prune(&self.site, folder))
    }

    /// Puts a page into `site`, and gives its folder there.
    pub(crate) fn build_into(
        &self,
        site: &Path,
        page: Page<'_>,
        profile: Profile,
        progress: Progress<'_>,
    ) -> Result<String> {
        let (kind, selection) = self.select(page, profile);
        // Cargo gives the wasm of every game one name.
        let lock = self.site.with_extension("lock");
        fs::create_dir_all(&self.site)?;
        let lock =
            fs::File::create(&lock).with_context(|| format!("cannot write {}", lock.display()))?;
        lock.lock()?;
        self.add_target(TARGET)?;
        let artifacts = self.compile(&selection, profile, progress)?;
        let wasm = artifacts.iter().find_map(|it| it.executable.as_ref());
        let wasm = fs::read(wasm.context("cargo did not say where it put the wasm")?)?;
        // A game with a renderer of its own has none.
        let miniquad = artifacts.iter().find(|it| it.target.name == "miniquad");
        let loader = miniquad.map(|it| it.manifest_path.with_file_name("js/gl.js"));
        let read = |path| fs::read_to_string(path).with_context(|| format!("cannot read {path}"));
        let loader = loader.as_ref().map(read).transpose()?.unwrap_or_default();

        let hash = files::hash([&wasm, loader.as_bytes(), include_bytes!("page.rs")]);
        files::publish(site, &kind, &hash, profile.compression(), || {
            bind(wasm, &loader, profile)
        })
    }

    /// The program itself, built for release, for this machine or for `target`.
    pub fn native(&self, target: Option<&str>) -> Result<PathBuf> {
        target
            .into_iter()
            .try_for_each(|target| self.add_target(target))?;
        let flags = Vec::from_iter(target.map(|target| format!("--target={target}")));
        let mut cargo = self.cargo("build", &flags);
        let artifacts = self.run_build(cargo.arg("--release"), &mut |_| {})?;
        let program = artifacts.into_iter().find_map(|it| it.executable);
        Ok(program
            .context("cargo did not say where it put the program")?
            .into())
    }

    fn cargo(&self, command: &str, selection: &[String]) -> Command {
        let mut cargo = self.command(env::var_os("CARGO").unwrap_or("cargo".into()));
        cargo.arg(command).args(selection).stdin(Stdio::null());
        cargo
    }

    /// Cargo shows its own progress and errors in the terminal.
    fn compile(
        &self,
        selection: &[String],
        profile: Profile,
        progress: Progress<'_>,
    ) -> Result<Vec<Artifact>> {
        let mut tree = self.cargo("tree", selection);
        tree.args(["--edges=no-dev", "--prefix=none", "--color=never"])
            .stderr(Stdio::inherit());
        let tree = String::from_utf8(tree.output()?.stdout)?;
        let packages =
            HashSet::<_>::from_iter(tree.lines().filter_map(|line| line.split(" (").next()));
        let names = Vec::from_iter(tree.lines().filter_map(|it| it.split(' ').next()));

        let mut cargo = self.cargo("build", selection);
        cargo.args(profile.flags(&names, |variable| env::var_os(variable).is_some()));
        self.run_build(&mut cargo, &mut |done| {
            progress(done, packages.len().max(done))
        })
    }

    /// Tells `progress` how many crates are done.
    fn run_build(
        &self,
        cargo: &mut Command,
        progress: &mut dyn FnMut(usize),
    ) -> Result<Vec<Artifact>> {
        let (name, kind) = (
            &self.target.name,
            if self.target.is_example() {
                "--example"
            } else {
                "--bin"
            },
        );
        cargo.args(["--message-format=json-render-diagnostics", kind, name]);
        let mut cargo = cargo.stdout(Stdio::piped()).spawn()?;
        let (mut artifacts, mut done) = (Vec::new(), HashSet::new());
        let messages = BufReader::new(cargo.stdout.take().expect("it is piped"));
        for message in Message::parse_stream(messages).map_while(Result::ok) {
            if let Message::CompilerArtifact(artifact) = message
                && !artifact.target.is_custom_build()
            {
                done.insert(artifact.package_id.clone());
                progress(done.len());
                artifacts.push(artifact);
            }
        }
        ensure!(
            cargo.wait()?.success(),
            "{name} does not build for this target; cargo says why above"
        );
        Ok(artifacts)
    }

    fn add_target(&self, target: &str) -> Result<()> {
        let mut query = self.command("rustc");
        let found = query
            .args(["--print=target-libdir", "--target", target])
            .output();
        if found.is_ok_and(|it| !Path::new(String::from_utf8_lossy(&it.stdout).trim()).is_dir()) {
            let added = self
                .command("rustup")
                .args(["target", "add", target])
                .status();
            ensure!(
                added.is_ok_and(|status| status.success()),
                "this needs Rust's {target} target; install it"
            );
        }
        Ok(())
    }
}

/// miniquad's loader expects to load the wasm itself, and so does wasm-bindgen's glue. The glue does it, and
/// imports miniquad's functions from the loader, which is made a module for that.
fn bind(wasm: Vec<u8>, loader: &str, profile: Profile) -> Result<Files> {
    let is_sorted = matches!(profile, Profile::Release);
    let mut bindgen = wasm_bindgen_cli_support::Bindgen::new();
    bindgen.input_bytes("game", wasm).web(true)?;
    bindgen
        .typescript(false)
        .emit_start(false)
        .remove_name_section(!is_sorted)
        .remove_producers_section(true);
    let mut output = bindgen.generate_output()?;

    let mut loader = match loader {
        "" => "export function attach() {}\n".to_owned(),
        _ => format!(
            "{}\nregister_plugins(plugins);\n\
             export function attach(wasm) {{ wasm_exports = wasm; wasm_memory = wasm.memory; init_plugins(plugins); }}\n",
            files::lean_script(loader)
        ),
    };
    let imports = output.wasm().imports.iter().filter(|it| it.module == "env");
    for name in std::collections::BTreeSet::from_iter(imports.map(|it| &it.name)) {
        loader +=
            &format!("const ${name} = importObject.env.{name}; export {{ ${name} as {name} }};\n");
    }
    let glue = output.js().replace("from \"env\"", "from \"./gl.js\"");
    let mut files = vec![("gl.js".to_owned(), loader), ("game.js".to_owned(), glue)];
    for (name, text) in output.local_modules() {
        files.push((format!("snippets/{name}"), text.clone()));
    }
    for (folder, texts) in output.snippets() {
        let name = |number| format!("snippets/{folder}/inline{number}.js");
        files.extend((0..).map(name).zip(texts.clone()));
    }
    let files = files
        .into_iter()
        .map(|(name, text)| (name, text.into_bytes()));
    let mut wasm = output.wasm_mut().emit_wasm();
    if is_sorted {
        let functions = &output.wasm().funcs;
        let imported = functions.iter().count() - functions.iter_local().count();
        wasm = order::by_name(&wasm, imported as u32)?;
    }
    Ok(files.chain([(MODULE.to_owned(), wasm)]).collect())
}
