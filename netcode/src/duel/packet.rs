//! What the two sides of a duel send each other.

use instep_core::{Identity, SeatKey, Tick, WorldHash};
use serde::{Deserialize, Serialize};

use crate::session::DUEL_TAG;
use crate::session::limits::MAX_MESSAGE_BYTES;
use crate::{Misconduct, Refusal};

const VERSION: u8 = 2;

#[derive(Serialize, Deserialize)]
pub(super) enum Packet<'a> {
    Hello(Hello<'a>),
    /// A message of ggrs.
    Ggrs(&'a [u8]),
    Hash(Tick, WorldHash),
    Goodbye,
}

/// The peer that came first invites one other, and its seed and settings hold for both.
#[derive(Serialize, Deserialize)]
pub(super) struct Hello<'a> {
    pub identity: Identity,
    /// Tells the sender from every other peer.
    pub entropy: u64,
    pub came_first: bool,
    /// The entropy of the peer that the sender duels with.
    pub opponent: Option<u64>,
    pub seed: u64,
    pub settings: &'a [u8],
    pub key: SeatKey,
    pub player: &'a [u8],
}

/// Why a packet cannot be used.
pub(super) enum Unusable {
    Foreign(Refusal),
    Bad(Misconduct),
}

impl<'a> Packet<'a> {
    pub fn encode(&self) -> Vec<u8> {
        postcard::to_extend(self, vec![DUEL_TAG, VERSION]).expect("a packet serialises")
    }

    pub fn decode(bytes: &'a [u8]) -> Result<Self, Unusable> {
        match bytes {
            _ if bytes.len() > MAX_MESSAGE_BYTES => Err(Unusable::Bad(Misconduct::Oversized)),
            [DUEL_TAG, VERSION, body @ ..] => {
                postcard::from_bytes(body).map_err(|_| Unusable::Bad(Misconduct::Malformed))
            }
            &[DUEL_TAG, theirs, ..] => Err(Unusable::Foreign(Refusal::Protocol {
                theirs: theirs.into(),
                ours: VERSION.into(),
            })),
            _ => Err(Unusable::Foreign(Refusal::Netcode)),
        }
    }
}
