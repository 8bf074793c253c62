//! The signalling server: it introduces the peers of a room to each other, and never sees their match.
//!
//! [`Signalling::router`] serves one WebSocket route, `/GAME/ROOM/signal`. All that the server knows is who is
//! connected now, so it can restart at any time, and several can share the rooms by hashing that path.

mod guest;
mod ice;
mod rooms;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::{
    Router,
    extract::{Path, State, WebSocketUpgrade},
    response::Response,
    routing::get,
};

use self::rooms::{RoomKey, Rooms};
pub use self::{
    ice::{IceError, IceServers},
    rooms::{Counts, Listing},
};

/// A room whose name begins with this is not listed.
const PRIVATE_PREFIX: &str = "private-";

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
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            rooms: 10_000,
            peers: 20_000,
            peers_per_room: 256,
            message_bytes: 16 << 10,
            messages_per_second: 100,
        }
    }
}

/// A signalling server. Clones share its rooms.
#[derive(Clone)]
pub struct Signalling(Arc<Shared>);

struct Shared {
    ice: IceServers,
    limits: Limits,
    rooms: Mutex<Rooms>,
}

impl Signalling {
    /// A server for rooms of the named games.
    pub fn new(games: Vec<String>, ice: IceServers, limits: Limits) -> Self {
        Self(Arc::new(Shared {
            ice,
            limits,
            rooms: Mutex::new(Rooms::new(games, limits)),
        }))
    }

    /// The route `/{game}/{room}/signal`, to serve or to merge into a larger site.
    pub fn router(&self) -> Router {
        Router::new()
            .route("/{game}/{room}/signal", get(upgrade))
            .with_state(self.clone())
    }

    /// The public rooms, fullest first.
    pub fn listings(&self) -> Vec<Listing> {
        self.rooms().listings()
    }

    /// Figures for monitoring.
    pub fn counts(&self) -> Counts {
        self.rooms().counts()
    }

    fn rooms(&self) -> MutexGuard<'_, Rooms> {
        self.0.rooms.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

async fn upgrade(
    State(server): State<Signalling>,
    Path((game, room)): Path<(String, String)>,
    request: WebSocketUpgrade,
) -> Response {
    let largest = server.0.limits.message_bytes;
    // The default buffers would cost 256 KB a peer.
    let request = request
        .read_buffer_size(1024)
        .write_buffer_size(0)
        .max_message_size(largest)
        .max_frame_size(largest);
    request.on_upgrade(move |socket| guest::serve(server, RoomKey { game, room }, socket))
}
