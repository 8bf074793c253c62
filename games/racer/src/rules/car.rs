//! A player's car.

use instep::physics::{Body, Layers, Physical, Shape, Touch};
use instep::prelude::*;

use super::handling::Commands;
use super::{
    Cue, Drive, LOOSE, PatchKind, Progress, Racer, Referee, Stage, Surface, Track, bot, race,
};

const ROW_SPACING: Fx = fx!(4);
const PATCH_BOOST_TICKS: u32 = 45;
/// A car that has just been put on the road passes through others for this long.
const GHOST_TICKS: u32 = 120;
/// A car that gets nowhere on the gas for this long is put back on the road.
const STUCK_TICKS: u8 = 120;
/// Changes of speed in a collision: the least that is heard, and the least that ends a drift.
const AUDIBLE_JOLT: Fx = fx!(0.25);
const SPOILING_JOLT: Fx = fx!(6);

/// A player's car.
#[derive(State, Clone, Debug)]
pub struct Car {
    /// Whose it is.
    pub seat: Seat,
    /// Its x axis points forward.
    pub body: Body,
    /// Its wheel, pedals, drift and boost.
    pub drive: Drive,
    /// How far it has come.
    pub progress: Progress,
    /// What it is on.
    pub surface: Surface,
    ghost: Timer,
    stuck_ticks: u8,
}

impl Car {
    fn new(seat: Seat, progress: Progress, left: Fx, track: &Track) -> Self {
        let body = Body::new(
            Shape::capsule(fx!(2.2), Fx::ONE),
            track.place(progress.distance, left),
        )
        .with_angle(track.node_at(progress.distance).forward.angle())
        .with_density(fx!(130))
        .with_friction(fx!(0.2))
        .with_bounciness(fx!(0.3))
        .with_layers(LOOSE);
        let (drive, ghost) = (Drive::default(), Timer::default());
        Self {
            seat,
            body,
            drive,
            progress,
            surface: Surface::Asphalt,
            ghost,
            stuck_ticks: 0,
        }
    }

    /// The first to have come starts at the back.
    fn on_grid(seat: Seat, track: &Track, world: &World<Racer>) -> Self {
        let row = world.seats().filter(|&other| other > seat).count() as i32;
        let left = if row % 2 == 0 { fx!(2.8) } else { fx!(-2.8) };
        Self::new(
            seat,
            Progress::on_grid(-ROW_SPACING * (row + 1)),
            left,
            track,
        )
    }

    /// One who joins a race that is on drives at once, from just behind the last car.
    pub(super) fn entering(
        seat: Seat,
        referee: &Referee,
        track: &Track,
        world: &World<Racer>,
    ) -> Self {
        if matches!(referee.stage, Stage::Countdown(_)) {
            return Self::on_grid(seat, track, world);
        }
        let present = world
            .all::<Car>()
            .filter(|(_, car)| world.presence(car.seat) == Presence::Playing);
        let last = present
            .map(|(_, car)| car.progress.distance)
            .min()
            .unwrap_or_default();
        let last_lap = track.length * (i32::from(world.settings().laps) - 1);
        let progress = Progress::joining((last - 12).min(last_lap + track.length / 2), track);
        let mut car = Self::new(seat, progress, Fx::ZERO, track);
        car.set_rolling();
        car
    }

    fn set_rolling(&mut self) {
        self.body.velocity = self.body.angle.direction() * 8;
        self.ghost = Timer::ticks(GHOST_TICKS);
    }

    /// Whether it passes through other cars and obstacles.
    pub fn is_ghost(&self) -> bool {
        !self.body.collides_with.overlaps(LOOSE)
    }

    fn race(&mut self, pad: Pad, track: &Track, cx: &mut Cx<'_, Racer>) {
        let was_boosting = self.drive.is_boosting();
        self.surface = track.surface(self.progress.distance, self.body.position);
        self.drive.run(&mut self.body, pad.into(), self.surface);
        if track.patch_at(self.body.position) == Some(PatchKind::Boost) {
            self.drive.boost_for(PATCH_BOOST_TICKS);
        }
        if self.drive.is_boosting() && !was_boosting {
            cx.cue(Cue::Boost);
        }
        let straining = self.drive.pedal > Fx::HALF && self.body.velocity.length() < fx!(3);
        self.stuck_ticks = if straining {
            self.stuck_ticks.saturating_add(1)
        } else {
            0
        };
        if self.stuck_ticks >= STUCK_TICKS || cx.input(self.seat).pressed(Button::Start) {
            self.rescue(track);
            cx.cue(Cue::Rescue);
        }
    }

    /// Puts it on the centre line, a little way back, so that this is never a short cut.
    fn rescue(&mut self, track: &Track) {
        self.progress.distance -= 5;
        self.body.position = track.place(self.progress.distance, Fx::ZERO);
        self.body.angle = track.node_at(self.progress.distance).forward.angle();
        (self.body.spin, self.stuck_ticks) = (Fx::ZERO, 0);
        self.drive.lose_drift();
        self.set_rolling();
    }

    /// The phase after the physics: notes how far the car has come.
    pub(super) fn follow_track(&mut self, cx: &mut Cx<'_, Racer>) {
        let Some((referee, track)) = race(cx.world()) else {
            return;
        };
        if matches!(referee.stage, Stage::Countdown(_)) {
            // This keeps the grid in order as players come and go.
            *self = Self {
                drive: self.drive.parked(),
                ..Self::on_grid(self.seat, track, cx.world())
            };
            return;
        }
        self.progress.distance = track.follow(self.progress.distance, self.body.position);
        if matches!(referee.stage, Stage::Racing(_))
            && let Some(cue) = self.progress.pass(track, cx.settings().laps, referee.clock)
        {
            cx.cue(cue);
        }
    }
}

impl Entity<Racer> for Car {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Racer>) {
        let Some((referee, track)) = race(cx.world()) else {
            return;
        };
        let pad = *cx.input(self.seat);
        let done = self.progress.finished.is_some();
        match referee.stage {
            Stage::Countdown(_) => self.drive.take(Commands::from(pad)),
            Stage::Racing(_) if !done => self.race(pad, track, cx),
            _ => self.race(bot::cruise(self, track), track, cx),
        }
        let away = cx.presence(self.seat) != Presence::Playing;
        let lining_up = matches!(referee.stage, Stage::Countdown(_));
        let ghost = self.ghost.counting() || done || away || lining_up;
        self.body.collides_with = if ghost { !LOOSE } else { Layers::ALL };
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.body.position)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Physical<Racer> for Car {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, cx: &mut Cx<'_, Racer>) {
        let jolt = touch.impulse / self.body.mass();
        if jolt >= SPOILING_JOLT {
            self.drive.lose_drift();
        }
        if jolt >= AUDIBLE_JOLT {
            cx.cue(Cue::Crash {
                at: touch.point,
                jolt,
            });
        }
    }
}
