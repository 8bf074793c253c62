//! The race. Lengths are in metres, and z is up.

use instep::physics3d::{
    Body, Passed, Pedals, Physical, PhysicsPhase, Progress, Space, Spot, Track, Tuning, Vec3,
    Vehicle, places,
};
use instep::prelude::*;

const GRAVITY: Vec3 = Vec3::from_ints(0, 0, -15);
pub const COUNTDOWN_TICKS: u32 = 3 * SpeedwayGame::TICK_RATE;
/// From the winner's finish to the next race.
pub const ENDING_TICKS: u32 = 15 * SpeedwayGame::TICK_RATE;

pub struct SpeedwayGame;

#[derive(State)]
pub struct Settings {
    pub track: String,
    pub laps: u32,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            track: "hills".into(),
            laps: 3,
        }
    }
}

#[derive(State)]
pub struct Garage {
    pub tracks: Catalog<Track>,
    pub tuning: Tuning,
}

impl Assets for Garage {
    fn read(files: &Files) -> Result<Self, AssetError> {
        Ok(Self {
            tracks: Track::read_all(files, "tracks")?,
            tuning: Tuning::read(files, "car.toml")?,
        })
    }
}

#[derive(State)]
pub enum Cue {
    Start,
    Lap,
}

impl Game for SpeedwayGame {
    const NAME: &'static str = "speedway";
    const NETPLAY: Netplay = Netplay::new().with_seats(8);
    const FOLDER: Folder = asset::folder!("examples/speedway/assets");

    type Entities = (Referee, Car);
    type Input = Pad;
    type Cue = Cue;
    type Assets = Garage;
    type Settings = Settings;
    /// A name.
    type Player = String;

    fn check_settings(settings: &Settings, garage: &Garage) -> Result<(), String> {
        match garage.tracks.find(|track| track.is_called(&settings.track)) {
            None => Err(format!(
                "track must name a file in assets/tracks, and `{}` does not",
                settings.track
            )),
            Some(_) if settings.laps == 0 => Err("laps must be 1 or more".into()),
            Some(_) => Ok(()),
        }
    }

    fn start(cx: &mut Hook<Self>) {
        let track = cx
            .assets()
            .tracks
            .find(|track| track.is_called(&cx.settings().track));
        cx.spawn(Referee {
            track: track.unwrap_or_default(),
            clock: 0,
            ending: None,
        });
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        cx.spawn(Car::on_grid(seat, cx.world()));
    }

    fn tick(phases: &mut Phases<Self>) {
        phases.run(Referee::officiate);
        phases.run(Car::drive);
        phases.physics::<(Car,)>(&space(phases.world()));
        phases.run(Car::count_laps);
    }

    /// Keeps a lane beside the racing line, a little slower than is safe.
    fn bot(world: &World<Self>, seat: Seat, _: Tick) -> Pad {
        let Some((_, car)) = world.of_seat::<Car>(seat) else {
            return Pad::NEUTRAL;
        };
        let (track, speed) = (race(world).1, car.body.velocity.length());
        let (ahead, lane) = (
            car.progress.distance + 4 + speed / 3,
            Fx::from(seat.get() % 3) - 1,
        );
        let target = track.place(ahead, track.node_at(ahead).line / 2 + lane * fx!(2.2));
        let steer = car.vehicle.steer_towards(&car.body, target);
        let safe = track.safe_speed(ahead, &world.assets().tuning, &space(world)) * fx!(0.8);
        let pad = Pad::NEUTRAL.toward(Vec2::new(-steer, Fx::ZERO));
        match speed {
            _ if speed < Fx::ONE && steer.abs() == Fx::ONE => pad.with(Button::A).with(Button::C),
            _ if speed < safe => pad.with(Button::A),
            _ if speed > safe + 2 => pad.with(Button::B),
            _ => pad,
        }
    }
}

pub fn race(world: &World<SpeedwayGame>) -> (&Referee, &Track) {
    let (_, referee) = world.single::<Referee>().expect("`start` spawned it");
    (referee, &world.assets().tracks[referee.track])
}

fn space(world: &World<SpeedwayGame>) -> Space {
    Space::new()
        .with_gravity(GRAVITY)
        .with_terrain(race(world).1.terrain())
}

/// The leader first.
pub fn standings(world: &World<SpeedwayGame>) -> Vec<&Car> {
    places(world.all::<Car>().map(|(_, car)| car), |car| {
        (car.progress, car.finished)
    })
}

#[derive(State)]
pub struct Referee {
    track: Handle<Track>,
    /// Ticks since the countdown began.
    pub clock: u32,
    /// Runs once somebody has finished.
    ending: Option<Timer>,
}

impl Referee {
    fn officiate(&mut self, cx: &mut Cx<SpeedwayGame>) {
        self.clock += 1;
        if self.clock == COUNTDOWN_TICKS {
            cx.cue(Cue::Start);
        }
        if cx.all::<Car>().any(|(_, car)| car.finished.is_some()) {
            self.ending.get_or_insert(Timer::ticks(ENDING_TICKS));
        }
        if self.ending.as_mut().is_some_and(Timer::rings) {
            *self = Self {
                track: cx.assets().tracks.cycle(self.track, 1),
                clock: 0,
                ending: None,
            };
        }
    }
}

impl Entity<SpeedwayGame> for Referee {
    type Message = ();
}

#[derive(State)]
pub struct Car {
    pub seat: Seat,
    pub body: Body,
    pub vehicle: Vehicle,
    pub progress: Progress,
    /// Its time for the race, in ticks.
    pub finished: Option<u32>,
}

impl Car {
    fn on_grid(seat: Seat, world: &World<SpeedwayGame>) -> Self {
        let (track, tuning) = (race(world).1, &world.assets().tuning);
        let spot = track.grid(seat.get().into());
        let progress = Progress::new(track, spot.distance);
        Self {
            seat,
            body: tuning.body(spot),
            vehicle: Vehicle::new(tuning),
            progress,
            finished: None,
        }
    }

    fn drive(&mut self, cx: &mut Cx<SpeedwayGame>) {
        let ((referee, track), tuning, pad) =
            (race(cx.world()), &cx.assets().tuning, cx.input(self.seat));
        let is_racing = referee.clock >= COUNTDOWN_TICKS;
        if referee.clock == 0 {
            *self = Self::on_grid(self.seat, cx.world());
        } else if is_racing
            && (pad.pressed(Button::C) || track.is_lost(&self.progress, self.body.position))
        {
            self.return_to(track.return_point(&self.progress), tuning);
        }
        let pedal = |is_down: bool, trigger: Fx| if is_down { Fx::ONE } else { trigger };
        let gas = pedal(
            pad.down(Button::A) || pad.stick().y > Fx::HALF,
            pad.right_trigger(),
        );
        let back = pedal(
            pad.down(Button::B) || pad.stick().y < -Fx::HALF,
            pad.left_trigger(),
        );
        let is_rolling = self.body.velocity.dot(self.body.rotation.forward()) > Fx::ONE;
        let (throttle, brake) = match (is_racing, is_rolling) {
            (false, _) => (Fx::ZERO, Fx::ONE),
            (true, false) => (gas - back, Fx::ZERO),
            (true, true) => (gas, back),
        };
        let pedals = Pedals {
            steer: -pad.stick().x,
            throttle,
            brake,
            drift: pad.down(Button::D),
            ..Pedals::default()
        };
        (self.vehicle).drive(
            &mut self.body,
            tuning,
            pedals,
            &space(cx.world()),
            SpeedwayGame::TICK_RATE,
        );
    }

    fn return_to(&mut self, spot: Spot, tuning: &Tuning) {
        (self.body, self.vehicle) = (tuning.body(spot), Vehicle::new(tuning));
    }

    fn count_laps(&mut self, cx: &mut Cx<SpeedwayGame>) {
        let (referee, track) = race(cx.world());
        if let Some(Passed::Lap(lap)) = self.progress.update(track, self.body.position) {
            cx.cue(Cue::Lap);
            if lap == cx.settings().laps {
                self.finished = Some(referee.clock - COUNTDOWN_TICKS);
            }
        }
    }
}

impl Entity<SpeedwayGame> for Car {
    type Message = ();

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Physical<SpeedwayGame> for Car {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }
}
