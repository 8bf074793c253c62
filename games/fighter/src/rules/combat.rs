//! The third phase: hit boxes meet hurt boxes, and each fighter works out what reached it.
//!
//! An attacker only reports a blow. The victim decides whether it was blocked and what it costs,
//! and as both look at the same picture, two blows on one tick trade.

use instep::fighting::{BoxKind, HitStop, Phase, contact};
use instep::prelude::*;

use super::{Action, Character, Cue, Fight, Fighter, Guard, Impact, Move, Rank, Side, Stage};

/// A throw can be broken up to this frame of the hold.
pub const THROW_BREAK_TICKS: u16 = 14;
/// The frame of the hold on which the victim is thrown.
pub const THROW_TICKS: u16 = 24;
const PARTING_SPEED: Fx = fx!(8);
const COUNTER_STUN: u16 = 4;
const COUNTER_PERCENT: u32 = 120;
/// Each hit of a combo does this many percent less than the one before, down to a floor.
const SCALING_STEP: u32 = 10;
const SCALING_FLOOR: u32 = 40;
/// A blocked special takes this fraction of its damage, but never the last point of health.
const CHIP_DIVISOR: u16 = 6;
/// The launch of a hit that has none, on a victim in the air.
const JUGGLE: Vec2 = Vec2::from_ints(3, 8);
const KNOCKOUT: Vec2 = Vec2::from_ints(6, 12);

/// What a fighter can be told.
#[derive(State, Clone, Copy, Debug)]
pub enum Message {
    /// A hit box reached you.
    Blow(Blow),
    /// To oneself: this throw reached the rival, and holds unless a blow came on the same tick.
    Caught(Handle<Move>),
    /// You are held in a throw.
    Grabbed,
    /// Your throw was broken.
    Broken,
    /// Stand still for this long.
    Freeze(HitStop),
    /// From the referee: a new stage has begun.
    Enter(Stage),
}

/// A hit box's meeting with a hurt box.
#[derive(State, Clone, Copy, Debug)]
pub struct Blow {
    pub(super) character: Handle<Character>,
    pub(super) attack: Handle<Move>,
    pub(super) at: Vec2,
    pub(super) toward: Side,
    /// Whether no further hit of the move follows.
    pub(super) is_last: bool,
}

impl Blow {
    fn attack<'a>(&self, cx: &Cx<'a, Fight>) -> &'a Move {
        &cx.assets().characters[self.character].moves[self.attack]
    }
}

impl Fighter {
    pub(super) fn strike(&mut self, cx: &mut Cx<'_, Fight>) {
        let Action::Attack(handle) = self.action else {
            return;
        };
        let attack = &self.data(cx.assets()).moves[handle];
        let is_active = !self.spent && attack.frames.active().contains(&self.frame);
        let Some((rival_id, rival)) = cx.others::<Self>().next().filter(|_| is_active) else {
            return;
        };
        let reaches = |kind| rival.struck_at(self.boxes(kind, cx.assets()), cx);
        if reaches(BoxKind::Throw).is_some() && rival.can_be_thrown() {
            return cx.send(cx.id_of(self), Message::Caught(handle));
        }
        let Some(at) = reaches(BoxKind::Hit) else {
            return;
        };
        (self.connected, self.spent, self.hit_stop) = (true, true, attack.hit_stop);
        if attack.rank != Rank::Super {
            self.gain_meter(attack.damage);
        }
        let is_last = attack.frames.hits().all(|first| first <= self.frame);
        let blow = Blow {
            character: self.character,
            attack: handle,
            at,
            toward: self.facing,
            is_last,
        };
        cx.send(rival_id, Message::Blow(blow));
    }

    /// Where `hits` reach it, if blows count now.
    pub(super) fn struck_at(
        &self,
        hits: impl IntoIterator<Item = Rect>,
        cx: &Cx<'_, Fight>,
    ) -> Option<Vec2> {
        let overlap = contact(hits, self.boxes(BoxKind::Hurt, cx.assets()))?;
        Stage::of(cx).is_live().then(|| overlap.center())
    }

    fn can_be_thrown(&self) -> bool {
        !self.is_airborne() && !matches!(self.action, Action::Stunned { .. } | Action::Squat(_))
    }

    pub(super) fn tell_rival(&self, message: Message, cx: &mut Cx<'_, Fight>) {
        if let Some((rival, _)) = cx.others::<Self>().next() {
            cx.send(rival, message);
        }
    }

    /// Messages come in no meaningful order, so they are taken by kind: the referee's word
    /// overrules all, a strike beats a throw, and a fist lands before a shot.
    pub(super) fn resolve(&mut self, messages: &[Message], cx: &mut Cx<'_, Fight>) {
        let blows = messages.iter().filter_map(|message| match message {
            Message::Blow(blow) => Some(blow),
            _ => None,
        });
        let is_struck = blows.clone().next().is_some();
        for is_shot in [false, true] {
            for blow in blows.clone() {
                if blow.attack(cx).shot.is_some() == is_shot {
                    self.take(blow, cx);
                }
            }
        }
        for message in messages {
            match *message {
                Message::Caught(throw) if !is_struck => {
                    self.hold_still(Action::Throw(throw));
                    self.tell_rival(Message::Grabbed, cx);
                }
                Message::Grabbed => self.be_grabbed(cx),
                Message::Broken => self.part(),
                Message::Freeze(ticks) => self.hit_stop = self.hit_stop.max(ticks),
                _ => {}
            }
        }
        for message in messages {
            if let Message::Enter(stage) = *message {
                self.enter(stage, cx.assets());
            }
        }
    }

    fn take(&mut self, blow: &Blow, cx: &mut Cx<'_, Fight>) {
        let attack = blow.attack(cx);
        let impact = Impact {
            at: blow.at,
            toward: blow.toward,
            rank: attack.rank,
        };
        let (x, y) = cx.input(self.seat).direction();
        self.hit_stop = attack.hit_stop;
        if self.is_on_guard() && x == -self.facing.sign() && stops(attack, y < 0) {
            let chip = if attack.rank >= Rank::Special {
                attack.damage / CHIP_DIVISOR
            } else {
                0
            };
            self.health = self.health.saturating_sub(chip).max(1);
            self.begin(Action::Stunned {
                ticks: attack.block_stun,
                blocked: true,
                crouched: y < 0,
            });
            self.velocity = blow.toward.turn(Vec2::new(attack.push, Fx::ZERO));
            return cx.cue(Cue::Block(impact));
        }
        let is_counter = self
            .attack(cx.assets())
            .is_some_and(|own| own.frames.phase(self.frame) != Phase::Recovery);
        self.lose_health(attack.damage, is_counter, Stage::of(cx));
        self.reel(blow, is_counter, cx);
        cx.cue(if is_counter {
            Cue::Counter(impact)
        } else {
            Cue::Hit(impact)
        });
    }

    fn is_on_guard(&self) -> bool {
        self.is_free()
            || matches!(
                self.action,
                Action::Land | Action::Stunned { blocked: true, .. }
            )
    }

    fn lose_health(&mut self, damage: u16, is_counter: bool, stage: Stage) {
        if !self.is_reeling() {
            (self.combo, self.combo_damage, self.juggles) = (0, 0, 0);
        }
        let scaled = 100u32
            .saturating_sub(SCALING_STEP * u32::from(self.combo))
            .max(SCALING_FLOOR);
        let percent = if is_counter { COUNTER_PERCENT } else { scaled };
        let damage = u16::try_from(u32::from(damage) * percent / 100).unwrap_or(u16::MAX);
        self.health = match stage {
            Stage::Fighting => self.health.saturating_sub(damage),
            Stage::Practice => self.health.saturating_sub(damage).max(1),
            // A throw that the bell caught half way is only for show.
            _ => self.health,
        };
        self.combo = self.combo.saturating_add(1);
        self.combo_damage = self.combo_damage.saturating_add(damage);
        self.gain_meter(damage / 2);
    }

    fn reel(&mut self, blow: &Blow, is_counter: bool, cx: &Cx<'_, Fight>) {
        let attack = blow.attack(cx);
        let launch = (attack.launch.filter(|_| blow.is_last))
            .or((self.health == 0).then_some(KNOCKOUT))
            .or(self.is_airborne().then_some(JUGGLE));
        self.velocity = blow
            .toward
            .turn(launch.unwrap_or(Vec2::new(attack.push, Fx::ZERO)));
        if launch.is_none() {
            let ticks = attack
                .hit_stun
                .saturating_add(if is_counter { COUNTER_STUN } else { 0 });
            let crouched = self.is_crouching(cx.assets());
            return self.begin(Action::Stunned {
                ticks,
                blocked: false,
                crouched,
            });
        }
        self.juggles = self
            .juggles
            .saturating_add((self.action == Action::Launched && blow.is_last).into());
        self.facing = -blow.toward;
        self.begin(if attack.is_throw() {
            Action::Tossed
        } else {
            Action::Launched
        });
    }

    fn hold_still(&mut self, action: Action) {
        self.begin(action);
        (self.velocity, self.hit_stop) = (Vec2::ZERO, HitStop::NONE);
    }

    /// A fighter who was reaching for a throw of their own breaks the rival's.
    fn be_grabbed(&mut self, cx: &mut Cx<'_, Fight>) {
        let is_reaching =
            |own: &Move| own.is_throw() && own.frames.phase(self.frame) != Phase::Recovery;
        if matches!(self.action, Action::Throw(_))
            || self.attack(cx.assets()).is_some_and(is_reaching)
        {
            self.break_throw(cx);
        } else {
            self.hold_still(Action::Held);
            cx.cue(Cue::Grab(self.grip()));
        }
    }

    pub(super) fn break_throw(&mut self, cx: &mut Cx<'_, Fight>) {
        // Both part on the message, so that both recover on the same tick.
        cx.send(cx.id_of(self), Message::Broken);
        self.tell_rival(Message::Broken, cx);
        cx.cue(Cue::Break(self.grip()));
    }

    fn part(&mut self) {
        self.begin(Action::Parted);
        self.velocity.x = PARTING_SPEED * -self.facing.sign();
    }

    /// Ends a throw: forward, or over the shoulder if the stick is held back.
    pub(super) fn toss(&mut self, attack: Handle<Move>, cx: &mut Cx<'_, Fight>) {
        let Some((victim, _)) = cx
            .others::<Self>()
            .find(|(_, rival)| rival.action == Action::Held)
        else {
            return;
        };
        let at = self.grip();
        if cx.input(self.seat).direction().0 == -self.facing.sign() {
            self.facing = -self.facing;
        }
        let throw = &self.data(cx.assets()).moves[attack];
        self.hit_stop = throw.hit_stop;
        self.gain_meter(throw.damage);
        let blow = Blow {
            character: self.character,
            attack,
            at,
            toward: self.facing,
            is_last: true,
        };
        cx.send(victim, Message::Blow(blow));
    }

    fn grip(&self) -> Vec2 {
        self.position + self.facing.turn(Vec2::from_ints(35, 120))
    }
}

fn stops(attack: &Move, crouching: bool) -> bool {
    match attack.guard {
        _ if attack.is_throw() => false,
        Guard::Mid => true,
        Guard::High => !crouching,
        Guard::Low => crouching,
    }
}
