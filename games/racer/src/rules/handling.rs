//! How a car drives: an arcade model that sets the body's velocity and spin, and leaves
//! collisions to the physics.

use instep::physics::Body;
use instep::prelude::*;

use super::{Racer, Surface};

const TICK: Fx = Fx::ratio(1, Racer::TICK_RATE as i32);
const TOP_SPEED: Fx = fx!(38);
const BOOST_SPEED: Fx = fx!(51);
const REVERSE_SPEED: Fx = fx!(12);
/// From a standstill, in metres a second squared. It fades toward the top speed.
const ENGINE: Fx = fx!(27);
const BOOST_ENGINE: Fx = fx!(110);
const BRAKES: Fx = fx!(36);
const COASTING: Fx = fx!(5);
/// The tightest circle, at a crawl.
const TURNING_RADIUS: Fx = fx!(5);
/// How far the wheel turns in a tick, so that keys steer smoothly too.
const STEERING_RATE: Fx = fx!(0.14);
const SLOWEST_DRIFT: Fx = fx!(13);
/// In a drift the car turns at this rate, plus or minus the range as the driver steers in or out.
const DRIFT_TURN: Fx = fx!(1.15);
const DRIFT_RANGE: Fx = fx!(0.9);
/// The share of sideways speed that the tyres take in a tick.
const GRIP: Fx = fx!(0.17);
const DRIFT_GRIP: Fx = fx!(0.052);
/// Of the speed that grip takes, this much comes back as forward speed.
const CARRY: Fx = fx!(0.8);
/// A full tank, in ticks of boost.
const TANK: u16 = 150;

/// What a driver asks of the car.
#[derive(Clone, Copy, Default)]
pub(super) struct Commands {
    /// From −1 to 1, positive to the left.
    pub steer: Fx,
    pub gas: Fx,
    pub brake: Fx,
    pub drift: bool,
    pub boost: bool,
}

impl From<Pad> for Commands {
    fn from(pad: Pad) -> Self {
        let pedal = |pressed: bool, trigger: Fx| if pressed { Fx::ONE } else { trigger };
        let drift = pad.down(Button::D) || pad.down(Button::R);
        let gas = pedal(
            pad.down(Button::A) || pad.direction().1 > 0,
            pad.right_trigger(),
        );
        // A thumb that steers often drags the stick down, so that brakes only off the gas.
        let held_back = pad.down(Button::B) && !drift || pad.direction().1 < 0 && gas == Fx::ZERO;
        let brake = pedal(held_back, pad.left_trigger());
        Self {
            steer: -pad.stick().x,
            gas,
            brake,
            drift,
            boost: pad.down(Button::C),
        }
    }
}

/// How long a drift has been held, which decides the boost at its end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Charge {
    /// Not long enough.
    None,
    /// A short boost.
    Warm,
    /// A long boost.
    Hot,
}

/// The moving parts of a car.
#[derive(State, Clone, Copy, Debug, Default)]
pub struct Drive {
    /// Where the wheel is, from −1 to 1, positive to the left.
    pub steer: Fx,
    /// From −1, braking, to 1, flat out.
    pub pedal: Fx,
    /// 1 in a drift to the left, −1 to the right, 0 in none.
    pub drift: i8,
    drift_ticks: u16,
    boost: Timer,
    tank: u16,
}

impl Surface {
    /// The shares of full grip and of the top speed that it allows.
    fn grip_and_pace(self) -> (Fx, Fx) {
        match self {
            Self::Asphalt => (Fx::ONE, Fx::ONE),
            Self::Dirt => (fx!(0.6), fx!(0.92)),
            Self::Wet => (fx!(0.5), Fx::ONE),
            Self::Verge => (fx!(0.7), fx!(0.5)),
            Self::Oil => (fx!(0.04), Fx::ONE),
        }
    }
}

impl Drive {
    /// Whether the car is boosting.
    pub fn is_boosting(&self) -> bool {
        self.boost.is_running()
    }

    /// How full the boost tank is, from 0 to 1. Drifting fills it.
    pub fn tank(&self) -> Fx {
        Fx::ratio(self.tank.min(TANK).into(), TANK.into())
    }

    /// What letting go of the drift would give.
    pub fn charge(&self) -> Charge {
        match self.drift_ticks {
            0..40 => Charge::None,
            40..90 => Charge::Warm,
            _ => Charge::Hot,
        }
    }

    pub(super) fn boost_for(&mut self, ticks: u32) {
        self.boost = Timer::ticks(ticks.max(self.boost.remaining()));
    }

    /// Ends a drift with nothing to show for it.
    pub(super) fn lose_drift(&mut self) {
        (self.drift, self.drift_ticks) = (0, 0);
    }

    /// As on the grid: only the wheel and the pedals are left of it.
    pub(super) fn parked(self) -> Self {
        Self {
            steer: self.steer,
            pedal: self.pedal,
            tank: TANK / 3,
            ..Self::default()
        }
    }

    /// Moves the wheel and the pedals, which is all that a car on the grid can do.
    pub(super) fn take(&mut self, commands: Commands) {
        self.steer = self.steer.move_towards(commands.steer, STEERING_RATE);
        self.pedal = if commands.brake > Fx::ZERO {
            -commands.brake
        } else {
            commands.gas
        };
    }

    pub(super) fn run(&mut self, body: &mut Body, commands: Commands, surface: Surface) {
        let forward = body.angle.direction();
        let (ahead, sideways) = (forward.dot(body.velocity), forward.cross(body.velocity));
        let (grip, pace) = surface.grip_and_pace();
        self.take(commands);
        self.boost.counting();
        self.keep_drift(commands, body.velocity.length(), surface);
        if commands.boost && self.tank > 0 {
            self.tank -= 1;
            self.boost_for(2);
        }
        body.spin = body
            .spin
            .lerp(self.turn_rate(ahead), fx!(0.06) + fx!(0.14) * grip);

        let hold = if self.drift == 0 {
            GRIP * grip
        } else {
            DRIFT_GRIP * grip.sqrt()
        };
        let slide = sideways * (1 - hold);
        let lost = body.velocity.length() - Vec2::new(ahead, slide).length();
        // A car that is shoved sideways must not shoot forward.
        let carried = if ahead > sideways.abs() {
            lost * CARRY
        } else {
            Fx::ZERO
        };
        let ahead = self.driven(ahead + carried, body.velocity.length(), pace);
        body.velocity = forward * ahead + forward.perp() * slide;
    }

    fn keep_drift(&mut self, commands: Commands, speed: Fx, surface: Surface) {
        if speed < SLOWEST_DRIFT {
            self.lose_drift();
        } else if !commands.drift {
            match self.charge() {
                Charge::None => {}
                Charge::Warm => self.boost_for(24),
                Charge::Hot => self.boost_for(54),
            }
            self.lose_drift();
        } else if self.drift == 0 && commands.steer.abs() > fx!(0.3) {
            self.drift = commands.steer.signum().to_int() as i8;
        } else if self.drift != 0 && surface != Surface::Verge {
            self.drift_ticks = self.drift_ticks.saturating_add(1);
            self.tank = self
                .tank
                .saturating_add(u16::from(self.drift_ticks.is_multiple_of(3)))
                .min(TANK);
        }
    }

    /// In radians a second. Grip turns less the faster the car goes, so fast bends need a drift.
    fn turn_rate(&self, ahead: Fx) -> Fx {
        if self.drift != 0 {
            return DRIFT_TURN * i32::from(self.drift) + DRIFT_RANGE * self.steer;
        }
        let most = (fx!(2.1) - ahead.abs() / 40).max(Fx::ONE);
        self.steer * (ahead / TURNING_RADIUS).clamp(-most, most)
    }

    /// The forward speed after a tick of the engine or the brakes.
    fn driven(&self, ahead: Fx, speed: Fx, pace: Fx) -> Fx {
        let speed = if ahead < Fx::ZERO { ahead } else { speed };
        if self.is_boosting() && self.pedal >= Fx::ZERO {
            return ahead + BOOST_ENGINE * (1 - speed / BOOST_SPEED) * TICK;
        }
        let headroom = 1 - speed * speed.abs() / (TOP_SPEED * TOP_SPEED * pace * pace);
        if self.pedal < Fx::ZERO {
            let force = if ahead > Fx::ZERO { BRAKES } else { ENGINE / 2 };
            ahead.move_towards(-REVERSE_SPEED * pace, force * -self.pedal * TICK)
        } else if headroom < Fx::ZERO {
            ahead + ENGINE * headroom.max(-Fx::ONE) * TICK
        } else {
            let coasted = ahead.move_towards(Fx::ZERO, COASTING * (1 - self.pedal) * TICK);
            coasted + ENGINE * self.pedal * headroom * TICK
        }
    }
}
