//! Judges the recordings that peers leave.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use instep::replay::{Recorder, Replay, Trial};
use instep::{Journal, Origin, Rules, Seat, Tick, TickOutput};

use super::{folder, instep, wait_for};

pub fn open_replay(name: &str) -> Replay {
    Replay::open(folder().join(name)).unwrap()
}

/// Empties the folder of a test that is not [`isolated`](super::isolated).
pub fn start_afresh() {
    fs::remove_dir_all(folder()).ok();
    fs::create_dir_all(folder()).unwrap();
}

/// Copies a file that commit 0438e1b wrote into the test's folder, or a folder in that.
pub fn copy_from_first_release(name: &str, into: &str) {
    let from = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/first-release");
    fs::create_dir_all(folder().join(into)).unwrap();
    fs::copy(from.join(name), folder().join(into).join(name)).unwrap();
}

/// 200 ticks of a maze, from rules that took no notice of the inputs after tick 60. They have this
/// build's version, and its hashes up to there.
pub fn stale_replay() -> Vec<u8> {
    let rules = Rules::of::<instep_maze::Maze>().unwrap();
    let trial = Trial::new(&rules).with_players(2).with_ticks(200);
    let played = Replay::from_bytes(trial.record().unwrap()).unwrap();
    let start = instep::replay::Playback::new(&played, &rules).unwrap();
    let (mut world, mut recorder) = (start.world().duplicate(), Recorder::in_memory(&rules));
    recorder.begin(&*world, Origin::Founded);
    for tick in (1..=200).map(Tick::new) {
        let input = played.input(tick).unwrap();
        let heeded = Some(input.clone()).filter(|_| tick.get() <= 60);
        world.step(&heeded.unwrap_or_default(), &mut TickOutput::default());
        recorder.tick(&input, &*world, tick.is_every(60).then(|| world.hash()));
    }
    recorder.bytes()
}

/// Each recording plays natively to the hashes that its peer computed live, and agrees with the first on all the
/// ticks that both hashed, of which there are `at_least` so many.
#[track_caller]
pub fn assert_same_hashes(recordings: &[&str], at_least: usize) {
    let first: BTreeMap<_, _> = open_replay(recordings[0]).hashes().collect();
    for name in recordings {
        instep(&format!("replay verify {name}")).ends_with(0);
        let replay = open_replay(name);
        let shared: Vec<_> = replay
            .hashes()
            .filter(|(tick, _)| first.contains_key(tick))
            .collect();
        assert!(
            shared.len() >= at_least,
            "{name} shares only {} hashed ticks with {}",
            shared.len(),
            recordings[0]
        );
        for (tick, hash) in shared {
            assert_eq!(
                hash, first[&tick],
                "{name} and {} differ on tick {tick}",
                recordings[0]
            );
        }
    }
}

/// How many different inputs each seat gave in a recording. A seat that nobody touched gave one.
pub fn kinds_of_input(name: &str) -> Vec<usize> {
    let replay = open_replay(name);
    let mut seen = BTreeMap::<Seat, BTreeSet<Vec<u8>>>::new();
    let ticks = std::iter::successors(Some(replay.first_tick()), |&tick: &Tick| Some(tick + 1));
    for input in ticks
        .take_while(|&tick| tick <= replay.last_tick())
        .filter_map(|tick| replay.input(tick))
    {
        for (seat, bytes) in input.inputs() {
            seen.entry(seat).or_default().insert(bytes.to_vec());
        }
    }
    seen.values().map(BTreeSet::len).collect()
}

/// Waits until a recording that is being written has grown by so many ticks.
#[track_caller]
pub fn wait_for_ticks(name: &str, ticks: u32) {
    let last = || {
        Replay::open(folder().join(name))
            .map(|replay| replay.last_tick())
            .map_err(|error| error.to_string())
    };
    let goal = wait_for(name, last) + ticks;
    wait_for(name, || {
        last().and_then(|tick| {
            (tick >= goal)
                .then_some(())
                .ok_or(format!("tick {tick} of {goal}"))
        })
    });
}
