//! The receiver's side of a snapshot.

use std::collections::{BTreeMap, VecDeque};
use std::ops::RangeInclusive;
use std::time::Duration;

use instep_core::{AnyWorld, Rules, Tick};
use miniz_oxide::inflate::{TINFLStatus, decompress_to_vec_with_limit};

use super::{Bookmark, Chunk, MAX_SNAPSHOT_BYTES, MOST_CHUNKS_AHEAD, MOST_PARTS, Preface, Request};
use crate::room::roster::{Ancestry, Seats};
use crate::{LinkId, Misconduct};

const ASK_PERIOD: Duration = Duration::from_millis(80);

pub enum Arrival {
    /// Enough to play on.
    Near(Box<dyn AnyWorld>),
    Whole(Box<dyn AnyWorld>),
}

/// Getting a snapshot from one neighbour at a time.
#[derive(Default)]
pub struct Download {
    pub donor: LinkId,
    pub progressed_at: Duration,
    /// Whether its parts are from several donors, so that no fault can be pinned on one.
    pub is_mixed: bool,
    request: Request,
    has_preface: bool,
    asked_at: Option<Duration>,
    early: BTreeMap<u32, Vec<u8>>,
    /// What has come in order, and is not yet a whole frame.
    stream: VecDeque<u8>,
    preface: Option<Preface>,
    world: Option<Box<dyn AnyWorld>>,
    parts_read: u32,
    bytes_read: usize,
}

impl Download {
    pub fn new(donor: LinkId, not_before: Tick, seats: Seats, now: Duration) -> Self {
        let request = Request {
            transfer: now.as_millis() as u32,
            not_before,
            seats,
            ..Request::default()
        };
        Self {
            donor,
            progressed_at: now,
            request,
            ..Self::default()
        }
    }

    /// Asks `donor` for the parts that are still missing.
    pub fn resume(self, donor: LinkId, not_before: Tick, now: Duration) -> Self {
        let mut next = Self::new(donor, not_before, self.request.seats, now);
        let Some(Preface { tick, hash, .. }) = self.preface.filter(|_| self.parts_read > 0) else {
            return next;
        };
        let parts = self.parts_read;
        next.request.resumes = Some(Bookmark { tick, hash, parts });
        Self {
            is_mixed: self.is_mixed || donor != self.donor,
            preface: self.preface,
            world: self.world,
            parts_read: parts,
            bytes_read: self.bytes_read,
            ..next
        }
    }

    /// The tick of the world that is coming.
    pub fn tick(&self) -> Option<Tick> {
        self.preface.map(|preface| preface.tick)
    }

    pub fn progress(&self) -> f32 {
        self.preface.map_or(0.0, |preface| {
            self.parts_read as f32 / preface.parts.max(1) as f32
        })
    }

    /// Whether the snapshot is older than `playable_from`, or of ticks that the room did not take, as
    /// its sender was being dropped.
    pub fn is_outdated(&self, playable_from: Tick, ancestry: &Ancestry) -> bool {
        self.preface.is_some_and(|preface| {
            let unchanged = ancestry.unchanged_since(preface.roster);
            !(playable_from..=unchanged.unwrap_or(Tick::MAX)).contains(&preface.tick)
        })
    }

    pub fn take_chunk(&mut self, chunk: Chunk, now: Duration) -> Result<(), Misconduct> {
        if self.stream.len() > MAX_SNAPSHOT_BYTES {
            return Err(Misconduct::Oversized);
        }
        if chunk.transfer != self.request.transfer {
            return Ok(());
        }
        let ahead = chunk.number.checked_sub(self.request.missing);
        if chunk.bytes.is_empty() {
            self.progressed_at = now;
            return Ok(());
        } else if ahead.is_some_and(|ahead| ahead < MOST_CHUNKS_AHEAD)
            && self.early.insert(chunk.number, chunk.bytes).is_none()
        {
            self.progressed_at = now;
        }
        self.asked_at = None;
        while let Some(bytes) = self.early.remove(&self.request.missing) {
            self.stream.extend(bytes);
            self.request.missing += 1;
        }
        Ok(())
    }

    /// The request to send to the donor, if one is due.
    pub fn ask(&mut self, now: Duration) -> Option<Request> {
        if self.asked_at.is_some_and(|at| now - at < ASK_PERIOD) {
            return None;
        }
        self.asked_at = Some(now);
        let mut request = self.request.clone();
        for number in self.early.keys() {
            let ahead = (number - request.missing) as usize;
            request.later.resize(ahead / 8 + 1, 0);
            request.later[ahead / 8] |= 1 << (ahead % 8);
        }
        Some(request)
    }

    /// Reads the frames that have come whole, once this peer may confirm their tick itself. So it
    /// never has a world that a change of the roster could take back.
    pub fn read(
        &mut self,
        rules: &Rules,
        ancestry: &Ancestry,
        ticks: RangeInclusive<Tick>,
    ) -> Result<Option<Arrival>, Misconduct> {
        let mut near = None;
        while self.preface.is_none_or(|preface| {
            ticks.contains(&preface.tick)
                && ancestry.unchanged_since(preface.roster) >= Some(preface.tick)
        }) && let Some(frame) = self.next_frame()?
        {
            let Some(preface) = self.preface.filter(|_| self.has_preface) else {
                self.take_preface(postcard::from_bytes(&frame).map_err(|_| Misconduct::Malformed)?);
                continue;
            };
            self.read_part(&frame, rules)?;
            let tick = preface.tick.max(self.request.not_before);
            let world = self.world.as_mut().filter(|world| world.tick() == tick);
            let world = world.ok_or(Misconduct::Malformed)?;
            if self.parts_read >= preface.parts {
                world.sort_parts();
                return if world.hash() == preface.hash {
                    Ok(self.world.take().map(Arrival::Whole))
                } else {
                    Err(Misconduct::Malformed)
                };
            }
            if self.parts_read == 1 && preface.playable {
                near = Some(Arrival::Near(world.duplicate()));
            }
        }
        Ok(near)
    }

    fn take_preface(&mut self, preface: Preface) {
        self.has_preface = true;
        if !(preface.resumes && self.preface.is_some()) {
            (self.preface, self.world, self.is_mixed) = (Some(preface), None, false);
            (self.parts_read, self.bytes_read) = (0, 0);
        }
    }

    fn next_frame(&mut self) -> Result<Option<Vec<u8>>, Misconduct> {
        const HEAD: usize = size_of::<u32>();
        let Some(arrived) = self.stream.len().checked_sub(HEAD) else {
            return Ok(None);
        };
        let length = u32::from_le_bytes(std::array::from_fn(|at| self.stream[at])) as usize;
        if length > MAX_SNAPSHOT_BYTES {
            return Err(Misconduct::Oversized);
        }
        Ok((arrived >= length).then(|| self.stream.drain(..HEAD + length).skip(HEAD).collect()))
    }

    fn inflate(&mut self, frame: &[u8]) -> Result<Vec<u8>, Misconduct> {
        if self.parts_read == MOST_PARTS {
            return Err(Misconduct::Oversized);
        }
        let part = decompress_to_vec_with_limit(frame, MAX_SNAPSHOT_BYTES - self.bytes_read)
            .map_err(|error| match error.status {
                TINFLStatus::HasMoreOutput => Misconduct::Oversized,
                _ => Misconduct::Malformed,
            })?;
        (self.parts_read, self.bytes_read) = (self.parts_read + 1, self.bytes_read + part.len());
        Ok(part)
    }

    fn read_part(&mut self, frame: &[u8], rules: &Rules) -> Result<(), Misconduct> {
        let part = self.inflate(frame)?;
        let read = match &mut self.world {
            Some(world) => world.append_part(&part),
            None => rules.restore(&part).map(|world| self.world = Some(world)),
        };
        read.map_err(|_| Misconduct::Malformed)
    }
}

#[cfg(test)]
mod tests {
    use allocation_counter::measure;
    use miniz_oxide::deflate::compress_to_vec;

    use super::*;
    use crate::room::snapshot::CHUNK_BYTES;

    fn download() -> Download {
        Download::new(LinkId::new(1), Tick::ZERO, Seats::new(), Duration::ZERO)
    }

    fn take(download: &mut Download, number: u32, bytes: &[u8]) -> Result<(), Misconduct> {
        let chunk = Chunk {
            transfer: 0,
            number,
            bytes: bytes.to_vec(),
        };
        download.take_chunk(chunk, Duration::ZERO)
    }

    #[test]
    fn a_frame_past_256_mib_is_refused_by_its_length_alone() {
        let announce = |length: u32| {
            let mut download = download();
            take(&mut download, 0, &length.to_le_bytes())?;
            download.next_frame()
        };
        assert_eq!(announce(256 << 20), Ok(None));
        assert_eq!(announce((256 << 20) + 1), Err(Misconduct::Oversized));
    }

    #[test]
    fn a_part_is_inflated_no_further_than_all_parts_may_reach() {
        let mut download = download();
        download.bytes_read = (256 << 20) - 30_000;
        let [fitting, bomb] = [20_000, 1 << 20].map(|size| compress_to_vec(&vec![0; size], 1));
        assert_eq!(
            download.inflate(&fitting).map(|part| part.len()),
            Ok(20_000)
        );
        assert_eq!(download.inflate(&fitting), Err(Misconduct::Oversized));
        let held = measure(|| assert_eq!(download.inflate(&bomb), Err(Misconduct::Oversized)));
        assert!(held.bytes_max < 64 << 10, "{held:?}");
    }

    #[test]
    fn empty_parts_do_not_go_on_for_ever() {
        let (mut download, empty) = (download(), compress_to_vec(&[], 1));
        let read = (0..40_000).take_while(|_| download.inflate(&empty).is_ok());
        assert_eq!(read.count(), 32_768);
    }

    #[test]
    fn chunks_that_cannot_be_read_yet_are_not_kept_without_limit() {
        let (mut early, mut unread) = (download(), download());
        (1..5000).for_each(|number| take(&mut early, number, &[0]).unwrap());
        assert_eq!(early.early.len(), 2047);
        let refused =
            (0..250_000).find(|&number| take(&mut unread, number, &[0; CHUNK_BYTES]).is_err());
        assert_eq!(refused, Some((256 << 20) / CHUNK_BYTES as u32 + 1));
    }
}
