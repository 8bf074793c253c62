//! The choices that are both flags and options of a link.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, bail, ensure};
use instep_core::state::{self, Layout};
use instep_core::{Interest, Lag, Rules};
use instep_netcode::transport::Impairment;

use crate::Link;
use crate::set::{SetArgs, assign};

const MAX_DELAY_MS: u32 = 10_000;
/// Options that describe one peer, and so do not belong in a link for a friend.
pub(crate) const PERSONAL: [&str; 10] = [
    "relay", "host-key", "watch", "name", "local", "bots", "lag", "delay", "jitter", "loss",
];

/// How inputs are exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Netcode {
    /// Players come and go
    Room,
    /// A duel of two, fixed at the start
    Ggrs,
}

impl FromStr for Netcode {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        clap::ValueEnum::from_str(text, true).map_err(|_| "it is `room` or `ggrs`")
    }
}

/// Nothing here may name a file, as links come from strangers.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Options that a link takes too, as in ?players=2&lag=3")]
pub(crate) struct Options {
    /// How inputs are exchanged [default: room]
    #[arg(long, ignore_case = true)]
    pub netcode: Option<Netcode>,
    /// Start the match only once this many players are there; with no link, bots make up the number
    #[arg(long, value_name = "N")]
    pub players: Option<u8>,
    /// Watch, and take no seat
    #[arg(long)]
    pub watch: bool,
    /// Show the room in the server's lobby, if this peer is the first there
    #[arg(long)]
    pub listed: bool,
    /// Send everything through the server, and show no other peer this one's address
    #[arg(long)]
    pub relay: bool,
    /// Let in only hosts with this key, if this peer is the first there; for a host, the key that it shows
    #[arg(
        long,
        env = "INSTEP_HOST_KEY",
        hide_env_values = true,
        value_name = "KEY"
    )]
    pub host_key: Option<String>,
    /// The player's name, in a game that has names
    #[arg(long, value_name = "TEXT")]
    pub name: Option<String>,
    /// How many play at this screen [default: 1]
    #[arg(long, value_name = "N")]
    pub local: Option<u8>,
    /// How many computer players this peer brings
    #[arg(long, value_name = "N")]
    pub bots: Option<u8>,
    /// Practise with pause, single step, saved states and a dummy
    #[arg(long)]
    pub training: bool,
    #[command(flatten)]
    pub set: SetArgs,
    /// The seed of the match, if this peer starts it [default: random]
    #[arg(long, value_name = "K")]
    pub seed: Option<u64>,
    /// Local lag, in ticks, or `auto`
    #[arg(long, value_name = "TICKS")]
    pub lag: Option<Lag>,
    /// Predict only what is within this radius, or `off`
    #[arg(long, value_name = "RADIUS")]
    pub interest: Option<Interest>,
    /// Add this much delay each way, to feel a bad link
    #[arg(long, value_name = "MS")]
    pub delay: Option<u32>,
    /// Vary the added delay by this much
    #[arg(long, value_name = "MS")]
    pub jitter: Option<u32>,
    /// Lose this share of packets each way
    #[arg(long, value_name = "PCT")]
    pub loss: Option<f64>,
}

impl Options {
    /// These options, with those of `link` where there is no flag. Unknown ones are left to the
    /// page and the server.
    pub fn or_from(mut self, link: &Link) -> anyhow::Result<Self> {
        fill(&mut self.netcode, link, "netcode")?;
        fill(&mut self.players, link, "players")?;
        fill(&mut self.name, link, "name")?;
        fill(&mut self.local, link, "local")?;
        fill(&mut self.bots, link, "bots")?;
        fill(&mut self.seed, link, "seed")?;
        fill(&mut self.lag, link, "lag")?;
        fill(&mut self.interest, link, "interest")?;
        fill(&mut self.delay, link, "delay")?;
        fill(&mut self.jitter, link, "jitter")?;
        fill(&mut self.loss, link, "loss")?;
        fill(&mut self.host_key, link, "host-key")?;
        self.listed |= switch(link, "listed")?;
        self.relay |= switch(link, "relay")?;
        self.watch |= switch(link, "watch")?;
        self.training |= switch(link, "training")?;
        let settings = link.options().filter(|(name, _)| *name == "set");
        let settings = settings.map(|(_, pair)| pair.to_owned());
        self.set.set.splice(..0, settings);
        Ok(self)
    }

    /// The link to give a friend.
    pub fn invitation(&self, link: &Link) -> Link {
        let link = PERSONAL
            .into_iter()
            .fold(link.clone(), Link::without_option);
        match self.netcode {
            Some(Netcode::Ggrs) => link.with_option("netcode", "ggrs"),
            _ => link,
        }
    }

    /// How many people play at this screen.
    pub fn people(&self) -> usize {
        match self.watch {
            true => 0,
            false => self.local.unwrap_or(1).into(),
        }
    }

    /// The encoded `Game::Player` of each of `count` local players. The first has the name.
    pub fn local_players(&self, rules: &Rules, count: usize) -> anyhow::Result<Vec<Vec<u8>>> {
        let mut players = vec![rules.default_player().to_vec(); count];
        if let (Some(name), Some(first)) = (&self.name, players.first_mut()) {
            match &rules.layout().player {
                Layout::String => *first = state::to_bytes(name),
                layout @ Layout::Struct { fields, .. }
                    if fields.iter().any(|field| &*field.name == "name") =>
                {
                    let pair = format!("name={name}");
                    *first = assign(layout, first, &[pair]).context("cannot use this name")?;
                }
                _ => {}
            }
        }
        Ok(players)
    }

    /// The bad link that was asked for, if any.
    pub fn impairment(&self) -> anyhow::Result<Option<Impairment>> {
        if (self.delay, self.jitter, self.loss) == (None, None, None) {
            return Ok(None);
        }
        let [delay, jitter] = [self.delay, self.jitter].map(Option::unwrap_or_default);
        let loss = self.loss.unwrap_or_default();
        ensure!(
            delay.max(jitter) <= MAX_DELAY_MS,
            "delay and jitter are at most {MAX_DELAY_MS} ms"
        );
        ensure!(
            (0.0..=100.0).contains(&loss),
            "loss is from 0 to 100 percent, not {loss}"
        );
        let [delay, jitter] = [delay, jitter].map(|ms| Duration::from_millis(ms.into()));
        Ok(Some(Impairment::new(delay, jitter, loss)))
    }
}

/// The room's peers see the key's digest, so it must be too long to find from that.
pub(crate) fn check_host_key(key: Option<&str>) -> anyhow::Result<()> {
    ensure!(
        key.is_none_or(|key| key.chars().count() >= 16),
        "a host key needs at least 16 characters; `openssl rand -hex 16` makes one"
    );
    Ok(())
}

fn fill<T: FromStr<Err: Display>>(
    option: &mut Option<T>,
    link: &Link,
    name: &str,
) -> anyhow::Result<()> {
    if option.is_none() {
        *option = link.option(name)?;
    }
    Ok(())
}

fn switch(link: &Link, name: &str) -> anyhow::Result<bool> {
    let value = link.option::<String>(name)?;
    match value.map(|value| value.to_ascii_lowercase()).as_deref() {
        Some("" | "1" | "true" | "yes" | "on") => Ok(true),
        None | Some("0" | "false" | "no" | "off") => Ok(false),
        Some(other) => {
            bail!("the link's option {name} takes no value, or true or false, not {other:?}")
        }
    }
}

#[cfg(test)]
mod tests {
    use clap::{Args, Command, FromArgMatches};

    use super::*;

    fn flags(flags: &[String]) -> Options {
        let command = Options::augment_args(Command::new("test").no_binary_name(true));
        Options::from_arg_matches(&command.get_matches_from(flags)).unwrap()
    }

    fn link(query: &str) -> Link {
        format!("http://localhost/maze/a?{query}").parse().unwrap()
    }

    #[test]
    fn every_flag_is_an_option_of_a_link() {
        for flag in Options::augment_args(Command::new("test")).get_arguments() {
            let option = match flag.get_long().unwrap() {
                "netcode" => "netcode=ggrs".to_owned(),
                name if flag.get_action().takes_values() => format!("{name}=3"),
                name => name.to_owned(),
            };
            let from_link = Options::default().or_from(&link(&option)).unwrap();
            let from_flag = flags(&[format!("--{option}")]);
            assert_eq!(format!("{from_link:?}"), format!("{from_flag:?}"));
        }
    }

    #[test]
    fn a_flag_wins_over_the_link() {
        let options = flags(&["--players=3".into(), "--set=laps=1".into()]);
        let options = options.or_from(&link("players=2&set=laps=4")).unwrap();
        assert_eq!(options.players, Some(3));
        assert_eq!(options.set.set, ["laps=4", "laps=1"]);
    }

    #[test]
    fn an_invitation_leaves_out_what_is_personal() {
        let invitation = Options::default()
            .invitation(&link("name=Al&players=2&watch&host-key=0123456789abcdef"));
        assert_eq!(invitation, link("players=2"));
    }
}
