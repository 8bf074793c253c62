//! What the players on rooms and on ggrs have in common.

use std::time::Duration;

use instep_core::{Seat, SeatChange, SeatKey, TickInput};

/// The stick and buttons of a pad, which is all that the recorded matches have.
pub type Stick = [u8; 3];

/// The encoded pad, with no trigger pulled.
pub fn widen([x, y, buttons]: Stick) -> [u8; 5] {
    [x, y, buttons, 0, 0]
}

pub fn narrow(pad: &[u8]) -> Stick {
    [pad[0], pad[1], pad[2]]
}

/// The first tick, which seats both players.
pub fn seating() -> TickInput {
    let mut input = TickInput::default();
    for seat in 0..2 {
        input.push_change(
            Seat::new(seat),
            SeatChange::Joined {
                key: SeatKey::new(seat.into()),
                player: Vec::new(),
            },
        );
    }
    input
}

/// One player's end of the link.
#[derive(Default)]
pub struct Mailbox {
    pub arrived: Vec<Vec<u8>>,
    pub sent: Vec<Vec<u8>>,
    spare: Vec<Vec<u8>>,
}

impl Mailbox {
    pub fn send(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let mut packet = self.spare.pop().unwrap_or_default();
        packet.clear();
        write(&mut packet);
        self.sent.push(packet);
    }

    pub fn receive(&mut self, mut take: impl FnMut(&[u8])) {
        self.arrived.iter().for_each(|packet| take(packet));
        self.spare.append(&mut self.arrived);
    }
}

pub trait Player {
    /// Takes packets, reads an input, computes what is to be drawn and sends. Gives the depth of
    /// the rollback, if there was one.
    fn frame(&mut self, now: Duration) -> u32;
}
