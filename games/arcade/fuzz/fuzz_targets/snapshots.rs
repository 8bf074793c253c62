//! A damaged snapshot is restored, cut and played, and read by a damaged layout.
#![no_main]

use std::sync::LazyLock;

use instep::{Dump, GameLayout, Seat, TickInput, TickOutput, fx};
use instep_fuzz::{RULES, damage};
use instep_replay::{Replay, Trial};

static SNAPSHOT: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let file = Trial::new(&RULES)
        .with_players(2)
        .with_ticks(20)
        .record()
        .unwrap();
    Replay::from_bytes(file)
        .unwrap()
        .last_world(&RULES)
        .unwrap()
        .snapshot()
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&split, edits)) = data.split_first() else {
        return;
    };
    let (of_layout, of_snapshot) = edits.split_at(edits.len().min(usize::from(split % 8) * 4));
    let snapshot = damage(SNAPSHOT.clone(), of_snapshot);
    play(&snapshot);
    let layout = damage(postcard::to_stdvec(RULES.layout()).unwrap(), of_layout);
    if let Ok(layout) = postcard::from_bytes::<GameLayout>(&layout)
        && let Ok(dump) = Dump::read(&layout, &snapshot)
    {
        assert_eq!(dump.to_snapshot(), snapshot);
        let differences = dump.diff(&Dump::read(RULES.layout(), &SNAPSHOT).unwrap());
        differences.iter().for_each(|found| drop(found.to_string()));
        dump.seats().for_each(drop);
    }
});

fn play(snapshot: &[u8]) {
    let Ok(mut world) = RULES.restore(snapshot) else {
        return;
    };
    assert_eq!(
        RULES.restore(&world.snapshot()).unwrap().hash(),
        world.hash()
    );
    assert!(Dump::read(RULES.layout(), snapshot).is_ok());
    let mut near = world.duplicate();
    near.cut_from(&*world, &[Seat::new(0)], fx!(10));
    world.nearest_first(&[Seat::new(1)], fx!(10));
    for _ in 0..2 {
        near.step(&TickInput::default(), &mut TickOutput::default());
        world.step(&TickInput::default(), &mut TickOutput::default());
    }
}
