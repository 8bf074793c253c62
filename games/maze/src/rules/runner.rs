//! A player's body.

use instep::prelude::*;

use super::{Bolt, Cell, Cue, Labyrinth, Maze, Side};

const SPEED: Fx = fx!(0.045);
/// The share of the gap to the wanted velocity that closes in a tick.
const AGILITY: Fx = fx!(0.25);
const TURN: Angle = Angle::degrees(3);
const RESPAWN: Timer = Timer::ticks(150);
const GRACE: Timer = Timer::ticks(90);
/// How far from its nearest rival a runner would like to enter: out of sight, but soon met.
const ENTRY_DISTANCE: Fx = fx!(5);

/// A player's body.
#[derive(State, Clone, Copy, Debug)]
pub struct Runner {
    /// Whose it is.
    pub seat: Seat,
    /// Where it is.
    pub at: Vec2,
    /// How far it moved on the last tick.
    pub velocity: Vec2,
    /// Where it looks.
    pub heading: Angle,
    /// The side of its cell that it came in by.
    pub came_from: Side,
    /// Hits that it can still take. With none it is down.
    pub shields: u8,
    /// Rivals downed.
    pub score: u32,
    /// Times it was downed.
    pub falls: u32,
    /// Runs until it can fire again.
    pub reload: Timer,
    /// Runs while it is down.
    pub respawn: Timer,
    /// Runs while it has just entered and cannot be hit.
    pub grace: Timer,
}

/// What happens to a runner.
#[derive(State, Clone, Copy, Debug)]
pub enum News {
    /// A bolt has struck it.
    Struck { by: Seat },
    /// One of its bolts has downed a rival.
    Scored,
}

impl Runner {
    /// How far it keeps from walls, and how near a bolt must come.
    pub const RADIUS: Fx = fx!(0.26);
    /// The hits that it takes to down one.
    pub const SHIELDS: u8 = 3;
    /// The wait between two shots.
    pub const RELOAD: Timer = Timer::ticks(18);

    pub(super) fn enter(seat: Seat, cx: &mut Cx<Maze>) -> Self {
        let (at, facing) = entrance(cx).unwrap_or((Vec2::ZERO, Side::East));
        cx.cue(Cue::Entered { at, seat });
        Self {
            seat,
            at,
            velocity: Vec2::ZERO,
            heading: facing.heading(),
            came_from: facing.opposite(),
            shields: Self::SHIELDS,
            score: 0,
            falls: 0,
            reload: Timer::default(),
            respawn: Timer::default(),
            grace: GRACE,
        }
    }

    /// Whether bolts strike it. They pass through one that is down, new, or whose player is away.
    pub fn is_target(&self, world: &World<Maze>) -> bool {
        self.shields > 0
            && !self.grace.is_running()
            && world.presence(self.seat) == Presence::Playing
    }

    fn walk(&mut self, pad: Pad, labyrinth: &Labyrinth) {
        let held =
            |buttons: [Button; 2]| i32::from(buttons.into_iter().any(|button| pad.down(button)));
        let leftward = held([Button::B, Button::L]) - held([Button::C, Button::R]);
        let stick = pad.stick();
        self.heading -= TURN * stick.x;
        let pace = if leftward == 0 {
            SPEED
        } else {
            SPEED * fx!(0.75)
        };
        let wanted = Vec2::new(stick.y, leftward.into()).rotate(self.heading) * pace;
        let from = self.at;
        self.at = labyrinth.slide(from, self.velocity.lerp(wanted, AGILITY), Self::RADIUS);
        self.velocity = self.at - from;
        let (before, now) = (Cell::at(from), Cell::at(self.at));
        if before != now {
            let entry = Side::ALL
                .into_iter()
                .find(|&side| now.beyond(side) == before);
            self.came_from = entry.unwrap_or(self.came_from);
        }
    }

    fn fall(&mut self, strikes: impl Iterator<Item = Seat>, cx: &mut Cx<Maze>) {
        (self.respawn, self.velocity) = (RESPAWN, Vec2::ZERO);
        self.falls = self.falls.saturating_add(1);
        // All who strike on the last tick score, so that no seat has an edge.
        let mut scorers: Vec<Seat> = strikes.collect();
        scorers.sort_unstable();
        scorers.dedup();
        for by in scorers {
            cx.cue(Cue::Downed {
                at: self.at,
                victim: self.seat,
                by,
            });
            if let Some((scorer, _)) = cx.of_seat::<Runner>(by) {
                cx.send(scorer, News::Scored);
            }
        }
    }
}

impl Entity<Maze> for Runner {
    type Message = News;

    fn tick(&mut self, cx: &mut Cx<Maze>) {
        if self.shields == 0 {
            if !self.respawn.counting() {
                *self = Self {
                    score: self.score,
                    falls: self.falls,
                    ..Self::enter(self.seat, cx)
                };
            }
            return;
        }
        let Some((_, labyrinth)) = cx.single::<Labyrinth>() else {
            return;
        };
        let pad = *cx.input(self.seat);
        self.grace.counting();
        self.walk(pad, labyrinth);
        if !self.reload.counting() && pad.down(Button::A) {
            (self.reload, self.grace) = (Self::RELOAD, Timer::default());
            cx.spawn(Bolt::fired_by(self));
            cx.cue(Cue::Shot { at: self.at });
        }
    }

    fn receive(&mut self, news: &[News], cx: &mut Cx<Maze>) {
        let strikes = news.iter().filter_map(|news| match news {
            News::Struck { by } => Some(*by),
            News::Scored => None,
        });
        let was_up = self.shields > 0;
        for news in news {
            match *news {
                News::Scored => self.score = self.score.saturating_add(1),
                News::Struck { by } => {
                    self.shields = self.shields.saturating_sub(1);
                    cx.cue(Cue::Hit {
                        at: self.at,
                        victim: self.seat,
                        by,
                    });
                }
            }
        }
        if was_up && self.shields == 0 {
            self.fall(strikes, cx);
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

/// The best of a few random cells to enter at, and an open side of it to face.
fn entrance(cx: &mut Cx<Maze>) -> Option<(Vec2, Side)> {
    let (_, labyrinth) = cx.single::<Labyrinth>()?;
    let mut chance = cx.chance();
    let candidates = [(); 6].map(|()| labyrinth.any_cell(&mut chance));
    let cell = candidates.into_iter().min_by_key(|cell| {
        let rivals = cx
            .others::<Runner>()
            .map(|(_, rival)| (rival.at - cell.centre()).length_squared());
        rivals
            .min()
            .map(|nearest| (nearest.sqrt() - ENTRY_DISTANCE).abs())
    })?;
    let view = |side: Side| {
        let corridor = std::iter::successors(Some(cell), |cell| Some(cell.beyond(side)));
        corridor
            .take_while(|&cell| labyrinth.lets_out(cell, side))
            .count()
    };
    Some((
        cell.centre(),
        Side::ALL.into_iter().max_by_key(|&side| view(side))?,
    ))
}
