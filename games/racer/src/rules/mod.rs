//! The rules of the race. Lengths are in metres and speeds in metres a second.
//!
//! | Module | Holds |
//! |---|---|
//! | `track_file`, `track` | a track as it is written, and as it is driven |
//! | `car`, `handling`, `progress` | a car, how it drives, and how far it has come |
//! | `obstacle` | cones, barrels and crates |
//! | `referee` | the countdown, the standings and the results |
//! | `bot` | a driver |

mod bot;
mod car;
mod handling;
mod obstacle;
mod progress;
mod referee;
#[cfg(test)]
mod tests;
mod track;
mod track_file;

pub use car::Car;
pub use handling::{Charge, Drive};
use instep::physics::{Layers, PhysicsPhase, Space};
use instep::prelude::*;
pub use obstacle::{Obstacle, ObstacleKind};
pub use progress::Progress;
pub use referee::{Referee, Stage, Standing, standings};
pub use track::{Node, Patch, PatchKind, Scenery, Surface, Track};

/// Walls are on the default layer, and all that moves is on this one.
const LOOSE: Layers = Layers::only(1);
const MOST_LAPS: u8 = 20;

/// The game.
pub struct Racer;

/// What the founder of a room chooses.
#[derive(State, Clone, Debug)]
pub struct Settings {
    /// The name of the first track. Each later race is on the next.
    pub track: String,
    /// How many laps a race has.
    pub laps: u8,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            track: "meadow".into(),
            laps: 4,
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
pub struct Tracks(pub Catalog<Track>);

impl Assets for Tracks {
    fn read(files: &Files) -> Result<Self, AssetError> {
        let own = ["tracks/meadow.toml", "tracks/harbour.toml"];
        let paths = files.matching_after(&own, "tracks/", ".toml");
        let tracks = paths
            .into_iter()
            .map(|path| Track::parse(path, files.get(path)?));
        tracks.collect::<Result<_, _>>().map(Self)
    }
}

impl Tracks {
    fn named(&self, name: &str) -> Option<Handle<Track>> {
        let name = name.trim().to_lowercase();
        self.0.find(|track| track.name.to_lowercase() == name)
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
        at: Vec2,
        /// By how much it changed the car's speed.
        jolt: Fx,
    },
    /// A car has begun a boost.
    Boost,
    /// A car has passed a checkpoint, this many ticks into its lap.
    Checkpoint(u32),
    /// A car has ended a lap of this many ticks, and has more to go.
    Lap(u32),
    /// A car has finished.
    Finish,
    /// A car was put back on the road.
    Rescue,
}

impl Game for Racer {
    const NAME: &'static str = "racer";
    const NETPLAY: Netplay = Netplay::new().with_seats(8).with_send_period(2);
    const FOLDER: Folder = asset::folder!("assets", "tracks/meadow.toml", "tracks/harbour.toml");

    type Entities = (Referee, Car, Obstacle);
    type Input = Pad;
    type Cue = Cue;
    type Assets = Tracks;
    type Settings = Settings;
    type Player = Driver;

    fn start(cx: &mut Hook<'_, Self>) {
        let track = cx
            .assets()
            .named(&cx.settings().track)
            .unwrap_or(Handle::FIRST);
        let referee = Referee::call_race(track, cx);
        cx.spawn(referee);
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        if let Some((referee, track)) = race(cx.world()) {
            let car = Car::entering(seat, referee, track, cx.world());
            cx.spawn(car);
        }
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        phases.tick_all();
        phases.physics::<(Car, Obstacle)>(&space(phases.world()));
        phases.run(Car::follow_track);
    }

    fn check_settings(settings: &Settings, tracks: &Tracks) -> Result<(), String> {
        if !(1..=MOST_LAPS).contains(&settings.laps) {
            return Err(format!(
                "laps must be from 1 to {MOST_LAPS}, not {}",
                settings.laps
            ));
        }
        let names: Vec<_> = tracks
            .0
            .iter()
            .map(|(_, track)| track.name.to_lowercase())
            .collect();
        let unknown = || {
            format!(
                "track must be {}, not `{}`",
                names.join(" or "),
                settings.track
            )
        };
        tracks.named(&settings.track).map(drop).ok_or_else(unknown)
    }

    fn bot(world: &World<Self>, seat: Seat, _: Tick) -> Pad {
        match (world.of_seat::<Car>(seat), race(world)) {
            (Some((_, car)), Some((_, track))) => bot::drive(car, track, world),
            _ => Pad::NEUTRAL,
        }
    }
}

/// The referee, and the track of the race that is on.
pub fn race(world: &World<Racer>) -> Option<(&Referee, &Track)> {
    let (_, referee) = world.single::<Referee>()?;
    Some((referee, &world.assets().0[referee.track]))
}

/// The surroundings of the cars: the walls of the track, seen from above, so with no gravity.
pub fn space(world: &World<Racer>) -> Space {
    race(world).map_or(Space::new(), |(_, track)| {
        Space::new().with_terrain(&track.walls)
    })
}
