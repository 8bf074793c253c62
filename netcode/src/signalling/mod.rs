//! The signalling server: it introduces the peers of a room to each other, and never sees their match.
//! For those who cannot reach each other, or are to learn no address, it relays packets, which are encrypted.
//!
//! [`Signalling::accept`] takes the WebSockets of `/GAME/ROOM/signal`. All that the server knows is who is
//! connected now, so it can restart at any time, and several can share the rooms by hashing that path.

mod guest;
mod ice;
mod rooms;
mod stun;

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use base64::prelude::{BASE64_STANDARD, Engine};
use http::{HeaderMap, Request, Response, StatusCode, header};
use hyper::body::Incoming;
use hyper_util::rt::TokioIo;
use ring::digest::{SHA1_FOR_LEGACY_USE_ONLY, digest};

use self::rooms::{RoomKey, Rooms};
pub use self::{
    ice::{IceError, IceServers},
    rooms::{Counts, Listing},
    stun::answer_stun,
};

/// What a server refuses to go past.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Rooms with somebody in them.
    pub rooms: usize,
    /// Connections in all.
    pub peers: usize,
    /// Peers in one room, spectators and hosts included.
    pub peers_per_room: usize,
    /// Bytes in one message.
    pub message_bytes: usize,
    /// Messages from one peer in a second. Twenty seconds' worth may come at once, as when it joins a large room.
    pub messages_per_second: u32,
    /// Bytes a second that are relayed from one peer. More are dropped.
    pub relayed_per_peer: u32,
    /// The same, in one room.
    pub relayed_per_room: u32,
    /// The same, from all peers.
    pub relayed_in_all: u32,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rooms: 10_000,
            peers: 20_000,
            peers_per_room: 256,
            message_bytes: 16 << 10,
            messages_per_second: 100,
            relayed_per_peer: 512 << 10,
            relayed_per_room: 1 << 20,
            relayed_in_all: 16 << 20,
        }
    }
}

/// Whom the operator trusts.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Trust {
    /// The key that lets a host into any room.
    pub host_key: Option<String>,
    /// The reverse proxies whose `X-Forwarded-For` tells a peer's address, besides one on this machine.
    pub proxies: Vec<IpAddr>,
}

impl Trust {
    /// A proxy appends the address that it saw, so only the last is not the peer's own word.
    fn address_of(&self, sender: IpAddr, headers: &HeaderMap) -> IpAddr {
        let sender = sender.to_canonical();
        let is_proxy = sender.is_loopback() || self.proxies.contains(&sender);
        let header = headers
            .get_all("x-forwarded-for")
            .iter()
            .next_back()
            .filter(|_| is_proxy);
        let last =
            header.and_then(|list| list.to_str().ok()?.rsplit(',').next()?.trim().parse().ok());
        last.unwrap_or(sender)
    }
}

/// A signalling server. Clones share its rooms.
#[derive(Clone)]
pub struct Signalling(Arc<Shared>);

struct Shared {
    ice: IceServers,
    limits: Limits,
    trust: Trust,
    rooms: Mutex<Rooms>,
}

impl Signalling {
    /// A server for rooms of the named games.
    pub fn new(games: Vec<String>, ice: IceServers, limits: Limits, trust: Trust) -> Self {
        Self(Arc::new(Shared {
            ice,
            limits,
            trust,
            rooms: Mutex::new(Rooms::new(games, limits)),
        }))
    }

    /// Answers a request from `sender` for the WebSocket of a room, and serves that on tokio.
    pub fn accept(
        &self,
        game: String,
        room: String,
        sender: IpAddr,
        request: Request<Incoming>,
    ) -> Response<String> {
        let response = Response::builder();
        let Some(accept) = accept_key(request.headers()) else {
            let refusal = "This address is for WebSockets.\n".into();
            return (response.status(StatusCode::BAD_REQUEST).body(refusal)).expect("it is valid");
        };
        let (server, address) = (
            self.clone(),
            self.0.trust.address_of(sender, request.headers()),
        );
        // A relayed packet may be larger than any other message.
        let largest = Some(self.0.limits.message_bytes.max(1 << 16));
        let sockets = tokio_websockets::ServerBuilder::new()
            .limits(tokio_websockets::Limits::default().max_payload_len(largest));
        tokio::spawn(async move {
            if let Ok(stream) = hyper::upgrade::on(request).await {
                let socket = sockets.serve(TokioIo::new(stream));
                guest::serve(server, RoomKey::new(game, &room), address, socket).await;
            }
        });
        (response.status(StatusCode::SWITCHING_PROTOCOLS))
            .header(header::CONNECTION, "upgrade")
            .header(header::UPGRADE, "websocket")
            .header(header::SEC_WEBSOCKET_ACCEPT, accept)
            .body(String::new())
            .expect("it is valid")
    }

    /// The listed rooms, fullest first.
    pub fn listings(&self) -> Vec<Listing> {
        self.rooms().listings()
    }

    /// Whether anybody is in this room.
    pub fn is_taken(&self, game: String, room: &str) -> bool {
        self.rooms().is_taken(&RoomKey::new(game, room))
    }

    /// Figures for monitoring.
    pub fn counts(&self) -> Counts {
        self.rooms().counts()
    }

    fn rooms(&self) -> MutexGuard<'_, Rooms> {
        self.0.rooms.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The answer to a WebSocket's handshake, by RFC 6455, section 4.2.2.
fn accept_key(headers: &HeaderMap) -> Option<String> {
    const GUID: &[u8] = b"258EAFA5-E914-47DA-95CA-C5AB0DC85B11";
    let value = |name| Some(headers.get(name)?.as_bytes());
    let is_handshake = value(header::UPGRADE)?.eq_ignore_ascii_case(b"websocket")
        && value(header::SEC_WEBSOCKET_VERSION)? == b"13";
    let key = [value(header::SEC_WEBSOCKET_KEY)?, GUID].concat();
    is_handshake.then(|| BASE64_STANDARD.encode(digest(&SHA1_FOR_LEGACY_USE_ONLY, &key)))
}
