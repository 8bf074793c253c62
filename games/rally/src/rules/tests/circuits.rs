//! Bots on whole circuits.

use std::f64::consts::TAU;
use std::fmt::Write;

use instep::prelude::*;

use super::{own_files, race_on};
use crate::rules::{Car, Cue, race};

/// Twelve bots finish, and none ever needs putting back: so none was stuck, thrown out or fell through.
fn bots_finish(files: &Files, name: &str, laps: u8) {
    let mut world = race_on(files, name, 12, laps);
    let track = race(&world).unwrap().1.clone();
    let (mut highest, mut crashes) = (Fx::ZERO, 0);
    let allowed = (track.length() * i32::from(laps) / 6 + 20).to_int() * 60;
    for tick in 0.. {
        assert!(tick < allowed, "the bots are too slow on {name}");
        world.run_bots(1);
        crashes += world
            .cues()
            .iter()
            .filter(|cue| matches!(cue, Cue::Crash { jolt, .. } if *jolt > fx!(3)))
            .count();
        for (_, car) in world.all::<Car>() {
            let node = track.node_at(car.progress.distance);
            let (height, left) = (
                (car.body.position - node.centre).dot(node.up),
                track.offset(&car.progress, car.body.position),
            );
            highest = highest.max(height);
            let is_inside = (-node.walls[1]..node.walls[0]).contains(&left)
                && (fx!(-0.5)..fx!(5.5)).contains(&height);
            assert!(
                is_inside && car.rescues == 0,
                "on {name}, tick {tick}, {left:.1} m left and {height:.1} m up: {car:#?}"
            );
        }
        if world.all::<Car>().all(|(_, car)| car.laps == laps) {
            break;
        }
    }
    let best = world.all::<Car>().filter_map(|(_, car)| car.times.best_lap);
    let (quickest, slowest) = (best.clone().min().unwrap() / 60, best.max().unwrap() / 60);
    println!(
        "{track:?}: laps of {quickest} to {slowest} s, {crashes} hard knocks, {highest:.1} m up at most"
    );
}

/// A centre line in the usual CSV, with a point about each 5 m.
fn circuit(length: u32, width: f64, shape: impl Fn(f64) -> (f64, f64)) -> Files {
    let count = length / 5;
    let points =
        Vec::from_iter((0..=count).map(|at| shape(TAU * f64::from(at) / f64::from(count))));
    let rough: f64 = points
        .windows(2)
        .map(|it| (it[1].0 - it[0].0).hypot(it[1].1 - it[0].1))
        .sum();
    let (scale, mut csv) = (
        f64::from(length) / rough,
        "# x_m,y_m,w_tr_right_m,w_tr_left_m\n".to_owned(),
    );
    for (x, y) in &points[1..] {
        writeln!(
            csv,
            "{:.4},{:.4},{2},{2}",
            x * scale,
            y * scale,
            width / 2.0
        )
        .unwrap();
    }
    own_files().with("tracks/Made.CSV", csv)
}

fn winding(lobes: f64, depth: f64) -> impl Fn(f64) -> (f64, f64) {
    move |angle| {
        let radius = 1.0 + depth * (lobes * angle).sin() + 0.1 * (3.0 * angle).cos();
        (radius * angle.cos(), radius * angle.sin())
    }
}

#[test]
fn bots_finish_on_each_of_our_tracks() {
    for name in ["alpine", "canyon", "parkland"] {
        bots_finish(&own_files(), name, 2);
    }
}

#[test]
fn bots_finish_on_a_circuit_seven_metres_wide_with_hairpins() {
    bots_finish(&circuit(2000, 7.0, winding(7.0, 0.35)), "made", 1);
}

#[test]
fn bots_finish_on_a_level_circuit_that_crosses_itself() {
    bots_finish(
        &circuit(2000, 9.0, |angle| (angle.cos(), (2.0 * angle).sin() / 4.0)),
        "made",
        1,
    );
}

#[test]
#[ignore = "takes a minute"]
fn bots_finish_on_circuits_of_every_length_and_width() {
    for (length, width, lobes) in [
        (2000, 12.0, 9.0),
        (3000, 7.0, 11.0),
        (4500, 8.0, 13.0),
        (7000, 7.0, 17.0),
        (7000, 15.0, 5.0),
    ] {
        bots_finish(&circuit(length, width, winding(lobes, 0.3)), "made", 2);
    }
}

#[test]
#[ignore = "needs TRACKS, a folder of assets with other people's circuits in its `tracks`"]
fn bots_finish_on_the_tracks_in_a_folder() {
    let folder = std::env::var("TRACKS").unwrap();
    let found = Files::default().with_folder(folder.as_ref()).unwrap();
    for (_, track) in instep::physics3d::Track::read_all(&found, "tracks")
        .unwrap()
        .iter()
    {
        bots_finish(
            &own_files().with_folder(folder.as_ref()).unwrap(),
            track.name(),
            3,
        );
    }
}
