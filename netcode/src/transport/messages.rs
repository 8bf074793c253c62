//! What a peer and the signalling server say to each other: one JSON value, or one [`Relayed`] packet,
//! in each WebSocket message.

use serde::{Deserialize, Serialize};

use super::Role;

pub const VERSION: u32 = 2;

/// A peer's name in a room. It is a hash of a key that only the peer and the server know, so a peer keeps it when
/// it connects again, even to a restarted server, and nobody else can take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MemberId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub id: MemberId,
    pub role: Role,
    /// Whether all its links go through the server, so that it learns and shows no address.
    #[serde(default)]
    pub is_relayed: bool,
}

/// What the first player or host of a room decides for all. The server keeps nothing over a restart,
/// so each peer brings the terms back.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Terms {
    pub is_listed: bool,
    /// The digest of the key that a host must show.
    pub host: Option<[u8; 16]>,
}

pub fn host_key_digest(key: &str) -> [u8; 16] {
    crate::keys::digest("host key", &key)
}

/// A packet that the server passes on: a zero, the member that it is for or from, and its bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Relayed(pub MemberId, pub Vec<u8>);

impl Relayed {
    pub fn parse(message: &[u8]) -> Option<Self> {
        let (member, bytes) = message.strip_prefix(&[0])?.split_first_chunk()?;
        Some(Self(MemberId(u64::from_le_bytes(*member)), bytes.to_vec()))
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        [&[0][..], &self.0.0.to_le_bytes(), &self.1].concat()
    }
}

/// What sets up a link. The server can read none of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    /// The two halves of a tunnel's handshake.
    Knock(Vec<u8>),
    Accept(Vec<u8>),
    /// A description of a direct call, which holds addresses.
    Sealed(Vec<u8>),
}

/// STUN and TURN servers, with credentials for the latter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ice {
    pub urls: Vec<String>,
    pub username: Option<String>,
    pub credential: Option<String>,
    /// Where the server itself answers STUN, under whatever name the peer knows it by.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub stun_port: Option<u16>,
}

/// From a peer to the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Hello {
        version: u32,
        key: [u8; 16],
        role: Role,
        #[serde(default)]
        terms: Terms,
        host_key: Option<String>,
        #[serde(default)]
        is_relayed: bool,
    },
    #[cfg(all(feature = "signalling", not(target_arch = "wasm32")))]
    #[serde(skip)]
    Relay(Relayed),
    Signal {
        to: MemberId,
        signal: Signal,
    },
    /// Makes a player of a spectator, which the whole room hears as [`Notice::Joined`].
    Sit,
    /// Answered with [`Notice::Ice`], so that both ends see that the line is alive and credentials stay fresh.
    Ping,
}

/// From the server to a peer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Notice {
    /// `members` are in order of arrival, and include the peer itself.
    Welcome {
        you: MemberId,
        members: Vec<Member>,
        ice: Ice,
        terms: Terms,
    },
    #[serde(skip)]
    Relayed(Relayed),
    Joined(Member),
    Left(MemberId),
    /// A member is out as it has stopped answering, and may be back.
    TimedOut(MemberId),
    Signal {
        from: MemberId,
        signal: Signal,
    },
    Ice(Ice),
    /// The last message on a line.
    Refused {
        cause: String,
        advice: String,
    },
}

pub fn to_json(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("messages hold nothing that JSON cannot")
}
