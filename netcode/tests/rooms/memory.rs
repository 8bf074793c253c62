//! Memory, counted by the allocator. `SIM_HOURS=24` plays a whole day.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use instep_netcode::PeerState;
use instep_netcode::sim::{Link, Sim, seconds};

use crate::games::Counter;

thread_local!(static LIVE_BYTES: Cell<isize> = const { Cell::new(0) });

struct Counting;

#[expect(
    unsafe_code,
    reason = "an allocator is the only witness of memory that the protocol cannot fool"
)]
// SAFETY: every call goes on to `System` unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        LIVE_BYTES.set(LIVE_BYTES.get() + layout.size() as isize);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        LIVE_BYTES.set(LIVE_BYTES.get() - layout.size() as isize);
        unsafe { System.dealloc(memory, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn memory_is_flat_while_peers_come_and_go() {
    let minutes =
        std::env::var("SIM_HOURS").map_or(24, |hours| 60 * hours.parse::<usize>().unwrap());
    let mut room = Sim::of::<Counter>(Link::DSL).with_players(3);
    let [founder, leaver, crasher] = room.first();
    let spectator = room.watch();
    let mut samples = Vec::with_capacity(minutes);
    for _ in 0..minutes {
        for _ in 0..3 {
            room.leave(leaver);
            room.crash(spectator);
            room.run(seconds(5));
            room.crash(crasher);
            room.run(seconds(5));
            [leaver, crasher, spectator]
                .into_iter()
                .for_each(|peer| room.reload(peer));
            room.run(seconds(10));
        }
        samples.push(LIVE_BYTES.get());
    }
    room.assert_converges();
    assert_eq!(
        (room.peer(founder).state(), room.peer(founder).restores()),
        (PeerState::Playing, 0)
    );
    let peak = |third: usize| {
        *samples[third * minutes / 3..(third + 1) * minutes / 3]
            .iter()
            .max()
            .unwrap()
    };
    println!(
        "peak bytes in each third of {minutes} minutes: {:?}",
        [0, 1, 2].map(peak)
    );
    assert!(peak(2) <= peak(1) + peak(1) / 50, "{samples:?}");
}
