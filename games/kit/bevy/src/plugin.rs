//! A frame of the match: inputs in; entities, messages and the state out.

use std::sync::Arc;

use bevy_app::{App, Plugin, RunFixedMainLoop, RunFixedMainLoopSystems};
use bevy_ecs::prelude::*;
use bevy_math::Quat;
use bevy_state::app::{AppExtStates, StatesPlugin};
use bevy_state::prelude::*;
use instep::net::{CueEvent, CueStage, Notice, PeerState, Picture, Status};
use instep::{AnyWorld, Game, Seat, Tick, state};

use crate::mirror::{AnyKind, Kind, Kinds, Mirrors};
use crate::{LocalInputs, Match, ReadInputs};

type MakeKind<G> = Arc<dyn Fn(&mut World) -> Box<dyn AnyKind<G>> + Send + Sync>;

/// Plays the [`Match`] that the app holds, if any, before `Update` in each frame.
#[must_use]
pub struct InstepPlugin<G: Game> {
    kinds: Vec<MakeKind<G>>,
    jump: f32,
}

impl<G: Game> Default for InstepPlugin<G> {
    fn default() -> Self {
        Self {
            kinds: Vec::new(),
            jump: f32::INFINITY,
        }
    }
}

impl<G: Game> InstepPlugin<G> {
    /// Gives each entity of kind `E` a Bevy entity with a [`Mirror<E>`](crate::Mirror), and a `Transform`
    /// that follows its position. The scale, and in 2D the z, stay the game's own.
    pub fn mirror<E: instep::Entity<G>>(self) -> Self {
        self.with_kind::<E>(None)
    }

    /// As [`mirror`](Self::mirror), and the `Transform` turns with `rotation`.
    pub fn mirror_turning<E: instep::Entity<G>>(self, rotation: fn(&E) -> Quat) -> Self {
        self.with_kind(Some(rotation))
    }

    /// An entity that moves farther than this at once has jumped, and does not glide there.
    pub fn with_jump(self, jump: f32) -> Self {
        Self { jump, ..self }
    }

    fn with_kind<E: instep::Entity<G>>(mut self, rotation: Option<fn(&E) -> Quat>) -> Self {
        (self.kinds).push(Arc::new(move |world| Box::new(Kind::new(world, rotation))));
        self
    }
}

impl<G: Game> Plugin for InstepPlugin<G> {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<StatesPlugin>() {
            app.add_plugins(StatesPlugin);
        }
        let kinds = self
            .kinds
            .iter()
            .map(|make| make(app.world_mut()))
            .collect();
        app.insert_non_send(Kinds::<G>::new(kinds, self.jump))
            .init_resource::<Mirrors>()
            .init_resource::<LocalSeats>()
            .init_resource::<LocalInputs<G::Input>>()
            .init_state::<MatchState>()
            .add_message::<Cue<G::Cue>>()
            .add_message::<RoomNotice>()
            .init_schedule(ReadInputs)
            .add_systems(
                RunFixedMainLoop,
                frame::<G>.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            );
    }
}

/// How the match stands for this peer. [`Match::status`] has the words.
#[derive(States, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MatchState {
    /// The app holds no match.
    #[default]
    None,
    /// There is no world yet.
    Connecting,
    /// This peer's inputs move its seats.
    Playing,
    /// It follows the match with no seat, as it does a replay.
    Watching,
    /// The room has gone on without it, and it is trying to return.
    Away,
    /// It cannot go on.
    Over,
}

/// The seats of this peer's players: the people's, then the bots'.
#[derive(Resource, Clone, Debug, Default, PartialEq)]
pub struct LocalSeats(pub Vec<Seat>);

/// News of a cue. Each comes once as predicted, however often rollback computes its tick, and later once
/// as confirmed or cancelled. `C` is the game's `Cue`.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct Cue<C: instep::State> {
    /// What happened.
    pub cue: C,
    /// How certain that now is.
    pub stage: CueStage,
    /// The same in both messages of one cue, and in no other of its match.
    pub serial: u64,
    /// The mirror of the entity that emitted it, if there is one.
    pub source: Option<Entity>,
}

/// Something to tell the player, such as that somebody has joined.
#[derive(Message, Clone, Debug)]
pub struct RoomNotice(pub Notice);

fn frame<G: Game>(world: &mut World) {
    world.run_schedule(ReadInputs);
    let Some(mut game) = world.remove_non_send::<Match>() else {
        if *world.resource::<State<MatchState>>() != MatchState::None {
            show::<G>(world, None, []);
        }
        return set_state(world, MatchState::None);
    };
    let mut inputs = world.resource_mut::<LocalInputs<G::Input>>();
    match inputs.is_paused {
        true => game.pause(),
        false => {
            game.update(&mut |person, _: Seat, _: Tick, _: &dyn AnyWorld| inputs.next_tick(person))
        }
    }
    let cues = Vec::from_iter(std::iter::from_fn(|| game.poll_cue()));
    if (game.with_picture(|picture| show::<G>(world, Some(picture), cues))).is_none() {
        show::<G>(world, None, []);
    }
    world.write_message_batch(std::iter::from_fn(|| game.poll_notice()).map(RoomNotice));
    let state = match (game.status(), game.report().state) {
        (Status::Over(_), _) | (_, PeerState::Gone) => MatchState::Over,
        (_, PeerState::Playing) => MatchState::Playing,
        (_, PeerState::Watching) => MatchState::Watching,
        (_, PeerState::Away) => MatchState::Away,
        _ => MatchState::Connecting,
    };
    set_state(world, state);
    world.insert_non_send(game);
}

fn set_state(world: &mut World, state: MatchState) {
    if *world.resource::<State<MatchState>>() != state {
        world.resource_mut::<NextState<MatchState>>().set(state);
    }
}

/// Mirrors a picture, or with none removes all mirrors, and writes cues as messages. The plugin does this
/// for its [`Match`]; call it in place of one for a session of your own, as a peer of the simulator is.
///
/// # Panics
/// If `world` is not of an app with an `InstepPlugin<G>`.
pub fn show<G: Game>(
    world: &mut World,
    picture: Option<Picture<'_>>,
    cues: impl IntoIterator<Item = CueEvent>,
) {
    let mut kinds =
        (world.remove_non_send::<Kinds<G>>()).expect("the app has an InstepPlugin of this game");
    world.resource_scope(|world, mut mirrors: Mut<'_, Mirrors>| {
        kinds.update(world, &mut mirrors, picture);
        for event in cues {
            if let Ok(cue) = state::from_bytes::<G::Cue>(&event.cue.value) {
                let source = mirrors.get(event.cue.source);
                world.write_message(Cue {
                    cue,
                    stage: event.stage,
                    serial: event.serial,
                    source,
                });
            }
        }
    });
    world.insert_non_send(kinds);
    let (seats, mut own) = (
        picture.map_or(&[][..], |it| it.seats),
        world.resource_mut::<LocalSeats>(),
    );
    if own.0 != seats {
        own.0 = seats.to_vec();
    }
}
