//! The plugin with no window, on the simulator.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use bevy_app::{App, Update};
use bevy_ecs::prelude::{Component, Entity as BevyEntity, Messages, With, Without};
use bevy_state::prelude::State as BevyState;
use bevy_transform::components::Transform;
use instep::net::sim::{Link, PeerId, Sim};
use instep::net::{Notice, Picture};
use instep::{Origin, TickInput, TickOutput, encode, prelude::*};
use instep_bevy::{
    Absent, Cue, CueStage, InstepPlugin, Launch, LocalInputs, LocalSeats, Match, MatchState,
    Mirror, Mirrors, Setup, show,
};

/// Ships fire a shot on each press of A, and B takes all of their shots back.
struct Range;

#[derive(State, Debug, PartialEq)]
struct Ship {
    seat: Seat,
    at: Vec2,
    /// So that the entity is not plain bytes.
    fired: Vec<u8>,
}

#[derive(State, Debug, PartialEq)]
struct Shot {
    seat: Seat,
    at: Vec2,
    age: u8,
}

impl Game for Range {
    const NAME: &'static str = "range";
    type Entities = (Ship, Shot);
    type Input = Pad;
    type Cue = Seat;
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        cx.spawn(Ship {
            seat,
            at: Vec2::ZERO,
            fired: Vec::new(),
        });
    }

    fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        let bits = (tick.get() / 4 + u32::from(seat.get()) * 977 + world.seed() as u32)
            .wrapping_mul(0x9e37_79b9);
        let pad = Pad::NEUTRAL.with_stick((bits >> 24) as i8, 0);
        pad.with_button(Button::A, bits >> 20 & 1 == 1)
            .with_button(Button::B, bits >> 16 & 7 == 0)
    }
}

impl Entity<Range> for Ship {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Range>) {
        self.at += cx.input(self.seat).stick();
        if cx.input(self.seat).down(Button::A) && cx.world().tick().is_every(5)
            || cx.input(self.seat).pressed(Button::C)
        {
            cx.spawn(Shot {
                seat: self.seat,
                at: self.at,
                age: 0,
            });
            cx.cue(self.seat);
            self.fired = vec![self.fired.len() as u8; (self.fired.len() + 1) % 4];
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }
}

impl Entity<Range> for Shot {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Range>) {
        (self.at, self.age) = (self.at + Vec2::Y, self.age + 1);
        if self.age > 30 || cx.input(self.seat).down(Button::B) {
            cx.despawn();
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

fn app() -> App {
    let mut app = App::new();
    app.add_plugins(
        InstepPlugin::<Range>::default()
            .mirror::<Ship>()
            .mirror::<Shot>(),
    );
    app
}

/// How the mirrors of one kind differ from the picture, if they do.
fn difference<E: Entity<Range> + PartialEq + std::fmt::Debug>(
    app: &mut App,
    picture: Picture<'_>,
) -> Option<String> {
    let (current, previous) = (
        picture.current.typed::<Range>(),
        picture.previous.typed::<Range>(),
    );
    let mut query =
        (app.world_mut()).query_filtered::<(BevyEntity, &Mirror<E>, &Transform), Without<Absent>>();
    let mirrored = BTreeMap::from_iter(query.iter(app.world()).map(|it| (it.1.id(), it)));
    if !mirrored
        .keys()
        .copied()
        .eq(current.all::<E>().map(|(id, _)| id))
    {
        return Some("other entities".into());
    }
    current.all::<E>().find_map(|(id, is)| {
        let (entity, mirror, transform) = mirrored[&id];
        let [from, to] =
            [previous.get(id).unwrap_or(is), is].map(|it| it.position().unwrap().y.to_f32());
        let is_equal =
            **mirror == *is && app.world().resource::<Mirrors>().get(id.any()) == Some(entity);
        let is_placed = (from.min(to)..=from.max(to)).contains(&transform.translation.y);
        (!is_equal || !is_placed)
            .then(|| format!("{mirror:?} at {} against {is:?}", transform.translation))
    })
}

/// An app that is shown one peer's frames.
struct Watcher {
    peer: PeerId,
    app: App,
    handed: BTreeSet<(u64, bool)>,
    stages: BTreeMap<u64, Vec<CueStage>>,
}

impl Watcher {
    fn new(peer: PeerId) -> Self {
        Self {
            peer,
            app: app(),
            handed: BTreeSet::new(),
            stages: BTreeMap::new(),
        }
    }

    fn frame(&mut self, sim: &Sim) {
        let peer = sim.peer(self.peer);
        let cues = peer.cues().filter(|it| {
            self.handed
                .insert((it.serial, it.stage == CueStage::Predicted))
        });
        show::<Range>(
            self.app.world_mut(),
            peer.picture(),
            Vec::from_iter(cues.cloned()),
        );
        for cue in self
            .app
            .world_mut()
            .resource_mut::<Messages<Cue<Seat>>>()
            .drain()
        {
            self.stages.entry(cue.serial).or_default().push(cue.stage);
        }
        self.app.update();
        if let Some(picture) = peer.picture() {
            assert_eq!(difference::<Ship>(&mut self.app, picture), None);
            assert_eq!(difference::<Shot>(&mut self.app, picture), None);
        }
    }
}

#[test]
fn the_mirror_is_the_predicted_world_through_rollbacks_a_join_and_a_repair() {
    let link = Link::new(Duration::from_millis(70), Duration::from_millis(20));
    let mut sim = Sim::of::<Range>(link)
        .with_lag(Lag::Fixed(0))
        .with_players(2);
    let mut watchers = Vec::from(sim.first::<2>().map(Watcher::new));
    for frame in 0..900 {
        match frame {
            200 => watchers.push(Watcher::new(sim.join())),
            400 => while !sim.corrupt(watchers[1].peer) {},
            // The field that was altered may be of a shot that is gone before the next hash.
            401..700 if frame % 30 == 0 && sim.desyncs().is_empty() => {
                _ = sim.corrupt(watchers[1].peer)
            }
            _ => {}
        }
        sim.run(Duration::from_secs(1) / 60);
        watchers.iter_mut().for_each(|it| it.frame(&sim));
    }
    let is_repair = |it: &Notice| *it == Notice::Restored(Origin::Repaired);
    assert!(sim.peer(watchers[1].peer).notices().any(is_repair));
    for Watcher {
        peer, app, stages, ..
    } in &mut watchers
    {
        assert!(sim.report(*peer).rollbacks > 50);
        assert_eq!(
            app.world().resource::<LocalSeats>().0,
            sim.peer(*peer).seats()
        );
        let count = |last| {
            stages
                .values()
                .filter(|it| it[..] == [CueStage::Predicted, last])
                .count()
        };
        let (confirmed, cancelled) = (count(CueStage::Confirmed), count(CueStage::Cancelled));
        let open = stages
            .values()
            .filter(|it| it[..] == [CueStage::Predicted])
            .count();
        assert_eq!(confirmed + cancelled + open, stages.len());
        assert!(
            confirmed > 100 && cancelled > 5 && open < 10,
            "{confirmed} {cancelled} {open}"
        );
        let absent = app
            .world_mut()
            .query_filtered::<(), With<Absent>>()
            .iter(app.world())
            .count();
        assert!(absent < 20, "{absent}");
    }
}

#[derive(Component)]
struct Sprite;

/// The worlds of one player who presses these buttons, one on each tick after the first.
fn played(presses: &str) -> Vec<Box<dyn instep::AnyWorld>> {
    let rules = instep::Rules::of::<Range>().unwrap();
    let (mut worlds, mut input) = (vec![rules.start(1, &[]).unwrap()], TickInput::default());
    let (seat, key) = (Seat::new(0), instep::SeatKey::new(1));
    input.push_change(
        seat,
        instep::SeatChange::Joined {
            key,
            player: Vec::new(),
        },
    );
    for press in ".".chars().chain(presses.chars()) {
        let pad = Pad::NEUTRAL
            .with_button(Button::B, press == 'B')
            .with_button(Button::C, press == 'C');
        input.set_input(seat, &encode(&pad));
        let mut world = worlds.last().unwrap().duplicate();
        world.step(&std::mem::take(&mut input), &mut TickOutput::default());
        worlds.push(world);
    }
    worlds
}

/// Shows each history in turn, confirmed up to its tick. Tells of each frame's shots whether they have
/// the sprite that the first frame's were given, and whether they are absent.
fn shots_through(frames: &[(&str, usize)]) -> Vec<Vec<(bool, bool)>> {
    let mut app = app();
    let mut seen = Vec::new();
    for &(presses, confirmed) in frames {
        let (worlds, world) = (played(presses), app.world_mut());
        let [previous, current] = worlds.last_chunk::<2>().unwrap();
        let picture = Picture::new([&**previous, &**current, &*worlds[confirmed]], 0.5, &[]);
        show::<Range>(world, Some(picture), []);
        let shots = Vec::from_iter(
            world
                .query_filtered::<BevyEntity, With<Mirror<Shot>>>()
                .iter(world),
        );
        for &shot in shots.iter().filter(|_| seen.is_empty()) {
            world.entity_mut(shot).insert(Sprite);
        }
        let describe = |shot: BevyEntity| {
            (
                world.entity(shot).contains::<Sprite>(),
                world.entity(shot).contains::<Absent>(),
            )
        };
        seen.push(shots.into_iter().map(describe).collect());
    }
    seen
}

#[test]
fn an_entity_keeps_what_was_attached_when_its_removal_is_undone_or_its_spawn_moves() {
    let (there, absent) = (vec![(true, false)], vec![(true, true)]);
    let undone = shots_through(&[("C.", 3), ("C.B", 3), ("C...", 3)]);
    assert_eq!(undone, [there.clone(), absent.clone(), there.clone()]);
    let removed = shots_through(&[("C.", 3), ("C.B", 3), ("C.B.", 4)]);
    assert_eq!(removed, [there.clone(), absent.clone(), vec![]]);
    let moved = shots_through(&[("C.", 1), (".C.", 1)]);
    assert_eq!(moved, [there.clone(), there.clone()]);
    let moved_ahead = shots_through(&[("C.", 1), ("...", 1), ("...C", 1)]);
    assert_eq!(moved_ahead, [there.clone(), absent.clone(), there.clone()]);
    let never = shots_through(&[("C.", 1), ("...", 1), (".......", 8)]);
    assert_eq!(never, [there, absent, vec![]]);
}

#[test]
fn the_comparison_notices_a_mirror_that_is_behind() {
    let (mut app, worlds) = (app(), played("C.."));
    let picture = |tick: usize| Picture::new([&*worlds[tick]; 3], 1.0, &[]);
    show::<Range>(app.world_mut(), Some(picture(2)), []);
    let found = [1, 2, 3].map(|tick| difference::<Shot>(&mut app, picture(tick)).is_some());
    assert_eq!(found, [true, false, true]);
}

#[test]
fn a_match_on_this_machine_takes_inputs_and_is_a_state_until_it_is_removed() {
    let (launch, mut app) = (Launch::of::<Range>().unwrap(), app());
    app.insert_non_send(Match::start(&launch, Setup::local().unrecorded()).unwrap());
    app.add_systems(
        Update,
        |mut inputs: bevy_ecs::prelude::ResMut<LocalInputs<Pad>>| {
            inputs.hold(0, Pad::NEUTRAL.with_stick(127, 0));
        },
    );
    let mut ships = app.world_mut().query::<(&Mirror<Ship>, &Transform)>();
    while !ships
        .iter(app.world())
        .any(|(_, transform)| transform.translation.x > 1.0)
    {
        app.update();
    }
    assert_eq!(
        *app.world().resource::<BevyState<MatchState>>(),
        MatchState::Playing
    );
    app.world_mut().remove_non_send::<Match>();
    (0..2).for_each(|_| app.update());
    assert_eq!(
        *app.world().resource::<BevyState<MatchState>>(),
        MatchState::None
    );
    assert_eq!(ships.iter(app.world()).count(), 0);
}
