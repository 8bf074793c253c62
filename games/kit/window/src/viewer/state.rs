//! What the viewer is showing, and all that its controls can do to that.

use std::collections::BTreeSet;

use anyhow::Context;
use instep_core::{AnyId, Difference, Presence, Rules, Seat, Tick};
use instep_replay::{Parting, Replay};
use instep_view::backend::MakeView;

use super::pane::{DrawOptions, Pane};

const SPEEDS: [f32; 8] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
const NORMAL_SPEED: usize = 3;
/// A longer frame is a hitch, and is not caught up.
const LONGEST_FRAME: f32 = 0.1;
/// A larger world is read by field only while paused, as that takes longer than a frame.
const MOST_INSPECTED_LIVE: usize = 1000;

/// What a button, a key or a click asks for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    TogglePlay,
    Step(i32),
    Seek(Tick),
    Slower,
    Faster,
    NextSeat,
    ToggleBoxes,
    ToDifference,
    Select(Option<AnyId>),
}

pub struct ViewerState {
    /// One file, or two of one match.
    pub panes: Vec<Pane>,
    pub rules: Rules,
    pub parting: Option<Parting>,
    /// How the two worlds on show differ.
    pub differences: Vec<Difference>,
    /// The entities that those differences are in.
    pub differing: BTreeSet<AnyId>,
    pub selected: Option<AnyId>,
    pub options: DrawOptions,
    pub playing: bool,
    pub tick: Tick,
    speed: usize,
}

impl ViewerState {
    /// Plays one file from its start; shows two paused at their first difference.
    pub fn new(
        files: &[(String, Replay)],
        rules: Rules,
        make_view: MakeView,
    ) -> anyhow::Result<Self> {
        let panes = (files.iter())
            .map(|(name, replay)| {
                Pane::new(name, replay, &rules, make_view).with_context(|| name.clone())
            })
            .collect::<Result<_, _>>()?;
        let parting = match files {
            [(_, a), (_, b)] => instep_replay::diff(a, b, Some(&rules), &mut |_, _| {})?,
            _ => None,
        };
        let mut state = Self {
            panes,
            rules,
            parting,
            differences: Vec::new(),
            differing: BTreeSet::new(),
            selected: None,
            options: DrawOptions {
                blend: 1.0,
                ..DrawOptions::default()
            },
            playing: true,
            tick: Tick::ZERO,
            speed: NORMAL_SPEED,
        };
        state.go_to(state.span().0)?;
        state.act(Action::ToDifference)?;
        Ok(state)
    }

    /// The first and the last tick that every file has.
    pub fn span(&self) -> (Tick, Tick) {
        let replays = self.panes.iter().map(|pane| pane.playback().replay());
        replays.fold((Tick::ZERO, Tick::MAX), |(first, last), replay| {
            (first.max(replay.first_tick()), last.min(replay.last_tick()))
        })
    }

    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    pub fn is_inspectable(&self) -> bool {
        !self.playing || self.panes[0].playback().world().entity_count() <= MOST_INSPECTED_LIVE
    }

    pub fn act(&mut self, action: Action) -> anyhow::Result<()> {
        match action {
            Action::TogglePlay if !self.playing && self.tick == self.span().1 => {
                self.playing = true;
                self.go_to(self.span().0)?;
            }
            Action::TogglePlay => self.playing = !self.playing,
            Action::Step(ticks) => {
                self.playing = false;
                self.go_to(Tick::new(self.tick.get().saturating_add_signed(ticks)))?;
            }
            Action::Seek(tick) => self.go_to(tick)?,
            Action::Slower => self.speed = self.speed.saturating_sub(1),
            Action::Faster => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Action::NextSeat => self.options.seat = self.seat_after(self.options.seat),
            Action::ToggleBoxes => self.options.boxes = !self.options.boxes,
            Action::ToDifference => return self.go_to_difference(),
            Action::Select(entity) => self.selected = entity,
        }
        if !self.playing {
            self.options.blend = 1.0;
        }
        self.compare();
        Ok(())
    }

    /// Lets `seconds` of real time pass.
    pub fn advance(&mut self, seconds: f32) -> anyhow::Result<()> {
        let options = &mut self.options;
        options.dt = if self.playing {
            seconds.min(LONGEST_FRAME) * SPEEDS[self.speed]
        } else {
            0.0
        };
        options.time += options.dt;
        options.blend += options.dt * self.rules.tick_rate() as f32;
        let before = self.tick;
        while self.options.blend > 1.0 {
            self.options.blend -= 1.0;
            self.go_to(self.tick.next())?;
            if self.tick == self.span().1 {
                (self.playing, self.options.blend) = (false, 1.0);
            }
        }
        if self.tick != before {
            self.compare();
        }
        Ok(())
    }

    fn go_to(&mut self, tick: Tick) -> anyhow::Result<()> {
        let (first, last) = self.span();
        let before = self.tick;
        if let Err(error) = self.move_reels(tick.min(last).max(first)) {
            // Stop on a tick that is as recorded, the same in both files.
            (self.playing, self.options.blend) = (false, 1.0);
            self.move_reels(before).ok();
            return Err(error);
        }
        let world = self.panes[0].playback().world();
        if self
            .options
            .seat
            .is_none_or(|seat| world.presence(seat) == Presence::Empty)
        {
            self.options.seat = self.seat_after(self.options.seat);
        }
        Ok(())
    }

    fn move_reels(&mut self, tick: Tick) -> anyhow::Result<()> {
        self.tick = tick;
        // A break in one file carries the other along.
        for _ in 0..self.panes.len() {
            for pane in &mut self.panes {
                pane.go_to(self.tick).with_context(|| pane.name.clone())?;
                self.tick = self.tick.max(pane.playback().tick());
            }
        }
        Ok(())
    }

    fn go_to_difference(&mut self) -> anyhow::Result<()> {
        let Some(parting) = &self.parting else {
            return Ok(());
        };
        let tick = parting.differences_at.unwrap_or(parting.tick);
        (self.playing, self.options.blend) = (false, 1.0);
        self.go_to(tick)?;
        self.compare();
        let mut ids = self.panes[0].entities().map(|entity| entity.id);
        self.selected = ids.find(|id| self.differing.contains(id));
        Ok(())
    }

    fn compare(&mut self) {
        self.differences = match &self.panes[..] {
            [a, b]
                if self.is_inspectable()
                    && a.playback().world().hash() != b.playback().world().hash() =>
            {
                (a.dump().zip(b.dump())).map_or(Vec::new(), |(a, b)| a.diff(b))
            }
            _ => Vec::new(),
        };
        let names = BTreeSet::from_iter(self.differences.iter().map(|found| &*found.entity));
        self.differing.clear();
        // Reading a world by entity is slow, and needless while nothing differs.
        if !names.is_empty() {
            let entities = self.panes.iter().flat_map(Pane::entities);
            let named = entities.filter(|entity| names.contains(&*entity.name()));
            self.differing.extend(named.map(|entity| entity.id));
        }
    }

    fn seat_after(&self, seat: Option<Seat>) -> Option<Seat> {
        let world = self.panes[0].playback().world();
        let taken = (0..self.rules.netplay().seats()).map(Seat::new);
        let mut taken = taken.filter(|&seat| world.presence(seat) != Presence::Empty);
        taken
            .clone()
            .find(|&next| Some(next) > seat)
            .or(taken.next())
    }
}

#[cfg(test)]
mod tests {
    use instep_core::{Journal, Origin, TickInput, TickOutput, World, WorldHash};
    use instep_replay::Recorder;

    use super::*;
    use crate::test_game::Walk;
    use instep_view::{Frame, View};

    struct Blank;

    impl View for Blank {
        type Game = Walk;

        fn new(_: &World<Walk>) -> Self {
            Self
        }

        fn draw(&mut self, _: &Frame<'_, Walk>) {}
    }

    #[test]
    fn the_viewer_stops_before_a_second_that_does_not_play_as_recorded() {
        let rules = Rules::of::<Walk>().unwrap();
        let (mut world, mut recorder) = (rules.start(1, &[]).unwrap(), Recorder::in_memory(&rules));
        recorder.begin(&*world, Origin::Founded);
        for tick in 1..=130 {
            world.step(&TickInput::default(), &mut TickOutput::default());
            let hash = [(60, world.hash()), (120, WorldHash::default())]
                .into_iter()
                .find(|(at, _)| *at == tick);
            recorder.tick(&TickInput::default(), &*world, hash.map(|(_, hash)| hash));
        }
        let files = [(
            "old".to_owned(),
            Replay::from_bytes(recorder.bytes()).unwrap(),
        )];
        let mut state =
            ViewerState::new(&files, rules, instep_view::backend::maker_of::<Blank>()).unwrap();
        let played = (0..30).try_for_each(|_| state.advance(0.1));
        for error in [played, state.act(Action::Seek(Tick::MAX))].map(Result::unwrap_err) {
            assert!(format!("{error:#}").starts_with("old: it does not play as recorded"));
        }
        let shown = state.panes[0].playback().tick();
        assert_eq!(
            (state.playing, state.tick.get(), shown.get()),
            (false, 60, 60)
        );
    }
}
