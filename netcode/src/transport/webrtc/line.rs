//! The line to the signalling server, dialled again whenever it drops.

use std::time::Duration;

use super::platform::Socket;
use crate::transport::{
    Role,
    messages::{Notice, Request, VERSION, to_json},
};

const PING_EVERY: Duration = Duration::from_secs(5);
const DEAD_AFTER: Duration = Duration::from_secs(15);
const REDIAL_AFTER: Duration = Duration::from_secs(1);

pub enum Heard {
    Notice(Notice),
    Dropped(String),
}

pub struct Line {
    url: String,
    hello: String,
    socket: Option<Socket>,
    /// When the server last spoke, or the line was last dialled or dropped.
    changed: Duration,
    pinged: Duration,
}

impl Line {
    pub fn dial(url: &str, key: [u8; 16], role: Role) -> Self {
        let hello = to_json(&Request::Hello {
            version: VERSION,
            key,
            role,
        });
        let socket = Some(Socket::open(url, hello.clone()));
        Self {
            url: url.to_owned(),
            hello,
            socket,
            changed: Duration::ZERO,
            pinged: Duration::ZERO,
        }
    }

    pub fn url(&self) -> &str {
        &self.url
    }

    pub fn send(&mut self, request: &Request) {
        if let Some(socket) = &mut self.socket {
            socket.send(to_json(request));
        }
    }

    pub fn poll(&mut self, now: Duration) -> Option<Heard> {
        let Some(socket) = &mut self.socket else {
            if now - self.changed >= REDIAL_AFTER {
                self.socket = Some(Socket::open(&self.url, self.hello.clone()));
                self.changed = now;
            }
            return None;
        };
        let cause = match socket.receive() {
            Some(Ok(text)) => match serde_json::from_str(&text) {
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
