//! The kinds of packet. The first byte tells which; all but logs are in `postcard`.

use instep_core::{Identity, Tick};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::FEW_LINKS;
use crate::room::clock::Reading;
use crate::room::roster::{Application, Branch, Change, Letter, PeerId, Roster, RosterId, Stay};
use crate::room::snapshot::{Chunk, Request};
use crate::transport::Role;
use crate::{Misconduct, Refusal};

/// The version of everything in this file and in the packet of logs.
const VERSION: u16 = 1;
/// Ordinary packets stay under this, so that the network need not split them.
pub const PACKET_BUDGET: usize = 1100;
/// Room for the budget, the longest list of wants and the longest entry.
const MAX_LOGS_BYTES: usize = 8192;
pub(super) const MAX_MESSAGE_BYTES: usize = 56_000;

/// A hello starts alike in every version: this, the version, and whether its sender is settled.
const HELLO: &[u8] = b"instep room";
/// How every packet of a ggrs duel starts.
const DUEL: u8 = 0xff;
pub(super) const MESSAGE: u8 = 1;
pub(super) const LOGS: u8 = 2;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub peer: PeerId,
    pub identity: Identity,
    pub role: Role,
    pub heard_yours: bool,
}

impl Hello {
    pub(super) fn write(&self, is_settled: bool, out: &mut Vec<u8>) {
        out.extend(
            HELLO
                .iter()
                .chain(&VERSION.to_le_bytes())
                .chain(&[is_settled.into()]),
        );
        write(self, out);
    }
}

/// What a peer tells each neighbour a few times a second.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Status {
    /// The sender's time, in milliseconds.
    pub stamp: u32,
    /// The receiver's newest stamp, plus how long the sender has held it.
    pub echo: Option<u32>,
    pub founding: bool,
    pub standing: Option<Standing>,
}

/// Where a peer stands in its match.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Standing {
    pub roster: RosterId,
    /// Nothing for a spectator.
    pub stay: Option<Stay>,
    /// Nothing if its clock has been held up.
    pub clock: Option<Reading>,
    /// Whether it has a whole world that it trusts.
    pub is_whole: bool,
    /// The last tick that it hashed, and that hash and the one before.
    pub hashed: Tick,
    pub hashes: SmallVec<[[u8; 4]; 2]>,
    /// How many of its neighbours agree with its hashes.
    pub support: u16,
    pub reach_ms: u16,
    /// The members that it has links to, unless those are many.
    pub few_neighbours: SmallVec<[Stay; FEW_LINKS]>,
}

/// Why a peer that knocks is not let in.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Verdict {
    Full,
    SeatInUse,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    Status(Status),
    /// Asks to be let in; a spectator has no application.
    Knock(Option<Application>),
    Verdict {
        attempt: u32,
        verdict: Verdict,
    },
    /// Lets a peer in. It will need the logs after `base`.
    Welcome {
        roster: Roster,
        base: Tick,
        clock: Reading,
    },
    /// Changes that have taken effect, in order.
    Changes(Vec<Change>),
    Branch(Branch),
    /// A letter about `roster`, which may be forwarded `hops` more times.
    Letter {
        roster: RosterId,
        from: Stay,
        to: Stay,
        hops: u8,
        letter: Letter,
    },
    Request(Request),
    Chunk(Chunk),
    Banned(Misconduct),
}

pub enum Packet<'a> {
    Hello {
        hello: Result<Hello, Refusal>,
        is_settled: bool,
    },
    Message(Message),
    Logs(&'a [u8]),
}

impl<'a> Packet<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, Misconduct> {
        if bytes.len()
            > if bytes.starts_with(&[LOGS]) {
                MAX_LOGS_BYTES
            } else {
                MAX_MESSAGE_BYTES
            }
        {
            return Err(Misconduct::Oversized);
        }
        match (bytes, bytes.strip_prefix(HELLO)) {
            ([LOGS, logs @ ..], _) => Ok(Self::Logs(logs)),
            ([MESSAGE, message @ ..], _) => read(message).map(Self::Message),
            (_, Some(&[low, high, settled, ref body @ ..])) => {
                let theirs = u16::from_le_bytes([low, high]);
                let hello = if theirs == VERSION {
                    Ok(read(body)?)
                } else {
                    Err(Refusal::Protocol {
                        theirs,
                        ours: VERSION,
                    })
                };
                Ok(Self::Hello {
                    hello,
                    is_settled: settled != 0,
                })
            }
            ([DUEL, ..], _) => Ok(Self::Hello {
                hello: Err(Refusal::Netcode),
                is_settled: true,
            }),
            _ => Err(Misconduct::Malformed),
        }
    }
}

pub(super) fn write(value: &impl Serialize, out: &mut Vec<u8>) {
    postcard::to_io(value, out).expect("a message serialises into memory");
}

fn read<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, Misconduct> {
    match postcard::take_from_bytes(bytes) {
        Ok((value, [])) => Ok(value),
        _ => Err(Misconduct::Malformed),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hello_of_another_version_is_refused_without_reading_on() {
        let Ok(Packet::Hello { hello, .. }) = Packet::parse(b"instep room\x07\x00\x01\xff\xff")
        else {
            panic!("it is a hello")
        };
        assert_eq!(
            hello.unwrap_err().to_string(),
            "it speaks protocol version 7, and this build speaks 1"
        );
    }
}
