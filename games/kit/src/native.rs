//! A native program starts at its command line.

use std::process::ExitCode;

use instep_peer::Games;

macro_rules! template {
    ($example:literal: $($path:literal)*) => {
        &[$(($path, include_bytes!(concat!("../examples/", $example, "/", $path)))),*]
    };
}

const FIGHTER: &[(&str, &[u8])] = template!["dojo":
    "main.rs" "rules.rs" "view.rs" "menus.rs" "tests.rs"
    "assets/stage.tmx" "assets/tiles.png" "assets/palette.png"
    "assets/fighters/ember.toml" "assets/fighters/ember.aseprite"
    "assets/fighters/moss.toml" "assets/fighters/moss.aseprite"
    "assets/sounds/swing.wav" "assets/sounds/hit.wav" "assets/sounds/block.wav" "assets/sounds/gong.ogg"
    "assets/sounds/click.wav" "assets/sounds/music.ogg"
];

const RACER: &[(&str, &[u8])] = template!["speedway":
    "main.rs" "rules.rs" "view.rs" "tests.rs"
    "assets/car.toml" "assets/car.glb" "assets/engine.wav" "assets/tracks/hills.toml"
];

pub fn run(games: Games, source: &'static [(&'static str, &'static [u8])]) -> ExitCode {
    instep_cli::run(instep_cli::App {
        games,
        source,
        starter: include_str!("../examples/starter.rs"),
        fighter: FIGHTER,
        racer: RACER,
        instep_folder: env!("CARGO_MANIFEST_DIR"),
    })
}
