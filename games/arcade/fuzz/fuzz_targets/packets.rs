//! Three peers start a match, join it and leave it, while their packets are damaged, forged,
//! repeated and lost.
#![no_main]

use std::time::Duration;

use instep_fuzz::{RULES, damage};
use instep_netcode::{Bots, LinkId, Room, RoomConfig, Session};
use instep_replay::{Recorder, Replay, ReplayError};

struct Packet {
    from: usize,
    to: usize,
    bytes: Vec<u8>,
}

struct Table {
    peers: Vec<(Room, Recorder<Vec<u8>>)>,
    flying: Vec<Packet>,
    now: Duration,
}

fn link(peer: usize) -> LinkId {
    LinkId::new(peer as _)
}

impl Table {
    fn new() -> Self {
        let config = |entropy| RoomConfig::new(RULES.clone(), entropy);
        let mut rooms = Room::start_together(vec![config(1), config(2)], Duration::ZERO).unwrap();
        rooms.push(Room::new(config(3)).unwrap());
        for (own, room) in rooms.iter_mut().enumerate() {
            (0..3)
                .filter(|other| *other != own)
                .for_each(|other| room.link_opened(link(other), Duration::ZERO));
        }
        let peers = rooms
            .into_iter()
            .map(|room| (room, Recorder::in_memory(&RULES)))
            .collect();
        Self {
            peers,
            flying: Vec::new(),
            now: Duration::ZERO,
        }
    }

    fn frame(&mut self, milliseconds: u64) {
        self.now += Duration::from_millis(milliseconds);
        for Packet { from, to, bytes } in self.flying.drain(..) {
            self.peers[to].0.receive(link(from), &bytes, self.now);
        }
        for (from, (room, recorder)) in self.peers.iter_mut().enumerate() {
            room.advance(self.now, &mut Bots, recorder);
            while let Some((over, bytes)) = room.poll_packet() {
                let to = (0..3).find(|peer| link(*peer) == over).unwrap();
                self.flying.push(Packet {
                    from,
                    to,
                    bytes: bytes.to_vec(),
                });
            }
            while room.poll_cue().is_some() {}
            while room.poll_notice().is_some() {}
            drop((room.picture(), room.report()));
        }
    }

    fn act(&mut self, kind: u8, which: u8, edit: &[u8; 4]) {
        let (peer, other) = (
            usize::from(which % 3),
            usize::from(which % 3 + 1 + which / 3 % 2) % 3,
        );
        let packet = usize::from(which).checked_rem(self.flying.len());
        match (kind % 16, packet) {
            (0..=5, Some(at)) => {
                self.flying[at].bytes = damage(self.flying[at].bytes.clone(), edit)
            }
            (6, Some(at)) => drop(self.flying.swap_remove(at)),
            (7, Some(at)) => {
                let bytes = self.flying[at].bytes.clone();
                self.flying.push(Packet {
                    from: other,
                    to: peer,
                    bytes,
                });
            }
            (8, _) => self.flying.push(Packet {
                from: other,
                to: peer,
                bytes: edit.to_vec(),
            }),
            (9, _) if edit[0] < 16 => self.peers[peer].0.leave(),
            (9, _) => self.flying.retain(|packet| packet.from != peer),
            (10, _) => self.frame(u64::from(which)),
            _ => (0..=which % 8).for_each(|_| self.frame(17)),
        }
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let mut table = Table::new();
    for [kind, which, edit @ ..] in data.as_chunks::<6>().0 {
        table.act(*kind, *which, edit);
    }
    (0..10).for_each(|_| table.frame(17));
    for (_, recorder) in &table.peers {
        assert!(matches!(
            Replay::from_bytes(recorder.bytes()),
            Ok(_) | Err(ReplayError::NoMatch)
        ));
    }
});
