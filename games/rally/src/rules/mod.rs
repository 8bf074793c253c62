//! The rules of the race. Lengths are in metres and speeds in metres a second.
//!
//! | Module | Holds |
//! |---|---|
//! | `car` | a car: its driver's commands, drifts and boosts, and its return to the road |
//! | `times` | laps and sectors |
//! | `referee` | the countdown, the standings and the results |
//! | `bot` | a driver |

mod bot;
mod car;
mod referee;
#[cfg(test)]
mod tests;
mod times;

pub use car::Car;
use instep::physics3d::{PhysicsPhase, Space, Track, Tuning, Vec3};
use instep::prelude::*;
pub use referee::{Referee, Stage, Standing, standings};
pub use times::Times;

/// Half as much again as the Earth's, so that jumps are short and bends quick.
const GRAVITY: Vec3 = Vec3::from_ints(0, 0, -15);
const MOST_LAPS: u8 = 20;

/// The game.
pub struct Rally;

/// What the founder of a room chooses.
#[derive(State, Clone, Debug)]
pub struct Settings {
    /// The name of the first track's file. Each later race is on the next.
    pub track: String,
    /// How many laps a race has.
    pub laps: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            track: "parkland".into(),
            laps: 3,
        }
    }
}

/// What a player brings along.
#[derive(State, Clone, Debug, Default)]
pub struct Driver {
    /// Shown above the car and in the standings.
    pub name: String,
}

/// The game's assets.
#[derive(State)]
pub struct Garage {
    /// In order of name.
    pub tracks: Catalog<Track>,
    /// Everybody drives the same car.
    pub tuning: Tuning,
}

impl Assets for Garage {
    fn read(files: &Files) -> Result<Self, AssetError> {
        Ok(Self {
            tracks: Track::read_all(files, "tracks")?,
            tuning: Tuning::read(files, "cars/rally.toml")?,
        })
    }
}

/// Sounds, sparks and announcements.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// The countdown has this many seconds left; 0 is the start.
    Count(u8),
    /// A car has hit something.
    Crash {
        /// Where.
        at: Vec3,
        /// By how much it changed the car's speed.
        jolt: Fx,
    },
    /// A car has come down from a jump.
    Land {
        /// How fast it was falling.
        jolt: Fx,
    },
    /// A car has begun a boost.
    Boost,
    /// A car has changed up.
    Shift,
    /// A car has ended a sector, but for a lap's last.
    Sector {
        /// Which, from 0.
        index: u8,
        /// How long it took.
        ticks: u32,
        /// Whether the car has never been quicker there.
        is_best: bool,
    },
    /// A car has ended a lap, and has more to go.
    Lap {
        /// How long it took.
        ticks: u32,
        /// Whether it is the car's quickest.
        is_best: bool,
    },
    /// A car has finished.
    Finish,
    /// A car was put back on the road.
    Rescue,
}

impl Game for Rally {
    const NAME: &'static str = "rally";
    const NETPLAY: Netplay = Netplay::new().with_seats(12).with_send_period(2);
    const FOLDER: Folder = asset::folder!(
        "assets",
        "cars/rally.toml",
        "tracks/alpine.toml",
        "tracks/canyon.toml",
        "tracks/parkland.toml",
        "models/balloon.glb",
        "models/board.glb",
        "models/car.glb",
        "models/grain.png",
        "sounds/crash.wav",
        "sounds/engine.wav",
        "sounds/gravel.wav",
        "sounds/land.wav",
        "sounds/shift.wav",
        "sounds/squeal.wav"
    );

    type Entities = (Referee, Car);
    type Input = Pad;
    type Cue = Cue;
    type Assets = Garage;
    type Settings = Settings;
    type Player = Driver;

    fn start(cx: &mut Hook<'_, Self>) {
        let track = cx
            .assets()
            .tracks
            .find(|track| track.is_called(&cx.settings().track));
        let referee = Referee::call_race(track.unwrap_or_default());
        cx.spawn(referee);
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        if let Some((referee, track)) = race(cx.world()) {
            let car = Car::entering(seat, referee, track, cx.world());
            cx.spawn(car);
        }
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        phases.run(Referee::officiate);
        phases.run(Car::drive);
        phases.physics::<(Car,)>(&space(phases.world()));
        phases.run(Car::follow_track);
    }

    fn check_settings(settings: &Settings, garage: &Garage) -> Result<(), String> {
        if !(1..=MOST_LAPS).contains(&settings.laps) {
            return Err(format!(
                "laps must be from 1 to {MOST_LAPS}, not {}",
                settings.laps
            ));
        } else if garage
            .tracks
            .find(|track| track.is_called(&settings.track))
            .is_none()
        {
            let names = Vec::from_iter(garage.tracks.iter().map(|(_, track)| track.name()));
            return Err(format!(
                "track must be {}, not `{}`",
                names.join(" or "),
                settings.track
            ));
        }
        Ok(())
    }

    fn bot(world: &World<Self>, seat: Seat, _: Tick) -> Pad {
        match (world.of_seat::<Car>(seat), race(world)) {
            (Some((_, car)), Some((_, track))) => bot::drive(car, track, world),
            _ => Pad::NEUTRAL,
        }
    }
}

/// The referee, and the track of the race that is on.
pub fn race(world: &World<Rally>) -> Option<(&Referee, &Track)> {
    let (_, referee) = world.single::<Referee>()?;
    Some((referee, &world.assets().tracks[referee.track]))
}

/// The surroundings of the cars.
pub fn space(world: &World<Rally>) -> Space {
    let space = Space::new().with_gravity(GRAVITY);
    match race(world) {
        Some((_, track)) => space.with_terrain(track.terrain()),
        None => space,
    }
}
