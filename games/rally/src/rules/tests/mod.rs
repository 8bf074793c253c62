mod circuits;
mod online;
mod races;

use instep::prelude::*;

use super::{Garage, Rally, Settings};

/// A race of so many `cars` on a track among `files`, with the countdown over.
fn race_on(files: &Files, track: &str, cars: u8, laps: u8) -> Scenario<Rally> {
    let settings = Settings {
        track: track.into(),
        laps,
    };
    let garage = Garage::read(files).unwrap();
    Rally::check_settings(&settings, &garage).unwrap();
    let mut race = Scenario::<Rally>::with_assets(garage)
        .with_settings(settings)
        .with_players(cars);
    race.run(240);
    race
}

fn own_files() -> Files {
    Rally::FOLDER.built_in()
}
