use instep_core::{Pad, Tick, encode};
use instep_replay::{Recorder, Replay};

use super::*;
use crate::Recent;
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

/// Seat 0 walks by 1 a tick, and seat 1 by the tick's number, through tick 100.
fn recorded_walk() -> Replay {
    let mut recorder = Recorder::in_memory(&Rules::of::<Walk>().unwrap());
    let mut local = two_walkers(0, &mut recorder);
    let mut walk = |player: usize, _, tick: Tick, _: &dyn AnyWorld| {
        encode(&Pad::NEUTRAL.with_stick([1, tick.get() as i8][player], 0))
    };
    (1..100).for_each(|_| local.step(&mut walk, &mut recorder));
    Replay::from_bytes(recorder.bytes()).unwrap()
}

fn take_over(tick: u32, seat: u8, lag: u32) -> anyhow::Result<LocalMatch> {
    let (rules, seat) = (Rules::of::<Walk>().unwrap(), Some(Seat::new(seat)));
    LocalMatch::taking_over(&recorded_walk(), &rules, Tick::new(tick), seat, lag)
}

#[test]
fn a_recording_is_taken_over_against_its_inputs_and_each_attempt_is_kept() {
    let mut recorder = Recorder::in_memory(&Rules::of::<Walk>().unwrap());
    let (mut local, walked) = (take_over(10, 0, 0).unwrap(), |last| (2..=last).sum::<i32>());
    local.begin(&mut recorder);
    assert_eq!(places(&local), [9, walked(10)]);
    (0..120).for_each(|_| local.step(&mut pushing(5), &mut recorder));
    assert_eq!(places(&local), [609, walked(100)]);
    assert!(local.load_state(&mut recorder));
    (0..60).for_each(|_| local.step(&mut pushing(-1), &mut recorder));
    assert_eq!(places(&local), [-51, walked(70)]);

    instep_replay::assert_verifies::<Walk>(&recorder.bytes());
    let replay = Replay::from_bytes(recorder.bytes()).unwrap();
    let lines = replay.branches().chain([replay.clone()]);
    assert_eq!(
        Vec::from_iter(lines.map(|it| it.last_tick().get())),
        [130, 70]
    );
}

#[test]
fn a_takeover_has_a_run_up_and_plays_the_recording_until_its_lag_has_passed() {
    let mut local = take_over(10, 1, 2).unwrap();
    let before = places(&local);
    for ms in [0, 200, 400, 600] {
        local.advance(Duration::from_millis(ms), &mut pushing(50), &mut ());
    }
    assert_eq!(places(&local), before);
    (0..3).for_each(|_| local.step(&mut pushing(50), &mut ()));
    assert_eq!(places(&local), [before[0] + 3, before[1] + 11 + 12 + 50]);
}

#[test]
fn a_takeover_says_which_seats_and_ticks_there_are() {
    assert_eq!(places(&take_over(0, 1, 0).unwrap()), [0, 0]);
    let error = |tick, seat| take_over(tick, seat, 0).err().unwrap().to_string();
    assert!(error(10, 2).ends_with("to choose from are 0, 1"));
    assert!(error(101, 0).contains("100"), "{}", error(101, 0));
}

#[test]
fn the_last_seconds_play_again_slowed_while_the_match_goes_on() {
    let mut recent = Recent::new(());
    recent.seconds = 2;
    let mut local = two_walkers(0, &mut recent);
    (1..400).for_each(|_| local.step(&mut pushing(1), &mut recent));
    let clip = |recent: &Recent<()>, from, to| recent.clip(Tick::new(from)..Tick::new(to));
    let mut again = clip(&recent, 290, 310).unwrap();
    let mut shown = Vec::new();
    while again.play(0.25) == Ok(true) {
        local.step(&mut pushing(9), &mut recent);
        shown.push(place(again.picture(&[]).current, Seat::new(0)).unwrap());
    }
    assert_eq!((shown.len(), shown[0], shown[82]), (83, 289, 309));
    let oldest = clip(&recent, 0, 9999).unwrap().picture(&[]).current.tick();
    assert_eq!(local.picture().current.tick().since(oldest), 123);
    assert!(clip(&recent, 100, 200).is_none() && clip(&recent, 400, 400).is_none());
}
