//! The two traits that a game implements.

use crate::{
    Assets, Cx, Edition, Folder, Hook, Input, Kinds, Netplay, Phases, Seat, State, Tick, Traits,
    Vec2, Vec3, World,
};

/// A game's rules. Nothing here knows of the network: the same code runs alone, online and in a
/// replay.
#[allow(
    unused_variables,
    reason = "the names document the defaults' parameters"
)]
pub trait Game: Sized + 'static {
    /// The name in links, replays and commands: lower-case letters, digits, `-` and `_`.
    const NAME: &'static str;
    /// Raise this whenever the code would give another result for the same inputs and assets.
    /// Peers with other rules are refused.
    #[doc(alias = "version")]
    const RULES: u32 = 1;
    /// The oldest [`RULES`](Self::RULES) whose replays and saves this build plays. Keep what those
    /// did behind [`World::rules_version`].
    const OLDEST_RULES: u32 = Self::RULES;
    /// Ticks a second, from 1 to 240.
    #[doc(alias("fps", "timestep"))]
    const TICK_RATE: u32 = 60;
    /// How many earlier ticks of each seat's input the rules can read. `pressed` and `released`
    /// need one.
    const INPUT_HISTORY: u32 = 1;
    /// How many play, and how the network treats them.
    const NETPLAY: Netplay = Netplay::new();
    /// Where its files are, for the rules and for the view: usually `asset::folder!("assets")`.
    const FOLDER: Folder = Folder::NONE;

    /// A tuple of every kind of [`Entity`], such as `(Ship, Missile)` or `(Ship,)`. It may hold
    /// [`Group`](crate::Group)s of kinds.
    type Entities: Kinds<Self>;
    /// What a player does in a tick, usually [`Pad`](crate::Pad).
    type Input: Input;
    /// Sounds, sparks and announcements for the view, usually an enum; `()` for none.
    #[doc(alias("effect", "event"))]
    type Cue: State;
    /// What never changes, such as frame data or tracks; `()` for none.
    type Assets: Assets;
    /// What the founder of a room chooses, with `--set KEY=VALUE`; `()` for none.
    #[doc(alias("config", "options"))]
    type Settings: State + Default;
    /// What a player brings along, such as a name; `()` for none.
    type Player: State + Default;

    /// Spawns what exists before anybody joins.
    #[doc(alias("init", "setup"))]
    fn start(cx: &mut Hook<'_, Self>) {}

    /// A new player has taken `seat`. [`World::player`] has what they brought.
    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {}

    /// The player in `seat` is out of reach, and may return.
    #[doc(alias = "disconnected")]
    fn away(seat: Seat, cx: &mut Hook<'_, Self>) {}

    /// The player in `seat` is back.
    #[doc(alias = "reconnected")]
    fn returned(seat: Seat, cx: &mut Hook<'_, Self>) {}

    /// The player in `seat` has gone for good. By default the seat's entities go too.
    fn left(seat: Seat, cx: &mut Hook<'_, Self>) {
        cx.remove_entities_of(seat);
    }

    /// Runs the phases of one tick. By default there is one, [`Entity::tick`] of every entity.
    fn tick(phases: &mut Phases<'_, Self>) {
        phases.tick_all();
    }

    /// Refuses settings that the game cannot start with.
    ///
    /// # Errors
    /// A sentence that names the setting and the values it may take.
    fn check_settings(settings: &Self::Settings, assets: &Self::Assets) -> Result<(), String> {
        Ok(())
    }

    /// Whether local lag may change now: between rounds, say, and not during a combo.
    fn lag_may_change(world: &World<Self>) -> bool {
        true
    }

    /// Whether the player in `seat` goes to the back of the queue now, if somebody waits for a seat:
    /// the loser, for winner stays on. It is asked of the confirmed world once a frame, so keep it
    /// true for a moment.
    #[doc(alias("rotate", "winner_stays_on"))]
    fn is_turn_over(world: &World<Self>, seat: Seat) -> bool {
        false
    }

    /// What a computer player in `seat`, looking at `world`, does on `tick`.
    #[doc(alias = "ai")]
    fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Self::Input {
        Self::Input::default()
    }
}

/// A thing in the world of game `G`. It changes only itself, reads others as the previous phase
/// left them, and affects them with messages.
#[allow(
    unused_variables,
    reason = "the names document the defaults' parameters"
)]
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an entity of `{G}`",
    note = "write `impl Entity<{G}> for {Self} {{ type Message = (); }}`, and list it in `Game::Entities`"
)]
pub trait Entity<G: Game>: State {
    /// What others can [`send`](Cx::send) to it, often an enum; `()` for nothing.
    type Message: State;

    /// Does one tick's work.
    #[doc(alias = "update")]
    fn tick(&mut self, cx: &mut Cx<'_, G>) {}

    /// Takes all that was sent to it during a phase, after that phase. The order is the same on
    /// every peer but means nothing: decide between messages by what they are.
    fn receive(&mut self, messages: &[Self::Message], cx: &mut Cx<'_, G>) {}

    /// Where it is, for [range queries](World::near) and the interest radius. With `None` it is
    /// everywhere, as a referee is: never culled, and never found by range.
    ///
    /// By default it is below its [`position3`](Self::position3), or where its first physics `Body`
    /// is, and `None` if it has neither.
    #[inline]
    fn position(&self) -> Option<Vec2> {
        match self.position3() {
            Some(at) => Some(at.xy()),
            None => (self.body_position().map(|place| place.ground))
                .filter(|_| Edition::stepping() != Edition::First),
        }
    }

    /// Where it is in a 3D game: write this in place of [`position`](Self::position). An entity that
    /// has only that stands like a pillar, and is near at every height.
    ///
    /// By default it is where its first physics body is, if that is a 3D one.
    #[inline]
    fn position3(&self) -> Option<Vec3> {
        let place = self.body_position()?;
        Some(place.ground.extend(place.height?))
    }

    /// The player that it belongs to. What is near it is predicted on that player's screen.
    fn seat(&self) -> Option<Seat> {
        None
    }

    /// Whether it has nothing to do until a message or a collision changes it. Phases skip an
    /// entity at rest, so it costs next to nothing.
    #[doc(alias = "sleeping")]
    fn resting(&self) -> bool {
        false
    }

    /// Names the game's own traits by which [queries](crate::Query) find this kind.
    fn traits(traits: &mut Traits<'_, G, Self>) {}
}
