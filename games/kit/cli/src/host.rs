//! `host`: peers with no seat, which keep rooms alive and forward for their players.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use instep_netcode::Bots;
use instep_peer::platform::{self, Recording, Save, is_interrupted};
use instep_peer::{Link, PeerConfig, note};

use crate::app::App;
use crate::flags::OptionFlags;
use crate::headless::{Headless, Journals, describe, rest};
use crate::output::{Verdict, say, say_json};
use crate::target::Target;
use crate::values::seconds;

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
    options: OptionFlags,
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
                Ok(Some(platform::room_file(link, folder, ending)))
            }
            file => Ok(file.map(Path::to_owned)),
        }
    }
}

struct Hosted {
    /// As it may be shown.
    link: Link,
    host: Headless,
}

impl Hosted {
    fn open(target: Target<'_>, args: &HostArgs) -> anyhow::Result<Self> {
        let (link, rules) = (target.room()?, target.game.load()?);
        let record = args.file(args.record.as_deref(), &link, "replay")?;
        let save = args.file(args.save.as_deref(), &link, "save")?;
        ensure!(
            save.is_none() || save != record,
            "--record and --save need a file each"
        );
        let recording = Some(Recording::new(&rules, record)?);
        let mut save = save.map(|path| Save::open(&rules, &path)).transpose()?;
        let mut config = PeerConfig::new(rules, link.clone(), target.options);
        let link = platform::redacted(&link);
        config.is_host = true;
        config.saves = save.is_some();
        config.resumed = save.as_mut().and_then(Save::take_resumed);
        match &config.resumed {
            Some((_, world)) => note!("Hosting {link}, saved on tick {}", world.tick()),
            None => note!("Hosting {link}"),
        }
        let label = if args.links.len() > 1 {
            format!("{link}: ")
        } else {
            String::new()
        };
        let host = Headless::new(config.enter(Journals { recording, save })?, label);
        Ok(Self { link, host })
    }

    fn close(mut self) -> anyhow::Result<()> {
        // Before leaving, which may take a second, or give up ticks.
        let save = self.host.peer.driver.journal_mut().save.take();
        let saved = save.map_or(Ok(()), |mut save| save.write());
        self.host.leave(&mut Bots);
        let recording = self.host.peer.driver.into_journal().recording;
        recording.map_or(Ok(()), Recording::finish).and(saved)
    }
}

pub fn run(args: HostArgs, app: &App) -> anyhow::Result<Verdict> {
    let mut rooms: Vec<Hosted> = Vec::new();
    for link in &args.links {
        let target = Target::find(app, Some(link), &args.options)?;
        let link = platform::redacted(&target.room()?);
        let is_new = rooms
            .iter()
            .all(|room| (room.link.game(), room.link.room()) != (link.game(), link.room()));
        ensure!(
            is_new,
            "{link} has the game and room name of an earlier link"
        );
        rooms.push(Hosted::open(target, &args)?);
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
            .for_each(|room| room.host.advance(&mut Bots));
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
