//! A fighter's state, and what others can ask of it.

use std::ops::Neg;

use instep::prelude::*;

use super::command::Request;
use super::{Character, Fight, Message, Move, Rank, Roster, SEATS, Stick};

/// The meter that a super move costs, and the most that a fighter can hold.
pub const FULL_METER: u16 = 1000;
/// How far from the middle a round starts.
const MARK: Fx = fx!(130);
/// A falling fighter can be hit this many times.
const MOST_JUGGLES: u8 = 3;

/// Left or right.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    /// Toward negative x.
    Left,
    /// Toward positive x.
    Right,
}

impl Side {
    /// −1 or 1.
    pub fn sign(self) -> i32 {
        match self {
            Self::Left => -1,
            Self::Right => 1,
        }
    }

    pub(super) fn of_sign(sign: i32) -> Option<Self> {
        match sign {
            ..0 => Some(Self::Left),
            0 => None,
            1.. => Some(Self::Right),
        }
    }

    /// The side on which `seat` starts.
    pub fn home_of(seat: Seat) -> Self {
        if seat == SEATS[0] {
            Self::Left
        } else {
            Self::Right
        }
    }

    /// A vector given for facing right, as it is when facing this way.
    pub fn turn(self, vector: Vec2) -> Vec2 {
        if self == Self::Right {
            vector
        } else {
            vector.mirrored()
        }
    }

    /// A box of the frame data, for something at `position` that faces this way.
    pub fn place(self, rect: Rect, position: Vec2) -> Rect {
        (if self == Self::Right {
            rect
        } else {
            rect.mirrored()
        })
        .translated(position)
    }
}

impl Neg for Side {
    type Output = Self;

    fn neg(self) -> Self {
        if self == Self::Right {
            Self::Left
        } else {
            Self::Right
        }
    }
}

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
    /// Ticks of hit-stop left.
    pub freeze: u8,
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

impl Fighter {
    /// A fresh fighter on its mark.
    pub fn new(seat: Seat, character: Handle<Character>, roster: &Roster) -> Self {
        let home = Side::home_of(seat);
        Self {
            seat,
            character,
            position: Vec2::new(MARK * home.sign(), Fx::ZERO),
            velocity: Vec2::ZERO,
            facing: -home,
            action: Action::Stand,
            frame: 1,
            freeze: 0,
            health: roster.characters[character].health,
            meter: 0,
            combo: 0,
            combo_damage: 0,
            wins: 0,
            ready: false,
            juggles: 0,
            connected: false,
            spent: false,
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
            .is_some_and(|attack| attack.stick == Some(Stick::Down) && !attack.air)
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
        self.freeze > 0
            && self.frame == 1
            && self
                .attack(roster)
                .is_some_and(|attack| attack.rank == Rank::Super)
    }

    /// The box with which it can hit on this tick.
    pub fn hit_box(&self, roster: &Roster) -> Option<Rect> {
        let attack = self.attack(roster)?;
        (attack.shot.is_none() && attack.active_frames().contains(&self.frame))
            .then(|| self.facing.place(attack.hit, self.position))
    }

    /// The boxes in which it can be hit on this tick: the body, then an outstretched limb.
    pub fn hurt_boxes(&self, roster: &Roster) -> impl Iterator<Item = Rect> + use<> {
        let (hurt, attack) = (&self.data(roster).hurt, self.attack(roster));
        let body = match (self.is_airborne(), self.is_crouching(roster)) {
            (true, _) => hurt.air,
            (false, true) => hurt.crouch,
            (false, false) => hurt.stand,
        };
        let limb = attack
            .filter(|attack| self.frame >= attack.startup)
            .and_then(|attack| attack.hurt);
        let boxes = if self.is_invincible(attack) {
            [None; 2]
        } else {
            [Some(body), limb]
        };
        let (facing, position) = (self.facing, self.position);
        boxes
            .into_iter()
            .flatten()
            .map(move |rect| facing.place(rect, position))
    }

    fn is_invincible(&self, attack: Option<&Move>) -> bool {
        match self.action {
            Action::Throw(_) | Action::Held | Action::Parted => true,
            Action::Tossed | Action::Down | Action::Rise => true,
            Action::Launched => self.juggles >= MOST_JUGGLES,
            _ => attack
                .and_then(|attack| attack.invincible)
                .is_some_and(|last| self.frame <= last),
        }
    }

    pub(super) fn begin(&mut self, action: Action) {
        (self.action, self.frame) = (action, 1);
        (self.connected, self.spent) = (false, false);
    }

    pub(super) fn gain_meter(&mut self, gain: u16) {
        self.meter = self.meter.saturating_add(gain).min(FULL_METER);
    }

    /// The side that `other` is on, unless it is straight above or below.
    pub(super) fn side_of(&self, other: &Self) -> Option<Side> {
        Side::of_sign((other.position.x - self.position.x).signum().to_int())
    }
}
