//! The sender's side of a snapshot.

use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{AnyWorld, Fx, Interest, NearestFirst, Rules};

use super::pacing::Pacing;
use super::{CHUNK_BYTES, Chunk, MOST_CHUNKS_AHEAD, Preface, Request};
use crate::LinkId;
use crate::room::roster::RosterId;

/// Each holds a copy of the world, so further askers wait their turn.
const MOST_AT_ONCE: usize = 8;
const FORGOTTEN_AFTER: Duration = Duration::from_secs(2);
/// Each start copies the world, so one neighbour gets them no oftener than this.
const RESTART_AFTER: Duration = Duration::from_millis(500);
/// The first part reaches this many interest radii, for the player to move in while the rest comes.
const NEAR_RADII: i64 = 2;
const DEFLATE_LEVEL: u8 = 1;

#[derive(Default)]
pub struct Uploads(Vec<Upload>);

struct Upload {
    link: LinkId,
    request: Request,
    round_trip: Duration,
    asked_at: Duration,
    next_start: Duration,
    stream: Option<Stream>,
}

struct Sent {
    bytes: Vec<u8>,
    at: Duration,
    is_repeat: bool,
}

struct Stream {
    snapshot: NearestFirst,
    next_part: usize,
    unsent: VecDeque<u8>,
    /// The chunks from number `first`; nothing where one is acknowledged.
    in_flight: VecDeque<Option<Sent>>,
    first: u32,
    pacing: Pacing,
}

impl Uploads {
    pub fn is_sending(&self) -> bool {
        self.0.iter().any(|upload| upload.stream.is_some())
    }

    pub fn take_request(
        &mut self,
        link: LinkId,
        request: Request,
        round_trip: Duration,
        now: Duration,
    ) {
        // One that is under way elsewhere, or was forgotten here, cannot be taken up again.
        let is_new = request.missing == 0 && request.later.is_empty();
        let is_replaced = |upload: &mut Upload| {
            is_new && upload.link == link && upload.request.transfer < request.transfer
        };
        let replaced = self.0.extract_if(.., is_replaced).next();
        let Some(upload) = self.0.iter_mut().find(|upload| upload.link == link) else {
            return self.0.extend(is_new.then_some(Upload {
                link,
                request,
                round_trip,
                asked_at: now,
                next_start: replaced.map_or(now, |upload| upload.next_start),
                stream: None,
            }));
        };
        if upload.request.transfer == request.transfer {
            upload.asked_at = now;
            if let Some(stream) = &mut upload.stream {
                stream.acknowledge(&request, now);
            }
        }
    }

    /// Sends what may be sent now. `world` is this peer's confirmed one, if it is fit to give.
    pub fn send(
        &mut self,
        rules: &Rules,
        roster: RosterId,
        world: Option<&dyn AnyWorld>,
        now: Duration,
        mut send: impl FnMut(LinkId, Chunk),
    ) {
        self.0
            .retain(|upload| now - upload.asked_at < FORGOTTEN_AFTER && world.is_some());
        let streams = self.0.iter().filter_map(|upload| upload.stream.as_ref());
        let sending = streams.filter(|stream| !stream.is_done()).count();
        // One start a frame, since each copies the world.
        if let Some(world) = world.filter(|_| sending < MOST_AT_ONCE)
            && let Some(upload) = self.0.iter_mut().find(|upload| {
                upload.stream.is_none()
                    && upload.next_start <= now
                    && upload.request.not_before <= world.tick()
            })
        {
            let pacing = Pacing::new(upload.round_trip, now);
            upload.next_start = now + RESTART_AFTER;
            upload.stream = Some(Stream::new(world, &upload.request, rules, roster, pacing));
        }
        for upload in &mut self.0 {
            let (link, transfer) = (upload.link, upload.request.transfer);
            let mut send = |number, bytes: &[u8]| {
                let bytes = bytes.to_vec();
                send(
                    link,
                    Chunk {
                        transfer,
                        number,
                        bytes,
                    },
                );
            };
            if let Some(stream) = &mut upload.stream {
                stream.send(now, &mut send);
            }
        }
    }
}

impl Stream {
    fn new(
        world: &dyn AnyWorld,
        request: &Request,
        rules: &Rules,
        roster: RosterId,
        pacing: Pacing,
    ) -> Self {
        let radius = match rules.netplay().interest() {
            Interest::Radius(radius) if !request.seats.is_empty() => {
                Some(Fx::from_bits(radius.to_bits().saturating_mul(NEAR_RADII)))
            }
            _ => None,
        };
        let snapshot = world.nearest_first(&request.seats, radius.unwrap_or(Fx::ZERO));
        let parts = snapshot.part_count() as u32;
        let preface = Preface {
            roster,
            tick: world.tick(),
            hash: world.hash(),
            parts,
            playable: radius.is_some(),
        };
        let mut stream = Self {
            snapshot,
            next_part: 0,
            unsent: VecDeque::new(),
            in_flight: VecDeque::new(),
            first: 0,
            pacing,
        };
        stream.push_frame(&postcard::to_stdvec(&preface).expect("a preface serialises"));
        stream
    }

    fn push_frame(&mut self, frame: &[u8]) {
        self.unsent.extend((frame.len() as u32).to_le_bytes());
        self.unsent.extend(frame);
    }

    fn has_more(&self) -> bool {
        !self.unsent.is_empty() || self.next_part < self.snapshot.part_count()
    }

    fn is_done(&self) -> bool {
        !self.has_more() && self.in_flight.is_empty()
    }

    /// Parts are encoded only as they are needed, which spreads the work over frames.
    fn next_chunk(&mut self) -> Vec<u8> {
        while self.unsent.len() < CHUNK_BYTES && self.next_part < self.snapshot.part_count() {
            let mut part = Vec::new();
            self.snapshot.write_part(self.next_part, &mut part);
            self.next_part += 1;
            self.push_frame(&miniz_oxide::deflate::compress_to_vec(&part, DEFLATE_LEVEL));
        }
        self.unsent
            .drain(..self.unsent.len().min(CHUNK_BYTES))
            .collect()
    }

    fn acknowledge(&mut self, request: &Request, now: Duration) {
        let has_come = |number: u32| match number.checked_sub(request.missing) {
            None => true,
            Some(ahead) => request
                .later
                .get(ahead as usize / 8)
                .is_some_and(|bits| bits >> (ahead % 8) & 1 == 1),
        };
        for (number, slot) in (self.first..).zip(&mut self.in_flight) {
            if let Some(sent) = slot
                .take_if(|_| has_come(number))
                .filter(|sent| !sent.is_repeat)
            {
                self.pacing.acknowledged(now - sent.at);
            }
        }
        while self.in_flight.pop_front_if(|slot| slot.is_none()).is_some() {
            self.first += 1;
        }
    }

    fn send(&mut self, now: Duration, send: &mut impl FnMut(u32, &[u8])) {
        self.pacing.begin_frame(now);
        for (number, slot) in (self.first..).zip(&mut self.in_flight) {
            if let Some(sent) = slot
                .as_mut()
                .filter(|sent| now - sent.at > self.pacing.time_out())
                && self.pacing.send(true)
            {
                (sent.at, sent.is_repeat) = (now, true);
                send(number, &sent.bytes);
            }
        }
        let mut room = self
            .pacing
            .most_in_flight()
            .saturating_sub(self.in_flight.iter().flatten().count());
        while room > 0
            && self.has_more()
            && self.in_flight.len() < MOST_CHUNKS_AHEAD as usize
            && self.pacing.send(false)
        {
            room -= 1;
            let bytes = self.next_chunk();
            send(self.first + self.in_flight.len() as u32, &bytes);
            self.in_flight.push_back(Some(Sent {
                bytes,
                at: now,
                is_repeat: false,
            }));
        }
    }
}
