//! A replay whose parts are damaged, reordered and sealed again is opened, played and compared.
#![no_main]

use std::sync::LazyLock;

use instep::{Journal, Origin, Tick};
use instep_fuzz::{RULES, damage};
use instep_replay::{Playback, Recorder, Replay, Trial, diff};
use xxhash_rust::xxh3::xxh3_64_with_seed;

const PREAMBLE: usize = 16;

/// A recording with every kind of part.
static GOOD: LazyLock<Replay> = LazyLock::new(|| {
    let file = Trial::new(&RULES)
        .with_players(2)
        .with_ticks(30)
        .record()
        .unwrap();
    let whole = Replay::from_bytes(file).unwrap();
    let mut playback = Playback::new(&whole, &RULES).unwrap();
    let mut recorder = Recorder::in_memory(&RULES);
    for (origin, from, to) in [
        (Origin::Founded, 0, 12),
        (Origin::Repaired, 9, 20),
        (Origin::Rejoined, 24, 30),
    ] {
        playback.seek(Tick::new(from)).unwrap();
        recorder.begin(playback.world(), origin);
        while playback.tick().get() < to && playback.step().unwrap() {
            let (tick, world) = (playback.tick(), playback.world());
            recorder.tick(
                &whole.input(tick).unwrap(),
                world,
                tick.is_every(5).then(|| world.hash()),
            );
        }
        match origin {
            Origin::Founded => recorder.desync(Tick::new(10), &mut [playback.world()].into_iter()),
            Origin::Repaired => recorder.abandon(Tick::new(17)),
            _ => {}
        }
    }
    Replay::from_bytes(recorder.bytes()).unwrap()
});

fn parts(file: &[u8]) -> Vec<Vec<u8>> {
    let (mut parts, mut rest) = (Vec::new(), &file[PREAMBLE..]);
    while let Some(length) = rest
        .first_chunk()
        .map(|bytes| u32::from_le_bytes(*bytes) as usize)
    {
        parts.push(rest[6..][..length].to_vec());
        rest = &rest[length + 10..];
    }
    parts
}

fn seal(parts: &[Vec<u8>]) -> Vec<u8> {
    let mut file = GOOD.bytes()[..PREAMBLE].to_vec();
    for part in parts {
        let (at, length) = (file.len() as u64, (part.len() as u32).to_le_bytes());
        let check = |bytes| xxh3_64_with_seed(bytes, at).to_le_bytes();
        file.extend([&length[..], &check(&length)[..2], part, &check(part)[..4]].concat());
    }
    file
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    drop(Replay::from_bytes(damage(GOOD.bytes().to_vec(), data)));
    let mut parts = parts(GOOD.bytes());
    for [kind, which, edit @ ..] in data.as_chunks::<6>().0 {
        let [which, other] = [*which, edit[0]].map(|index| usize::from(index) % parts.len());
        match kind % 8 {
            0 => parts.swap(which, other),
            1 => parts.insert(other, parts[which].clone()),
            _ => parts[which] = damage(std::mem::take(&mut parts[which]), edit),
        }
    }
    if let Ok(replay) = Replay::from_bytes(seal(&parts)) {
        read(&replay);
    }
});

fn read(replay: &Replay) {
    drop((
        replay.seats(),
        replay.hashes().count(),
        replay.verify(&RULES),
    ));
    for rules in [None, Some(&*RULES)] {
        drop(replay.dump(Tick::new(11), rules));
        if let Ok(Some(parting)) = diff(replay, &GOOD, rules, &mut |_, _| {}) {
            drop(parting.report("a", "b").to_string());
        }
    }
    if let Ok(mut playback) = Playback::new(replay, &RULES) {
        while playback.step().is_ok_and(|went_on| went_on) {}
        drop(playback.seek(Tick::new(22)));
    }
}
