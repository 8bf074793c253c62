//! One file in the viewer: its playback, and the game's view of it.

use std::cell::OnceCell;

use instep_core::{AnyId, AnyWorld, Dump, DumpedEntity, Rules, Seat, Tick};
use instep_netcode::{CueTracker, Picture};
use instep_replay::{Playback, Replay, ReplayError};
use instep_view::Vec3;
use instep_view::backend::{AnyFrame, AnyView, MakeView, ViewOutput};

pub struct Pane {
    pub name: String,
    pub playback: Playback,
    pub output: ViewOutput,
    previous: Box<dyn AnyWorld>,
    view: Box<dyn AnyView>,
    cues: CueTracker,
    dump: OnceCell<Option<Dump>>,
}

/// How and when a frame is drawn, alike for every pane.
#[derive(Clone, Copy, Default)]
pub struct DrawOptions {
    pub seat: Option<Seat>,
    pub blend: f32,
    pub dt: f32,
    pub time: f32,
    pub boxes: bool,
}

impl Pane {
    pub fn new(
        name: &str,
        replay: &Replay,
        rules: &Rules,
        make_view: MakeView,
    ) -> Result<Self, ReplayError> {
        let playback = Playback::new(replay, rules)?;
        Ok(Self {
            name: name.to_owned(),
            output: ViewOutput::default(),
            previous: playback.world().duplicate(),
            view: make_view(playback.world()),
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

    pub fn draw(&mut self, options: DrawOptions) {
        let (world, seats) = (self.playback.world(), options.seat.as_slice());
        let frame = AnyFrame {
            picture: Picture::new([&*self.previous, world, world], options.blend, seats),
            ghost: None,
            seats,
            dt: options.dt,
            time: options.time,
            boxes: options.boxes,
            playing: false,
            output: &self.output,
        };
        while let Some(event) = self.cues.poll() {
            self.view.cue(&event, frame);
        }
        self.view.draw(frame);
    }

    /// The world by entity and field, unless it is too large for that.
    pub fn dump(&self) -> Option<&Dump> {
        self.dump.get_or_init(|| self.playback.dump().ok()).as_ref()
    }

    pub fn entities(&self) -> impl Iterator<Item = &DumpedEntity> {
        self.dump().into_iter().flat_map(Dump::entities)
    }

    /// Every entity that has a place in the world.
    pub fn places(&self) -> Vec<(AnyId, Vec3)> {
        let mut places = Vec::new();
        self.playback
            .world()
            .visit_positions(&mut |id, place| places.push((id, place.to_f32().into())));
        places
    }
}
