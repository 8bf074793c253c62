//! The line to the signalling server, dialled again whenever it drops.

use std::time::Duration;

use super::platform::Socket;
use crate::transport::Role;
use crate::transport::messages::{Ice, MemberId, Notice, Relayed, Request, Terms, to_json};

const REDIAL_AFTER: Duration = Duration::from_secs(1);
/// How often to ping, and after how much silence the line is dead.
const PATIENCE: (Duration, Duration) = (Duration::from_secs(5), Duration::from_secs(15));
/// The same, while a link has no other route. TCP tries ever more seldom in a blackout, so a new
/// connection is the quicker way out of one.
const HASTY: (Duration, Duration) = (Duration::from_secs(1), Duration::from_secs(3));
/// Chromium puts off a page's WebSockets by seconds once more than so many have failed.
const MOST_HASTY_DIALS: u32 = 12;

pub enum Heard {
    Notice(Notice),
    Dropped(String),
}

pub struct Line {
    url: String,
    hello: Request,
    socket: Option<Socket>,
    /// When the server last spoke, or the line was last dialled or dropped.
    changed: Duration,
    pinged: Duration,
    /// How often it has been dialled since the server last spoke.
    dials: u32,
}

impl Line {
    pub fn dial(url: &str, hello: Request) -> Self {
        Self {
            url: url.to_owned(),
            socket: Some(Socket::open(url, to_json(&hello))),
            hello,
            changed: Duration::ZERO,
            pinged: Duration::ZERO,
            dials: 0,
        }
    }

    /// The address without its game and room, as a room's name is all that keeps it private.
    pub fn server(&self) -> &str {
        self.url.rsplitn(4, '/').last().unwrap_or_default()
    }

    /// Adds the server's own STUN address to `ice`.
    pub fn complete(&self, mut ice: Ice) -> Ice {
        let authority = self.url.split('/').nth(2).unwrap_or_default();
        let port = authority
            .rsplit_once(':')
            .filter(|(_, port)| !port.ends_with(']'));
        let host = port.map_or(authority, |(host, _)| host);
        ice.urls
            .extend(ice.stun_port.map(|port| format!("stun:{host}:{port}")));
        ice
    }

    /// Has the room's terms brought along when the line is dialled again.
    pub fn keep_terms(&mut self, kept: Terms) {
        if let Request::Hello { terms, .. } = &mut self.hello {
            *terms = kept;
        }
    }

    /// Has this peer come as a player from now on, and tells the server. It stays hidden if it is.
    pub fn sit(&mut self, is_hidden: bool) {
        if let Request::Hello {
            role, is_relayed, ..
        } = &mut self.hello
        {
            (*role, *is_relayed) = (Role::Player, is_hidden);
        }
        self.send(&Request::Sit);
    }

    pub fn send(&mut self, request: &Request) {
        if let Some(socket) = &mut self.socket {
            socket.send(to_json(request).into());
        }
    }

    pub fn relay(&mut self, to: MemberId, datagram: &[u8]) {
        if let Some(socket) = &mut self.socket {
            socket.send(Relayed(to, datagram.to_vec()).to_bytes());
        }
    }

    pub fn poll(&mut self, is_needed: bool, now: Duration) -> Option<Heard> {
        let is_hasty = is_needed && self.dials < MOST_HASTY_DIALS;
        let (ping_every, dead_after) = if is_hasty { HASTY } else { PATIENCE };
        let Some(socket) = &mut self.socket else {
            if now - self.changed >= REDIAL_AFTER {
                self.socket = Some(Socket::open(&self.url, to_json(&self.hello)));
                (self.changed, self.dials) = (now, self.dials + 1);
            }
            return None;
        };
        let cause = match socket.receive() {
            Some(Ok(bytes)) => match Relayed::parse(&bytes).map_or_else(
                || serde_json::from_slice(&bytes),
                |it| Ok(Notice::Relayed(it)),
            ) {
                Ok(notice) => {
                    (self.changed, self.dials) = (now, 0);
                    return Some(Heard::Notice(notice));
                }
                Err(_) => "it does not speak instep's signalling protocol".to_owned(),
            },
            Some(Err(cause)) => cause,
            None if now - self.changed >= dead_after
                && self.pinged > self.changed
                && now - self.pinged >= ping_every.min(dead_after / 4) =>
            {
                format!("no answer in {} s", dead_after.as_secs())
            }
            None => {
                if now - self.pinged >= ping_every {
                    self.pinged = now;
                    self.send(&Request::Ping);
                }
                return None;
            }
        };
        (self.socket, self.changed) = (None, now);
        Some(Heard::Dropped(cause))
    }
}
