//! The first phase: a fighter reads its pad, goes on with its action or starts one, and moves.

use instep::fighting::HitStop;
use instep::prelude::*;

use super::combat::{THROW_BREAK_TICKS, THROW_TICKS};
use super::first_rules::{self, Request};
use super::{
    Action, Character, Cue, Dash, FULL_METER, Fight, Fighter, Message, Move, Rank, Referee, Shot,
    Side, Stage,
};

const GRAVITY: Fx = fx!(0.9);
/// What a slide along the floor loses in a tick.
const FRICTION: Fx = fx!(0.6);
const SQUAT_TICKS: u16 = 3;
const LAND_TICKS: u16 = 3;
const PARTED_TICKS: u16 = 16;
const DOWN_TICKS: u16 = 24;
const RISE_TICKS: u16 = 16;
const SUPER_FLASH: HitStop = HitStop::new(32);
/// After a knockout, time passes this many times slower.
const SLOW_MOTION: u32 = 3;

impl Fighter {
    pub(super) fn act(&mut self, cx: &mut Cx<'_, Fight>) {
        let Some((_, referee)) = cx.single::<Referee>() else {
            return;
        };
        let pad = cx.input(self.seat);
        let is_live = referee.stage.is_live();
        if cx.rules_version() > 1 {
            self.commands.read(pad, self.hit_stop);
        } else if is_live {
            self.request = Request::read(pad, self.facing).or(self.request);
        }
        if !is_live {
            self.use_menu(referee, cx);
        }
        if self.hit_stop.holds() {
            return;
        }
        let slowness = if referee.is_slow_motion() {
            SLOW_MOTION
        } else {
            1
        };
        if referee.ticks.is_multiple_of(slowness) {
            self.go_on(cx);
        }
        if self.is_free() {
            self.stand_ready(referee.stage, cx);
        }
        if is_live {
            self.obey(pad, cx);
        }
        self.travel(slowness, cx);
    }

    /// How many more ticks it cannot act for, if that is known: the measure of frame advantage.
    pub fn busy_for(&self, data: &Character) -> Option<u16> {
        let left = if self.is_free() {
            0
        } else {
            self.length(data)?.saturating_sub(self.frame)
        };
        Some(left.saturating_add(self.hit_stop.ticks().into()))
    }

    /// Whether it is on its feet with nothing to finish.
    pub fn is_free(&self) -> bool {
        matches!(self.action, Action::Stand | Action::Crouch)
    }

    /// The last frame of its action, unless something other than time ends that.
    pub fn length(&self, data: &Character) -> Option<u16> {
        match self.action {
            Action::Dash(side) => Some(self.dash(side, data).ticks),
            Action::Squat(_) => Some(SQUAT_TICKS),
            Action::Land => Some(LAND_TICKS),
            Action::Attack(attack) => Some(data.moves[attack].frames.total),
            Action::Throw(attack) => Some(THROW_TICKS + data.moves[attack].frames.recovery()),
            Action::Parted => Some(PARTED_TICKS),
            Action::Stunned { ticks, .. } => Some(ticks.saturating_add(1)),
            Action::Down if self.health > 0 => Some(DOWN_TICKS),
            Action::Rise => Some(RISE_TICKS),
            _ => None,
        }
    }

    fn dash(&self, side: Side, data: &Character) -> Dash {
        if side == self.facing {
            data.dash
        } else {
            data.back_dash
        }
    }

    /// Moves on a frame, to the next action if this one is over.
    fn go_on(&mut self, cx: &mut Cx<'_, Fight>) {
        let data = self.data(cx.assets());
        self.frame = self.frame.saturating_add(1);
        let is_over = self.length(data).is_some_and(|last| self.frame > last);
        match self.action {
            Action::Squat(x) if is_over => {
                self.velocity = Vec2::new(data.jump.x * i32::from(x), data.jump.y);
                self.begin(Action::Jump);
                cx.cue(Cue::Dust(self.position));
            }
            Action::Down if is_over => self.begin(Action::Rise),
            // A move that ends in the air leaves its fighter helpless until they land.
            _ if is_over && self.is_airborne() => {}
            _ if is_over => self.begin(Action::Stand),
            Action::Attack(attack) => self.perform(attack, cx),
            Action::Throw(attack) if self.frame == THROW_TICKS => self.toss(attack, cx),
            _ => {}
        }
    }

    fn stand_ready(&mut self, stage: Stage, cx: &mut Cx<'_, Fight>) {
        (self.combo, self.combo_damage, self.juggles) = (0, 0, 0);
        self.velocity = Vec2::ZERO;
        self.facing = self.rival_side(cx);
        match stage {
            Stage::Practice => {
                let full = self.data(cx.assets()).health;
                self.health = self.health.saturating_add(full / 100 + 1).min(full);
                self.meter = FULL_METER;
            }
            Stage::Verdict(winner) if winner == Some(self.seat) => self.begin(Action::Cheer),
            Stage::Fighting => {}
            _ => self.action = Action::Stand,
        }
    }

    fn obey(&mut self, pad: Controls<'_, Pad>, cx: &mut Cx<'_, Fight>) {
        self.request = match self.grant(cx) {
            Some(attack) => {
                self.commands.take(&attack.command);
                None
            }
            None => self.request.and_then(Request::aged),
        };
        if self.is_free() {
            self.steer(pad, cx);
        }
    }

    /// The move that its player asks for, of those that pass `test`.
    fn asked_for(&self, cx: &Cx<'_, Fight>, test: impl Fn(&Move) -> bool) -> Option<Handle<Move>> {
        let moves = self.data(cx.assets()).moves.iter();
        let commands = moves
            .filter(|(_, it)| test(it))
            .map(|(handle, it)| (handle, &it.command));
        match self.request {
            Some(request) => request.choose(commands),
            None => self.commands.choose(commands, self.rival_side(cx)),
        }
    }

    /// Does what is asked for, if that is possible now.
    fn grant<'a>(&mut self, cx: &mut Cx<'a, Fight>) -> Option<&'a Move> {
        let moves = &self.data(cx.assets()).moves;
        if self.action == Action::Held {
            let throw =
                (self.asked_for(cx, Move::is_throw)).filter(|_| self.frame <= THROW_BREAK_TICKS)?;
            self.break_throw(cx);
            return Some(&moves[throw]);
        }
        let handle = self.asked_for(cx, |attack| self.can_afford(attack, cx))?;
        let attack = Some(&moves[handle]).filter(|attack| self.may_start(attack, cx))?;
        self.begin(Action::Attack(handle));
        if !attack.air {
            self.velocity = Vec2::ZERO;
            if cx.rules_version() > 1 {
                self.facing = self.rival_side(cx);
            }
        }
        if attack.rank == Rank::Super {
            (self.meter, self.hit_stop) = (0, SUPER_FLASH);
            self.tell_rival(Message::Freeze(SUPER_FLASH), cx);
            cx.cue(Cue::Super(self.seat));
        }
        self.perform(handle, cx);
        Some(attack)
    }

    fn can_afford(&self, attack: &Move, cx: &Cx<'_, Fight>) -> bool {
        attack.air == self.is_airborne()
            && (attack.rank != Rank::Super || self.meter >= FULL_METER)
            && (attack.shot.is_none() || cx.all::<Shot>().all(|(_, shot)| shot.owner != self.seat))
    }

    fn may_start(&self, next: &Move, cx: &Cx<'_, Fight>) -> bool {
        let Some(current) = self.attack(cx.assets()) else {
            return self.is_free() || self.action == Action::Jump;
        };
        let frame = self.frame_of_move(cx.assets());
        let cancels = current
            .cancels
            .iter()
            .any(|it| it.allows(&next.rank, frame, self.connected));
        cancels && !next.is_throw()
            || frame < current.frames.startup() && self.commands.completes_chord(&next.command)
    }

    /// Does what the frame data has for this frame of a move.
    fn perform(&mut self, handle: Handle<Move>, cx: &mut Cx<'_, Fight>) {
        let attack = &self.data(cx.assets()).moves[handle];
        let active = attack.frames.active();
        if let Some(lunge) = attack.lunge {
            let holds =
                lunge.velocity.y == Fx::ZERO && (lunge.frame..active.end).contains(&self.frame);
            if self.frame == lunge.frame || holds {
                self.velocity = self.facing.turn(lunge.velocity);
            }
        }
        if attack.frames.begins_hit(self.frame) {
            self.spent = false;
            if attack.shot.is_some() {
                cx.spawn(Shot::cast_by(self, handle));
                cx.cue(Cue::Cast(self.seat));
            } else {
                cx.cue(Cue::Swing(attack.rank));
            }
        }
    }

    fn steer(&mut self, pad: Controls<'_, Pad>, cx: &mut Cx<'_, Fight>) {
        let data = self.data(cx.assets());
        let (x, y) = pad.direction();
        let action = match y {
            1 => Action::Squat(x as i8),
            -1 => Action::Crouch,
            _ if cx.rules_version() == 1 => {
                first_rules::dash(pad).map_or(Action::Stand, Action::Dash)
            }
            _ => self.take_dash(data).map_or(Action::Stand, Action::Dash),
        };
        if action != self.action {
            self.begin(action);
        }
        match action {
            Action::Stand => {
                self.velocity.x = x * if x == self.facing.sign() {
                    data.walk
                } else {
                    data.back_walk
                }
            }
            Action::Dash(_) => cx.cue(Cue::Dust(self.position)),
            _ => {}
        }
    }

    fn take_dash(&mut self, data: &Character) -> Option<Side> {
        let dashes = [
            (self.facing, &data.dash.command),
            (-self.facing, &data.back_dash.command),
        ];
        let side = self.commands.choose(dashes, self.facing)?;
        self.commands.take(&self.dash(side, data).command);
        Some(side)
    }

    fn travel(&mut self, slowness: u32, cx: &mut Cx<'_, Fight>) {
        if let Action::Dash(side) = self.action {
            let Dash { speed, ticks, .. } = self.dash(side, self.data(cx.assets()));
            let left = i32::from(ticks) + 1 - i32::from(self.frame);
            self.velocity.x = speed * Fx::ratio(left, ticks.into()) * side.sign();
        }
        let slowed = |amount: Fx| {
            if slowness == 1 {
                amount
            } else {
                amount / slowness as i32
            }
        };
        let was_airborne = self.is_airborne();
        self.position += Vec2::new(slowed(self.velocity.x), slowed(self.velocity.y));
        if self.position.y > Fx::ZERO {
            self.velocity.y -= slowed(GRAVITY);
        } else if was_airborne {
            self.land(cx);
        } else if !self.is_free() {
            self.velocity.x = self.velocity.x.move_towards(Fx::ZERO, slowed(FRICTION));
        }
    }

    fn land(&mut self, cx: &mut Cx<'_, Fight>) {
        (self.position.y, self.velocity.y) = (Fx::ZERO, Fx::ZERO);
        if matches!(self.action, Action::Launched | Action::Tossed) {
            self.begin(Action::Down);
            cx.cue(Cue::Slam(self.position));
            return;
        }
        self.velocity.x = Fx::ZERO;
        cx.cue(Cue::Dust(self.position));
        // A move that leapt from the floor still has its recovery to serve.
        if self.attack(cx.assets()).is_none_or(|attack| attack.air) {
            self.begin(Action::Land);
        }
    }
}
