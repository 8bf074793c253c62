//! All that a view knows of one frame.

use std::f32::consts::{PI, TAU};
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Range;

use instep_core::encode;
use instep_core::state::Value;

use crate::erased::AnyFrame;
use crate::sound::Channel;
use crate::{Area, Point, Quat, SCREEN, Sound, ToPoint, ToPoint3, Vec3, point};
use instep_core::prelude::*;

/// How wide a name may be, in quarters of an ordinary letter.
const NAME_WIDTH: usize = 4 * 14;

/// Tells one cue from all others, from when it appears until it is confirmed or cancelled.
#[derive(Clone, Copy, Debug)]
pub struct CueId {
    pub(crate) serial: u64,
    pub(crate) source: AnyId,
}

impl CueId {
    /// The entity that emitted the cue.
    pub fn source(self) -> AnyId {
        self.source
    }
}

// A rollback can give the source another id.
impl PartialEq for CueId {
    fn eq(&self, other: &Self) -> bool {
        self.serial == other.serial
    }
}

impl Eq for CueId {}

impl Hash for CueId {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.serial.hash(state);
    }
}

/// The worlds and the time that one picture is drawn from.
pub struct Frame<'a, G: Game> {
    /// The newest world, which a rollback may still change. Draw this one.
    pub world: &'a World<G>,
    /// The tick before [`world`](Self::world).
    pub previous: &'a World<G>,
    /// The newest world that no rollback can change, for standings and results.
    pub confirmed: &'a World<G>,
    /// How far this frame lies from `previous` toward `world`, from 0 to 1.
    pub blend: f32,
    /// The seats to draw for: those of the people at this screen, or the one that a spectator follows.
    pub seats: &'a [Seat],
    /// Seconds since the last frame, for effects; 0 while training or a replay is paused.
    pub dt: f32,
    /// The sum of every [`dt`](Self::dt) so far.
    pub time: f32,
    /// Whether to draw hit boxes, bodies and the like.
    pub boxes: bool,
    /// Whether the people at this screen control [`seats`](Self::seats), and do not only watch.
    pub playing: bool,
    erased: AnyFrame<'a>,
    jump: f32,
}

impl<'a, G: Game> Frame<'a, G> {
    pub(crate) fn new(erased: AnyFrame<'a>, jump: f32) -> Self {
        Self {
            world: erased.picture.current.typed(),
            previous: erased.picture.previous.typed(),
            confirmed: erased.picture.confirmed.typed(),
            blend: erased.picture.blend,
            seats: erased.seats,
            dt: erased.dt,
            time: erased.time,
            boxes: erased.boxes,
            playing: erased.playing,
            erased,
            jump,
        }
    }

    /// The first of [`seats`](Self::seats).
    pub fn seat(&self) -> Option<Seat> {
        self.seats.first().copied()
    }

    /// Whether `tick` can no longer be overruled, as a confirmed one can be if this peer loses touch
    /// with the room. Pay out a win once its tick is final. See [`Picture::is_final`](instep_core::Picture::is_final).
    pub fn is_final(&self, tick: Tick) -> bool {
        self.erased.picture.is_final(tick)
    }

    /// Splits the screen among [`seats`](Self::seats): side by side for two, a grid for more. With no
    /// seat to draw for, it is the whole screen and `None`.
    pub fn screens(&self) -> impl Iterator<Item = (Option<Seat>, Area)> + use<'a, G> {
        let (seats, count) = (self.seats, self.seats.len().max(1));
        let columns = (count - 1).isqrt() + 1;
        let size = SCREEN.size() / point(columns as f32, count.div_ceil(columns) as f32);
        (0..count).map(move |at| {
            let corner = size * point((at % columns) as f32, (at / columns) as f32);
            let area = Area::new(corner.x, corner.y, size.x, size.y);
            (seats.get(at).copied(), area)
        })
    }

    /// What to call the player in `seat`: [`Game::Player`] if that is a `String`, or its field
    /// `name`, cut to one short line; or else "Player 1" and so on.
    pub fn name(&self, seat: Seat) -> String {
        let player = self.world.player(seat).or(self.confirmed.player(seat));
        let name = player.and_then(|player| name_of(&Value::of(player).ok()?));
        name.unwrap_or_else(|| format!("Player {}", seat.index() + 1))
    }

    /// Where to draw an entity: its [position](Entity::position) between two ticks, gliding to where
    /// a rollback put it. One that is gone, or has no position, is at the origin.
    #[doc(alias = "interpolate", alias = "lerp")]
    pub fn at<E: Entity<G>>(&self, id: Id<E>) -> Point {
        self.at_by(id, |entity| entity.position().unwrap_or(Vec2::ZERO))
    }

    /// As [`at`](Self::at), for any place on an entity.
    pub fn at_by<E: Entity<G>>(&self, id: Id<E>, place: impl Fn(&E) -> Vec2) -> Point {
        let (before, now) = self.both(id, |entity| place(entity).point());
        let unless_jumped = |step: Point| match step.length() > self.jump {
            true => Point::ZERO,
            false => step,
        };
        let easing = self.erased.picture.easing(id.any()).into();
        now + unless_jumped(before - now) * (1.0 - self.blend) + unless_jumped(easing)
    }

    /// As [`at`](Self::at), for an entity's [position in space](Entity::position3).
    pub fn at3<E: Entity<G>>(&self, id: Id<E>) -> Vec3 {
        let on_ground = |entity: &E| Some(entity.position()?.extend(Fx::ZERO));
        let place = |entity: &E| entity.position3().or_else(|| on_ground(entity));
        let (before, now) = self.both(id, |entity| place(entity).unwrap_or_default().point());
        let unless_jumped = |step: Vec3| match step.length() > self.jump {
            true => Vec3::ZERO,
            false => step,
        };
        let easing = self.erased.picture.easing3(id.any()).into();
        now + unless_jumped(before - now) * (1.0 - self.blend) + unless_jumped(easing)
    }

    /// A rotation of an entity, between two ticks.
    pub fn rotation<E: Entity<G>>(
        &self,
        id: Id<E>,
        rotation: impl Fn(&E) -> instep_core::Quat,
    ) -> Quat {
        let (before, now) = self.both(id, |entity| Quat::from_array(rotation(entity).to_f32()));
        before.normalize().lerp(now, self.blend)
    }

    /// A number of an entity, between two ticks.
    pub fn number<E: Entity<G>>(&self, id: Id<E>, number: impl Fn(&E) -> Fx) -> f32 {
        let (before, now) = self.both(id, |entity| number(entity).to_f32());
        before + (now - before) * self.blend
    }

    /// An angle of an entity in radians, between two ticks, the short way round.
    pub fn angle<E: Entity<G>>(&self, id: Id<E>, angle: impl Fn(&E) -> Angle) -> f32 {
        let (before, now) = self.both(id, |entity| angle(entity).to_f32());
        before + ((now - before + PI).rem_euclid(TAU) - PI) * self.blend
    }

    /// The same moment of the recording that `play --ghost` races against.
    pub fn ghost(&self) -> Option<Self> {
        let picture = self.erased.ghost?;
        let erased = AnyFrame {
            picture,
            seats: picture.seats,
            ghost: None,
            replayed: None,
            playing: false,
            ..self.erased
        };
        Some(Self::new(erased, self.jump))
    }

    /// Starts to play these confirmed ticks again, at `speed` times their own, in place of any that
    /// were playing. The match goes on meanwhile. Draw them from [`replayed`](Self::replayed).
    ///
    /// Only the last [`View::REPLAY_SECONDS`](crate::View::REPLAY_SECONDS) are at hand, and none where
    /// the match is itself a replay.
    #[doc(alias("instant_replay", "kill_cam", "slow_motion"))]
    pub fn play_again(&self, ticks: Range<Tick>, speed: f32) {
        self.erased.output.again.set(Some((ticks, speed)));
    }

    /// This moment of what [`play_again`](Self::play_again) asked for, until that is over. Its
    /// [`dt`](Self::dt) is slowed as it is.
    pub fn replayed(&self) -> Option<Self> {
        let (picture, speed) = self.erased.replayed?;
        let erased = AnyFrame {
            picture,
            ghost: None,
            replayed: None,
            dt: self.dt * speed,
            playing: false,
            ..self.erased
        };
        Some(Self::new(erased, self.jump))
    }

    /// Has the local player in `seat` play `input` on exactly one tick, in place of
    /// [`View::input`](crate::View::input). Several take a tick each, in order.
    pub fn act(&self, seat: Seat, input: G::Input) {
        if self.playing && self.seats.contains(&seat) {
            self.erased.output.act(seat, encode(&input));
        }
    }

    /// Plays a sound once. If that is in [`View::cue`](crate::View::cue), it fades when a rollback
    /// cancels the cue.
    pub fn play(&self, sound: Sound) {
        self.erased.output.play(sound, Channel::Once);
    }

    /// Plays a sound that lies `way` from the listener: to that side, and fading to nothing at
    /// `earshot`.
    pub fn play_from(&self, sound: Sound, way: Point, earshot: f32) {
        let way = way / earshot;
        if way.length() < 1.0 {
            self.play(sound.volume(1.0 - way.length()).pan(way.x));
        }
    }

    /// Loops a sound, such as an engine's note, for as long as every frame asks for it. `voice`
    /// tells loops apart, so that each follows its own changes of pitch and volume.
    #[doc(alias = "loop")]
    pub fn sustain(&self, voice: u32, sound: Sound) {
        self.erased.output.play(sound, Channel::Loop(voice));
    }

    /// Loops a piece of music for as long as every frame asks for it. One piece fades into the next.
    pub fn music(&self, sound: Sound) {
        self.erased.output.play(sound, Channel::Music);
    }

    pub(crate) fn both<E: Entity<G>, T: Copy + Default>(
        &self,
        id: Id<E>,
        read: impl Fn(&E) -> T,
    ) -> (T, T) {
        let before = self.previous.get(id).map(&read);
        let now = self.world.get(id).map(&read).or(before).unwrap_or_default();
        (before.unwrap_or(now), now)
    }
}

impl<G: Game> fmt::Debug for Frame<'_, G> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame")
            .field("tick", &self.world.tick())
            .field("blend", &self.blend)
            .field("seats", &self.seats)
            .finish_non_exhaustive()
    }
}

fn name_of(player: &Value) -> Option<String> {
    let mut width = 0;
    let fits = |letter: &char| {
        width += match letter {
            '\u{300}'..='\u{36f}' | '\u{200d}' | '\u{fe0f}' => 1,
            'M' | 'W' | 'm' | 'w' | '@' | '%' => 6,
            '\u{2600}'.. => 8,
            _ => 4,
        };
        width <= NAME_WIDTH
    };
    let printable = player.name()?.chars().filter(|letter| !letter.is_control());
    Some(String::from_iter(printable.take_while(fits))).filter(|name| !name.is_empty())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(State)]
    #[state(crate = instep_core)]
    struct Racer {
        name: String,
    }

    fn name(player: impl State) -> Option<String> {
        name_of(&Value::of(&player).unwrap())
    }

    #[test]
    fn a_name_is_the_player_or_its_field_on_one_short_line() {
        let long = " Ada\nAugusta Lovelace".to_owned();
        assert_eq!(name(long.clone()).unwrap(), "AdaAugusta Lov");
        assert_eq!(name(Racer { name: long }).unwrap(), "AdaAugusta Lov");
        assert_eq!(name("\u{7} ".to_owned()), None);
        assert_eq!(name(7_u8), None);
        assert_eq!(name("王".repeat(16)).unwrap(), "王".repeat(7));
        assert_eq!(name("W".repeat(16)).unwrap(), "W".repeat(9));
    }
}
