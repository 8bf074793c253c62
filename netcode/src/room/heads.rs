//! Which signed heads go over which link, and what follows when a log does not bear one out.

use std::time::Duration;

use instep_core::Tick;

use super::logs::{Head, Ledger, Mismatch, Track};
use super::net::{Link, MOST_HEADS, Message, Net};
use super::roster::{PeerId, Stay};
use crate::keys::Keys;

/// With no head for this long, a peer asks for all that its neighbours have.
const OVERDUE: Duration = Duration::from_secs(4);

/// How long the ends of a new link may take to tell each other which logs they want.
const SETTLING: Duration = Duration::from_secs(1);

/// Takes the heads of logs that this peer gets over `link`.
pub fn take(heads: &[Head], link: &Link, ledger: &mut Ledger, keys: &dyn Keys) {
    for &head in heads.iter().filter(|_| link.is_relay()) {
        let keys = (link.member() != Some(head.stay)).then_some(keys);
        let is_asked_for = |track: &&mut Track| track.route.links().any(|asked| asked == link.id);
        // A bad signature may be the owner's doing, and costs time to check: leave the rest unread.
        if let Some(track) = ledger.track_mut(head.stay).filter(is_asked_for)
            && !track.proof.take(head, link.id, &track.member, keys)
        {
            return;
        }
    }
}

/// Whether a forwarded log has run so far past its head that some were lost, or waits for a proof.
pub fn are_overdue(ledger: &Ledger, me: Option<Stay>) -> bool {
    let is_overdue = |it: &Track| {
        it.proof.is_doubted
            || it.log.end() > it.proof.signed_through() + ledger.rules.ticks_in(OVERDUE)
    };
    (ledger.open_tracks_but(me))
        .any(|track| track.member.is_player() && track.route.relay.is_some() && is_overdue(track))
}

/// What [`check`] has found.
#[derive(Default)]
pub struct Findings {
    /// The last tick before entries that were taken back.
    pub retracted_after: Option<Tick>,
    pub forgers: Vec<PeerId>,
}

/// Signs this peer's own log, and holds the others against their heads.
pub fn check(ledger: &mut Ledger, me: Option<Stay>, net: &mut Net) -> Findings {
    let mut findings = Findings::default();
    let has_crowd = ledger.open_tracks_but(me).nth(1).is_some();
    for at in 0..ledger.tracks.len() {
        let track = &mut ledger.tracks[at];
        if track.sealed_at().is_some() || !track.member.is_player() {
            continue;
        } else if Some(track.member.stay) == me {
            // A link proves its own packets, so a log that nobody can forward needs no signature.
            let may_be_forwarded =
                has_crowd || net.links.all.iter().any(|it| it.status.has_other_links);
            let keys = may_be_forwarded.then_some(&net.signer as &dyn Keys);
            (track.proof).advance(&track.member, &track.log, keys, net.now);
        }
        match track.proof.check(&track.log, net.now) {
            Some(Mismatch::Owner) => findings.forgers.push(track.member.peer),
            Some(Mismatch::Forwarded(tick, forger)) => {
                let stay = track.member.stay;
                ledger.retract(stay, tick, net.now);
                findings.retracted_after = findings.retracted_after.min(Some(tick)).or(Some(tick));
                let link = forger.and_then(|link| net.links.get(link));
                findings.forgers.extend(link.and_then(|link| link.peer));
                net.distrusted.extend(forger);
            }
            None => {}
        }
    }
    findings
}

/// Sends each neighbour, once, the new heads of the logs that it gets from this peer. They wait for
/// a status, so that a host sends few packets of many.
pub fn send(ledger: &Ledger, net: &mut Net) {
    for link in &mut net.links.all {
        // Heads sent before then were for nobody, and a turn-based link may close before its next status.
        let settled_at = link.opened_at + SETTLING;
        let has_settled = net.now >= settled_at && link.feeding.heads_sent_at < Some(settled_at);
        let lacks_heads = std::mem::take(&mut link.status.lacks_heads) || has_settled;
        if !lacks_heads && link.status_sent_at != Some(net.now) {
            continue;
        }
        let sent_at = (link.feeding.heads_sent_at.replace(net.now)).filter(|_| !lacks_heads);
        let heads = ledger.open_tracks_but(link.member()).filter_map(|track| {
            let (head, _) = track.proof.proven.filter(|&(_, at)| Some(at) > sent_at)?;
            link.feeding.theirs.after(head.stay).and(Some(head))
        });
        for heads in Vec::from_iter(heads).chunks(MOST_HEADS) {
            net.outbox.send(link.id, &Message::Heads(heads.to_vec()));
        }
    }
}
