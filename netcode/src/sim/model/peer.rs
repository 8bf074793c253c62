//! A real [`Membership`] in the least peer that can drive it: a log is only the tick that it ends on,
//! and a world only the tick that it has confirmed.

use std::collections::BTreeMap;
use std::time::Duration;

use instep_core::{MatchId, Tick};

use crate::LinkId;
use crate::room::membership::{Effect, Facts, Joined, Membership, Neighbour, Progress, Relation};
use crate::room::policy::Policy;
use crate::room::probe::Credulous;
use crate::room::roster::{Ancestry, Application, Change, PeerId, Roster, Start, Stay};
use crate::transport::Role;

pub const TICK_RATE: u32 = 60;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
struct Log {
    end: Tick,
    opened_at: Duration,
    /// When its owner was last heard of.
    word_at: Duration,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Peer {
    pub membership: Membership,
    pub link: LinkId,
    /// What each neighbour said last, and when.
    statuses: BTreeMap<LinkId, (Neighbour, Duration)>,
    logs: BTreeMap<Stay, Log>,
    pub confirmed: Option<Tick>,
    /// The last history that it had a world of.
    fallback: Option<(Ancestry, Tick)>,
}

pub fn clock(now: Duration) -> Tick {
    Tick::new((now.as_millis() * u128::from(TICK_RATE) / 1000) as u32)
}

impl Peer {
    /// The program at the end of `link`, started at `now`. A host has a save.
    pub fn new(link: LinkId, policy: Policy, now: Duration) -> Self {
        let (number, is_host) = (link.get(), policy.role == Role::Host);
        let holder = PeerId::new(number.into());
        let application = Application {
            holder: (holder, Default::default()),
            peer: PeerId::new(now.as_millis() as u64 * 8 + u64::from(number)),
            saves: is_host,
            players: Vec::from_iter((!is_host).then(|| (holder.seat_key(0), Vec::new()))),
            ..Application::default()
        };
        Self {
            membership: Membership::new(policy, application, 0, is_host),
            link,
            statuses: BTreeMap::new(),
            logs: BTreeMap::new(),
            confirmed: None,
            fallback: None,
        }
    }

    pub fn id(&self) -> PeerId {
        self.membership.application().peer
    }

    pub fn roster(&self) -> Option<&Roster> {
        Some(&self.membership.joined()?.lineage.roster)
    }

    pub fn stay(&self) -> Option<Stay> {
        self.membership.joined()?.me
    }

    pub fn neighbour(&self, link: LinkId) -> Option<Neighbour> {
        Some(self.statuses.get(&link)?.0)
    }

    pub fn log_end(&self, stay: Stay) -> Option<Tick> {
        Some(self.logs.get(&stay)?.end)
    }

    fn known(&self) -> Tick {
        let members = self.roster().into_iter().flat_map(|roster| &roster.members);
        let players = members.filter(|member| member.is_player());
        let ends = players.filter_map(|player| self.log_end(player.stay));
        ends.min().unwrap_or(Tick::MAX)
    }

    pub fn consult<R>(
        &mut self,
        now: Duration,
        act: impl FnOnce(&mut Membership, Facts<'_>) -> R,
    ) -> R {
        let quiet = self.membership.policy.quiet;
        let live = self.statuses.values().filter(|(_, at)| now - *at < quiet);
        let facts = Facts {
            now,
            clock: clock(now),
            known: self.known(),
            confirmed: self.confirmed,
            is_whole: self.confirmed.is_some(),
            has_fallback: self.confirmed.is_none() && self.fallback.is_some(),
            neighbours: &Vec::from_iter(live.map(|(neighbour, _)| *neighbour)),
            keys: &Credulous,
            progress: &|stay| Progress {
                retracted_at: None,
                written: self.logs.get(&stay).map(|log| log.end),
                heard_at: self
                    .logs
                    .get(&stay)
                    .map_or(now, |log| log.word_at.max(log.opened_at)),
            },
            round_trip: &|| Duration::from_millis(50),
        };
        act(&mut self.membership, facts)
    }

    pub fn status(&mut self, now: Duration) -> Neighbour {
        Neighbour {
            link: self.link,
            peer: self.id(),
            role: self.membership.policy.role,
            standing: self.consult(now, |own, facts| Some(own.joined()?.standing(&facts))),
            is_gathering: self.membership.is_gathering(),
        }
    }

    pub fn take_status(&mut self, status: Neighbour, now: Duration) {
        self.statuses.insert(status.link, (status, now));
    }

    /// Whether what comes over `link` is of this peer's match.
    pub fn counts_on(&self, link: LinkId) -> bool {
        let known = self.membership.joined().zip(self.neighbour(link));
        known.is_some_and(|(joined, other)| joined.lineage.relation(&other) != Relation::Outsider)
    }

    pub fn write_through(&mut self, tick: Tick, now: Duration) {
        let is_leaving = self.membership.joined().is_some_and(Joined::is_leaving);
        if let Some(log) = self.stay().and_then(|me| self.logs.get_mut(&me)) {
            log.end = if is_leaving {
                log.end
            } else {
                log.end.max(tick)
            };
            log.word_at = now;
        }
    }

    /// Takes the log of `stay` from a neighbour.
    pub fn pull(&mut self, stay: Stay, from: &Self) {
        let owner = |peer: &Self| Some(peer.roster()?.member(stay)?.peer);
        if self.counts_on(from.link)
            && from.counts_on(self.link)
            && owner(self) == owner(from)
            && let Some((own, theirs)) = self.logs.get_mut(&stay).zip(from.logs.get(&stay))
        {
            (own.end, own.word_at) = (own.end.max(theirs.end), own.word_at.max(theirs.word_at));
        }
    }

    fn confirmable(&self, now: Duration) -> Option<Tick> {
        let joined = self.membership.joined()?;
        (joined.me).map(|_| self.known().min(joined.fence()).min(clock(now)))
    }

    pub fn confirm(&mut self, now: Duration) {
        if let Some(confirmed) = self.confirmed.max(self.confirmable(now))
            && let Some(roster) = self.roster().filter(|_| self.confirmed.is_some())
        {
            self.fallback = Some((roster.ancestry.clone(), confirmed));
            self.confirmed = Some(confirmed);
        }
    }

    /// As a newcomer, takes a neighbour's logs, and its world once it could confirm that tick itself.
    pub fn download(&mut self, from: &Self, now: Duration) {
        if self.confirmed.is_none() {
            from.logs.keys().for_each(|&stay| self.pull(stay, from));
        }
        let is_in_step = self.roster().map(Roster::id) == from.roster().map(Roster::id);
        if self.confirmed.is_none() && is_in_step && from.confirmed <= self.confirmable(now) {
            self.confirmed = from.confirmed;
        }
    }

    /// Keeps a log for each member, and for no other.
    pub fn open_logs(&mut self, now: Duration) {
        let members = self.roster().into_iter().flat_map(|roster| &roster.members);
        let logs = members.map(|member| {
            let new = Log {
                end: member.log_from - 1,
                opened_at: now,
                word_at: Duration::ZERO,
            };
            (member.stay, *self.logs.get(&member.stay).unwrap_or(&new))
        });
        self.logs = logs.collect();
    }

    /// Whether it has every input that `change` keeps of the logs which it ends.
    pub fn holds_tails(&self, change: &Change, before: &Roster) -> bool {
        change.seals.iter().all(|seal| {
            let is_host = before.member(seal.stay).is_some_and(|m| m.seats.is_empty());
            is_host || self.log_end(seal.stay) >= Some(seal.written_through)
        })
    }

    /// What it would start a match from.
    pub fn start(&self) -> Start {
        let new = || Ancestry::root(MatchId::from_bits(self.link.get().into()), self.id());
        let (ancestry, tick) = self.fallback.clone().unwrap_or((new(), Tick::new(1)));
        let seats = Vec::new();
        Start {
            ancestry,
            tick,
            seats,
        }
    }

    /// Does what an effect asks of this peer alone.
    pub fn apply(&mut self, effect: &Effect, now: Duration) {
        match effect {
            Effect::Found => {
                let start = self.start();
                self.membership.found(&start, now);
                self.confirmed = Some(start.tick);
            }
            Effect::Rejoin(_) => self.confirmed = None,
            Effect::Changed(_) => {}
            _ => return,
        }
        self.open_logs(now);
    }
}
