//! A match under way leaves the heap alone.

use std::collections::VecDeque;
use std::time::Duration;

use allocation_counter::{measure, opt_out};
use instep::net::{Bots, LinkId, Room, RoomConfig, Session};
use instep::{Lag, Rules};

use crate::Fight;

const LINK: LinkId = LinkId::new(1);
const DELAY_FRAMES: u32 = 5;
const MINUTE: u32 = 3600;

#[test]
fn a_steady_tick_with_its_rollbacks_and_packets_allocates_nothing() {
    let rules = Rules::of::<Fight>().unwrap();
    let config = |entropy| {
        RoomConfig::new(rules.clone(), entropy)
            .with_lag(Lag::Fixed(1))
            .with_easing()
    };
    let mut rooms = Room::start_together(vec![config(1), config(2)], Duration::ZERO).unwrap();
    rooms
        .iter_mut()
        .for_each(|room| room.link_opened(LINK, Duration::ZERO));
    let mut in_flight = VecDeque::<(u32, usize, Vec<u8>)>::new();
    let mut play = |frame: u32| {
        let now = Duration::from_secs(frame.into()) / 60;
        while let Some((_, to, packet)) = in_flight.pop_front_if(|(due, ..)| *due <= frame) {
            rooms[to].receive(LINK, &packet, now);
        }
        for (from, room) in rooms.iter_mut().enumerate() {
            room.advance(now, &mut Bots, &mut ());
            while let Some((_, packet)) = room.poll_packet() {
                opt_out(|| in_flight.push_back((frame + DELAY_FRAMES, 1 - from, packet.to_vec())));
            }
            while room.poll_cue().is_some() || room.poll_notice().is_some() {}
        }
    };
    // Buffers grow until they have met the most shots, cues and inputs that a match has at once.
    (0..10 * MINUTE).for_each(&mut play);
    let allocating: Vec<_> = (10 * MINUTE..11 * MINUTE)
        .filter(|&frame| measure(|| play(frame)).count_total > 0)
        .collect();
    assert_eq!(allocating, [0; 0]);
    assert!(rooms[0].report().rollbacks > 1000);
}
