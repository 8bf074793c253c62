//! What can happen to a simulated room, and its spelling on the command line.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use instep_core::Lag;

use super::{Offence, PeerId};
use crate::Misconduct;

/// Something that happens to a room. It reads and prints as in `--at`, such as `freeze:2:1.5`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Event {
    /// `join`: a player arrives.
    Join,
    /// `watch`: a spectator arrives.
    Watch,
    /// `sit:P`: a spectator takes a seat, or waits for one.
    Sit(PeerId),
    /// `stand:P`: a player gives up its seat, or its place in the queue, and watches.
    Stand(PeerId),
    /// `leave:P`: a peer says goodbye.
    Leave(PeerId),
    /// `crash:P`: a peer vanishes.
    Crash(PeerId),
    /// `reload:P`: a peer, running or not, starts afresh with its token and new links.
    Reload(PeerId),
    /// `resume:P`: a reload, after which a host has the save that it wrote last.
    Resume(PeerId),
    /// `tab:P`: a player arrives with the token of a peer, running or not.
    Tab(PeerId),
    /// `sleep:P:SECONDS`: a peer's machine sleeps. Its links end, and when it wakes it makes new ones.
    Sleep(PeerId, Duration),
    /// `freeze:P:SECONDS`: a peer gets no frames, while its clock and its inbox go on.
    Freeze(PeerId, Duration),
    /// `slow:P:PCT`: a peer gets this percentage of its frames.
    Slow(PeerId, f64),
    /// `drift:P:PCT`: a peer's clock runs this many percent fast, or slow if negative.
    Drift(PeerId, f64),
    /// `cut:P-Q`: packets between two peers are lost, and neither is told.
    Cut(PeerId, PeerId),
    /// `mute:P-Q`: packets from the first peer to the second are lost.
    Mute(PeerId, PeerId),
    /// `isolate:P`: all packets to and from a peer are lost.
    Isolate(PeerId),
    /// `heal`: every `cut`, `mute` and `isolate` ends.
    Heal,
    /// `connect:P-Q`: a link opens.
    Connect(PeerId, PeerId),
    /// `disconnect:P-Q`: a link closes.
    Disconnect(PeerId, PeerId),
    /// `lag:P:TICKS`: a peer sets its local lag.
    Lag(PeerId, Lag),
    /// `corrupt:P`: one field of one entity of a peer's confirmed world is altered.
    Corrupt(PeerId),
    /// `garble:P`, `bloat:P` and `flood:P`: a peer breaks the protocol from now on.
    Misbehave(PeerId, Misconduct),
    /// `impersonate:P:Q`, `usurp:P`, `accuse:P:Q`, `forge:P:Q` and `withhold:P:SECONDS`: a peer is a
    /// modified client from now on.
    Offend(PeerId, Offence),
}

const SPELLINGS: &str = "join, watch, sit:P, stand:P, tab:P, leave:P, crash:P, reload:P, resume:P, \
    sleep:P:SECONDS, freeze:P:SECONDS, slow:P:PCT, drift:P:PCT, cut:P-Q, mute:P-Q, isolate:P, heal, connect:P-Q, \
    disconnect:P-Q, lag:P:TICKS, corrupt:P, garble:P, bloat:P, flood:P, impersonate:P:Q, usurp:P, \
    accuse:P:Q, forge:P:Q and withhold:P:SECONDS";

impl Event {
    /// The peers that it names.
    pub fn peers(self) -> impl Iterator<Item = PeerId> {
        let named = match self {
            Self::Join | Self::Watch | Self::Heal => [None, None],
            Self::Cut(a, b) | Self::Mute(a, b) | Self::Connect(a, b) | Self::Disconnect(a, b) => {
                [Some(a), Some(b)]
            }
            Self::Sit(peer)
            | Self::Stand(peer)
            | Self::Leave(peer)
            | Self::Crash(peer)
            | Self::Reload(peer)
            | Self::Resume(peer)
            | Self::Tab(peer)
            | Self::Sleep(peer, _)
            | Self::Freeze(peer, _)
            | Self::Slow(peer, _)
            | Self::Drift(peer, _)
            | Self::Isolate(peer)
            | Self::Lag(peer, _)
            | Self::Corrupt(peer)
            | Self::Misbehave(peer, _) => [Some(peer), None],
            Self::Offend(peer, offence) => [Some(peer), offence.victim()],
        };
        named.into_iter().flatten()
    }
}

fn number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let in_range = text
        .parse()
        .ok()
        .filter(|number| (least..=most).contains(number));
    in_range.ok_or_else(|| format!("`{text}` is not a number from {least} to {most}"))
}

fn length(text: &str) -> Result<Duration, String> {
    number(text, 0.0, 1e6).map(Duration::from_secs_f64)
}

fn pair(text: &str, event: fn(PeerId, PeerId) -> Event) -> Result<Event, String> {
    match text
        .split_once('-')
        .map(|(a, b)| (a.trim().parse(), b.trim().parse()))
    {
        Some((Ok(a), Ok(b))) if a != b => Ok(event(a, b)),
        _ => Err(format!("`{text}` is not two different peers, such as 1-2")),
    }
}

fn against(peer: &str, victim: &str, offence: fn(PeerId) -> Offence) -> Result<Event, String> {
    match (peer.parse()?, victim.parse()?) {
        (peer, victim) if peer != victim => Ok(Event::Offend(peer, offence(victim))),
        _ => Err(format!("peer {peer} cannot be its own victim")),
    }
}

impl FromStr for Event {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let lower = text.to_ascii_lowercase();
        Ok(
            match lower.split(':').map(str::trim).collect::<Vec<_>>()[..] {
                ["join"] => Self::Join,
                ["watch"] => Self::Watch,
                ["heal"] => Self::Heal,
                ["sit", peer] => Self::Sit(peer.parse()?),
                ["stand", peer] => Self::Stand(peer.parse()?),
                ["leave", peer] => Self::Leave(peer.parse()?),
                ["crash", peer] => Self::Crash(peer.parse()?),
                ["reload", peer] => Self::Reload(peer.parse()?),
                ["resume", peer] => Self::Resume(peer.parse()?),
                ["tab", peer] => Self::Tab(peer.parse()?),
                ["isolate", peer] => Self::Isolate(peer.parse()?),
                ["corrupt", peer] => Self::Corrupt(peer.parse()?),
                ["garble", peer] => Self::Misbehave(peer.parse()?, Misconduct::Malformed),
                ["bloat", peer] => Self::Misbehave(peer.parse()?, Misconduct::Oversized),
                ["flood", peer] => Self::Misbehave(peer.parse()?, Misconduct::Flooding),
                ["impersonate", peer, victim] => against(peer, victim, Offence::Impersonate)?,
                ["accuse", peer, victim] => against(peer, victim, Offence::Accuse)?,
                ["forge", peer, victim] => against(peer, victim, Offence::Forge)?,
                ["usurp", peer] => Self::Offend(peer.parse()?, Offence::Usurp),
                ["withhold", peer, time] => {
                    Self::Offend(peer.parse()?, Offence::Withhold(length(time)?))
                }
                ["cut", peers] => pair(peers, Self::Cut)?,
                ["mute", peers] => pair(peers, Self::Mute)?,
                ["connect", peers] => pair(peers, Self::Connect)?,
                ["disconnect", peers] => pair(peers, Self::Disconnect)?,
                ["sleep", peer, seconds] => Self::Sleep(peer.parse()?, length(seconds)?),
                ["freeze", peer, seconds] => Self::Freeze(peer.parse()?, length(seconds)?),
                ["slow", peer, percent] => Self::Slow(peer.parse()?, number(percent, 0.0, 100.0)?),
                ["drift", peer, percent] => {
                    Self::Drift(peer.parse()?, number(percent, -90.0, 900.0)?)
                }
                ["lag", peer, lag] => Self::Lag(peer.parse()?, lag.parse()?),
                _ => return Err(format!("`{text}` is not an event; they are {SPELLINGS}")),
            },
        )
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Join => write!(f, "join"),
            Self::Watch => write!(f, "watch"),
            Self::Heal => write!(f, "heal"),
            Self::Sit(peer) => write!(f, "sit:{peer}"),
            Self::Stand(peer) => write!(f, "stand:{peer}"),
            Self::Leave(peer) => write!(f, "leave:{peer}"),
            Self::Crash(peer) => write!(f, "crash:{peer}"),
            Self::Reload(peer) => write!(f, "reload:{peer}"),
            Self::Resume(peer) => write!(f, "resume:{peer}"),
            Self::Tab(peer) => write!(f, "tab:{peer}"),
            Self::Sleep(peer, length) => write!(f, "sleep:{peer}:{}", length.as_secs_f64()),
            Self::Isolate(peer) => write!(f, "isolate:{peer}"),
            Self::Corrupt(peer) => write!(f, "corrupt:{peer}"),
            Self::Misbehave(peer, Misconduct::Oversized) => write!(f, "bloat:{peer}"),
            Self::Misbehave(peer, Misconduct::Flooding) => write!(f, "flood:{peer}"),
            Self::Misbehave(peer, _) => write!(f, "garble:{peer}"),
            Self::Offend(peer, Offence::Impersonate(victim)) => {
                write!(f, "impersonate:{peer}:{victim}")
            }
            Self::Offend(peer, Offence::Usurp) => write!(f, "usurp:{peer}"),
            Self::Offend(peer, Offence::Accuse(victim)) => write!(f, "accuse:{peer}:{victim}"),
            Self::Offend(peer, Offence::Forge(victim)) => write!(f, "forge:{peer}:{victim}"),
            Self::Offend(peer, Offence::Withhold(time)) => {
                write!(f, "withhold:{peer}:{}", time.as_secs_f64())
            }
            Self::Cut(a, b) => write!(f, "cut:{a}-{b}"),
            Self::Mute(a, b) => write!(f, "mute:{a}-{b}"),
            Self::Connect(a, b) => write!(f, "connect:{a}-{b}"),
            Self::Disconnect(a, b) => write!(f, "disconnect:{a}-{b}"),
            Self::Freeze(peer, length) => write!(f, "freeze:{peer}:{}", length.as_secs_f64()),
            Self::Slow(peer, percent) => write!(f, "slow:{peer}:{percent}"),
            Self::Drift(peer, percent) => write!(f, "drift:{peer}:{percent}"),
            Self::Lag(peer, lag) => write!(f, "lag:{peer}:{lag}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_event_prints_as_it_is_typed() {
        for spelling in SPELLINGS.replace(" and", ",").split(", ") {
            let values = [
                ("SECONDS", "1.5"),
                ("PCT", "50"),
                ("TICKS", "4"),
                ("P", "2"),
                ("Q", "3"),
            ];
            let text = values
                .iter()
                .fold(spelling.to_owned(), |text, (name, value)| {
                    text.replace(name, value)
                });
            assert_eq!(text.parse::<Event>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn a_wrong_event_says_what_is_wrong() {
        let error = |text: &str| text.parse::<Event>().unwrap_err();
        assert!(error("explode:1").contains("they are join, watch"));
        assert!(error("crash:0").contains("numbered from 1"));
        assert!(error("cut:2-2").contains("two different peers"));
        assert!(error("freeze:1:nan").contains("not a number from 0"));
    }
}
