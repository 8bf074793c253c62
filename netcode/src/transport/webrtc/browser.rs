//! A page's connections and sockets. Their other halves are in `browser.js`.

use wasm_bindgen::prelude::*;

use super::call::{Channel, Description};
use crate::transport::messages::{Ice, to_json};

#[wasm_bindgen(module = "/src/transport/webrtc/browser.js")]
extern "C" {
    type Peer;
    #[wasm_bindgen(constructor)]
    fn new(ice: &str, offer: Option<String>) -> Peer;
    #[wasm_bindgen(method)]
    fn answer(this: &Peer, sdp: &str);
    #[wasm_bindgen(method)]
    fn candidate(this: &Peer, json: &str);
    #[wasm_bindgen(method, js_name = nextDescription)]
    fn next_description(this: &Peer) -> Option<Vec<String>>;
    #[wasm_bindgen(method)]
    fn send(this: &Peer, channel: u8, bytes: &[u8]);
    #[wasm_bindgen(method)]
    fn receive(this: &Peer, channel: u8) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    fn close(this: &Peer);
    #[wasm_bindgen(method, getter)]
    fn open(this: &Peer) -> bool;
    #[wasm_bindgen(method, getter)]
    fn ended(this: &Peer) -> bool;

    type Line;
    #[wasm_bindgen(constructor)]
    fn new(url: &str, greeting: &str) -> Line;
    #[wasm_bindgen(method)]
    fn send(this: &Line, bytes: &[u8]);
    #[wasm_bindgen(method)]
    fn receive(this: &Line) -> Option<Vec<u8>>;
    #[wasm_bindgen(method)]
    fn close(this: &Line);
    #[wasm_bindgen(method, getter)]
    fn ended(this: &Line) -> Option<String>;

    #[wasm_bindgen(js_name = fetchBytes)]
    fn fetch_bytes(url: &str, done: JsValue);
}

/// Fetches a small file, and hands `done` its bytes or the reason why not.
pub fn fetch(url: &str, done: impl FnOnce(Result<Vec<u8>, String>) + 'static) {
    let done = |bytes: Option<Vec<u8>>| done(bytes.ok_or_else(|| "it is out of reach".into()));
    fetch_bytes(url, Closure::once_into_js(done));
}

/// The browser sends what it has been given before it closes anything.
pub fn let_packets_leave() {}

pub struct Connection(Peer);

impl Connection {
    pub fn new(ice: &Ice, offer: Option<String>) -> Self {
        Self(Peer::new(&to_json(ice), offer))
    }

    pub fn hear(&mut self, description: Description) {
        match description {
            Description::Answer(sdp) => self.0.answer(&sdp),
            Description::Candidate(json) => self.0.candidate(&json),
            Description::Offer(_) => {}
        }
    }

    pub fn next_description(&mut self) -> Option<Description> {
        let [kind, text] = self.0.next_description()?.try_into().ok()?;
        Some(match kind.as_str() {
            "offer" => Description::Offer(text),
            "answer" => Description::Answer(text),
            _ => Description::Candidate(text),
        })
    }

    pub fn is_open(&mut self) -> bool {
        self.0.open()
    }

    pub fn has_ended(&self) -> bool {
        self.0.ended()
    }

    pub fn send(&mut self, channel: Channel, bytes: &[u8]) {
        self.0.send(channel as u8, bytes);
    }

    pub fn receive(&mut self, channel: Channel) -> Vec<Vec<u8>> {
        std::iter::from_fn(|| self.0.receive(channel as u8)).collect()
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        self.0.close();
    }
}

/// A WebSocket that is polled.
pub struct Socket(Line);

impl Socket {
    pub fn open(url: &str, greeting: String) -> Self {
        Self(Line::new(url, &greeting))
    }

    pub fn send(&mut self, bytes: Vec<u8>) {
        self.0.send(&bytes);
    }

    /// The next message, or why the socket closed.
    pub fn receive(&mut self) -> Option<Result<Vec<u8>, String>> {
        self.0.receive().map(Ok).or_else(|| self.0.ended().map(Err))
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.0.close();
    }
}
