//! A soldier: how it takes orders, walks and fights.

use instep::prelude::*;

use super::fort::FortNews;
use super::relic::RelicNews;
use super::{
    ARMY, Aim, Badge, Cue, Fort, Forts, Keeper, Referee, Relic, Terrain, Tile, command, nearest,
};

const SPEED: Fx = fx!(0.11);
const LADEN_SPEED: Fx = fx!(0.06);
/// Soldiers nearer than this push each other apart.
const SPACE: Fx = fx!(0.8);
/// An enemy this near is fought without an order.
const ALERT: Fx = fx!(5.5);
const GRASP: Fx = fx!(0.7);
/// The way is planned again after this many ticks, as targets move and crowds push.
const REPLAN: Timer = Timer::ticks(20);
const FORMATION: [(i32, i32); ARMY] = [
    (0, 0),
    (1, 0),
    (-1, 0),
    (0, 1),
    (0, -1),
    (1, 1),
    (-1, -1),
    (1, -1),
    (-1, 1),
    (2, 0),
];

/// What a soldier fights with.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arms {
    /// Tough, and strikes hard at arm's length.
    Sword,
    /// Frail, and shoots over trees.
    Bow,
}

impl Arms {
    /// The health of an unhurt soldier.
    pub fn full_health(self) -> u8 {
        match self {
            Self::Sword => 100,
            Self::Bow => 55,
        }
    }

    /// The range, the damage, and the ticks between two attacks.
    fn attack(self) -> (Fx, u8, u32) {
        match self {
            Self::Sword => (fx!(1.15), 12, 24),
            Self::Bow => (fx!(4.5), 10, 33),
        }
    }
}

/// One of a player's ten.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub struct Soldier {
    /// Whose it is.
    pub seat: Seat,
    /// Its name in orders.
    pub badge: Badge,
    /// Its place in the army, from 0 to 9, which a recruit takes when it has fallen.
    pub rank: u8,
    /// What it fights with.
    pub arms: Arms,
    /// Where it is.
    pub at: Vec2,
    /// Where it looks.
    pub facing: Angle,
    /// It falls at 0.
    pub health: u8,
    /// What it was last told to do, until that is done.
    pub aim: Option<Aim>,
    /// The relic that it carries.
    pub load: Option<Id<Relic>>,
    /// Runs until it can attack again.
    pub recovery: Timer,
    /// Its own spot in the formation that [`Aim::Go`] sends it to.
    post: Vec2,
    waypoint: Vec2,
    replan: Timer,
}

/// What happens to a soldier.
#[derive(State, Clone, Copy, Debug)]
pub enum SoldierNews {
    /// It loses this much health.
    Wound(u8),
    /// Its fort has tended it.
    Tended,
    /// The relic that it reached for is its to carry.
    Granted(Id<Relic>),
    /// Its fort has fallen, or a new round begins.
    Dismissed,
}

impl Soldier {
    pub(super) fn recruit(seat: Seat, badge: Badge, rank: u8) -> Self {
        let arms = if rank < 7 { Arms::Sword } else { Arms::Bow };
        let at = place_in_formation(Terrain::gate(seat).centre(), rank.into());
        Self {
            seat,
            badge,
            rank,
            arms,
            at,
            facing: (at - Terrain::fort_site(seat)).angle(),
            health: arms.full_health(),
            aim: None,
            load: None,
            recovery: Timer::default(),
            post: at,
            waypoint: at,
            replan: Timer::default(),
        }
    }

    /// The soldiers of `seat`.
    pub fn army(seat: Seat, world: &World<Forts>) -> impl Iterator<Item = (Id<Self>, &Self)> {
        world
            .all::<Self>()
            .filter(move |(_, soldier)| soldier.seat == seat)
    }

    /// The soldier that wears `badge`.
    pub fn wearing(badge: Badge, world: &World<Forts>) -> Option<(Id<Self>, &Self)> {
        world
            .all::<Self>()
            .find(|(_, soldier)| soldier.badge == badge)
    }

    /// The nearest soldier within `range` of `point` that is not of `seat`.
    pub(super) fn nearest_foe(
        seat: Seat,
        point: Vec2,
        range: Fx,
        world: &World<Forts>,
    ) -> Option<(Id<Self>, &Self)> {
        nearest(
            point,
            world
                .near::<Self>(point, range)
                .filter(|(_, other)| other.seat != seat),
        )
    }

    /// Whether `aim` can be pursued. An order with one that cannot is ignored.
    fn can_pursue(&self, aim: Aim, world: &World<Forts>) -> bool {
        match aim {
            Aim::Go(_) => true,
            _ if self.load.is_some() => false,
            Aim::Attack(badge) => {
                Self::wearing(badge, world).is_some_and(|(_, foe)| foe.seat != self.seat)
            }
            Aim::Raze(seat) => {
                seat != self.seat
                    && world
                        .of_seat::<Fort>(seat)
                        .is_some_and(|(_, fort)| fort.stands())
            }
            Aim::Fetch(relic) => world
                .get(relic)
                .is_some_and(|relic| relic.keeper != Keeper::Fort(self.seat)),
        }
    }

    fn listen(&mut self, terrain: &Terrain, world: &World<Forts>) {
        if let Some((aim, place)) =
            command::heard_by(self, world).filter(|&(aim, _)| self.can_pursue(aim, world))
        {
            (self.aim, self.replan) = (Some(aim), Timer::default());
            if let Aim::Go(tile) = aim {
                self.post = terrain.footing(
                    place_in_formation(Tile::at(tile.centre()).centre(), place),
                    self.at,
                );
            }
        }
        self.aim = self.aim.filter(|&aim| self.can_pursue(aim, world));
    }

    /// Does what can be done from here, and says where it must walk to do more.
    fn act(&mut self, cx: &mut Cx<Forts>) -> Option<Vec2> {
        let world = cx.world();
        if let Some(relic) = self.load
            && self.at.is_within(Terrain::fort_site(self.seat), Fort::YARD)
        {
            cx.send(relic, RelicNews::Delivered(self.seat));
            self.load = None;
        }
        let threat = || Self::nearest_foe(self.seat, self.at, ALERT, world);
        match self.aim {
            Some(Aim::Go(_)) if !self.at.is_within(self.post, SPACE / 2) => Some(self.post),
            Some(Aim::Go(_)) => self.aim.take().and(None),
            _ if self.load.is_some() => Some(Terrain::gate(self.seat).centre()),
            Some(Aim::Attack(badge)) => self.fight(Self::wearing(badge, world)?, cx),
            _ if let Some(foe) = threat() => self.fight(foe, cx),
            Some(Aim::Raze(seat)) => self.besiege(world.of_seat(seat)?, cx),
            Some(Aim::Fetch(relic)) => self.fetch(relic, cx),
            None => None,
        }
    }

    fn fight(&mut self, (id, foe): (Id<Self>, &Self), cx: &mut Cx<Forts>) -> Option<Vec2> {
        self.attack(foe.at, Fx::ZERO, cx, |damage, cx| {
            cx.send(id, SoldierNews::Wound(damage))
        })
    }

    fn besiege(&mut self, (id, fort): (Id<Fort>, &Fort), cx: &mut Cx<Forts>) -> Option<Vec2> {
        self.attack(fort.at(), Fort::RADIUS, cx, |damage, cx| {
            cx.send(id, FortNews::Damage(damage))
        })
    }

    fn attack(
        &mut self,
        target: Vec2,
        size: Fx,
        cx: &mut Cx<Forts>,
        hurt: impl FnOnce(u8, &mut Cx<Forts>),
    ) -> Option<Vec2> {
        let (range, damage, ticks) = self.arms.attack();
        if !self.at.is_within(target, range + size) {
            return Some(target);
        }
        self.facing = (target - self.at).angle();
        if !self.recovery.is_running() {
            self.recovery = Timer::ticks(ticks);
            hurt(damage, cx);
            cx.cue(match self.arms {
                Arms::Sword => Cue::Blow {
                    at: self.at.move_towards(target, fx!(0.7)),
                },
                Arms::Bow => Cue::Arrow {
                    from: self.at,
                    to: target,
                },
            });
        }
        None
    }

    /// Reaches for a relic that lies anywhere, and follows one that is carried, by friend or foe.
    fn fetch(&mut self, id: Id<Relic>, cx: &mut Cx<Forts>) -> Option<Vec2> {
        let relic = cx.get(id)?;
        let free = !matches!(relic.keeper, Keeper::Soldier(_));
        if !self
            .at
            .is_within(relic.at, if free { GRASP } else { SPACE * 3 })
        {
            return Some(relic.at);
        }
        if free {
            cx.send(id, RelicNews::Claimed(cx.id_of(self)));
        }
        None
    }

    fn stride_toward(&mut self, target: Vec2, terrain: &Terrain) -> Vec2 {
        if !self.replan.counting() || self.at.is_within(self.waypoint, SPEED * 2) {
            (self.waypoint, self.replan) = (terrain.waypoint(self.at, target), REPLAN);
        }
        if self.waypoint == self.at {
            // It is as near as the trees allow.
            self.aim = None;
            return Vec2::ZERO;
        }
        self.facing = (self.waypoint - self.at).angle();
        (self.waypoint - self.at).clamp_length(if self.load.is_some() {
            LADEN_SPEED
        } else {
            SPEED
        })
    }

    fn elbow_room(&self, cx: &mut Cx<Forts>) -> Vec2 {
        let crowd = cx
            .near::<Self>(self.at, SPACE)
            .map(|(_, other)| self.at - other.at);
        let mut chance = cx.chance();
        let pushes = crowd.map(|apart| match apart {
            Vec2::ZERO => chance.angle().direction() * SPEED,
            _ => (apart.normalize_or_zero() * SPACE - apart) / 4,
        });
        // Slightly sideways, so that two who meet head on pass each other.
        let push: Vec2 = pushes.sum();
        (push + push.perp() / 2).clamp_length(SPEED)
    }
}

impl Entity<Forts> for Soldier {
    type Message = SoldierNews;

    fn tick(&mut self, cx: &mut Cx<Forts>) {
        let Some((_, terrain)) = cx.single::<Terrain>().filter(|_| Referee::lets_play(cx)) else {
            return;
        };
        self.recovery.counting();
        self.listen(terrain, cx);
        let stride = match self.act(cx) {
            Some(target) => self.stride_toward(target, terrain),
            None => {
                self.replan = Timer::default();
                Vec2::ZERO
            }
        };
        self.at = terrain.slide(self.at, stride + self.elbow_room(cx));
    }

    fn receive(&mut self, news: &[SoldierNews], cx: &mut Cx<Forts>) {
        let mut change = 0;
        for &news in news {
            match news {
                SoldierNews::Wound(damage) => change -= i32::from(damage),
                SoldierNews::Tended => change += 3,
                SoldierNews::Granted(relic) => {
                    (self.load, self.aim, self.replan) = (Some(relic), None, Timer::default())
                }
                SoldierNews::Dismissed => return cx.despawn(),
            }
        }
        self.health =
            (i32::from(self.health) + change).clamp(0, self.arms.full_health().into()) as u8;
        if self.health == 0 {
            cx.cue(Cue::Fallen {
                at: self.at,
                seat: self.seat,
            });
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

fn place_in_formation(middle: Vec2, place: usize) -> Vec2 {
    let (right, up) = FORMATION[place % ARMY];
    middle + Vec2::from_ints(right, up)
}
