//! `host`: peers with no seat, which keep rooms alive and forward for their players.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use instep_core::{AnyWorld, Rules, Tick};
use instep_netcode::Bots;
use instep_replay::Replay;

use super::headless::{Headless, describe, rest};
use super::values::seconds;
use super::{Place, Verdict, is_interrupted, say, say_json};
use crate::options::Options;
use crate::peer::Entrance;
use crate::recording::Recording;
use crate::{App, Link, platform};

const SAVE_PERIOD: Duration = Duration::from_secs(1);
/// A large world is saved less often, so that saving takes at most one part in this many of the time.
const SAVE_SHARE: u32 = 50;

#[derive(clap::Args)]
pub struct HostArgs {
    /// The link of each room to keep, of any of the games
    #[arg(value_name = "LINK", required = true)]
    links: Vec<String>,
    /// Record to this file; with several links, into this folder [default: among the recent recordings]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Keep the match saved in this file, and resume it if it is there; with several links, in this folder
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// End after this long [default: at Ctrl-C]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Print the peer report as JSON; with several links, an object of them by link
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Options,
}

impl HostArgs {
    /// The file that `--record` or `--save` means for one room.
    fn file(
        &self,
        given: Option<&Path>,
        link: &Link,
        ending: &str,
    ) -> anyhow::Result<Option<PathBuf>> {
        match given {
            Some(folder) if self.links.len() > 1 || folder.is_dir() => {
                std::fs::create_dir_all(folder).with_context(|| {
                    format!(
                        "cannot use {} as a folder for several rooms",
                        folder.display()
                    )
                })?;
                Ok(Some(folder.join(format!("{}.{ending}", link.file_stem()))))
            }
            file => Ok(file.map(Path::to_owned)),
        }
    }
}

struct Save {
    rules: Rules,
    path: PathBuf,
    due: Duration,
    saved: Option<Tick>,
    /// Whether the last write failed, which has been said.
    is_failing: bool,
}

impl Save {
    fn resume(&self) -> anyhow::Result<Option<Box<dyn AnyWorld>>> {
        let resume = || match self.path.try_exists()? {
            true => anyhow::Ok(Some(Replay::open(&self.path)?.last_world(&self.rules)?)),
            false => Ok(crate::recording::check_writable(&self.path).map(|()| None)?),
        };
        resume().with_context(|| format!("cannot save to, or resume, {}", self.path.display()))
    }

    fn write(&mut self, world: &dyn AnyWorld) -> anyhow::Result<()> {
        let start = platform::now();
        self.due = start + SAVE_PERIOD;
        if self.saved != Some(world.tick()) {
            let bytes = instep_replay::save(&self.rules, world);
            platform::replace_file(&self.path, &bytes)?;
            self.saved = Some(world.tick());
            self.due = self.due.max(start + (platform::now() - start) * SAVE_SHARE);
        }
        Ok(())
    }
}

struct Hosted {
    link: Link,
    host: Headless<Recording>,
    save: Option<Save>,
}

impl Hosted {
    fn open(place: Place<'_>, args: &HostArgs) -> anyhow::Result<Self> {
        let (link, rules) = (place.room()?, place.entry.rules()?);
        let record = args.file(args.record.as_deref(), &link, "replay")?;
        let save = args.file(args.save.as_deref(), &link, "save")?;
        ensure!(
            save.is_none() || save != record,
            "--record and --save need a file each"
        );
        let save = save.map(|path| Save {
            rules: rules.clone(),
            path,
            due: Duration::ZERO,
            saved: None,
            is_failing: false,
        });
        let recording = Recording::new(&rules, record, &link.file_stem())?;
        let mut entrance = Entrance::new(rules, link.clone(), place.options);
        entrance.is_host = true;
        entrance.save = save.as_ref().map(Save::resume).transpose()?.flatten();
        match &entrance.save {
            Some(world) => eprintln!("Hosting {link}, saved on tick {}", world.tick()),
            None => eprintln!("Hosting {link}"),
        }
        let label = if args.links.len() > 1 {
            format!("{link}: ")
        } else {
            String::new()
        };
        let host = Headless::new(entrance.enter(recording)?, label);
        Ok(Self { link, host, save })
    }

    fn advance(&mut self) {
        self.host.advance(&mut Bots);
        if self
            .save
            .as_ref()
            .is_some_and(|save| platform::now() >= save.due)
        {
            // A full disk should not end the match.
            let error = self.save_now().err();
            if let Some(save) = &mut self.save
                && !std::mem::replace(&mut save.is_failing, error.is_some())
                && let Some(error) = error
            {
                eprintln!("warning: {error:#}");
            }
        }
    }

    fn save_now(&mut self) -> anyhow::Result<()> {
        let session = self.host.peer.driver.session();
        let whole = session
            .picture()
            .filter(|_| session.report().snapshot_progress.is_none());
        match (&mut self.save, whole) {
            (Some(save), Some(picture)) => save.write(picture.confirmed),
            _ => Ok(()),
        }
    }

    fn close(mut self) -> anyhow::Result<()> {
        let saved = self.save_now();
        self.host.leave(&mut Bots);
        self.host.peer.driver.into_journal().finish().and(saved)
    }
}

pub fn run(args: HostArgs, app: &App) -> anyhow::Result<Verdict> {
    let mut rooms: Vec<Hosted> = Vec::new();
    for link in &args.links {
        let place = Place::find(app, Some(link), args.options.clone())?;
        let stem = place.room()?.file_stem();
        let is_new = rooms.iter().all(|room| room.link.file_stem() != stem);
        ensure!(
            is_new,
            "{link} has the game and room name of an earlier link"
        );
        rooms.push(Hosted::open(place, &args)?);
    }
    let until = args
        .seconds
        .map_or(Duration::MAX, |seconds| platform::now() + seconds);
    while platform::now() < until
        && !is_interrupted()
        && rooms.iter().any(|room| !room.host.is_lost)
    {
        rooms
            .iter_mut()
            .filter(|room| !room.host.is_lost)
            .for_each(Hosted::advance);
        rest();
    }
    let passed = rooms.iter().all(|room| room.host.has_passed());
    let reports = rooms
        .iter()
        .map(|room| (room.link.to_string(), room.host.report()));
    let reports: std::collections::BTreeMap<_, _> = reports.collect();
    let closed: Vec<_> = rooms.into_iter().map(Hosted::close).collect();
    match (args.json, reports.len()) {
        (true, 1) => reports.values().try_for_each(say_json)?,
        (true, _) => say_json(&reports)?,
        (false, _) => reports
            .iter()
            .try_for_each(|(link, report)| say(format_args!("{link}\n{}", describe(report))))?,
    }
    closed.into_iter().collect::<anyhow::Result<()>>()?;
    Ok(Verdict::passed_if(passed))
}
