//! A fighter's state, and what others can ask of it.

use instep::fighting::{BoxKind, CommandReader, HitStop, Side};
use instep::prelude::*;

use super::first_rules::Request;
use super::{Character, Fight, Message, Move, Rank, Roster, SEATS};

/// The meter that a super move costs, and the most that a fighter can hold.
pub const FULL_METER: u16 = 1000;
/// How far from the middle a round starts.
const MARK: Fx = fx!(130);
/// A falling fighter can be hit this many times.
const MOST_JUGGLES: u8 = 3;

/// What a fighter is doing.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// Standing or walking.
    Stand,
    /// Crouching.
    Crouch,
    /// Dashing to this side.
    Dash(Side),
    /// About to jump, with the stick at −1, 0 or 1.
    Squat(i8),
    /// In the air, and free to attack.
    Jump,
    /// Just back on the floor: able to block, and nothing else.
    Land,
    /// Doing this move.
    Attack(Handle<Move>),
    /// Holding the rival in this throw.
    Throw(Handle<Move>),
    /// Held in a throw.
    Held,
    /// Staggering back from a broken throw.
    Parted,
    /// In block-stun or hit-stun.
    Stunned {
        /// For how long in all.
        ticks: u16,
        /// Whether the blow was blocked.
        blocked: bool,
        /// Whether it was taken crouching.
        crouched: bool,
    },
    /// Knocked off their feet, and open to a juggle.
    Launched,
    /// Flying from a throw, out of everybody's reach.
    Tossed,
    /// On the floor.
    Down,
    /// Getting up.
    Rise,
    /// Celebrating a round.
    Cheer,
}

/// One of the two fighters.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fighter {
    /// Who plays it.
    pub seat: Seat,
    /// Its frame data.
    pub character: Handle<Character>,
    /// The point between its feet.
    pub position: Vec2,
    /// Its movement in a tick.
    pub velocity: Vec2,
    /// The way it looks.
    pub facing: Side,
    /// What it is doing.
    pub action: Action,
    /// How far into the action it is, from 1.
    pub frame: u16,
    /// What is left of the freeze on contact.
    #[state(was = "freeze")]
    pub hit_stop: HitStop,
    /// At 0 the round is lost.
    pub health: u16,
    /// Toward a super move.
    pub meter: u16,
    /// How many hits it has taken without being able to act.
    pub combo: u8,
    /// What those hits took.
    pub combo_damage: u16,
    /// Rounds won in this match.
    pub wins: u8,
    /// Whether its player has chosen a character, or asked for a rematch.
    pub ready: bool,
    pub(super) juggles: u8,
    /// The move has made contact, so it may be cancelled.
    pub(super) connected: bool,
    /// The hit box has had its hit.
    pub(super) spent: bool,
    #[state(default)]
    pub(super) commands: CommandReader,
    pub(super) request: Option<Request>,
}

impl Entity<Fight> for Fighter {
    type Message = Message;

    fn receive(&mut self, messages: &[Message], cx: &mut Cx<'_, Fight>) {
        self.resolve(messages, cx);
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.position)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

/// The side on which `seat` starts.
pub fn home_of(seat: Seat) -> Side {
    if seat == SEATS[0] {
        Side::Left
    } else {
        Side::Right
    }
}

impl Fighter {
    /// A fresh fighter on its mark.
    pub fn new(seat: Seat, character: Handle<Character>, roster: &Roster) -> Self {
        let home = home_of(seat);
        Self {
            seat,
            character,
            position: Vec2::new(MARK * home.sign(), Fx::ZERO),
            velocity: Vec2::ZERO,
            facing: -home,
            action: Action::Stand,
            frame: 1,
            hit_stop: HitStop::NONE,
            health: roster.characters[character].health,
            meter: 0,
            combo: 0,
            combo_damage: 0,
            wins: 0,
            ready: false,
            juggles: 0,
            connected: false,
            spent: false,
            commands: CommandReader::new(roster.leniency),
            request: None,
        }
    }

    /// Its frame data.
    pub fn data<'a>(&self, roster: &'a Roster) -> &'a Character {
        &roster.characters[self.character]
    }

    /// The move that it is doing.
    pub fn attack<'a>(&self, roster: &'a Roster) -> Option<&'a Move> {
        match self.action {
            Action::Attack(attack) => Some(&self.data(roster).moves[attack]),
            _ => None,
        }
    }

    /// Whether it is off the floor, or leaving it.
    pub fn is_airborne(&self) -> bool {
        self.position.y > Fx::ZERO || self.velocity.y > Fx::ZERO
    }

    /// Whether it is low to the floor, by choice.
    pub fn is_crouching(&self, roster: &Roster) -> bool {
        matches!(
            self.action,
            Action::Crouch | Action::Stunned { crouched: true, .. }
        ) || self
            .attack(roster)
            .is_some_and(|attack| matches!(attack.command.directions(), [1..=3]) && !attack.air)
    }

    /// Whether it is reeling from a hit, so that another would make a combo.
    pub fn is_reeling(&self) -> bool {
        use Action::{Held, Launched, Stunned, Tossed};
        matches!(
            self.action,
            Stunned { blocked: false, .. } | Held | Launched | Tossed
        )
    }

    /// Whether it stands still in the flash that opens a super move.
    pub fn is_flashing(&self, roster: &Roster) -> bool {
        self.hit_stop.is_on()
            && self.frame == 1
            && self
                .attack(roster)
                .is_some_and(|attack| attack.rank == Rank::Super)
    }

    /// Its boxes of one kind on this tick: the body's, then those of its move.
    pub fn boxes<'a>(
        &self,
        kind: BoxKind,
        roster: &'a Roster,
    ) -> impl Iterator<Item = Rect> + Clone + use<'a> {
        let (data, attack) = (self.data(roster), self.attack(roster));
        let frame = self.frame_of_move(roster);
        let mut of_move = attack.map(|attack| attack.frames.boxes(kind, frame));
        let mut body = None;
        match kind {
            BoxKind::Hit if attack.is_some_and(|it| it.shot.is_some()) || frame < self.frame => {
                of_move = None
            }
            BoxKind::Hurt if self.is_invincible(roster) => of_move = None,
            BoxKind::Hurt if self.is_airborne() => body = Some(data.hurt.air),
            BoxKind::Hurt if self.is_crouching(roster) => body = Some(data.hurt.crouch),
            BoxKind::Hurt => body = Some(data.hurt.stand),
            BoxKind::Push if self.action == Action::Tossed => {}
            BoxKind::Push => {
                body = (of_move.take().and_then(|mut it| it.next())).or(Some(data.push))
            }
            BoxKind::Hit | BoxKind::Throw => {}
        }
        let (facing, position) = (self.facing, self.position);
        (body.into_iter().chain(of_move.into_iter().flatten()))
            .map(move |it| facing.place(it, position))
    }

    /// A move that ends in the air stays on its last frame.
    pub(super) fn frame_of_move(&self, roster: &Roster) -> u16 {
        (self.attack(roster)).map_or(self.frame, |attack| self.frame.min(attack.frames.total))
    }

    fn is_invincible(&self, roster: &Roster) -> bool {
        match self.action {
            Action::Throw(_) | Action::Held | Action::Parted => true,
            Action::Tossed | Action::Down | Action::Rise => true,
            Action::Launched => self.juggles >= MOST_JUGGLES,
            _ => (self.attack(roster).and_then(|attack| attack.invincible))
                .is_some_and(|frames| frames.contains(self.frame)),
        }
    }

    pub(super) fn begin(&mut self, action: Action) {
        (self.action, self.frame) = (action, 1);
        (self.connected, self.spent) = (false, false);
    }

    pub(super) fn gain_meter(&mut self, gain: u16) {
        self.meter = self.meter.saturating_add(gain).min(FULL_METER);
    }

    /// The side that the rival is on, or if they are straight above or below, the way it looks.
    pub(super) fn rival_side(&self, cx: &Cx<'_, Fight>) -> Side {
        let rival = cx.others::<Self>().next();
        (rival.and_then(|(_, it)| Side::of(it.position.x - self.position.x))).unwrap_or(self.facing)
    }
}
