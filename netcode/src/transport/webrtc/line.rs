//! The line to the signalling server, dialled again whenever it drops.

use std::time::Duration;

use super::platform::Socket;
use crate::transport::messages::{Ice, MemberId, Notice, Relayed, Request, Terms, to_json};

const PING_EVERY: Duration = Duration::from_secs(5);
const DEAD_AFTER: Duration = Duration::from_secs(15);
const REDIAL_AFTER: Duration = Duration::from_secs(1);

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
}

impl Line {
    pub fn dial(url: &str, hello: Request) -> Self {
        Self {
            url: url.to_owned(),
            socket: Some(Socket::open(url, to_json(&hello))),
            hello,
            changed: Duration::ZERO,
            pinged: Duration::ZERO,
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

    pub fn poll(&mut self, now: Duration) -> Option<Heard> {
        let Some(socket) = &mut self.socket else {
            if now - self.changed >= REDIAL_AFTER {
                self.socket = Some(Socket::open(&self.url, to_json(&self.hello)));
                self.changed = now;
            }
            return None;
        };
        let cause = match socket.receive() {
            Some(Ok(bytes)) => match Relayed::parse(&bytes).map_or_else(
                || serde_json::from_slice(&bytes),
                |it| Ok(Notice::Relayed(it)),
            ) {
                Ok(notice) => {
                    self.changed = now;
                    return Some(Heard::Notice(notice));
                }
                Err(_) => "it does not speak instep's signalling protocol".to_owned(),
            },
            Some(Err(cause)) => cause,
            None if now - self.changed >= DEAD_AFTER => {
                format!("no answer in {} s", DEAD_AFTER.as_secs())
            }
            None => {
                if now - self.pinged >= PING_EVERY {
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
