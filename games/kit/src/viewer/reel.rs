//! One file in the viewer: its playback, and the game's view of it.

use std::cell::OnceCell;

use instep_core::{AnyId, AnyWorld, Dump, DumpedEntity, Rules, Seat, Tick};
use instep_netcode::{CueTracker, Picture};
use instep_replay::{Playback, Replay, ReplayError};

use crate::view::erased::{AnyView, Outbox, Scene, ViewKind};
use crate::view::{Point, ToPoint};

pub(super) struct Reel {
    pub name: String,
    pub playback: Playback,
    pub outbox: Outbox,
    previous: Box<dyn AnyWorld>,
    view: Box<dyn AnyView>,
    cues: CueTracker,
    dump: OnceCell<Option<Dump>>,
}

/// How and when a frame is drawn, alike for every reel.
#[derive(Clone, Copy, Default)]
pub(super) struct Moment {
    pub seat: Option<Seat>,
    pub blend: f32,
    pub dt: f32,
    pub time: f32,
    pub boxes: bool,
}

impl Reel {
    pub fn new(
        name: &str,
        replay: &Replay,
        rules: &Rules,
        kind: ViewKind,
    ) -> Result<Self, ReplayError> {
        let playback = Playback::new(replay, rules)?;
        Ok(Self {
            name: name.to_owned(),
            outbox: Outbox::default(),
            previous: playback.world().duplicate(),
            view: (kind.make)(playback.world()),
            cues: CueTracker::default(),
            dump: OnceCell::new(),
            playback,
        })
    }

    /// Steps to the next tick, so that its cues show, and jumps to any other.
    pub fn go_to(&mut self, tick: Tick) -> Result<(), ReplayError> {
        let (replay, before) = (self.playback.replay(), self.playback.tick());
        let tick = tick.clamp(replay.first_tick(), replay.last_tick());
        if tick == before {
            return Ok(());
        }
        self.dump.take();
        if tick == before.next() {
            self.previous.copy_from(self.playback.world());
            self.playback.step()?;
            self.cues.confirm(tick, &self.playback.output().cues);
        } else {
            self.playback.seek(tick)?;
        }
        if self.playback.tick() != before.next() {
            self.previous.copy_from(self.playback.world());
            self.cues = CueTracker::default();
            self.view.restored(self.playback.world());
        }
        Ok(())
    }

    pub fn draw(&mut self, moment: Moment) {
        let (world, seats) = (self.playback.world(), moment.seat.as_slice());
        let scene = Scene {
            picture: Picture::new([&*self.previous, world, world], moment.blend, seats),
            ghost: None,
            seats,
            dt: moment.dt,
            time: moment.time,
            boxes: moment.boxes,
            playing: false,
            outbox: &self.outbox,
        };
        while let Some(event) = self.cues.poll() {
            self.view.cue(&event, scene);
        }
        self.view.draw(scene);
    }

    /// The world by entity and field, unless it is too large for that.
    pub fn dump(&self) -> Option<&Dump> {
        self.dump.get_or_init(|| self.playback.dump().ok()).as_ref()
    }

    pub fn entities(&self) -> impl Iterator<Item = &DumpedEntity> {
        self.dump().into_iter().flat_map(Dump::entities)
    }

    /// Every entity that has a place in the world.
    pub fn places(&self) -> Vec<(AnyId, Point)> {
        let mut places = Vec::new();
        self.playback
            .world()
            .visit_positions(&mut |id, place| places.push((id, place.point())));
        places
    }
}
