//! Each planted bug is traced to its tick, entity and field.

use instep_core::{Pad, Seat, Tick, TickInput, TickOutput, encode};
use instep_replay::{Cause, Fault, FaultKind, Rerun, Side, assert_verifies, diff};

use crate::orchard::*;

fn fault(bug: Bug) -> Fault {
    trial(bug)
        .check(&mut |_, _| {})
        .unwrap()
        .fault
        .expect("the bug is found")
}

#[test]
fn sound_rules_pass() {
    trial(Bug::None).assert_deterministic();
    assert_verifies::<Orchard>(&trial(Bug::None).record().unwrap());
}

#[test]
fn check_names_the_tick_entity_and_field() {
    for (bug, kind, field) in [
        (Bug::Static, FaultKind::Rollback, "basket.best"),
        (Bug::Clock, FaultKind::Rollback, "basket.best"),
        (Bug::HashOrder, FaultKind::Rollback, "basket.best"),
        (Bug::Cache, FaultKind::Rerun, "basket.best"),
        (Bug::Overflow, FaultKind::Overflow, "basket.weight"),
    ] {
        let fault = fault(bug);
        assert_eq!((fault.kind, fault.tick), (kind, HARVEST), "{bug:?}");
        assert_eq!(
            places(&fault.differences),
            [(Peer::victim(), field)],
            "{bug:?}"
        );
        let words = fault.to_string();
        assert!(words.contains(&format!("{field} (seat 1): ")), "{words}");
        assert!(
            words.contains(&format!("to {}: Apple", Peer::victim())),
            "{words}"
        );
    }
}

#[test]
fn check_reports_an_overflow_at_the_start() {
    let fault = fault(Bug::OverflowAtStart);
    assert_eq!((fault.kind, fault.tick), (FaultKind::Overflow, Tick::ZERO));
}

#[test]
fn check_reports_a_panic_and_endless_mail() {
    let echo = fault(Bug::Echo);
    assert_eq!((echo.kind, echo.tick), (FaultKind::EndlessMail, HARVEST));
    assert_eq!(echo.detail, Some(Peer::victim()));
    let panic = fault(Bug::Panic);
    assert_eq!((panic.kind, panic.tick), (FaultKind::Panic, HARVEST));
    assert_eq!(panic.detail.as_deref(), Some("a worm"));
}

#[test]
fn check_names_what_another_platform_computes_differently() {
    let mut checked = trial(Bug::Platform).check(&mut |_, _| {}).unwrap();
    assert!(checked.fault.is_none());
    IS_WASM.set(true);
    let answer = Rerun::new(&checked.recording, &rules(), &mut |_, _| {})
        .unwrap()
        .to_bytes();
    IS_WASM.set(false);
    checked.compare(
        &rules(),
        FaultKind::Wasm,
        &Rerun::from_bytes(&answer).unwrap(),
    );
    let fault = checked.fault.unwrap();
    assert_eq!((fault.kind, fault.tick), (FaultKind::Wasm, HARVEST));
    assert_eq!(
        places(&fault.differences),
        [(Peer::victim(), "basket.best")]
    );
}

/// Plays on a thread of its own, as a peer has a process of its own.
fn desynced_peer(bug: Bug, is_odd: bool) -> Peer {
    let play = move || {
        IS_WASM.set(is_odd);
        let mut peer = Peer::found(bug);
        peer.run_to(HARVEST.get() - 1);
        if is_odd {
            let mut guess = TickInput::default();
            guess.set_input(Seat::new(1), &encode(&Pad::NEUTRAL));
            peer.at(HARVEST.get() - 1)
                .step(&guess, &mut TickOutput::default());
        }
        peer.run_to(130).desync(120);
        peer
    };
    std::thread::spawn(play).join().unwrap()
}

#[test]
fn the_recordings_of_two_peers_name_the_cause() {
    for bug in [
        Bug::Static,
        Bug::Clock,
        Bug::HashOrder,
        Bug::Cache,
        Bug::Platform,
    ] {
        let (a, b) = (
            desynced_peer(bug, false).replay(),
            desynced_peer(bug, true).replay(),
        );
        for rules in [None, Some(&rules())] {
            let parting = diff(&a, &b, rules, &mut |_, _| {}).unwrap().unwrap();
            assert_eq!(
                (parting.tick, parting.cause),
                (HARVEST, Cause::State),
                "{bug:?}"
            );
            assert!(parting.is_exact());
            assert_eq!(
                places(&parting.differences),
                [(Peer::victim(), "basket.best")]
            );
            assert!(parting.inputs.iter().any(|held| held.seat == Seat::new(1)));
            let sent: Vec<_> = parting
                .messages
                .iter()
                .map(|sent| sent.message.to_string())
                .collect();
            assert_eq!(sent, Vec::from_iter(rules.map(|_| "Apple { size: 7 }")));
            if bug == Bug::Platform {
                assert_eq!(parting.reproduced, rules.map(|_| Side::A));
            }
        }
    }
}

#[test]
fn one_recording_is_enough_to_name_the_cause() {
    for bug in [
        Bug::Static,
        Bug::Clock,
        Bug::HashOrder,
        Bug::Cache,
        Bug::Platform,
    ] {
        let parting = desynced_peer(bug, true)
            .replay()
            .verify(&rules())
            .unwrap()
            .unwrap();
        assert_eq!(
            (parting.tick, parting.last_agreed),
            (HARVEST, Some(Tick::new(99))),
            "{bug:?}"
        );
        assert_eq!(
            places(&parting.differences),
            [(Peer::victim(), "basket.best")]
        );
    }
}

#[test]
#[should_panic(expected = "after tick 60, and by tick 120")]
fn a_regression_test_fails_when_the_result_changes() {
    assert_verifies::<Orchard>(&trial(Bug::Static).record().unwrap());
}
