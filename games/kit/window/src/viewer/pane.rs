//! One file in the viewer: its playback, and the game's view of it.

use std::cell::OnceCell;

use instep_core::{AnyId, Dump, DumpedEntity, Picture, Rules, Seat, Tick};
use instep_peer::Playhead;
use instep_replay::{Playback, Replay, ReplayError};
use instep_view::Vec3;
use instep_view::backend::{AnyFrame, AnyView, MakeView, ViewOutput};

pub struct Pane {
    pub name: String,
    pub output: ViewOutput,
    playhead: Playhead,
    pub view: Box<dyn AnyView>,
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

impl DrawOptions {
    pub fn frame<'a>(self, picture: Picture<'a>, output: &'a ViewOutput) -> AnyFrame<'a> {
        AnyFrame {
            picture,
            ghost: None,
            replayed: None,
            seats: picture.seats,
            dt: self.dt,
            time: self.time,
            boxes: self.boxes,
            playing: false,
            output,
        }
    }
}

impl Pane {
    pub fn new(
        name: &str,
        replay: &Replay,
        rules: &Rules,
        make_view: MakeView,
    ) -> Result<Self, ReplayError> {
        let mut playback = Playback::new(replay, rules)?;
        playback.keep_messages();
        Ok(Self {
            name: name.to_owned(),
            output: ViewOutput::default(),
            view: make_view(playback.world()),
            dump: OnceCell::new(),
            playhead: Playhead::new(playback),
        })
    }

    pub fn playback(&self) -> &Playback {
        self.playhead.source()
    }

    /// A view that stands still cannot animate toward its world, so it then starts afresh.
    pub fn go_to(&mut self, tick: Tick, is_playing: bool) -> Result<(), ReplayError> {
        let before = self.playback().tick();
        if tick == before {
            return Ok(());
        }
        self.dump.take();
        // By way of the tick before, so that its cues and messages are known.
        let is_jump = tick != before.next();
        if is_jump {
            self.playhead.go_to(tick - 1)?;
        }
        if self.playhead.go_to(tick)? || is_jump || !is_playing {
            while self.playhead.poll_cue().is_some() {}
            self.view.restored(self.playhead.source().world());
        }
        Ok(())
    }

    pub fn draw(&mut self, options: DrawOptions) {
        let cues = Vec::from_iter(std::iter::from_fn(|| self.playhead.poll_cue()));
        self.playhead.blend = options.blend;
        let frame = options.frame(self.playhead.picture(options.seat.as_slice()), &self.output);
        cues.iter().for_each(|cue| self.view.cue(cue, frame));
        self.view.draw(frame);
    }

    /// The world by entity and field, unless it is too large for that.
    pub fn dump(&self) -> Option<&Dump> {
        self.dump
            .get_or_init(|| self.playback().dump().ok())
            .as_ref()
    }

    pub fn entities(&self) -> impl Iterator<Item = &DumpedEntity> {
        self.dump().into_iter().flat_map(Dump::entities)
    }

    /// Every entity that has a place in the world.
    pub fn places(&self) -> Vec<(AnyId, Vec3)> {
        let mut places = Vec::new();
        self.playback()
            .world()
            .visit_positions(&mut |id, place| places.push((id, place.to_f32().into())));
        places
    }
}
