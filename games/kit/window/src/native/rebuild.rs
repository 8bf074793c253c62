//! `--watch-files`: building this program again when a source is saved, and starting the new one.

use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;
use std::{env, fs, thread};

use anyhow::Context;
use instep_peer::note;
use instep_peer::platform::Sources;
use instep_view::backend;

const HANDED_OVER: &str = "INSTEP_REBUILT";
const PERIOD: Duration = Duration::from_millis(200);

/// What the program before this one gave to [`Rebuilder::restart`].
pub fn handed_over() -> Option<String> {
    env::var(HANDED_OVER).ok()
}

pub struct Rebuilder {
    program: PathBuf,
    /// What to show while a build runs or has failed, or `None` once one has succeeded.
    news: Receiver<Option<String>>,
    shown: Option<String>,
}

impl Rebuilder {
    /// `None` unless cargo built this program where it is.
    pub fn start() -> Option<Self> {
        let Some(mut sources) = Sources::of_this_program() else {
            note!("Only assets are watched: to watch the source too, use `cargo run`.");
            return None;
        };
        let (program, (tell, news)) = (sources.program.clone(), channel());
        thread::spawn(move || -> Option<()> {
            loop {
                thread::sleep(PERIOD);
                if sources.were_saved() {
                    tell.send(Some("Building".into())).ok()?;
                    tell.send(build(&sources).err().map(|it| format!("{it:#}")))
                        .ok()?;
                }
            }
        });
        Some(Self {
            program,
            news,
            shown: None,
        })
    }

    /// Whether there is a new program. Call it on every frame.
    pub fn is_done(&mut self) -> bool {
        for news in self.news.try_iter() {
            self.shown.iter().for_each(|old| backend::withdraw(old));
            self.shown = news;
            if self.shown.is_none() {
                return true;
            }
        }
        self.shown.iter().for_each(backend::complain);
        false
    }

    /// Runs the new program in this one's place, with the same arguments.
    pub fn restart(self, handed: &str) -> anyhow::Result<bool> {
        let mut command = Command::new(&self.program);
        command
            .args(env::args_os().skip(1))
            .env(HANDED_OVER, handed);
        let ran: std::io::Result<bool> = cfg_select! {
            unix => Err(std::os::unix::process::CommandExt::exec(&mut command)),
            _ => command.status().map(|status| status.success()),
        };
        ran.with_context(|| format!("cannot start {}", self.program.display()))
    }
}

fn build(sources: &Sources) -> anyhow::Result<()> {
    // Windows lets a running program be moved, but not replaced.
    let aside = sources
        .program
        .with_extension(format!("{}.old", std::process::id()));
    if cfg!(windows) && !aside.exists() {
        fs::rename(&sources.program, aside)?;
    }
    let mut cargo = sources.cargo("build");
    let built = cargo
        .arg("--message-format=short")
        .stdin(Stdio::null())
        .output()
        .context("cargo did not run")?;
    let said = String::from_utf8_lossy(&built.stderr);
    if !built.status.success() {
        note!("{said}");
        let mut errors = said.lines().filter(|line| line.contains("error"));
        anyhow::bail!("{}", errors.next().unwrap_or("The build has failed"));
    }
    Ok(())
}
