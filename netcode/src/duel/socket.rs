//! The types that ggrs works with, and the check that its messages pass before it sees them.

use std::cell::RefCell;
use std::rc::Rc;

use ggrs::{Frame, InputPredictor, Message, NonBlockingSocket};
use instep_core::{Encoded, MAX_INPUT_BYTES, Rules};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// ggrs panics when it holds 128 inputs of one player, and an honest peer is never this far ahead.
const MOST_FRAMES_AHEAD: Frame = 100;
/// What the inputs of one message can unpack to.
const MOST_INPUT_BYTES: usize = 128 * (MAX_INPUT_BYTES + 16);

pub(super) struct Types;

impl ggrs::Config for Types {
    type Input = PackedInput;
    type InputPredictor = PackedInput;
    /// The worlds stay in the timeline, where they are reused.
    type State = ();
    type Address = ();
}

/// An encoded input as the `Copy` value that ggrs wants. An empty one is neutral.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct PackedInput {
    bytes: [u8; MAX_INPUT_BYTES],
    length: u8,
    /// It has parts that must not be repeated.
    one_shot: bool,
    /// It is a guess that no input may equal, since the rules were given its held part only.
    stale: bool,
}

impl Default for PackedInput {
    fn default() -> Self {
        Self {
            bytes: [0; MAX_INPUT_BYTES],
            length: 0,
            one_shot: false,
            stale: false,
        }
    }
}

impl PackedInput {
    pub fn new(input: &[u8], rules: &Rules) -> Self {
        Self::from_parts(input, *rules.held_input(input) != *input)
    }

    fn from_parts(input: &[u8], one_shot: bool) -> Self {
        let mut packed = Self::default();
        if let Some(bytes) = packed.bytes.get_mut(..input.len()) {
            bytes.copy_from_slice(input);
            (packed.length, packed.one_shot) = (input.len() as u8, one_shot);
        }
        packed
    }

    pub fn unpack(&self, rules: &Rules) -> Encoded {
        match &self.bytes[..self.length.into()] {
            [] => rules.neutral_input().into(),
            bytes if self.stale => rules.held_input(bytes),
            bytes => bytes.into(),
        }
    }
}

impl InputPredictor<Self> for PackedInput {
    fn predict(previous: Self) -> Self {
        Self {
            stale: previous.one_shot,
            ..previous
        }
    }
}

impl Serialize for PackedInput {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.one_shot, &self.bytes[..self.length.into()]).serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for PackedInput {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (one_shot, bytes) = <(bool, Encoded)>::deserialize(deserializer)?;
        Ok(Self::from_parts(&bytes, one_shot))
    }
}

#[derive(Default)]
pub(super) struct Queues {
    pub incoming: Vec<((), Message)>,
    pub outgoing: Vec<Message>,
}

/// Two queues that ggrs takes for a socket.
#[derive(Clone, Default)]
pub(super) struct Socket(pub Rc<RefCell<Queues>>);

impl NonBlockingSocket<()> for Socket {
    fn send_to(&mut self, message: &Message, (): &()) {
        self.0.borrow_mut().outgoing.push(message.clone());
    }

    fn receive_all_messages(&mut self) -> Vec<((), Message)> {
        std::mem::take(&mut self.0.borrow_mut().incoming)
    }
}

/// The body of a [`Message`], whose own fields are private. Checksums, which duels never ask ggrs
/// for, are `Refused`.
#[derive(Deserialize)]
#[expect(dead_code, reason = "unread fields still have to be decoded")]
enum Body<'a> {
    SyncRequest(u32),
    SyncReply(u32),
    Input {
        disconnected: Vec<(bool, Frame)>,
        disconnect: bool,
        start: Frame,
        ack: Frame,
        runs: &'a [u8],
    },
    InputAck(Frame),
    QualityReport(i16, u128),
    QualityReply(u128),
    Refused,
    KeepAlive,
}

/// Decodes a message, unless it is one that ggrs, now at `frame`, would panic on or allocate
/// without limit for.
pub(super) fn screen(bytes: &[u8], frame: Frame) -> Option<Message> {
    let (_magic, body): (u16, Body) = postcard::from_bytes(bytes).ok()?;
    let is_safe = match body {
        Body::Input {
            disconnected,
            disconnect,
            start,
            runs,
            ..
        } => {
            let end = start.checked_add(count_inputs(&unpack_runs(runs)?)?)?;
            !disconnect
                && disconnected.iter().all(|status| !status.0)
                && end <= frame + MOST_FRAMES_AHEAD
        }
        Body::Refused => false,
        _ => true,
    };
    postcard::from_bytes(bytes).ok().filter(|_| is_safe)
}

/// Undoes the run-length code of ggrs, with the bounds checks that it lacks.
fn unpack_runs(mut runs: &[u8]) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    while !runs.is_empty() {
        let (header, rest) = postcard::take_from_bytes::<u16>(runs).ok()?;
        let header = usize::from(header);
        let (literal, rest) =
            rest.split_at_checked(if header & 1 == 0 { header >> 1 } else { 0 })?;
        bytes.extend(literal);
        if header & 1 == 1 {
            bytes.resize(
                bytes.len() + (header >> 2),
                if header & 2 == 0 { 0 } else { 0xff },
            );
        }
        runs = Some(rest).filter(|_| bytes.len() <= MOST_INPUT_BYTES)?;
    }
    Some(bytes)
}

fn count_inputs(mut inputs: &[u8]) -> Option<Frame> {
    let mut count = 0;
    while let Some((length, rest)) = inputs.split_first_chunk() {
        inputs = rest.get(u16::from_le_bytes(*length).into()..)?;
        count += 1;
    }
    Some(count)
}
