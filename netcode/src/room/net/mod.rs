//! This peer's links: who is at the other end of each, and the packets that pass.

mod hello;
mod link;
mod outbox;
mod round_trip;
mod wire;

use std::time::Duration;

use instep_core::Identity;

pub use self::hello::Hello;
use self::hello::Shown;
pub use self::link::{Greeting, Link, Links};
pub use self::outbox::Outbox;
pub use self::wire::{LOGS, MOST_HEADS, Message, PACKET_BUDGET, Packet, Report, Status, Welcome};
use super::membership::FEW_LINKS;
use super::policy::Policy;
use crate::keys::{Signature, Signer};
use crate::transport::Role;
use crate::{LinkId, Misconduct, Refusal};

const HELLO_PERIOD: Duration = Duration::from_millis(100);

pub struct Net {
    pub now: Duration,
    pub signer: Signer,
    pub links: Links,
    pub outbox: Outbox,
    /// The links that the transport has yet to be warned of.
    pub distrusted: Vec<LinkId>,
    identity: Identity,
    pub role: Role,
    name: String,
    pub wants_rematch: bool,
}

impl Net {
    pub fn new(identity: Identity, signer: Signer, role: Role, name: String) -> Self {
        Self {
            name,
            wants_rematch: false,
            now: Duration::ZERO,
            signer,
            distrusted: Vec::new(),
            links: Links::default(),
            outbox: Outbox::default(),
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
            self.distrusted.push(id);
        }
    }

    /// Takes a hello, and tells why its sender is turned away, if that is news.
    pub fn take_hello(
        &mut self,
        id: LinkId,
        hello: Result<Hello, Refusal>,
        is_settled: bool,
    ) -> Result<Option<Refusal>, Misconduct> {
        let Some(link) = self.links.get_mut(id) else {
            return Ok(None);
        };
        let checked = hello.and_then(|hello| {
            self.identity.check(&hello.identity)?;
            Ok(hello)
        });
        match (checked, &link.greeting) {
            (Ok(hello), Greeting::Awaited | Greeting::Heard | Greeting::Done) => {
                let is_news = link.nonce.replace(hello.nonce).is_none();
                link.owes_hello |= !hello.heard_yours && (is_news || link.is_greeted());
                let is_host = |role| role == Role::Host;
                let shown = match link.peer {
                    Some(proved) if proved == hello.peer => Shown::Key,
                    Some(_) => Shown::Impostor,
                    None if hello.peer == self.signer.public() => Shown::Impostor,
                    None if (link.binding)
                        .is_some_and(|it| is_host(it.role) != is_host(hello.role)) =>
                    {
                        Shown::Impostor
                    }
                    None => hello.check(
                        link.binding.map(|it| it.digest),
                        self.signer.nonce(id),
                        &self.signer,
                    ),
                };
                match shown {
                    Shown::Impostor => return Err(Misconduct::Impersonation),
                    Shown::Nothing => return Ok(None),
                    Shown::Key if link.peer.is_none() => {
                        (link.peer, link.role) = (Some(hello.peer), hello.role);
                        link.name.clone_from(&hello.name);
                        link.owes_hello |= !hello.heard_yours;
                    }
                    Shown::Key => {}
                }
                link.greeting = if hello.heard_yours {
                    Greeting::Done
                } else {
                    Greeting::Heard
                };
            }
            (Err(refusal), Greeting::Awaited | Greeting::Refused { .. }) => {
                let news = (link.greeting == Greeting::Awaited).then(|| refusal.clone());
                link.greeting = Greeting::Refused {
                    refusal,
                    is_settled,
                };
                return Ok(news);
            }
            _ => {}
        }
        Ok(None)
    }

    /// Notes which links still carry packets.
    pub fn check_links(&mut self, policy: &Policy) {
        for link in &mut self.links.all {
            link.is_alive =
                link.is_greeted() && self.now.saturating_sub(link.heard_at) < policy.quiet;
        }
    }

    /// Sends the greetings that are due. `is_settled` says that this peer has, or may start, a match.
    pub fn greet(&mut self, is_settled: bool) {
        for link in &mut self.links.all {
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
                peer: self.signer.public(),
                identity: self.identity.clone(),
                role: self.role,
                name: self.name.clone(),
                binding: link.binding.map(|it| it.digest),
                nonce: self.signer.nonce(link.id),
                answers: link.nonce,
                heard_yours: link.is_greeted(),
                signature: Signature::default(),
            };
            let hello = hello.signed(&self.signer);
            self.outbox.send_hello(link.id, &hello, is_settled);
        }
    }

    /// Has every neighbour told of a change in this peer's standing, on this frame.
    pub fn announce(&mut self) {
        self.links.all.iter_mut().for_each(Link::hasten_status);
    }

    /// Sends the statuses that are due: what `common` gives, with `reports` for each neighbour.
    pub fn send_statuses(
        &mut self,
        policy: &Policy,
        common: impl Fn(&Links) -> Status,
        reports: impl Fn(&Link) -> Vec<Report>,
    ) {
        // A hub tells each of its links less often.
        let period = policy.status * (1 + u32::from(self.links.all.len() > 2 * FEW_LINKS));
        let mut own = None;
        for at in 0..self.links.all.len() {
            if self.links.all[at].is_status_due(self.now, period) {
                let status = Status {
                    reports: reports(&self.links.all[at]),
                    has_other_links: self.links.all.len() > 1,
                    wants_rematch: self.wants_rematch,
                    is_watching: self.role == Role::Spectator,
                    ..own.get_or_insert_with(|| common(&self.links)).clone()
                };
                let link = &mut self.links.all[at];
                let status = link.stamp(status, self.now);
                self.outbox.send(link.id, &Message::Status(status));
            }
        }
    }
}
