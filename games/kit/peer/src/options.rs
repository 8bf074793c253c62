//! The choices that are both flags and options of a link.

use std::fmt::Display;
use std::str::FromStr;
use std::time::Duration;

use anyhow::{Context, anyhow, bail, ensure};
use instep_core::state::{self, Layout, set_field};
use instep_core::{Fx, Interest, Lag, Rules};
use instep_netcode::transport::Impairment;

use crate::link::Link;

const MAX_DELAY_MS: u32 = 10_000;
/// Options that describe one peer, and so do not belong in a link for a friend.
pub const PERSONAL_OPTIONS: [&str; 12] = [
    "arrivals", "relay", "host-key", "watch", "ask", "name", "local", "bots", "lag", "delay",
    "jitter", "loss",
];

/// How inputs are exchanged.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Netcode {
    /// Players come and go.
    Room,
    /// A duel of two, fixed at the start.
    Ggrs,
}

/// What [`set`](Self::set) has been told; the manual's page on commands says what each means. Nothing
/// here may name a file, as links come from strangers.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    pub(crate) netcode: Option<Netcode>,
    /// How many players the match waits for, or is filled to with bots.
    pub players: Option<u8>,
    /// Whether to take no seat, until the player asks for one.
    pub watch: bool,
    /// The same, but only where others have come first.
    pub ask: bool,
    /// Whether the lobby shows the room.
    pub listed: bool,
    pub(crate) relay: bool,
    pub(crate) arrivals: bool,
    pub(crate) host_key: Option<String>,
    /// What the player is called.
    pub name: Option<String>,
    /// How many people play at this screen.
    pub local: Option<u8>,
    /// How many bots this peer brings.
    pub bots: Option<u8>,
    /// The encoded `Game::Player` of the first local players.
    pub chosen_players: Vec<Vec<u8>>,
    /// Encoded `Game::Settings`, in place of the default ones.
    pub chosen_settings: Option<Vec<u8>>,
    /// Whether to practise, with pause, single step, saved states and a dummy.
    pub training: bool,
    /// Whether to begin at the game's own title screen.
    pub title: bool,
    /// Each is `KEY=VALUE`.
    pub(crate) settings: Vec<String>,
    pub(crate) seed: Option<u64>,
    pub(crate) lag: Option<Lag>,
    pub(crate) interest: Option<Interest>,
    delay: Option<u32>,
    jitter: Option<u32>,
    /// Not a float, whose parser and printer would add 13 KB to a page.
    loss: Option<Fx>,
}

impl Options {
    /// The options of `link`, if there is one, and `flags`, which win. Both are names with values.
    pub fn new(link: Option<&Link>, flags: &[(&str, String)]) -> anyhow::Result<Self> {
        let mut options = Self::default();
        for (name, value) in link.iter().flat_map(|link| link.options()) {
            if name == "set" || flags.iter().all(|(flag, _)| *flag != name) {
                let wrong = |cause| anyhow!("the link's option {name}={value} is wrong: {cause}");
                options.set(name, value).map_err(wrong)?;
            }
        }
        (flags.iter()).try_for_each(|(name, value)| options.set(name, value))?;
        Ok(options)
    }

    /// Takes one option. Unknown ones are left to the page and the server.
    pub fn set(&mut self, name: &str, value: &str) -> anyhow::Result<()> {
        match name {
            "netcode" if value.eq_ignore_ascii_case("room") => self.netcode = Some(Netcode::Room),
            "netcode" if value.eq_ignore_ascii_case("ggrs") => self.netcode = Some(Netcode::Ggrs),
            "netcode" => bail!("it is `room` or `ggrs`"),
            "players" => self.players = parse(value)?,
            "watch" => self.watch = switch(value)?,
            "ask" => self.ask = switch(value)?,
            "listed" => self.listed = switch(value)?,
            "relay" => self.relay = switch(value)?,
            "arrivals" => self.arrivals = switch(value)?,
            "host-key" => self.host_key = parse(value)?,
            "name" => self.name = parse(value)?,
            "local" => self.local = parse(value)?,
            "bots" => self.bots = parse(value)?,
            "training" => self.training = switch(value)?,
            "title" => self.title = switch(value)?,
            "set" => self.settings.push(value.to_owned()),
            "seed" => self.seed = parse(value)?,
            "lag" => self.lag = parse(value)?,
            "interest" => self.interest = parse(value)?,
            "delay" => self.delay = parse(value)?,
            "jitter" => self.jitter = parse(value)?,
            "loss" => self.loss = parse(value)?,
            _ => {}
        }
        Ok(())
    }

    /// The link to give a friend.
    pub fn invitation(&self, link: &Link) -> Link {
        let link = PERSONAL_OPTIONS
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

    /// The lag of a match on this machine.
    pub fn local_lag(&self) -> u32 {
        match self.lag {
            Some(Lag::Fixed(ticks)) => ticks,
            _ => 0,
        }
    }

    /// Whether a player can sit down and stand up in a room with these options.
    pub fn may_change_seats(&self) -> bool {
        self.netcode != Some(Netcode::Ggrs)
    }

    /// The encoded `Game::Player` of each of `count` local players. The first has the name.
    pub(crate) fn local_players(
        &self,
        rules: &Rules,
        count: usize,
    ) -> anyhow::Result<Vec<Vec<u8>>> {
        let mut players = vec![rules.default_player().to_vec(); count];
        for (player, chosen) in players.iter_mut().zip(&self.chosen_players) {
            player.clone_from(chosen);
        }
        if let (Some(name), Some(first)) = (&self.name, players.first_mut()) {
            match &rules.layout().player {
                Layout::String => *first = state::to_bytes(name),
                layout @ Layout::Struct { fields, .. }
                    if fields.iter().any(|field| &*field.name == "name") =>
                {
                    *first =
                        set_field(layout, first, "name", name).context("cannot use this name")?;
                }
                _ => {}
            }
        }
        Ok(players)
    }

    /// The encoded settings, with `first` and then this one's own `KEY=VALUE` applied.
    pub(crate) fn encoded_settings(
        &self,
        rules: &Rules,
        first: &[&str],
    ) -> anyhow::Result<Vec<u8>> {
        let chosen = self
            .chosen_settings
            .as_deref()
            .unwrap_or(rules.default_settings());
        let pairs = first
            .iter()
            .copied()
            .chain(self.settings.iter().map(String::as_str));
        settings_from(rules, chosen, &Vec::from_iter(pairs.map(str::to_owned)))
    }

    /// Finds the mistakes in these as the options of a room.
    pub fn check_for_room(&self, rules: &Rules) -> anyhow::Result<()> {
        ensure!(
            !self.training,
            "training is for one machine; leave out the link"
        );
        self.encoded_settings(rules, &[])?;
        self.impairment()?;
        check_host_key(self.host_key.as_deref())
    }

    /// The bad link that was asked for, if any.
    pub(crate) fn impairment(&self) -> anyhow::Result<Option<Impairment>> {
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
            (0.0..=100.0).contains(&loss.to_f64()),
            "loss is from 0 to 100 percent, not {loss}"
        );
        let [delay, jitter] = [delay, jitter].map(|ms| Duration::from_millis(ms.into()));
        Ok(Some(Impairment::new(delay, jitter, loss.to_f64())))
    }
}

/// The room's peers see the key's digest, so it must be too long to find from that.
pub fn check_host_key(key: Option<&str>) -> anyhow::Result<()> {
    ensure!(
        key.is_none_or(|key| key.chars().count() >= 16),
        "a host key needs at least 16 characters; `openssl rand -hex 16` makes one"
    );
    Ok(())
}

/// The game's default settings, encoded, with each `KEY=VALUE` applied in turn, if it accepts those.
pub fn settings(rules: &Rules, pairs: &[String]) -> anyhow::Result<Vec<u8>> {
    settings_from(rules, rules.default_settings(), pairs)
}

fn settings_from(rules: &Rules, settings: &[u8], pairs: &[String]) -> anyhow::Result<Vec<u8>> {
    let mut settings = settings.to_vec();
    for pair in pairs {
        let (key, value) = (pair.split_once('='))
            .with_context(|| format!("{pair:?} is not of the form KEY=VALUE"))?;
        settings = set_field(&rules.layout().settings, &settings, key, value)?;
    }
    rules.check_settings(&settings)?;
    Ok(settings)
}

fn parse<T: FromStr<Err: Display>>(value: &str) -> anyhow::Result<Option<T>> {
    value.parse().map(Some).map_err(|cause| anyhow!("{cause}"))
}

fn switch(value: &str) -> anyhow::Result<bool> {
    match value.to_ascii_lowercase().as_str() {
        "" | "1" | "true" | "yes" | "on" => Ok(true),
        "0" | "false" | "no" | "off" => Ok(false),
        _ => bail!("it takes no value, or true or false"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn link(query: &str) -> Link {
        format!("http://localhost/maze/a?{query}").parse().unwrap()
    }

    #[test]
    fn a_flag_wins_over_the_link() {
        let flags = [("players", "3".into()), ("set", "laps=1".into())];
        let options = Options::new(Some(&link("players=many&set=laps=4")), &flags).unwrap();
        assert_eq!(options.players, Some(3));
        assert_eq!(options.settings, ["laps=4", "laps=1"]);
    }

    #[test]
    fn an_invitation_leaves_out_what_is_personal() {
        let invitation = Options::default()
            .invitation(&link("name=Al&players=2&watch&host-key=0123456789abcdef"));
        assert_eq!(invitation, link("players=2"));
    }
}
