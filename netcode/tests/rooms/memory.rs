//! Memory, counted by the allocator. `SIM_HOURS=24` plays a whole day.

use allocation_counter::measure;
use instep_netcode::PeerState;
use instep_netcode::sim::{Link, Sim, seconds};

use crate::games::{Counter, Field, Stones};

#[test]
fn memory_is_flat_while_peers_come_and_go() {
    let minutes =
        std::env::var("SIM_HOURS").map_or(24, |hours| 60 * hours.parse::<usize>().unwrap());
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
    let [founder, leaver, crasher] = room.first();
    let spectator = room.watch();
    let mut come_and_go = || {
        room.leave(leaver);
        room.crash(spectator);
        room.run(seconds(5));
        room.crash(crasher);
        room.run(seconds(5));
        [leaver, crasher, spectator]
            .into_iter()
            .for_each(|peer| room.reload(peer));
        room.run(seconds(10));
    };
    let mut held = 0;
    let after_a_minute = |_| {
        held += measure(|| (0..3).for_each(|_| come_and_go())).bytes_current;
        held
    };
    let samples: Vec<_> = (0..minutes).map(after_a_minute).collect();
    room.assert_converges();
    assert_eq!(
        (room.peer(founder).state(), room.peer(founder).restores()),
        (PeerState::Playing, 0)
    );
    let peaks: Vec<_> = samples
        .chunks(minutes / 3)
        .map(|third| *third.iter().max().unwrap())
        .collect();
    println!("most bytes held in each third of {minutes} minutes: {peaks:?}");
    assert!(peaks[2] <= peaks[1] + peaks[1] / 50, "{samples:?}");
}

#[test]
fn memory_grows_no_faster_than_the_world() {
    let [small, large] = [10_000, 100_000].map(|stones| {
        let play = || {
            Sim::of::<Field>(Link::DSL)
                .with_settings(&Stones(stones))
                .with_players(1)
                .run(seconds(4))
        };
        measure(play).bytes_max
    });
    println!("most bytes held with 10,000 and 100,000 entities: {small} and {large}");
    assert!(large <= 11 * small);
}
