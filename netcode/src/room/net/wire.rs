//! The kinds of packet. The first byte tells which; all but logs are in `postcard`.

use instep_core::Tick;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use super::hello::Hello;
use crate::room::audit::Testimony;
use crate::room::clock::Reading;
use crate::room::evidence;
use crate::room::logs::Head;
use crate::room::membership::{self, FEW_LINKS, Standing};
use crate::room::roster::{MAX_MEMBERS, MAX_NAME_BYTES, Roster, Stay};
use crate::room::snapshot::{Chunk, Request};
use crate::session::DUEL_TAG;
use crate::session::limits::MAX_MESSAGE_BYTES;
use crate::{Misconduct, Refusal};

/// The version of everything in this file and in the packet of logs.
const VERSION: u16 = 6;
/// Ordinary packets stay under this, so that the network need not split them.
pub const PACKET_BUDGET: usize = 1100;
/// How many heads fit in that.
pub const MOST_HEADS: usize = 11;
/// Room for the budget, the longest list of wants and the longest entry.
const MAX_LOGS_BYTES: usize = 8192;

/// A hello starts alike in every version: this, the version, and whether its sender is settled.
const HELLO: &[u8] = b"instep room";

pub(super) const MESSAGE: u8 = 1;
pub const LOGS: u8 = 2;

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
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Status {
    /// The sender's time, in milliseconds.
    pub stamp: u32,
    /// The receiver's newest stamp, plus how long the sender has held it.
    pub echo: Option<u32>,
    /// Nothing if its clock has been held up.
    pub clock: Option<Reading>,
    pub is_gathering: bool,
    /// Whether it is a spectator now, which a peer that is no host may be and cease to be.
    pub is_watching: bool,
    pub wants_rematch: bool,
    pub standing: Option<Standing>,
    pub testimony: Option<Testimony>,
    pub reach_ms: u16,
    /// The members that it has links to, unless those are many.
    pub few_neighbours: SmallVec<[Stay; FEW_LINKS]>,
    pub reports: Vec<Report>,
    /// Whether it has missed so many heads that it wants the newest again.
    pub lacks_heads: bool,
    pub has_other_links: bool,
    /// The tick of the snapshot that it is getting.
    pub fetching: Option<Tick>,
}

/// Word of a member whose log the receiver gets from the sender.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Report {
    pub stay: Stay,
    /// How long ago it was last heard, in tenths of a second.
    pub age: u8,
    /// The last tick on which it is known to have had the sender's world.
    pub agreed: Tick,
}

/// Lets a peer follow a match whose sender has confirmed it through `confirmed`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Welcome {
    pub roster: Roster,
    pub confirmed: Tick,
    pub clock: Reading,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Message {
    Status(Status),
    Membership(membership::Message),
    Welcome(Welcome),
    Request(Request),
    Chunk(Chunk),
    Banned(Misconduct),
    Heads(Vec<Head>),
    Evidence(evidence::Message),
}

impl Message {
    /// Whether an honest peer could have sent it. Much that a list sets off costs far more than
    /// its bytes, so every list has a limit, and the rest of the room relies on that.
    fn is_well_formed(&self) -> bool {
        match self {
            Self::Status(status) => {
                status.few_neighbours.len() <= FEW_LINKS && status.reports.len() <= MAX_MEMBERS
            }
            Self::Membership(message) => message.is_well_formed(),
            Self::Welcome(welcome) => welcome.roster.is_well_formed(),
            Self::Request(request) => request.is_well_formed(),
            Self::Chunk(chunk) => chunk.is_well_formed(),
            Self::Banned(_) => true,
            Self::Heads(heads) => heads.len() <= MOST_HEADS,
            Self::Evidence(message) => message.is_well_formed(),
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
                    let is_well_formed = |it: &Hello| it.name.len() <= MAX_NAME_BYTES;
                    Ok((Some(read(body)?).filter(is_well_formed)).ok_or(Misconduct::Malformed)?)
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
    use instep_core::{Netplay, SeatKey};

    use super::*;
    use crate::keys::{SeatToken, SpentToken};
    use crate::room::membership::Farewell;
    use crate::room::membership::{Body, Message as Said, Prepare, Promise, RosterMessage, Vote};
    use crate::room::policy::Policy;
    use crate::room::probe::Credulous;
    use crate::room::roster::PeerId;
    use crate::room::roster::{Ancestry, Application, Ballot, Cause, Change, Seal, Start};
    use crate::transport::Role;

    #[test]
    fn a_hello_of_another_version_is_refused_without_reading_on() {
        let Ok(Packet::Hello { hello, .. }) = Packet::parse(b"instep room\x07\x00\x01\xff\xff")
        else {
            panic!("it is a hello")
        };
        assert_eq!(
            hello.unwrap_err().to_string(),
            "it speaks protocol version 7, and this build speaks 6"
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

    fn routed(body: Body) -> Message {
        let (roster, to, hops) = Default::default();
        Message::Membership(Said::Roster(RosterMessage {
            roster,
            to,
            hops,
            body,
        }))
    }

    fn vote(vote: Vote) -> Message {
        routed(Body::Vote(Stay::default(), vote, Default::default()))
    }

    fn application(peer: u64, players: usize, bytes: usize) -> Application {
        let player = |key: u64| (SeatKey::new(!(peer << 8 | key)), vec![0; bytes]);
        Application {
            peer: PeerId::new(peer),
            attempt: u32::MAX,
            spent: Some(SpentToken::new(SeatToken::new([7; 16]))),
            players: (0..players as u64).map(player).collect(),
            ..Application::default()
        }
    }

    fn prepare(stays: impl Iterator<Item = u32>) -> Message {
        let ending = stays.map(|stay| (Stay::new(stay), Cause::Silent)).collect();
        vote(Vote::Prepare(Prepare {
            ending,
            ..Prepare::default()
        }))
    }

    fn promise(count: usize) -> Message {
        let (ballot, confirmed, ends) = (Ballot::default(), Tick::MAX, vec![Tick::MAX; count]);
        vote(Vote::Promise(Promise {
            ballot,
            confirmed,
            ends,
        }))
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
        let chunk = [MESSAGE, 4, 0, 0, 0xff, 0xff, 0xff, 0xff, 0x0f];
        let held = allocation_counter::measure(|| assert!(Packet::parse(&chunk).is_err()));
        assert_eq!(held.bytes_total, 0);
    }

    #[test]
    fn an_application_is_limited_however_it_comes() {
        let admit = |admitted| Change {
            admitted,
            ..Change::default()
        };
        let knock = |application| {
            Message::Membership(Said::Knock {
                application: Some(application),
                has_roster: false,
            })
        };
        let request = |application| routed(Body::Request(membership::Request::Join(application)));
        assert_limit(8, |players| knock(application(0, players, 0)));
        assert_limit(128, |bytes| knock(application(0, 1, bytes)));
        assert_limit(128, |bytes| request(application(0, 1, bytes)));
        assert_limit(128, |bytes| {
            vote(Vote::Propose(admit(vec![application(0, 1, bytes)])))
        });
        assert_limit(16, |count| {
            Message::Membership(Said::Change(admit(vec![application(0, 1, 0); count])))
        });
    }

    #[test]
    fn every_other_list_has_its_limit() {
        let status = |neighbours, reports| {
            (
                [0_u8; 10],
                vec![0_u8; neighbours],
                vec![[0_u8; 3]; reports],
                [0_u8; 3],
            )
        };
        assert_limit(4, |neighbours| status(neighbours, 0));
        assert_limit(288, |reports| status(0, reports));
        assert_limit(288, |count| prepare(0..count as u32));
        assert_limit(288, promise);
        assert_limit(11, |heads| {
            (6_u8, vec![([0_u8; 27], [[0_u8; 32]; 2]); heads])
        });
        assert_limit(8, |seats| ([3_u8, 0, 0], vec![0_u8; seats], [0_u8; 3]));
        assert_limit(256, |later| ([3_u8, 0, 0, 0, 0, 0], vec![0_u8; later]));
        assert_limit(1080, |bytes| ([4_u8, 0, 0], vec![0_u8; bytes]));
        assert_eq!(
            fault(prepare([1, 1].into_iter())),
            Some(Misconduct::Malformed)
        );
    }

    #[test]
    fn the_largest_control_messages_fit_in_a_packet() {
        let seal = |stay| Seal {
            stay: Stay::new(u32::MAX - stay),
            cause: Cause::Expelled(Misconduct::Flooding),
            written_through: Tick::MAX,
        };
        let change = Change {
            seals: (0..288).map(seal).collect(),
            released: vec![Default::default(); 255],
            admitted: (0..16).map(|peer| application(peer, 8, 128)).collect(),
            ..Change::default()
        };
        let late = Tick::MAX - 2;
        let ancestry = (0..64).fold(Ancestry::default(), |parent, _| {
            parent.child(change.id(), late)
        });
        let founders =
            Vec::from_iter((0..288).map(|peer| application(peer, usize::from(peer < 255), 128)));
        let policy = Policy::new(&Netplay::new().with_seats(255), 60, Role::Player);
        let roster = Roster::found(
            &Start {
                ancestry,
                tick: late,
                seats: Vec::new(),
            },
            &founders,
            &policy,
        );
        assert_eq!((roster.members.len(), roster.player_count()), (288, 255));
        let welcome = (2_u8, roster, late, u64::MAX);
        let cause = Cause::Expelled(Misconduct::Flooding);
        let farewell = membership::Request::Leave(Farewell::new(PeerId::new(1), &Credulous));
        let joins = change
            .admitted
            .iter()
            .cloned()
            .map(membership::Request::Join);
        let call = Prepare {
            ending: (0..288)
                .map(|at| (Stay::new(u32::MAX - 288 + at), cause))
                .collect(),
            grounds: joins.chain(vec![farewell; 288]).collect(),
            ..Prepare::default()
        };
        let faults = [Vote::Propose(change), Vote::Prepare(call)].map(|it| fault(vote(it)));
        assert_eq!((faults, fault(welcome)), ([None; 2], None));
    }
}
