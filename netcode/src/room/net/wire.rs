//! The kinds of packet. The first byte tells which; all but logs are in `postcard`.

use instep_core::{Identity, Tick};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::FEW_LINKS;
use crate::room::clock::Reading;
use crate::room::roster::{Application, Branch, Change, Letter, PeerId, Roster, RosterId, Stay};
use crate::room::snapshot::{Chunk, Request};
use crate::session::DUEL_TAG;
use crate::session::limits::MAX_MESSAGE_BYTES;
use crate::transport::Role;
use crate::{Misconduct, Refusal};

/// The version of everything in this file and in the packet of logs.
const VERSION: u16 = 1;
/// Ordinary packets stay under this, so that the network need not split them.
pub const PACKET_BUDGET: usize = 1100;
/// Room for the budget, the longest list of wants and the longest entry.
const MAX_LOGS_BYTES: usize = 8192;
pub const MOST_CHANGES_AT_ONCE: usize = 2;

/// A hello starts alike in every version: this, the version, and whether its sender is settled.
const HELLO: &[u8] = b"instep room";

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

impl Message {
    /// Whether an honest peer could have sent it. Much that a list sets off costs far more than
    /// its bytes, so every list has a limit, and the rest of the room relies on that.
    fn is_well_formed(&self) -> bool {
        match self {
            Self::Status(status) => status.standing.as_ref().is_none_or(|standing| {
                standing.hashes.len() <= 2 && standing.few_neighbours.len() <= FEW_LINKS
            }),
            Self::Knock(application) => application.iter().all(Application::is_well_formed),
            Self::Welcome { roster, .. } => roster.is_well_formed(),
            Self::Changes(changes) => {
                changes.len() <= MOST_CHANGES_AT_ONCE && changes.iter().all(Change::is_well_formed)
            }
            Self::Branch(branch) => branch.is_well_formed(),
            Self::Letter { letter, .. } => letter.is_well_formed(),
            Self::Request(request) => request.is_well_formed(),
            Self::Chunk(chunk) => chunk.is_well_formed(),
            Self::Verdict { .. } | Self::Banned(_) => true,
        }
    }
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
        let limit = match bytes {
            [LOGS, ..] => MAX_LOGS_BYTES,
            _ => MAX_MESSAGE_BYTES,
        };
        if bytes.len() > limit {
            return Err(Misconduct::Oversized);
        }
        match (bytes, bytes.strip_prefix(HELLO)) {
            ([LOGS, logs @ ..], _) => Ok(Self::Logs(logs)),
            ([MESSAGE, message @ ..], _) => Some(read(message)?)
                .filter(Message::is_well_formed)
                .map(Self::Message)
                .ok_or(Misconduct::Malformed),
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
            ([DUEL_TAG, ..], _) => Ok(Self::Hello {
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

    /// Why a message with these fields is refused. A number under 128 picks a variant.
    fn fault(fields: impl Serialize) -> Option<Misconduct> {
        let mut bytes = vec![MESSAGE];
        write(&fields, &mut bytes);
        Packet::parse(&bytes).err()
    }

    #[track_caller]
    fn assert_limit<T: Serialize>(most: usize, message: impl Fn(usize) -> T) {
        let faults = [most, most + 1].map(|count| fault(message(count)));
        assert_eq!(faults, [None, Some(Misconduct::Malformed)]);
    }

    fn letter<T: Serialize>(fields: T) -> impl Serialize {
        (6_u8, RosterId::default(), [0_u8; 3], fields)
    }

    fn application(players: usize, bytes: usize) -> Application {
        let player = |key| (instep_core::SeatKey::new(key), vec![0; bytes]);
        let players = (0..players as u64).map(player).collect();
        Application {
            peer: PeerId::default(),
            attempt: 0,
            players,
        }
    }

    #[test]
    fn a_packet_past_its_size_is_refused_unread() {
        let is_oversized = |kind, size| {
            let (bytes, mut fault) = (vec![kind; size], None);
            let held = allocation_counter::measure(|| fault = Packet::parse(&bytes).err());
            fault == Some(Misconduct::Oversized) && held.count_total == 0
        };
        assert!(!is_oversized(LOGS, 8192) && is_oversized(LOGS, 8193));
        assert!(!is_oversized(MESSAGE, 56_000) && is_oversized(MESSAGE, 56_001));
    }

    #[test]
    fn a_list_that_claims_billions_allocates_nothing() {
        let changes = [MESSAGE, 4, 0xff, 0xff, 0xff, 0xff, 0x0f];
        let held = allocation_counter::measure(|| assert!(Packet::parse(&changes).is_err()));
        assert_eq!(held.bytes_total, 0);
    }

    #[test]
    fn an_application_is_limited_however_it_comes() {
        let admit = |admitted| Change {
            admitted,
            ..Change::default()
        };
        assert_limit(8, |players| Message::Knock(Some(application(players, 0))));
        assert_limit(128, |bytes| Message::Knock(Some(application(1, bytes))));
        assert_limit(128, |bytes| letter(([0_u8; 2], application(1, bytes))));
        assert_limit(128, |bytes| {
            letter(Letter::Propose(admit(vec![application(1, bytes)])))
        });
        assert_limit(32, |count| {
            Message::Changes(vec![admit(vec![application(1, 0); count])])
        });
    }

    #[test]
    fn every_other_list_has_its_limit() {
        let status = |hashes, neighbours| {
            let lists = (vec![[0_u8; 4]; hashes], [0_u8; 2], vec![0_u8; neighbours]);
            ([0_u8, 0, 0, 0, 1], RosterId::default(), [0_u8; 4], lists)
        };
        assert_limit(2, |hashes| status(hashes, 0));
        assert_limit(4, |neighbours| status(0, neighbours));
        assert_limit(2, |count| Message::Changes(vec![Change::default(); count]));
        assert_limit(8, |seats| ([7_u8, 0, 0], vec![0_u8; seats], [0_u8; 2]));
        assert_limit(256, |later| ([7_u8, 0, 0, 0, 0], vec![0_u8; later]));
        assert_limit(1080, |bytes| ([8_u8, 0, 0], vec![0_u8; bytes]));
    }

    #[test]
    fn a_call_cannot_ask_for_one_log_twice() {
        let call = |stays: [u8; 2]| {
            letter((
                [1_u8, 0, 0, 0],
                stays.map(|stay| (stay, 0_u8)).to_vec(),
                0_u8,
            ))
        };
        assert_eq!(fault(call([1, 2])), None);
        assert_eq!(fault(call([1, 1])), Some(Misconduct::Malformed));
    }

    #[test]
    fn a_reported_log_runs_forward_and_has_no_long_entry() {
        let promise = |ends: [u8; 2], bytes| {
            let runs = ends.map(|last| (last, vec![0_u8; bytes])).to_vec();
            letter(([2_u8, 0, 0, 0], vec![(5_u8, runs)]))
        };
        assert_limit(1928, |bytes| promise([6, 7], bytes));
        for ends in [[5, 7], [7, 7], [7, 6]] {
            assert_eq!(fault(promise(ends, 1)), Some(Misconduct::Malformed));
        }
    }
}
