//! What the viewer is showing, and all that its controls can do to that.

use std::collections::BTreeSet;

use anyhow::{Context, bail, ensure};
use instep_core::state::{Layout, Name};
use instep_core::{AnyId, Difference, Presence, Rules, Seat, Tick};
use instep_replay::{Cause, Parting, Replay};
use instep_view::backend::MakeView;

use super::pane::{DrawOptions, Pane};
use super::scan::{self, Activity, Found, Sample, Scan, bit};
use super::seen::Seen;

const SPEEDS: [f32; 8] = [0.1, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0, 16.0];
const NORMAL_SPEED: usize = 3;
/// A longer frame is a hitch, and is not caught up.
const LONGEST_FRAME: f32 = 0.1;
/// A larger world is read by field only while paused, as that takes longer than a frame.
const MOST_INSPECTED_LIVE: usize = 1000;
/// Following a field reads the world by field on every tick.
const MOST_FOLLOWED: usize = 20_000;

/// What a button, a key or a click asks for.
#[derive(Clone, Debug, PartialEq)]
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
    /// Plots the field of the selected entity that has this path.
    Follow(Option<String>),
    /// Goes to the next, or with `false` to the last before.
    Find(Sought, bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sought {
    /// Of the field that is followed.
    Change,
    /// Of the chosen kinds.
    Cue,
    /// One of those that the player saw, and that did not happen.
    UndoneCue,
}

pub struct Followed {
    pub entity: AnyId,
    pub path: String,
    pub samples: Scan<Sample>,
}

pub struct ViewerState {
    /// One file, or two. The first sets the timeline.
    pub panes: Vec<Pane>,
    pub seen: Option<Seen>,
    pub rules: Rules,
    pub parting: Option<Parting>,
    /// How the two worlds on show differ.
    pub differences: Vec<Difference>,
    /// The entities that those differences are in.
    pub differing: BTreeSet<AnyId>,
    pub selected: Option<AnyId>,
    pub followed: Option<Followed>,
    pub activity: Scan<Activity>,
    /// The variants of the game's cue, and a bit for each that is looked for.
    pub cue_names: Vec<Name>,
    pub sought_cues: u64,
    /// A search that waits for its scan.
    pub search: Option<(Sought, bool)>,
    pub options: DrawOptions,
    pub playing: bool,
    pub tick: Tick,
    speed: usize,
    make_view: MakeView,
}

impl ViewerState {
    /// Starts paused where the files part, if they are of one match and do; or else plays from the start.
    pub fn new(
        files: &[(String, Replay)],
        parting: Option<Parting>,
        rules: Rules,
        make_view: MakeView,
    ) -> anyhow::Result<Self> {
        let panes = (files.iter())
            .map(|(name, replay)| {
                Pane::new(name, replay, &rules, make_view).with_context(|| name.clone())
            })
            .collect::<Result<_, _>>()?;
        let cue_names = match rules.cue_layout() {
            Layout::Enum { variants, .. } => {
                Vec::from_iter(variants.iter().map(|it| it.name.clone()))
            }
            _ => Vec::new(),
        };
        let hits = (0_u32..)
            .zip(&cue_names)
            .filter(|(_, name)| name.contains("Hit"));
        let (first, parting) = (&files[0].1, parting.filter(|it| it.cause != Cause::Start));
        let start = parting.as_ref().map_or(first.first_tick(), |it| it.tick);
        let mut state = Self {
            panes,
            seen: Seen::new(first, &rules, make_view)?,
            activity: scan::activity(first, &rules, start)?,
            sought_cues: hits
                .map(|(at, _)| bit(at))
                .reduce(|a, b| a | b)
                .unwrap_or(u64::MAX),
            cue_names,
            rules,
            parting,
            differences: Vec::new(),
            differing: BTreeSet::new(),
            selected: None,
            followed: None,
            search: None,
            options: DrawOptions {
                blend: 1.0,
                ..DrawOptions::default()
            },
            playing: true,
            tick: Tick::ZERO,
            speed: NORMAL_SPEED,
            make_view,
        };
        state.go_to(state.span().0)?;
        Ok(state)
    }

    pub fn replay(&self) -> &Replay {
        self.panes[0].playback().replay()
    }

    /// The first and the last tick.
    pub fn span(&self) -> (Tick, Tick) {
        (self.replay().first_tick(), self.replay().last_tick())
    }

    /// The panes whose files have the tick on show.
    pub fn shown(&self) -> &[Pane] {
        let has_it = |pane: &&Pane| pane.playback().tick() == self.tick;
        &self.panes[..1 + self.panes[1..].iter().filter(has_it).count()]
    }

    pub fn speed(&self) -> f32 {
        SPEEDS[self.speed]
    }

    pub fn is_inspectable(&self) -> bool {
        !self.playing || self.panes[0].playback().world().entity_count() <= MOST_INSPECTED_LIVE
    }

    pub fn act(&mut self, action: Action) -> anyhow::Result<()> {
        self.search = None;
        match action {
            Action::TogglePlay if !self.playing && self.tick == self.span().1 => {
                self.go_to(self.span().0)?;
                self.playing = true;
            }
            Action::TogglePlay => self.playing = !self.playing,
            Action::Step(ticks) => {
                self.playing = false;
                self.go_to(Tick::new(self.tick.get().saturating_add_signed(ticks)))?;
            }
            Action::Seek(tick) => self.go_to(tick)?,
            Action::Slower => self.speed = self.speed.saturating_sub(1),
            Action::Faster => self.speed = (self.speed + 1).min(SPEEDS.len() - 1),
            Action::NextSeat => self.show_seat(self.seat_after(self.options.seat)),
            Action::ToggleBoxes => self.options.boxes = !self.options.boxes,
            Action::ToDifference => return self.go_to_difference(),
            Action::Select(entity) => self.selected = entity,
            Action::Follow(path) => self.follow(path)?,
            Action::Find(sought, is_forward) => {
                (self.playing, self.search) = (false, Some((sought, is_forward)));
            }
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

    /// Goes on with the scans for as long as there `is_time`, and ends a search that has its answer.
    pub fn scan(&mut self, mut is_time: impl FnMut() -> bool) -> anyhow::Result<()> {
        let mut is_busy = true;
        while is_busy && is_time() {
            is_busy = self.activity.work()
                | self.followed.as_mut().is_some_and(|it| it.samples.work())
                | self.seen.as_mut().is_some_and(|it| it.undone.work());
        }
        let Some((sought, is_forward)) = self.search else {
            return Ok(());
        };
        let (from, cues) = (self.tick, self.sought_cues);
        let found = match (sought, &self.followed, &self.seen) {
            (Sought::Cue, ..) => self
                .activity
                .find(from, is_forward, |it| it.cues & cues != 0),
            (Sought::Change, Some(field), _) => {
                field.samples.find(from, is_forward, |it| it.is_change)
            }
            (Sought::UndoneCue, _, Some(seen)) => {
                seen.undone.find(from, is_forward, |it| it & cues != 0)
            }
            _ => Found::Nowhere,
        };
        match found {
            Found::At(tick) => self.act(Action::Seek(tick)),
            Found::Nowhere => {
                self.search = None;
                bail!(
                    "There is none {} tick {from}.",
                    if is_forward { "after" } else { "before" }
                )
            }
            Found::NotYet => Ok(()),
        }
    }

    fn follow(&mut self, path: Option<String>) -> anyhow::Result<()> {
        self.followed = None;
        if let Some((entity, path)) = self.selected.zip(path) {
            ensure!(
                self.panes[0].playback().world().entity_count() <= MOST_FOLLOWED,
                "A field can be followed in a world of up to {MOST_FOLLOWED} entities."
            );
            let samples = scan::field(
                self.replay(),
                &self.rules,
                self.tick,
                (entity, path.clone()),
            )?;
            self.followed = Some(Followed {
                entity,
                path,
                samples,
            });
        }
        Ok(())
    }

    fn go_to(&mut self, tick: Tick) -> anyhow::Result<()> {
        let (first, last) = self.span();
        let before = self.tick;
        if let Err(error) = self.move_panes(tick.clamp(first, last)) {
            // Stop on a tick that is as recorded, the same in both files.
            (self.playing, self.options.blend) = (false, 1.0);
            self.move_panes(before).ok();
            return Err(error);
        }
        let (world, seat) = (self.panes[0].playback().world(), self.options.seat);
        if seat.is_none_or(|seat| world.presence(seat) == Presence::Empty) {
            self.options.seat = self.seat_after(seat);
        }
        Ok(())
    }

    fn move_panes(&mut self, tick: Tick) -> anyhow::Result<()> {
        self.tick = tick;
        // The report says so if one file cannot be played, and the other is then shown alone.
        let may_lack_one = (self.parting.as_ref()).is_some_and(|it| it.plays_differently.is_some());
        for (index, pane) in self.panes.iter_mut().enumerate() {
            let replay = pane.playback().replay();
            if (replay.first_tick()..=replay.last_tick()).contains(&self.tick) {
                let moved = pane.go_to(self.tick, self.playing);
                if index == 0 || !may_lack_one {
                    moved.with_context(|| pane.name.clone())?;
                }
            }
            // It has passed over a break.
            if index == 0 {
                self.tick = pane.playback().tick();
            }
        }
        if let Some(seen) = &mut self.seen {
            seen.go_to(self.tick, self.playing)?;
        }
        Ok(())
    }

    /// A camera would glide to the new seat, which it cannot while paused.
    fn show_seat(&mut self, seat: Option<Seat>) {
        self.options.seat = seat;
        for pane in &mut self.panes {
            pane.view = (self.make_view)(pane.playback().world());
        }
        if let Some(seen) = &mut self.seen {
            seen.view = (self.make_view)(self.panes[0].playback().world());
        }
    }

    /// Selects the first entity that differs there.
    fn go_to_difference(&mut self) -> anyhow::Result<()> {
        let Some(parting) = self.parting.clone() else {
            return Ok(());
        };
        (self.playing, self.options.blend) = (false, 1.0);
        let is_shown_there =
            parting.is_exact() || parting.cause == Cause::Inputs || parting.differences.is_empty();
        self.go_to(
            parting
                .differences_at
                .filter(|_| !is_shown_there)
                .unwrap_or(parting.tick),
        )?;
        self.compare();
        if let Some(found) = self.differences.first() {
            let mut entities = self.panes.iter().flat_map(Pane::entities);
            self.selected = entities
                .find(|it| it.name() == found.entity)
                .map(|it| it.id);
            self.options.seat = found.seat.or(self.options.seat);
        }
        Ok(())
    }

    fn compare(&mut self) {
        self.differences = match (self.shown(), &self.parting) {
            _ if !self.is_inspectable() => Vec::new(),
            ([a, b], Some(_)) if a.playback().world().hash() != b.playback().world().hash() => {
                (a.dump().zip(b.dump())).map_or(Vec::new(), |(a, b)| a.diff(b))
            }
            ([_], Some(parting)) if parting.differences_at == Some(self.tick) => {
                parting.differences.clone()
            }
            _ => Vec::new(),
        };
        let names = BTreeSet::from_iter(self.differences.iter().map(|found| &*found.entity));
        // Reading a world by entity is slow, and needless while nothing differs.
        let entities = self
            .shown()
            .iter()
            .filter(|_| !names.is_empty())
            .flat_map(Pane::entities);
        let named = entities.filter(|entity| names.contains(&*entity.name()));
        self.differing = named.map(|entity| entity.id).collect();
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
