//! The sender's side of a snapshot.

use std::collections::VecDeque;
use std::time::Duration;

use instep_core::{AnyWorld, Fx, Interest, NearestFirst, Rules};

use super::pacing::Pacing;
use super::{Bookmark, CHUNK_BYTES, Chunk, MOST_CHUNKS_AHEAD, Preface, Request};
use crate::LinkId;
use crate::rollback::play_toward;
use crate::room::logs::Ledger;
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
    /// The world that an earlier transfer was of, while it is being computed again.
    rerun: Option<Box<dyn AnyWorld>>,
    stream: Option<Stream>,
}

/// What a peer whose world is fit to give has to send from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub roster: RosterId,
    pub confirmed: &'a dyn AnyWorld,
    /// An earlier world, and the inputs since.
    pub base: &'a dyn AnyWorld,
    pub ledger: &'a Ledger,
}

struct Sent {
    bytes: Vec<u8>,
    at: Duration,
    is_repeat: bool,
}

struct Stream {
    snapshot: NearestFirst,
    preface: Preface,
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
        // One that was forgotten here is taken up again only under a new number.
        let is_new = request.missing == 0 && request.later.is_empty();
        let is_replaced = |upload: &mut Upload| {
            is_new && upload.link == link && upload.request.transfer < request.transfer
        };
        let replaced = self.0.extract_if(.., is_replaced).next();
        let next_start = replaced.as_ref().map_or(now, |upload| upload.next_start);
        let stream = replaced.and_then(|it| it.stream?.resume(&request));
        let Some(upload) = self.0.iter_mut().find(|upload| upload.link == link) else {
            return self.0.extend(is_new.then_some(Upload {
                link,
                request,
                round_trip,
                asked_at: now,
                next_start,
                rerun: None,
                stream,
            }));
        };
        if upload.request.transfer == request.transfer {
            upload.asked_at = now;
            if let Some(stream) = &mut upload.stream {
                stream.acknowledge(&request, now);
            }
        }
    }

    /// Sends what may be sent now.
    pub fn send(
        &mut self,
        sources: Option<Sources<'_>>,
        now: Duration,
        mut send: impl FnMut(LinkId, Chunk),
    ) {
        self.0
            .retain(|upload| now - upload.asked_at < FORGOTTEN_AFTER && sources.is_some());
        let Some(sources) = sources else { return };
        let streams = self.0.iter().filter_map(|upload| upload.stream.as_ref());
        let sending = streams.filter(|stream| !stream.is_done()).count();
        let may_start = |upload: &&mut Upload| {
            upload.stream.is_none()
                && (upload.rerun.is_some() || upload.next_start <= now)
                && upload.request.not_before <= sources.confirmed.tick()
        };
        // One start a frame, since each copies the world.
        if let Some(upload) = self
            .0
            .iter_mut()
            .find(may_start)
            .filter(|_| sending < MOST_AT_ONCE)
        {
            upload.start(sources, now);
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
            match &mut upload.stream {
                Some(stream) => stream.send(now, &mut send),
                None if upload.rerun.is_some() && upload.asked_at == now => send(0, &[]),
                None => {}
            }
        }
    }
}

impl Upload {
    /// Begins to send, or does a frame's share of computing the world to go on with.
    fn start(&mut self, sources: Sources<'_>, now: Duration) {
        let Sources {
            roster,
            confirmed,
            base,
            ledger,
        } = sources;
        self.next_start = now + RESTART_AFTER;
        let in_reach = base.tick()..=confirmed.tick();
        let bookmark = self
            .request
            .resumes
            .filter(|it| in_reach.contains(&it.tick));
        let mut rerun = None;
        if let Some(Bookmark { tick, hash, .. }) = bookmark {
            let world = self.rerun.take().filter(|it| it.tick() >= base.tick());
            let mut world = world.unwrap_or_else(|| base.duplicate());
            if !play_toward(tick, &mut *world, ledger) {
                return self.rerun = Some(world);
            }
            rerun = Some(world).filter(|world| world.hash() == hash);
        }
        let (world, pacing) = (
            rerun.as_deref().unwrap_or(confirmed),
            Pacing::new(self.round_trip, now),
        );
        self.rerun = None;
        self.stream = Some(Stream::new(
            world,
            &self.request,
            &ledger.rules,
            roster,
            pacing,
        ));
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
            resumes: false,
            playable: radius.is_some(),
        };
        Self::begin(snapshot, preface, request, pacing)
    }

    /// Begins at the request's bookmark, if that is in this world.
    fn begin(
        snapshot: NearestFirst,
        mut preface: Preface,
        request: &Request,
        pacing: Pacing,
    ) -> Self {
        let bookmark = request
            .resumes
            .filter(|it| (it.tick, it.hash) == (preface.tick, preface.hash));
        preface.resumes = bookmark.is_some();
        let mut stream = Self {
            snapshot,
            preface,
            next_part: bookmark.map_or(0, |it| it.parts as usize),
            unsent: VecDeque::new(),
            in_flight: VecDeque::new(),
            first: 0,
            pacing,
        };
        stream.push_frame(&postcard::to_stdvec(&preface).expect("a preface serialises"));
        stream
    }

    fn resume(self, request: &Request) -> Option<Self> {
        Some(Self::begin(
            self.snapshot,
            self.preface,
            request,
            self.pacing,
        ))
        .filter(|it| it.preface.resumes)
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
