//! This peer's links: who is at the other end of each, and the packets that pass.

mod link;
mod outbox;
mod round_trip;
mod wire;

use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{Identity, Pacing, Rules};
pub use link::{Greeting, Link, Links};
pub use outbox::Outbox;
pub use round_trip::Reach;
pub use wire::{
    Hello, MOST_CHANGES_AT_ONCE, Message, PACKET_BUDGET, Packet, Standing, Status, Verdict,
};

use crate::room::probe::Probe;
use crate::room::roster::PeerId;
use crate::transport::Role;
use crate::{LinkId, Misconduct, Notice, Refusal};

const HELLO_PERIOD: Duration = Duration::from_millis(100);
/// With more links than this a peer is a hub, and tells each of them less, less often.
pub const FEW_LINKS: usize = 4;

/// The intervals that suit a game's pace.
#[derive(Clone, Copy)]
pub struct Pace {
    /// A log that has not grown for this long is sought by another route.
    pub stale: Duration,
    /// A link that has carried nothing for this long is taken for broken.
    pub quiet: Duration,
    /// How often an idle link carries logs.
    pub heartbeat: Duration,
    status: Duration,
}

impl Pace {
    fn of(rules: &Rules) -> Self {
        let millis = Duration::from_millis;
        if rules.netplay().pacing() == Pacing::Turns {
            return Self {
                stale: millis(3500),
                quiet: millis(5000),
                heartbeat: millis(1500),
                status: millis(3000),
            };
        }
        let period =
            Duration::from_secs(rules.netplay().send_period().max(2).into()) / rules.tick_rate();
        let (stale, quiet) = (millis(150).max(period * 3), millis(600).max(period * 6));
        Self {
            stale,
            quiet,
            heartbeat: millis(200),
            status: millis(400),
        }
    }
}

pub struct Net {
    pub now: Duration,
    pub me: PeerId,
    pub pace: Pace,
    pub links: Links,
    pub outbox: Outbox,
    pub notices: VecDeque<Notice>,
    pub probe: Probe,
    identity: Identity,
    role: Role,
}

impl Net {
    pub fn new(rules: &Rules, me: PeerId, role: Role) -> Self {
        let (links, outbox, notices, probe) = Default::default();
        let (pace, identity) = (Pace::of(rules), rules.identity().clone());
        Self {
            now: Duration::ZERO,
            me,
            pace,
            links,
            outbox,
            notices,
            probe,
            identity,
            role,
        }
    }

    pub fn send(&mut self, link: LinkId, message: &Message) {
        self.outbox.send(link, message);
    }

    /// Stops listening to a link, and tells its peer why.
    pub fn ban(&mut self, id: LinkId, misconduct: Misconduct) {
        if let Some(link) = self.links.get_mut(id) {
            link.greeting = Greeting::Banned(misconduct);
            (link.is_alive, link.greeted_at) = (false, None);
            self.notices.push_back(Notice::Banned(id, misconduct));
        }
    }

    pub fn take_hello(&mut self, id: LinkId, hello: Result<Hello, Refusal>, is_settled: bool) {
        let Some(link) = self.links.get_mut(id) else {
            return;
        };
        let checked = hello.and_then(|hello| {
            self.identity.check(&hello.identity)?;
            Ok(hello)
        });
        match (checked, &link.greeting) {
            (Ok(hello), Greeting::Awaited | Greeting::Heard | Greeting::Done) => {
                link.peer.get_or_insert(hello.peer);
                link.role = hello.role;
                link.greeting = if hello.heard_yours {
                    Greeting::Done
                } else {
                    Greeting::Heard
                };
                link.owes_hello |= !hello.heard_yours;
            }
            (Err(refusal), Greeting::Awaited | Greeting::Refused { .. }) => {
                if link.greeting == Greeting::Awaited {
                    self.notices.push_back(Notice::TurnedAway(refusal.clone()));
                }
                link.greeting = Greeting::Refused {
                    refusal,
                    is_settled,
                };
            }
            _ => {}
        }
    }

    /// Notes which links still carry packets.
    pub fn check_links(&mut self) {
        for link in self.links.iter_mut() {
            link.is_alive =
                link.is_greeted() && self.now.saturating_sub(link.heard_at) < self.pace.quiet;
        }
    }

    /// Sends the greetings that are due. `is_settled` says that this peer has, or may start, a match.
    pub fn greet(&mut self, is_settled: bool) {
        for link in self.links.iter_mut() {
            // A peer that never answers, or is not welcome, is still told why, but ever more seldom.
            let period = (self.now.saturating_sub(link.opened_at) / 16).max(HELLO_PERIOD);
            let is_due = link.greeting != Greeting::Done
                && link.greeted_at.is_none_or(|at| self.now - at >= period);
            if !is_due && !link.owes_hello {
                continue;
            }
            (link.greeted_at, link.owes_hello) = (Some(self.now), false);
            if let Greeting::Banned(misconduct) = link.greeting {
                self.outbox.send(link.id, &Message::Banned(misconduct));
                continue;
            }
            let hello = Hello {
                peer: self.me,
                identity: self.identity.clone(),
                role: self.role,
                heard_yours: link.is_greeted(),
            };
            self.outbox.send_hello(link.id, &hello, is_settled);
        }
    }

    /// Has every neighbour told of a change in this peer's standing, on this frame.
    pub fn announce(&mut self) {
        self.links.iter_mut().for_each(Link::hasten_status);
    }

    /// Sends the statuses that are due.
    pub fn send_statuses(
        &mut self,
        founding: bool,
        mut standing: impl FnMut(&Links) -> Option<Standing>,
    ) {
        let period = self.pace.status * (1 + u32::from(self.links.len() > 2 * FEW_LINKS));
        let mut own = None;
        for at in 0..self.links.len() {
            if self.links.at(at).is_status_due(self.now, period) {
                let standing = own.get_or_insert_with(|| standing(&self.links)).clone();
                let link = self.links.at_mut(at);
                let status = link.status(self.now, founding, standing);
                self.outbox.send(link.id, &Message::Status(status));
            }
        }
    }
}
