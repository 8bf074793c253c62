//! `bot`: a player with no window.

use std::path::PathBuf;
use std::time::Duration;

use instep_core::{AnyWorld, Encoded, Pad, Rules, Seat, Tick};
use instep_netcode::Controller;
use instep_peer::platform::{self, Recording, is_interrupted};
use instep_peer::{PeerConfig, note};

use crate::app::App;
use crate::flags::OptionFlags;
use crate::headless::{Headless, Journals, describe, rest};
use crate::inputs;
use crate::output::{Verdict, say, say_json};
use crate::target::Target;
use crate::values::seconds;

/// A bot plays on for this long after its report, so that one that ends at the same time does not
/// see it go.
const LINGER: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct BotArgs {
    /// The link of a room
    link: String,
    /// Play this inputs file, and not the game's own bot: once, or over and over with --seconds
    #[arg(long, value_name = "CSV", conflicts_with = "watch")]
    inputs: Option<PathBuf>,
    /// Leave this long after the match begins for this peer [default: at Ctrl-C]
    #[arg(long, value_name = "S", value_parser = seconds)]
    seconds: Option<Duration>,
    /// Sit down or stand up this long after the match begins for this peer; repeatable
    #[arg(long, value_name = "SECONDS:sit|stand", value_parser = seat_change)]
    at: Vec<(Duration, bool)>,
    /// Give up if the match has not begun for this peer after this long
    #[arg(long, value_name = "S", value_parser = seconds, default_value = "120")]
    wait: Duration,
    /// Record to this file [default: among the recent recordings]
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Print the peer report as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: OptionFlags,
}

/// When, and whether to sit.
fn seat_change(text: &str) -> Result<(Duration, bool), String> {
    match text.split_once(':').map(|(time, what)| (time, what.trim())) {
        Some((time, what)) if what.eq_ignore_ascii_case("sit") => Ok((seconds(time)?, true)),
        Some((time, what)) if what.eq_ignore_ascii_case("stand") => Ok((seconds(time)?, false)),
        _ => Err("write the time and then sit or stand, such as 5:sit".into()),
    }
}

/// Plays a file for the first local player, and the game's bot for any others.
struct Script {
    rules: Rules,
    pads: Vec<Pad>,
    played: usize,
    /// The tick that the file's last row was first played on.
    last_row: Option<Tick>,
}

impl Controller for Script {
    fn input(&mut self, player: usize, seat: Seat, tick: Tick, world: &dyn AnyWorld) -> Encoded {
        if player > 0 || self.pads.is_empty() {
            return world.bot(seat, tick);
        }
        let pad = self.pads[self.played % self.pads.len()];
        self.played += 1;
        if self.played == self.pads.len() {
            self.last_row = Some(tick);
        }
        self.rules.input_from_pad(pad)
    }
}

pub fn run(args: BotArgs, app: &App) -> anyhow::Result<Verdict> {
    let target = Target::find(app, Some(&args.link), &args.options)?;
    let (link, rules) = (target.room()?, target.game.load()?);
    anyhow::ensure!(
        args.at.is_empty() || target.options.may_change_seats(),
        "--at needs a room: the seats of netcode=ggrs are fixed at the start"
    );
    let mut script = Script {
        rules: rules.clone(),
        pads: args
            .inputs
            .as_deref()
            .map(inputs::read)
            .transpose()?
            .unwrap_or_default(),
        played: 0,
        last_row: None,
    };
    let recording = Recording::new(&rules, args.record.clone())?;
    let journals = Journals {
        recording: Some(recording),
        save: None,
    };
    let peer = PeerConfig::new(rules, link, target.options).enter(journals)?;
    let mut bot = Headless::new(peer, String::new());
    play(&mut bot, &mut script, &args);

    let (report, verdict) = (bot.report(), Verdict::passed_if(bot.has_passed()));
    let recording = bot.peer.driver.journal_mut().recording.take();
    let until = platform::now() + LINGER;
    while platform::now() < until
        && bot.peer.advance(platform::now(), &mut script).is_ok()
        && !bot.is_lost
    {
        rest();
    }
    bot.leave(&mut script);
    let recorded = recording.map(Recording::finish).transpose();
    match args.json {
        true => say_json(&report)?,
        false => say(describe(&report))?,
    }
    recorded.map(|_| verdict)
}

fn play(bot: &mut Headless, script: &mut Script, args: &BotArgs) {
    let (started, mut began, mut status) = (platform::now(), None, String::new());
    let mut changes = args.at.clone();
    changes.sort_by_key(|&(at, _)| at);
    while !bot.is_lost && !is_interrupted() {
        bot.advance(script);
        let now = platform::now();
        if bot.peer.driver.session().picture().is_some() {
            began.get_or_insert(now);
        }
        for (_, sits) in changes.extract_if(.., |(at, _)| began.is_some_and(|it| now - it >= *at)) {
            let session = bot.peer.driver.session_mut();
            if sits { session.sit() } else { session.stand() }
        }
        let is_done = match (began, args.seconds) {
            (Some(began), Some(seconds)) => now - began >= seconds,
            (Some(_), None) => script
                .last_row
                .is_some_and(|tick| bot.report().confirmed >= tick),
            (None, _) => {
                let progress = bot.peer.driver.progress().to_string();
                if progress != status && !bot.is_lost {
                    note!("{progress}");
                }
                status = progress;
                if now - started >= args.wait {
                    note!(
                        "No match began within {:?} ({status}); --wait allows longer",
                        args.wait
                    );
                    bot.is_lost = true;
                }
                false
            }
        };
        if is_done {
            break;
        }
        rest();
    }
}
