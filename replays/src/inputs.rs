//! A run of ticks, packed as flags that say what changed and bytes that say to what.
//!
//! A second of two players' inputs is about a hundred bytes, on which deflate gains nothing.

use std::io::Write;

use instep_core::state::{DecodeError, Reader, put_count};
use instep_core::{Encoded, Seat, SeatChange, TickInput, WorldHash};

use crate::format::{MAX_CHANGES, Part};
use crate::frames::Frames;

type Changes = Vec<(Seat, SeatChange)>;

/// Packs ticks. A run starts from no seats, so that it can be read without those before it.
#[derive(Default)]
pub struct Packer {
    pub count: u8,
    pub flags: Vec<u8>,
    pub bytes: Vec<u8>,
    flag_count: usize,
    held: Vec<Encoded>,
    next: Vec<Encoded>,
}

impl Packer {
    pub fn clear(&mut self) {
        (self.count, self.flag_count) = (0, 0);
        self.flags.clear();
        self.bytes.clear();
        self.held.clear();
    }

    /// Writes its ticks, if it has any. `hash` is that of the world after the last.
    pub fn write(&self, file: &mut Frames<impl Write>, hash: Option<WorldHash>) {
        if self.count > 0 {
            file.write(&Part::Ticks {
                count: self.count,
                hash: hash.map(Into::into),
                flags: &self.flags,
                bytes: &self.bytes,
            });
        }
    }

    fn flag(&mut self, set: bool) -> bool {
        let (byte, bit) = (self.flag_count / 8, self.flag_count % 8);
        self.flags.resize(byte + 1, 0);
        self.flags[byte] |= u8::from(set) << bit;
        self.flag_count += 1;
        set
    }

    pub fn push(&mut self, input: &TickInput) {
        self.count += 1;
        let (mut held, mut next) = (
            std::mem::take(&mut self.held),
            std::mem::take(&mut self.next),
        );
        next.clear();
        next.resize(held.len(), Encoded::new());
        for (seat, bytes) in input.inputs() {
            next.resize(next.len().max(seat.index() + 1), Encoded::new());
            next[seat.index()] = bytes.into();
        }
        let reseated = !input.changes().is_empty() || next.len() > held.len();
        if self.flag(reseated || next != held) {
            if self.flag(reseated) {
                let changes = postcard::to_stdvec(input.changes()).expect("changes serialise");
                put_count(next.len() as u32, &mut self.bytes);
                put_count(changes.len() as u32, &mut self.bytes);
                self.bytes.extend(changes);
                held.resize(next.len(), Encoded::new());
            }
            held.iter_mut()
                .zip(&next)
                .for_each(|(held, next)| self.push_seat(held, next));
        }
        (self.held, self.next) = (held, next);
    }

    fn push_seat(&mut self, held: &mut Encoded, next: &Encoded) {
        if !self.flag(held != next) {
            return;
        }
        if self.flag(held.len() != next.len()) {
            self.bytes.push(next.len() as u8);
            held.resize(next.len(), 0);
        }
        for (held, &next) in held.iter_mut().zip(next) {
            if self.flag(*held != next) {
                self.bytes.push(next);
                *held = next;
            }
        }
    }
}

/// Reads what a [`Packer`] wrote.
pub struct Unpacker<'a> {
    flags: &'a [u8],
    flag_count: usize,
    bytes: Reader<'a>,
    held: Vec<Encoded>,
}

impl<'a> Unpacker<'a> {
    pub fn new(flags: &'a [u8], bytes: &'a [u8]) -> Self {
        Self {
            flags,
            flag_count: 0,
            bytes: Reader::new(bytes),
            held: Vec::new(),
        }
    }

    #[inline]
    fn flag(&mut self) -> Result<bool, DecodeError> {
        let byte = self
            .flags
            .get(self.flag_count / 8)
            .ok_or(DecodeError::Truncated)?;
        let set = byte >> (self.flag_count % 8) & 1 == 1;
        self.flag_count += 1;
        Ok(set)
    }

    /// Reads one tick, and returns its changes of seats; `None` if its inputs are unchanged too.
    #[inline]
    pub fn read_tick(&mut self) -> Result<Option<Changes>, DecodeError> {
        if !self.flag()? {
            return Ok(None);
        }
        let changes = match self.flag()? {
            true => self.reseat()?,
            false => Vec::new(),
        };
        (0..self.held.len()).try_for_each(|seat| self.advance_seat(seat))?;
        Ok(Some(changes))
    }

    /// Turns `input` from the last tick's into the next one's. Before a run it must be empty.
    #[inline]
    pub fn advance(&mut self, input: &mut TickInput) -> Result<(), DecodeError> {
        let changes = self.read_tick()?;
        if changes.is_none() && input.changes().is_empty() {
            return Ok(());
        }
        input.clear();
        for (seat, change) in changes.unwrap_or_default() {
            input.push_change(seat, change);
        }
        for (seat, held) in (0..=u8::MAX)
            .zip(&self.held)
            .filter(|(_, held)| !held.is_empty())
        {
            input.set_input(Seat::new(seat), held);
        }
        Ok(())
    }

    fn reseat(&mut self) -> Result<Changes, DecodeError> {
        let (seats, length) = (self.bytes.count()? as usize, self.bytes.count()? as usize);
        if seats > usize::from(u8::MAX) + 1 {
            return Err(DecodeError::invalid("a tick has more than 256 seats"));
        }
        if length > MAX_CHANGES {
            return Err(DecodeError::invalid(
                "a tick's changes of seats take more than 1 MiB",
            ));
        }
        self.held.resize(seats, Encoded::new());
        postcard::from_bytes(self.bytes.take(length)?)
            .map_err(|_| DecodeError::invalid("a change of seats is malformed"))
    }

    fn advance_seat(&mut self, seat: usize) -> Result<(), DecodeError> {
        if !self.flag()? {
            return Ok(());
        }
        if self.flag()? {
            let [length] = self.bytes.array()?;
            self.held[seat].resize(length.into(), 0);
        }
        for index in 0..self.held[seat].len() {
            if self.flag()? {
                [self.held[seat][index]] = self.bytes.array()?;
            }
        }
        Ok(())
    }
}
