//! The packet that carries logs. It is nearly all of the traffic, so it is packed by hand.
//!
//! After the kind byte: the roster's tag (2 bytes), the sender's clock, and a count with two flags.
//! Then, if flagged, the tick after which all logs are wanted, and the sender's confirmed tick;
//! that many wants (stay, tick held); and to the end, stretches. Numbers are LEB128, and ticks are
//! zigzag offsets from the clock.
//!
//! A stretch is its tick before, plus 2, and its runs. It is of the stay after the last stretch's, unless
//! [`STAY`] and a stay come first. [`GAP`] comes before one that starts later than was asked, as its
//! sender has no more.
//!
//! A run starts with a byte. Bits 0 to 4 say which of the entry's first five bytes differ from the
//! run before, and those follow; or they are all clear, and the entry's length and bytes follow.
//! Bit 5 marks a stretch's last run. Bits 6 and 7 are the ticks less one, or 3 if a count follows.

use instep_core::state::{DecodeError, Reader, put_count};
use instep_core::{Encoded, Tick};

use super::entry::MAX_ENTRY_BYTES;
use super::log::InputLog;
use crate::room::roster::{MAX_MEMBERS, RosterTag, Stay};

const GAP: u32 = 0;
const STAY: u32 = 1;
const DELTA_BYTES: usize = 5;
const LAST_RUN: u8 = 1 << 5;
const LONG_RUN: u32 = 3;
/// Entries start as zeros of this length, which is a neutral pad.
const FIRST_ENTRY: [u8; DELTA_BYTES] = [0; DELTA_BYTES];

/// The logs that a peer asks a neighbour for. Saying how much it holds is also its acknowledgement.
#[derive(Debug, Default, PartialEq, Eq)]
pub struct Wants {
    /// Every log after this tick, except those listed.
    pub all_after: Option<Tick>,
    pub listed: Vec<(Stay, Tick)>,
}

impl Wants {
    pub fn after(&self, stay: Stay) -> Option<Tick> {
        self.listed
            .iter()
            .find(|(listed, _)| *listed == stay)
            .map(|&(_, held)| held)
            .or(self.all_after)
    }

    pub fn clear(&mut self) {
        self.all_after = None;
        self.listed.clear();
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub roster: RosterTag,
    pub clock: Tick,
    /// Sent to peers that are not members, who confirm no further than a member has.
    pub confirmed: Option<Tick>,
}

impl Header {
    pub fn write(&self, wants: &Wants, out: &mut Vec<u8>) {
        out.extend(self.roster);
        put_count(self.clock.get(), out);
        let flags = u32::from(wants.all_after.is_some()) | u32::from(self.confirmed.is_some()) << 1;
        put_count((wants.listed.len() as u32) << 2 | flags, out);
        wants
            .all_after
            .into_iter()
            .chain(self.confirmed)
            .for_each(|tick| put_count(self.zigzag(tick), out));
        for &(stay, held) in &wants.listed {
            put_count(stay.number(), out);
            put_count(self.zigzag(held), out);
        }
    }

    pub fn read(input: &mut Reader<'_>, wants: &mut Wants) -> Result<Self, DecodeError> {
        let mut header = Self {
            roster: input.array()?,
            clock: Tick::new(input.count()?),
            confirmed: None,
        };
        let flags = input.count()?;
        if flags as usize >> 2 > 2 * MAX_MEMBERS {
            return Err(DecodeError::invalid("more logs are wanted than a room has"));
        }
        wants.clear();
        let mut flagged = |flag| (flags & flag != 0).then(|| input.count()).transpose();
        wants.all_after = flagged(1)?.map(|zigzag| header.tick(zigzag));
        header.confirmed = flagged(2)?.map(|zigzag| header.tick(zigzag));
        for _ in 0..flags >> 2 {
            wants
                .listed
                .push((Stay::new(input.count()?), header.tick(input.count()?)));
        }
        Ok(header)
    }

    fn zigzag(&self, tick: Tick) -> u32 {
        let offset = tick.get().wrapping_sub(self.clock.get()).cast_signed();
        (offset << 1 ^ offset >> 31).cast_unsigned()
    }

    fn tick(&self, zigzag: u32) -> Tick {
        let offset = zigzag >> 1 ^ (zigzag & 1).wrapping_neg();
        Tick::new(self.clock.get().wrapping_add(offset))
    }

    pub fn stretches(self) -> Stretches {
        Stretches {
            header: self,
            next: 0,
        }
    }
}

/// Writes or reads what follows a header.
pub struct Stretches {
    header: Header,
    /// The stay that goes without saying.
    next: u32,
}

impl Stretches {
    /// Writes what `log` holds after `after`, which is something, in about `budget` bytes at most.
    /// Returns the last tick that it wrote.
    pub fn write(
        &mut self,
        stay: Stay,
        log: &InputLog,
        after: Tick,
        budget: usize,
        out: &mut Vec<u8>,
    ) -> Tick {
        let limit = out.len() + budget;
        if after < log.base() {
            put_count(GAP, out);
        }
        let after = after.max(log.base());
        if std::mem::replace(&mut self.next, stay.number().wrapping_add(1)) != stay.number() {
            put_count(STAY, out);
            put_count(stay.number(), out);
        }
        put_count(self.header.zigzag(after).saturating_add(2), out);
        let (mut before, mut previous, mut lead) = (after, FIRST_ENTRY.as_slice(), out.len());
        for (last, entry) in log.runs_after(after) {
            lead = out.len();
            write_run(last.since(before), previous, entry, out);
            (before, previous) = (last, entry);
            if out.len() >= limit {
                break;
            }
        }
        out[lead] |= LAST_RUN;
        before
    }

    /// Reads one stretch, and gives `take` each run's stay, tick before, last tick and entry, and
    /// whether a gap comes before it.
    pub fn read(
        &mut self,
        input: &mut Reader<'_>,
        mut take: impl FnMut(Stay, Tick, Tick, &[u8], bool),
    ) -> Result<(), DecodeError> {
        let mut is_after_gap = false;
        let mut before = loop {
            match input.count()? {
                GAP => is_after_gap = true,
                STAY => self.next = input.count()?,
                tick => break self.header.tick(tick - 2),
            }
        };
        let stay = Stay::new(self.next);
        self.next = self.next.wrapping_add(1);
        let mut entry = Encoded::from_slice(&FIRST_ENTRY);
        loop {
            let [lead] = input.array()?;
            let mut more_ticks = u32::from(lead >> 6);
            if more_ticks == LONG_RUN {
                more_ticks = more_ticks.saturating_add(input.count()?);
            }
            read_entry(lead, input, &mut entry)?;
            let last = before.next() + more_ticks;
            take(stay, before, last, &entry, is_after_gap);
            before = last;
            if lead & LAST_RUN != 0 {
                return Ok(());
            }
        }
    }
}

fn write_run(ticks: u32, previous: &[u8], entry: &[u8], out: &mut Vec<u8>) {
    let is_delta = entry.len() == previous.len()
        && entry.get(DELTA_BYTES..) == previous.get(DELTA_BYTES..)
        && !entry.is_empty();
    let differing =
        (0..entry.len().min(DELTA_BYTES)).filter(|&at| is_delta && entry[at] != previous[at]);
    // An entry that equals the one before repeats its first byte, since no bits at all mean a whole entry.
    let mask = differing
        .fold(0, |mask, at| mask | 1 << at)
        .max(u8::from(is_delta));
    out.push(mask | ((ticks - 1).min(LONG_RUN) as u8) << 6);
    if ticks > LONG_RUN {
        put_count(ticks - 1 - LONG_RUN, out);
    }
    if is_delta {
        out.extend(
            (0..DELTA_BYTES)
                .filter(|at| mask >> at & 1 == 1)
                .map(|at| entry[at]),
        );
    } else {
        put_count(entry.len() as u32, out);
        out.extend_from_slice(entry);
    }
}

fn read_entry(lead: u8, input: &mut Reader<'_>, entry: &mut Encoded) -> Result<(), DecodeError> {
    if lead & (LAST_RUN - 1) == 0 {
        let length = input.count()? as usize;
        if length > MAX_ENTRY_BYTES {
            return Err(DecodeError::invalid("an input is too long"));
        }
        *entry = Encoded::from_slice(input.take(length)?);
    }
    for at in (0..DELTA_BYTES).filter(|at| lead >> at & 1 == 1) {
        [*entry
            .get_mut(at)
            .ok_or(DecodeError::invalid("a change is past an input's end"))?] = input.array()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    const HEADER: Header = Header {
        roster: [1, 2],
        clock: Tick::new(1000),
        confirmed: Some(Tick::new(3)),
    };

    #[test]
    fn a_header_comes_back_with_its_wants() {
        let wants = Wants {
            all_after: Some(Tick::new(990)),
            listed: vec![(Stay::new(300), Tick::new(1004))],
        };
        let (mut bytes, mut read) = (Vec::new(), Wants::default());
        HEADER.write(&wants, &mut bytes);
        assert_eq!(
            Header::read(&mut Reader::new(&bytes), &mut read),
            Ok(HEADER)
        );
        assert_eq!(read, wants);
    }

    #[test]
    fn stretches_of_any_entries_come_back() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let mut log = InputLog::after(Tick::new(random.u32(..2000)));
            let lengths = [random.usize(..9), random.usize(4..7)];
            for _ in 0..random.usize(1..20) {
                let entry: Vec<u8> = (0..lengths[random.usize(..9) / 8])
                    .map(|_| random.u8(..2))
                    .collect();
                log.extend_to(log.end() + random.u32(1..7), &entry);
            }
            let after = Tick::new(random.u32(log.base().get()..log.end().get()));
            let (mut bytes, mut copy) = (Vec::new(), InputLog::after(after));
            let stay = Stay::new(random.u32(..2));
            HEADER
                .stretches()
                .write(stay, &log, after, 1000, &mut bytes);
            let mut input = Reader::new(&bytes);
            HEADER
                .stretches()
                .read(&mut input, |read, _, last, entry, _| {
                    assert_eq!(read, stay);
                    copy.extend_to(last, entry)
                })
                .unwrap();
            assert!(copy.runs_after(after).eq(log.runs_after(after)));
            assert_eq!(input.remaining(), 0);
        }
    }
}
