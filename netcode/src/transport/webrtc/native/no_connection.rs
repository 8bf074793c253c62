//! Stands in for WebRTC in a program that was built without it. Such a peer asks for the relay, so
//! nobody calls it; a call that comes all the same has ended at once.

use crate::transport::messages::Ice;
use crate::transport::webrtc::call::{Channel, Description};

pub struct Connection;

impl Connection {
    pub fn new(_: &Ice, _: Option<String>) -> Self {
        Self
    }

    pub fn hear(&mut self, _: Description) {}

    pub fn next_description(&mut self) -> Option<Description> {
        None
    }

    pub fn is_open(&mut self) -> bool {
        false
    }

    pub fn has_ended(&self) -> bool {
        true
    }

    pub fn send(&mut self, _: Channel, _: &[u8]) {}

    pub fn receive(&mut self, _: Channel) -> Vec<Vec<u8>> {
        Vec::new()
    }
}
