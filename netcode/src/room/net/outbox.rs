//! Packets that wait to be sent, in one buffer that is used again.

use std::collections::VecDeque;
use std::ops::Range;

use super::hello::Hello;
use super::wire::{self, Message};
use crate::LinkId;
use crate::session::limits::MAX_MESSAGE_BYTES;

#[derive(Default)]
pub struct Outbox {
    bytes: Vec<u8>,
    packets: VecDeque<(LinkId, Range<usize>)>,
}

impl Outbox {
    pub fn send(&mut self, link: LinkId, message: &Message) {
        self.push(link, |out| {
            out.push(wire::MESSAGE);
            wire::write(message, out);
        });
    }

    pub fn send_logs(&mut self, link: LinkId, write: impl FnOnce(&mut Vec<u8>)) {
        self.push(link, |out| {
            out.push(wire::LOGS);
            write(out);
        });
    }

    pub fn send_hello(&mut self, link: LinkId, hello: &Hello, is_settled: bool) {
        self.push(link, |out| hello.write(is_settled, out));
    }

    fn push(&mut self, link: LinkId, write: impl FnOnce(&mut Vec<u8>)) {
        if self.packets.is_empty() {
            self.bytes.clear();
        }
        let start = self.bytes.len();
        write(&mut self.bytes);
        match self.bytes.len() - start {
            ..=MAX_MESSAGE_BYTES => self.packets.push_back((link, start..self.bytes.len())),
            size => log::warn!("a packet of {size} bytes is too large to send"),
        }
    }

    pub fn poll(&mut self) -> Option<(LinkId, &[u8])> {
        self.packets
            .pop_front()
            .map(|(link, range)| (link, &self.bytes[range]))
    }
}
