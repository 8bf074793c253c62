//! Sitting down, standing up and waiting for a turn; the deepest rollback.

use instep_core::{Game, Lag, Presence, Seat};
use instep_netcode::sim::{Link, PeerId, Sim, Topology, Trace, millis, seconds};
use instep_netcode::transport::Role;
use instep_netcode::{PeerReport, PeerState};

use crate::games::{Counter, Paused, Rotating, Shallow, ShallowDuel, TURN, Turns};

fn seated(room: &Sim) -> Vec<u32> {
    let playing = room.peers().filter(|it| it.state() == PeerState::Playing);
    playing.map(|peer| peer.id().get()).collect()
}

fn queue(room: &Sim, peer: PeerId) -> String {
    room.report(peer).queue.join(" ")
}

/// Spectators who ask for a seat, one after the other.
fn line_up<const N: usize>(room: &mut Sim) -> [PeerId; N] {
    [(); N].map(|()| {
        let peer = room.watch();
        room.sit(peer);
        room.run_until(|room| room.report(peer).queue_place.is_some());
        peer
    })
}

fn assert_undisturbed(room: &Sim) {
    for peer in room.peers().filter(|it| it.state() != PeerState::Gone) {
        let (report, id) = (peer.report(), peer.id());
        assert_eq!(
            (report.stalled_frames, peer.restores()),
            (0, 0),
            "peer {id}\n{room}"
        );
    }
}

fn swap_seats<G: Game>(topology: Topology) {
    let setup = Sim::of::<G>(Link::millis(50, 0)).with_topology(topology);
    let mut room = setup.with_players(2);
    let ([ann, bob], cy) = (room.first(), room.watch());
    room.run(seconds(3));
    room.stand(ann);
    room.run_until(|room| room.report(cy).players == 1);
    room.sit(cy);
    room.assert_converges();
    assert_eq!(seated(&room), [bob.get(), cy.get()]);
    assert_eq!(room.peer(cy).seats(), [Seat::new(0)]);
    assert_eq!(room.peer(ann).state(), PeerState::Watching);
    assert_undisturbed(&room);
}

#[test]
fn a_player_stands_and_a_spectator_sits_with_no_snapshot_and_no_stall() {
    for topology in [Topology::Mesh, Topology::Hosts(1)] {
        swap_seats::<Paused>(topology);
        swap_seats::<Counter>(topology);
        swap_seats::<Turns>(topology);
    }
}

#[test]
fn seats_go_in_the_order_of_asking_and_a_place_outlasts_a_reload() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let ([ann, bob], [cy, di, ed]) = (room.first(), line_up(&mut room));
    room.reload(cy);
    room.stand(di);
    room.run(seconds(2));
    room.sit(cy);
    room.sit(di);
    room.assert_converges();
    assert_eq!(queue(&room, ann), "3 5 4");
    assert_eq!(room.report(ed).queue_place, Some(2));
    room.stand(ann);
    room.leave(bob);
    room.assert_converges();
    assert_eq!((seated(&room), queue(&room, di)), (vec![3, 5], "4".into()));
}

#[test]
fn one_who_leaves_vanishes_or_does_not_come_when_called_loses_its_place() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let ([ann, bob], [cy, di, ed, _]) = (room.first(), line_up(&mut room));
    room.leave(cy);
    assert!(room.run_until(|room| queue(room, bob) == "4 5 6") < seconds(1));
    room.crash(di);
    assert!(room.run_until(|room| queue(room, bob) == "5 6") < seconds(17));
    room.freeze(ed, seconds(8));
    room.stand(ann);
    assert!(room.run_until(|room| seated(room) == [2, 6]) < seconds(5));
    room.assert_converges();
    assert_eq!(queue(&room, bob), "5");
}

#[test]
fn a_match_lives_on_while_everybody_stands() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let ([ann, bob], cy) = (room.first(), room.watch());
    room.run(seconds(2));
    [ann, bob].into_iter().for_each(|peer| room.stand(peer));
    room.run(seconds(10));
    assert_eq!((seated(&room), room.report(cy).players), (vec![], 0));
    for (peer, expected) in [(ann, [1]), (cy, [3])] {
        room.sit(peer);
        room.assert_converges();
        assert_eq!(seated(&room), expected);
        room.stand(peer);
        room.run(seconds(1));
    }
    assert!(room.report(bob).confirmed.get() > 900);
    assert!(room.peers().all(|peer| peer.restores() == 0));
}

#[test]
fn those_who_wait_take_over_when_both_players_vanish() {
    let mut room = Sim::of::<Rotating>(Link::DSL).with_players(4);
    let [ann, bob, cy] = room.first();
    room.run(seconds(3));
    let before = room.peer(cy).match_id();
    [ann, bob].into_iter().for_each(|peer| room.crash(peer));
    room.run_until(|room| seated(room) == [3, 4]);
    room.assert_converges();
    assert_eq!(room.peer(cy).match_id(), before);
}

#[test]
fn a_pair_on_one_machine_waits_for_two_seats_and_holds_nobody_up() {
    let mut room = Sim::of::<Paused>(Link::DSL).with_players(2);
    let pair = room.join_with(|it| it.with_role(Role::Spectator).with_players(&[(), ()]));
    room.sit(pair);
    room.run(seconds(2));
    let ([ann, bob], [single]) = (room.first(), line_up(&mut room));
    room.stand(ann);
    room.assert_converges();
    assert_eq!(seated(&room), [2, 4]);
    [bob, single].into_iter().for_each(|peer| room.stand(peer));
    room.assert_converges();
    assert_eq!(room.peer(pair).seats().len(), 2);
    let world = room.peer(ann).confirmed::<Paused>();
    assert_eq!(world.presence(Seat::new(1)), Presence::Playing);
}

/// Bursts of packets, with silences of up to 4 s between them.
fn patchy() -> Trace {
    let open =
        (0..20_000).filter(|ms| !(5000..9000).contains(ms) && ms % 1700 < 1100 && ms % 4 == 0);
    let lines = String::from_iter(open.map(|ms| format!("{ms}\n")));
    lines.parse().unwrap()
}

/// Lets time pass, and gives the most ticks that anybody predicted, which bounds its rollbacks.
fn most_predicted(room: &mut Sim, time: u64) -> u32 {
    let mut most = 0;
    room.run_at_most(seconds(time), |room| {
        let playing = room.peers().filter(|it| it.state() == PeerState::Playing);
        most = (playing.map(|it| it.report().predicted_ticks)).fold(most, u32::max);
        false
    });
    most
}

#[test]
fn eight_rotate_through_a_duel_and_cost_it_nothing() {
    for link in [Link::millis(50, 0), Link::millis(50, 3)] {
        // The first second, in which the two find each other, is no measure.
        let mut alone = Sim::of::<Rotating>(link).with_players(2);
        alone.run(seconds(3));
        let usual = most_predicted(&mut alone, 60);

        let mut room = Sim::of::<Rotating>(link).with_players(8);
        let watcher = room.watch();
        room.follow_trace(watcher, &patchy());
        room.run(seconds(3));
        let line = room.report(watcher).queue;
        let mut line = Vec::from_iter(line.iter().map(|it| it.parse().unwrap()));
        let mut sitting = [1, 2];
        for turn in 0..12 {
            // The loser goes to the back, and the first in line has its seat.
            line.push(sitting[turn % 2]);
            sitting[turn % 2] = line.remove(0);
            let most = most_predicted(&mut room, (TURN / 60).into());
            assert!(most <= usual, "{most} ticks against {usual}\n{room}");
            for (seat, peer) in (0..).map(Seat::new).zip(sitting) {
                assert_eq!(room.peer(PeerId::new(peer)).seats(), [seat], "{room}");
            }
        }
        room.assert_agreed();
        room.crash(watcher);
        assert_undisturbed(&room);
    }
}

#[test]
fn a_queue_that_keeps_changing_on_bad_links_leaves_a_duel_as_it_is() {
    let duel = |is_crowded| {
        let mut room = Sim::of::<Paused>(Link::millis(110, 0)).with_players(2);
        let crowd = Vec::from_iter((0..4).filter(|_| is_crowded).map(|_| room.watch()));
        crowd
            .iter()
            .for_each(|&peer| room.set_link(peer, Link::ROUGH));
        let ([ann, bob], mut queues) = (room.first(), std::collections::BTreeSet::new());
        for step in 0..40 {
            if let Some(&peer) = crowd.get(step % 4) {
                [Sim::sit, Sim::stand][step / 4 % 2](&mut room, peer);
            }
            room.run(millis(700));
            queues.insert(queue(&room, ann));
        }
        assert_eq!(queues.len() > 6, is_crowded);
        [ann, bob].map(|peer| {
            let it = room.report(peer);
            (
                it.confirmed,
                it.stalled_frames,
                it.rollbacks,
                it.deepest_rollback,
            )
        })
    };
    assert_eq!(duel(true), duel(false));
}

fn after_a_hiccup<G: Game>(lag: Lag) -> [PeerReport; 2] {
    let mut room = Sim::of::<G>(Link::millis(80, 0))
        .with_lag(lag)
        .with_players(2);
    let [ann, bob] = room.first();
    room.run(seconds(5));
    let calm = room.report(ann);
    room.run(seconds(5));
    assert!(lag != Lag::Auto || room.report(ann).stalled_frames == calm.stalled_frames);
    room.isolate(bob);
    room.run(millis(400));
    room.assert_converges();
    [calm, room.report(ann)]
}

#[test]
fn no_rollback_is_deeper_than_the_game_allows_and_automatic_lag_keeps_within_that() {
    for lag in [Lag::Fixed(0), Lag::Auto] {
        assert!(after_a_hiccup::<Counter>(lag)[1].deepest_rollback > 20);
        for [_, report] in [
            after_a_hiccup::<Shallow>(lag),
            after_a_hiccup::<ShallowDuel>(lag),
        ] {
            assert!((3..=5).contains(&report.deepest_rollback), "{report:?}");
            assert!(report.stalled_frames > 0);
        }
    }
}

#[test]
fn a_spectator_is_told_ping_jitter_and_the_lag_that_it_will_get() {
    for (link, ping, jitter, lag) in [
        (Link::millis(10, 0), 20..55, 0..8, 1),
        (Link::millis(110, 25), 210..270, 15..50, 4),
    ] {
        let mut room = Sim::of::<Rotating>(link).with_players(1);
        let guest = room.watch();
        room.run(seconds(8));
        let told = room.report(guest);
        assert!(ping.contains(&told.ping_ms.unwrap()), "{told:?}");
        assert!(jitter.contains(&told.jitter_ms.unwrap()), "{told:?}");
        room.sit(guest);
        room.run(seconds(3));
        assert_eq!(
            (told.suggested_lag, room.report(guest).lag_ticks),
            (Some(lag), lag)
        );
    }
}

#[test]
fn the_two_eldest_stand_at_about_the_same_time() {
    for gap in (0..=200).step_by(20) {
        let mut room = Sim::of::<Counter>(Link::millis(50, 0)).with_players(4);
        let [ann, bob] = room.first();
        room.run(seconds(1));
        room.stand(ann);
        room.run(millis(gap));
        room.stand(bob);
        room.assert_converges();
        assert_eq!(seated(&room), [3, 4], "{gap} ms apart");
    }
}
