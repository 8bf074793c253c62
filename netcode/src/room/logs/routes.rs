//! Who sends which log to whom. Each peer pulls: from a log's owner if it can, and otherwise from
//! whichever neighbour makes it grow. So meshes, hosts and relays need no rule but their links.

use std::time::Duration;

use instep_core::Pacing;

use super::packet::{Header, Wants};
use super::{Ledger, Track};
use crate::LinkId;
use crate::room::net::{Link, Net, PACKET_BUDGET};
use crate::room::roster::Stay;
use crate::transport::Role;

/// With more wants than this for one neighbour, it is asked for everything instead.
const MOST_LISTED: usize = 6;
/// A log this far behind the others is listed by itself, so that the rest are not sent again.
const STRAGGLER_TICKS: u32 = 6;
/// A turn-based game sends at the usual pace for this long after a move.
const LIVELY_FOR: Duration = Duration::from_secs(1);

/// Where one log is fetched from.
#[derive(Clone, Copy, Default)]
pub struct Route {
    /// The link to its owner, if that works.
    pub direct: Option<LinkId>,
    /// A neighbour that is asked to forward it.
    pub relay: Option<LinkId>,
    /// When its owner last sent any of it.
    pub direct_at: Duration,
    /// Another that is asked as well while the log stands still. Each gets its turn.
    scout: Option<LinkId>,
    relay_since: Duration,
    relays_tried: usize,
}

impl Route {
    /// Stays with a neighbour that has brought the log on.
    pub fn delivered_by(&mut self, link: LinkId) {
        if self.scout == Some(link) {
            self.relay = self.scout.take();
        }
    }

    pub fn links(self) -> impl Iterator<Item = LinkId> {
        [self.direct, self.relay, self.scout].into_iter().flatten()
    }
}

/// What passes over one link.
#[derive(Default)]
pub struct Feeding {
    /// What the neighbour asks of this peer.
    pub theirs: Wants,
    ours: Wants,
    sent_at: Duration,
    /// The counts of changes in this peer's log and in all logs, when it last sent.
    sent_changes: (usize, u64),
    lively_until: Duration,
}

impl Feeding {
    /// Whether this peer depends on the neighbour for logs other than its own.
    pub fn is_relay(&self) -> bool {
        self.ours.all_after.is_some() || self.ours.listed.len() > 1
    }

    /// Sends at the usual pace for a while, as the neighbour may have missed moves.
    pub fn wake(&mut self, now: Duration) {
        self.lively_until = now + LIVELY_FOR;
    }
}

/// Chooses the routes, and sends each neighbour what it asked for.
pub fn exchange_logs(net: &mut Net, ledger: &mut Ledger, me: Option<Stay>, header: Header) {
    let awaited = |track: &Track| Some(track.member.stay) != me && !track.is_complete();
    net.links
        .iter_mut()
        .for_each(|link| link.feeding.ours.clear());
    let mut awaited_count = 0;
    for track in ledger
        .tracks_mut()
        .iter_mut()
        .filter(|track| awaited(track))
    {
        awaited_count += 1;
        choose_route(track, net, me);
        for link in track.route.links() {
            let want = (track.member.stay, track.log().end());
            if let Some(link) = net.links.get_mut(link) {
                link.feeding.ours.listed.push(want);
            }
        }
    }
    for at in 0..net.links.len() {
        let link = net.links.at_mut(at);
        if link.is_kin && link.is_alive && is_due(link, ledger, me, net.now, net.pace.heartbeat) {
            condense(&mut link.feeding.ours, awaited_count);
            send(at, net, ledger, header);
        }
    }
}

fn choose_route(track: &mut Track, net: &Net, me: Option<Stay>) {
    let (now, stale) = (net.now, net.pace.stale);
    let owner = net
        .links
        .of_peer(track.member.peer)
        .filter(|link| link.member == Some(track.member.stay));
    // A spectator takes everything from one member, and so costs the room one stream.
    let route = &mut track.route;
    route.direct = owner
        .filter(|link| link.is_alive && me.is_some())
        .map(|link| link.id);
    let stuck = now.saturating_sub(track.grew_at) > stale;
    route.scout.take_if(|_| !stuck);
    if route.direct.is_some() && !stuck && now.saturating_sub(route.direct_at) < stale {
        route.relay = None;
        return;
    }
    let relay = route
        .relay
        .and_then(|relay| net.links.get(relay))
        .filter(|link| link.is_live_member());
    match relay {
        Some(link)
            if !stuck
                || now.saturating_sub(route.relay_since) < stale + link.round_trip.smoothed() =>
        {
            return;
        }
        Some(_) => route.relays_tried += 1,
        None if route.direct.is_some() && !stuck => return,
        None => route.relays_tried = 0,
    }
    route.relay_since = now;
    let candidates = net
        .links
        .live_members()
        .filter(|link| Some(link.id) != route.direct);
    // Peers start at different neighbours, which spreads the load.
    let turn = route.relays_tried + me.map_or(0, |me| me.number() as usize);
    let promise = |link: &Link| promise(link, me.map(|_| track.member.stay));
    let best = candidates.clone().map(promise).max();
    route.relay = take_turn(
        candidates
            .clone()
            .filter(|link| Some(promise(link)) == best),
        turn,
    );
    route.scout = take_turn(
        candidates.filter(|link| stuck && Some(link.id) != route.relay),
        turn,
    );
}

/// How likely a neighbour is to have the log of `owner`, or else every log.
fn promise(link: &Link, owner: Option<Stay>) -> u8 {
    match &link.standing {
        Some(standing) if owner.is_some_and(|owner| standing.few_neighbours.contains(&owner)) => 3,
        _ if link.role == Role::Host => 2,
        Some(standing) if standing.few_neighbours.is_empty() => 1,
        _ => 0,
    }
}

fn take_turn<'a>(mut links: impl Iterator<Item = &'a Link> + Clone, turn: usize) -> Option<LinkId> {
    links
        .nth(turn.checked_rem(links.clone().count())?)
        .map(|link| link.id)
}

/// Turns a long list into "everything after a tick", so that a player's uplink does not grow with
/// the room.
fn condense(wants: &mut Wants, awaited: usize) {
    let listed = &mut wants.listed;
    if listed.len() > MOST_LISTED && listed.len() * 4 >= awaited * 3 {
        listed.sort_unstable_by_key(|&(_, held)| held);
        let usual = listed[listed.len() / 2].1;
        let stragglers = listed
            .iter()
            .take(MOST_LISTED)
            .take_while(|(_, held)| usual.since(*held) > STRAGGLER_TICKS)
            .count();
        wants.all_after = Some(listed[stragglers].1);
        listed.truncate(stragglers);
    }
}

/// A change of input goes out at once, and otherwise every other tick will do.
fn is_due(
    link: &mut Link,
    ledger: &Ledger,
    me: Option<Stay>,
    now: Duration,
    heartbeat: Duration,
) -> bool {
    let (rules, feeding) = (&ledger.rules, &mut link.feeding);
    let own = me
        .and_then(|me| ledger.track(me))
        .map_or(0, |track| track.changes());
    let forwards_few = (2..=MOST_LISTED).contains(&feeding.theirs.listed.len());
    let any_changed = ledger.changes() != feeding.sent_changes.1;
    if any_changed {
        feeding.wake(now);
    }
    let is_idle = match rules.netplay().pacing() {
        Pacing::Turns => now > feeding.lively_until,
        _ => feeding.ours.listed.is_empty() && feeding.theirs == Wants::default(),
    };
    let urgent = own != feeding.sent_changes.0 || forwards_few && any_changed;
    let ticks = rules
        .netplay()
        .send_period()
        .max(if urgent { 1 } else { 2 });
    // Less than the whole period, as frames do not fall exactly on ticks.
    let period = Duration::from_secs(1) * (4 * ticks - 2) / (4 * rules.tick_rate());
    let due = now.saturating_sub(feeding.sent_at)
        >= if is_idle && !urgent {
            heartbeat
        } else {
            period
        };
    if due {
        (feeding.sent_at, feeding.sent_changes) = (now, (own, ledger.changes()));
    }
    due
}

fn send(at: usize, net: &mut Net, ledger: &Ledger, header: Header) {
    let link = net.links.at(at);
    let header = Header {
        confirmed: header.confirmed.filter(|_| link.role == Role::Spectator),
        ..header
    };
    let Feeding { ours, theirs, .. } = &link.feeding;
    let owed = ledger
        .tracks()
        .iter()
        .filter(|track| link.member != Some(track.member.stay))
        .filter_map(|track| {
            let after = theirs
                .after(track.member.stay)?
                .max(track.member.log_from - 1)
                .max(track.log().base());
            (after < track.log().end()).then_some((track, after))
        });
    let mut owed = owed.peekable();
    loop {
        net.outbox.send_logs(link.id, |out| {
            let start = out.len();
            header.write(ours, out);
            for (track, after) in owed.by_ref() {
                header.write_stretch(
                    track.member.stay,
                    track.log(),
                    after,
                    PACKET_BUDGET / 3,
                    out,
                );
                if out.len() - start > PACKET_BUDGET * 2 / 3 {
                    break;
                }
            }
        });
        if owed.peek().is_none() {
            return;
        }
    }
}
