use instep_core::{Pad, Tick, encode};
use instep_replay::{Recorder, Replay};

use super::*;
use crate::test_game::{Walk, place};

fn two_walkers(lag: u32, journal: &mut dyn Journal) -> LocalMatch {
    let rules = Rules::of::<Walk>().unwrap();
    let world = rules.start(1, &[]).unwrap();
    let mut local = LocalMatch::new(
        rules,
        MatchId::from_bits(7),
        world,
        vec![Vec::new(); 2],
        lag,
    );
    local.begin(journal);
    local
}

/// The first player pushes by `x`, and the second by 100.
fn pushing(x: i8) -> impl Controller {
    move |player: usize, _, _, _: &dyn AnyWorld| {
        encode(&Pad::NEUTRAL.with_stick([x, 100][player], 0))
    }
}

fn places(local: &LocalMatch) -> [i32; 2] {
    [0, 1].map(|seat| place(local.picture().current, Seat::new(seat)).unwrap())
}

#[test]
fn a_press_shows_in_the_next_frame_or_after_the_lag() {
    for (lag, expected) in [(0, [1, 2, 3]), (2, [0, 0, 1])] {
        let mut local = two_walkers(lag, &mut ());
        local.advance(Duration::ZERO, &mut pushing(0), &mut ());
        let shown = [17, 34, 51].map(|ms| {
            local.advance(Duration::from_millis(ms), &mut pushing(1), &mut ());
            places(&local)[0]
        });
        assert_eq!(shown, expected);
    }
}

#[test]
fn ticks_and_blend_follow_the_clock_at_any_display_rate() {
    for rate in [24, 60, 75, 144, 240] {
        let mut local = two_walkers(0, &mut ());
        for frame in 0..=rate {
            let now = Duration::from_secs(1) * frame / rate;
            local.advance(now, &mut pushing(1), &mut ());
            let drawn_at = places(&local)[0] as f32 + local.picture().blend;
            assert!(
                (drawn_at - now.as_secs_f32() * 60.0).abs() < 1e-3,
                "{rate} Hz"
            );
        }
    }
}

#[test]
fn a_paused_match_moves_by_single_steps_only() {
    let mut local = two_walkers(0, &mut ());
    local.set_paused(true);
    for second in 0..3 {
        local.advance(Duration::from_secs(second), &mut pushing(1), &mut ());
    }
    local.step(&mut pushing(1), &mut ());
    assert_eq!(places(&local), [1, 100]);
}

#[test]
fn the_dummy_repeats_what_the_player_recorded() {
    let mut local = two_walkers(0, &mut ());
    local.set_dummy(Dummy::Recording);
    for x in [1, 10] {
        local.step(&mut pushing(x), &mut ());
    }
    assert_eq!(places(&local), [0, 11]);
    local.set_dummy(Dummy::Replaying);
    for _ in 0..3 {
        local.step(&mut pushing(2), &mut ());
    }
    assert_eq!(places(&local), [6, 23]);
}

#[test]
fn a_loaded_state_goes_on_and_its_recording_ends_in_the_same_world() {
    let rules = Rules::of::<Walk>().unwrap();
    let mut recorder = Recorder::in_memory(&rules);
    let mut local = two_walkers(0, &mut recorder);
    assert!(!local.load_state(&mut recorder));
    local.step(&mut pushing(1), &mut recorder);
    local.save_state();
    (0..100).for_each(|_| local.step(&mut pushing(5), &mut recorder));
    assert!(local.load_state(&mut recorder));
    (0..70).for_each(|_| local.step(&mut pushing(1), &mut recorder));
    assert_eq!(places(&local)[0], 71);

    instep_replay::assert_verifies::<Walk>(&recorder.bytes());
    let replay = Replay::from_bytes(recorder.bytes()).unwrap();
    let lines = replay.branches().chain([replay.clone()]);
    assert_eq!(
        Vec::from_iter(lines.map(|line| (line.match_id().to_bits(), line.last_tick().get()))),
        [(7, 102), (7, 72)]
    );
    let last = replay.last_world(&rules).unwrap();
    assert_eq!(
        (last.tick(), last.hash()),
        (Tick::new(72), local.world.hash())
    );
}

#[test]
fn a_restaged_match_goes_on_from_its_tick_with_its_saved_state() {
    let rules = Rules::of::<Walk>().unwrap();
    let [mut old, mut new] = [(); 2].map(|()| Recorder::in_memory(&rules));
    let mut local = two_walkers(0, &mut old);
    local.step(&mut pushing(1), &mut old);
    local.save_state();
    local.step(&mut pushing(50), &mut old);
    local.load_state(&mut old);
    local.step(&mut pushing(2), &mut old);
    let played = Replay::from_bytes(old.bytes()).unwrap();
    local.restage(&played, &rules, &mut new).unwrap();
    local.step(&mut pushing(4), &mut new);
    assert_eq!(places(&local), [7, 300]);
    let recorded = Replay::from_bytes(new.bytes()).unwrap();
    assert_eq!(
        recorded.last_world(&rules).unwrap().hash(),
        local.picture().current.hash()
    );
    local.load_state(&mut new);
    assert_eq!(places(&local), [1, 100]);
}
