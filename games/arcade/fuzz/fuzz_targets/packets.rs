//! Three peers start a match, join it and leave it, while their packets are damaged, forged,
//! repeated and lost. The first byte picks how links prove their keys, and whether signatures are
//! checked: if not, damage gets through as if a member had signed it.
#![no_main]

use std::time::Duration;

use instep_fuzz::{RULES, damage};
use instep_netcode::room::Bug;
use instep_netcode::transport::{Binding, Role};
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
    fn new(mode: u8) -> Self {
        let config = |entropy| RoomConfig::new(RULES.clone(), entropy).with_known_keys();
        let mut rooms = Room::start_together(vec![config(1), config(2)], Duration::ZERO).unwrap();
        rooms.push(Room::new(config(3)).unwrap());
        for (own, room) in rooms.iter_mut().enumerate() {
            for other in (0..3).filter(|other| *other != own) {
                room.link_opened(link(other), Duration::ZERO);
                if mode >> own & 1 == 1 {
                    room.link_bound(link(other), Binding::new(&[(own + other) as u8], Role::Player));
                }
            }
            if mode & 8 == 8 {
                room.plant(Bug::NoSignatures);
            }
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
            // Long enough for the logs to be signed.
            (11, _) if edit[0] < 64 => (0..8).for_each(|_| self.frame(150)),
            _ => (0..=which % 8).for_each(|_| self.frame(17)),
        }
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let Some((&mode, data)) = data.split_first() else {
        return;
    };
    let mut table = Table::new(mode);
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
