//! What a peer and the signalling server say to each other: one JSON value in each WebSocket text message.

use serde::{Deserialize, Serialize};

use super::Role;

pub const VERSION: u32 = 1;

/// A peer's name in a room. It is a hash of a key that only the peer and the server know, so a peer keeps it when
/// it connects again, even to a restarted server, and nobody else can take it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct MemberId(pub u64);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    pub id: MemberId,
    pub role: Role,
}

/// One attempt to link two members, numbered by the caller.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CallId(pub u64);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Signal {
    Offer(String),
    Answer(String),
    Candidate(String),
}

/// STUN and TURN servers, with credentials for the latter.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ice {
    pub urls: Vec<String>,
    pub username: Option<String>,
    pub credential: Option<String>,
}

/// From a peer to the server.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    Hello {
        version: u32,
        key: [u8; 16],
        role: Role,
    },
    Signal {
        to: MemberId,
        call: CallId,
        signal: Signal,
    },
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
    },
    Joined(Member),
    Left(MemberId),
    Signal {
        from: MemberId,
        call: CallId,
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
