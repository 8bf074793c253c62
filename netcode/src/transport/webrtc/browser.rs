//! Sockets and tasks for a page. Their other halves are in `browser.js`.

use std::collections::BTreeMap;

use futures::future::{AbortHandle, FutureExt, abortable, poll_fn};
use matchbox_socket::MessageLoopFuture;
use wasm_bindgen::prelude::*;

use super::link::Link;
use crate::transport::{Failure, messages::MemberId};

#[wasm_bindgen(module = "/src/transport/webrtc/browser.js")]
extern "C" {
    #[wasm_bindgen(js_name = hasWebRtc)]
    fn has_webrtc() -> bool;

    #[derive(Clone)]
    type Guard;
    #[wasm_bindgen(constructor)]
    fn new() -> Guard;
    #[wasm_bindgen(method)]
    fn enter(this: &Guard);
    #[wasm_bindgen(method)]
    fn leave(this: &Guard);
    #[wasm_bindgen(method)]
    fn close(this: &Guard);
    #[wasm_bindgen(method, getter)]
    fn failed(this: &Guard) -> bool;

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
}

/// A page cannot see the machine's interfaces: a missing network shows later, as a call that finds no address.
pub fn check_network() -> Result<(), Failure> {
    let advice = "Turn it on in the browser's settings, or use another browser.";
    let turned_off = || {
        Failure::new(
            crate::transport::Step::Network,
            "this browser has WebRTC turned off",
            advice,
        )
    };
    has_webrtc().then_some(()).ok_or_else(turned_off)
}

/// Lets matchbox hand the last packets, such as a goodbye, to the browser before the connections close.
pub fn hang_up(links: BTreeMap<MemberId, Link>) {
    let mut turns = 0..4;
    wasm_bindgen_futures::spawn_local(poll_fn(move |context| {
        let _kept_until_done = &links;
        turns.next().map_or(std::task::Poll::Ready(()), |_| {
            context.waker().wake_by_ref();
            std::task::Poll::Pending
        })
    }));
}

/// matchbox's loop for one connection. Dropping it closes the connection.
pub struct Task {
    guard: Guard,
    handle: AbortHandle,
}

impl Task {
    pub fn spawn(mut work: MessageLoopFuture) -> Self {
        let guard = Guard::new();
        let watching = guard.clone();
        let (work, handle) = abortable(poll_fn(move |context| {
            watching.enter();
            let poll = work.poll_unpin(context);
            watching.leave();
            poll
        }));
        wasm_bindgen_futures::spawn_local(work.map(drop));
        Self { guard, handle }
    }

    pub fn has_failed(&self) -> bool {
        self.guard.failed()
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        self.handle.abort();
        self.guard.close();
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
