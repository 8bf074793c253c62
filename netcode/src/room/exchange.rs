//! Who sends which log to whom. Each peer pulls: from a log's owner if it can, and otherwise from
//! whichever neighbour makes it grow. So meshes, hosts and relays need no rule but their links.

use std::time::Duration;

use instep_core::state::Reader;
use instep_core::{Pacing, Tick};

use super::logs::log::InputLog;
use super::logs::packet::{Header, Wants};
use super::logs::{Feeding, Ledger, Track};
use super::membership::{Lineage, Relation};
use super::net::{Link, Net, PACKET_BUDGET};
use super::policy::Policy;
use super::roster::Stay;
use crate::transport::Role;
use crate::{LinkId, Misconduct};

/// With more wants than this for one neighbour, it is asked for everything instead.
const MOST_LISTED: usize = 6;
/// A log this far behind the others is listed by itself, so that the rest are not sent again.
const STRAGGLER_TICKS: u32 = 6;

/// A spectator shows only confirmed ticks, so a packet this often will do, and spares a player's uplink.
const SPECTATORS_PERIOD: Duration = Duration::from_millis(67);
/// About what a change of input takes in a packet.
const CHANGE_BYTES: usize = 4;

/// What came in a packet of logs, besides entries.
#[derive(Default)]
pub struct Delivery {
    /// The sender's confirmed tick, if it has this peer's roster and said so.
    pub vouched: Option<Tick>,
    pub was_forwarded: bool,
}

/// Takes the entries that this peer asked for from a packet of logs.
pub fn take_logs(
    link: &mut Link,
    bytes: &[u8],
    ledger: &mut Ledger,
    lineage: &Lineage,
    now: Duration,
) -> Result<Delivery, Misconduct> {
    let (mut input, mut delivery) = (Reader::new(bytes), Delivery::default());
    let header =
        Header::read(&mut input, &mut link.feeding.theirs).map_err(|_| Misconduct::Malformed)?;
    // Stays are numbered alike only on rosters of one lineage.
    if !link.is_relay() || !lineage.contains_tag(header.roster) {
        return Ok(delivery);
    }
    delivery.vouched = header
        .confirmed
        .filter(|_| header.roster == lineage.roster.id().tag());
    let sender = link.member();
    if let Some(track) = sender.and_then(|sender| ledger.track_mut(sender)) {
        track.route.direct_at = now;
    }
    let mut stretches = header.stretches();
    while input.remaining() > 0 {
        let take = |stay, after, last, entry: &[u8], is_after_gap| {
            let is_own = Some(stay) == sender;
            let most = is_own
                .then_some(Tick::MAX)
                .or_else(|| ledger.forwardable_through(stay, link.id));
            let Some(last) = most.map(|most| most.min(last)) else {
                return;
            };
            if is_after_gap {
                ledger.skip_through(stay, after);
            }
            if ledger.append(stay, after, last, entry, now)
                && !is_own
                && let Some(track) = ledger.track_mut(stay)
            {
                track.route.delivered_by(link.id);
                track.proof.note_forwarder(link.id, last);
                delivery.was_forwarded = true;
            }
        };
        stretches
            .read(&mut input, take)
            .map_err(|_| Misconduct::Malformed)?;
    }
    Ok(delivery)
}

/// Chooses the routes, and sends each neighbour what it asked for.
pub fn send_logs(
    net: &mut Net,
    ledger: &mut Ledger,
    me: Option<Stay>,
    header: Header,
    policy: &Policy,
) {
    let awaited = |track: &Track| Some(track.member.stay) != me && !track.is_complete();
    for link in &mut net.links.all {
        link.feeding.ours.clear();
    }
    let (mut awaited_count, count) = (0, net.links.all.len());
    for track in ledger.tracks.iter_mut().filter(|track| awaited(track)) {
        awaited_count += 1;
        choose_route(track, net, me, policy);
        for link in track.route.links() {
            let want = (track.member.stay, track.log.end());
            // A relay may have turned out to be the owner.
            if let Some(link) = net.links.get_mut(link)
                && link.feeding.ours.listed.last() != Some(&want)
            {
                link.feeding.ours.listed.push(want);
            }
        }
    }
    // On a slow uplink, players' packets do not queue behind spectators'.
    for (to_spectators, at) in [false, true]
        .into_iter()
        .flat_map(|it| (0..count).map(move |at| (it, at)))
    {
        let link = &mut net.links.all[at];
        if (link.role == Role::Spectator) == to_spectators
            && link.relation != Relation::Outsider
            && link.is_alive
            && is_due(link, ledger, me, net.now, policy)
        {
            condense(&mut link.feeding.ours, awaited_count);
            send(at, net, ledger, header);
        }
    }
}

fn choose_route(track: &mut Track, net: &Net, me: Option<Stay>, policy: &Policy) {
    let (now, stale, is_active) = (net.now, policy.stale, policy.role != Role::Spectator);
    let (stay, owner) = (track.member.stay, net.links.of_peer(track.member.peer));
    let owner = owner.filter(|link| link.member() == Some(stay));
    // A spectator takes everything from one member, and so costs the room one stream.
    let (end, route) = (track.log.end(), &mut track.route);
    route.direct = owner.filter(|_| is_active).map(|link| link.id);
    let stuck = now.saturating_sub(track.grew_at) > stale;
    route.scout.take_if(|_| !stuck);
    if route.direct.is_some() && !stuck && now.saturating_sub(route.direct_at) < stale {
        route.relay = None;
        return;
    }
    let relay = route.relay.and_then(|relay| net.links.get(relay));
    let waited = now.saturating_sub(route.relay_since);
    let is_fit = |link: &&Link| link.is_live_relay() && !track.proof.is_forger(link.id);
    match relay.filter(is_fit) {
        Some(link) if !stuck || waited < stale + link.round_trip.smoothed() => return,
        Some(_) => route.relays_tried += 1,
        None if route.direct.is_some() && !stuck => return,
        None => route.relays_tried = 0,
    }
    route.relay_since = now;
    let candidates = (net.links.all.iter().filter(is_fit)).filter(|it| Some(it.id) != route.direct);
    // Peers start at different neighbours, which spreads the load.
    let turn = route.relays_tried + me.map_or(0, |me| me.number() as usize);
    let promise = |link: &Link| {
        let has_more = stuck && link.confirmed() > Some(end);
        (has_more, promise(link, is_active.then_some(stay)))
    };
    let best = candidates.clone().map(promise).max();
    let likeliest = candidates.clone().filter(|it| Some(promise(it)) == best);
    route.relay = take_turn(likeliest, turn);
    let others = candidates.filter(|link| stuck && Some(link.id) != route.relay);
    route.scout = take_turn(others, turn);
}

/// How likely a neighbour is to have the log of `owner`, or else every log.
fn promise(link: &Link, owner: Option<Stay>) -> u8 {
    let few = &link.status.few_neighbours;
    match link.role {
        _ if owner.is_some_and(|owner| few.contains(&owner)) => 4,
        Role::Host => 3,
        _ if link.member().is_none() => 0,
        _ => 1 + u8::from(few.is_empty()),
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

/// A change of input goes out on every tick until it is acknowledged. Otherwise, and for those of a
/// crowd, every other tick will do.
fn is_due(
    link: &mut Link,
    ledger: &Ledger,
    me: Option<Stay>,
    now: Duration,
    policy: &Policy,
) -> bool {
    let (rules, feeding) = (&ledger.rules, &mut link.feeding);
    let own = me.and_then(|me| ledger.track(me));
    let is_news = |track: &Track| {
        let held = feeding.theirs.after(track.member.stay);
        held.is_some_and(|held| track.log.changes_after(held) > 0)
    };
    let few = (feeding.theirs.listed.len() <= MOST_LISTED).then_some(&feeding.theirs.listed);
    let listed = few
        .into_iter()
        .flatten()
        .filter_map(|&(stay, _)| ledger.track(stay));
    let is_unacknowledged =
        rules.netplay().pacing() != Pacing::Turns && listed.chain(own).any(is_news);
    let own = own.map_or(0, |track| track.changes);
    let forwards_few = (2..=MOST_LISTED).contains(&feeding.theirs.listed.len());
    let any_changed = ledger.changes != feeding.sent_changes.1;
    if any_changed {
        feeding.wake(now);
    }
    let is_idle = match rules.netplay().pacing() {
        Pacing::Turns => now > feeding.lively_until,
        _ => feeding.ours.listed.is_empty() && feeding.theirs == Wants::default(),
    };
    let urgent = is_unacknowledged || own != feeding.sent_changes.0 || forwards_few && any_changed;
    let ticks = match [link.role, policy.role].contains(&Role::Spectator) {
        true => rules.ticks_in(SPECTATORS_PERIOD),
        false => 2 - u32::from(urgent),
    };
    let ticks = ticks.max(rules.netplay().send_period());
    // Less than the whole period, as frames do not fall exactly on ticks.
    let busy = Duration::from_secs(1) * (4 * ticks - 2) / (4 * rules.tick_rate());
    let period = if is_idle && !urgent {
        policy.heartbeat
    } else {
        busy
    };
    let due = now.saturating_sub(feeding.sent_at) >= period;
    if due {
        (feeding.sent_at, feeding.sent_changes) = (now, (own, ledger.changes));
    }
    due
}

/// Sends all that is not acknowledged, so that a loss costs no round trip. If that would take more than
/// one packet, each entry goes out only once unless it is lost.
fn send(at: usize, net: &mut Net, ledger: &Ledger, header: Header) {
    let link = &mut net.links.all[at];
    let (neighbour, id, round_trip) = (link.member(), link.id, link.round_trip.smoothed());
    let header = Header {
        confirmed: header.confirmed.filter(|_| neighbour.is_none()),
        ..header
    };
    let Feeding {
        ours, theirs, sent, ..
    } = &mut link.feeding;
    let has_more = |log: &InputLog, after: Tick| after.max(log.base()) < log.end();
    let owed = ledger
        .tracks
        .iter()
        .filter_map(|Track { member, log, .. }| {
            let after = theirs.after(member.stay)?.max(member.log_from - 1);
            (neighbour != Some(member.stay) && has_more(log, after)).then_some((
                member.stay,
                log,
                after,
            ))
        });
    let changes = owed
        .clone()
        .map(|(_, log, after)| 1 + log.changes_after(after));
    let is_crowd = owed.clone().nth(MOST_LISTED).is_some();
    let is_lean = is_crowd && changes.sum::<usize>() * CHANGE_BYTES > PACKET_BUDGET;
    sent.retain(|&stay, _| is_lean && ledger.track(stay).is_some());
    let rules = &ledger.rules;
    let period =
        Duration::from_secs(rules.netplay().send_period().max(2).into()) / rules.tick_rate();
    let mut owed = owed.peekable();
    loop {
        net.outbox.send_logs(id, |out| {
            let (start, mut stretches) = (out.len(), header.stretches());
            header.write(ours, out);
            for (stay, log, held) in owed.by_ref() {
                let mut sent = is_lean.then(|| sent.entry(stay).or_default());
                let after = (sent.as_mut())
                    .map_or(held, |it| it.resume(held, [round_trip, period], net.now));
                if has_more(log, after) {
                    let room = PACKET_BUDGET
                        .saturating_sub(out.len() - start)
                        .min(PACKET_BUDGET / 3);
                    let last = stretches.write(stay, log, after, room, out);
                    sent.into_iter().for_each(|sent| sent.through = last);
                }
                if out.len() - start > PACKET_BUDGET * 9 / 10 {
                    break;
                }
            }
        });
        if owed.peek().is_none() {
            return;
        }
    }
}
