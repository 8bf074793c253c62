//! The server's limits, and signals that make no sense, from a peer played by the test.

use std::net::TcpStream;

use serde_json::{Value, json};
use tungstenite::{ClientRequestBuilder, Message, WebSocket};

use crate::harness::*;

pub struct Guest(WebSocket<TcpStream>);

impl Guest {
    /// Says hello, and returns the answer too.
    pub fn enter(address: &str, room: &str, number: u128) -> (Self, Value) {
        Self::enter_as(address, room, number, "player", None)
    }

    pub fn enter_as(
        address: &str,
        room: &str,
        number: u128,
        role: &str,
        forwarded_for: Option<&str>,
    ) -> (Self, Value) {
        let stream = TcpStream::connect(address).unwrap();
        stream
            .set_read_timeout(Some(std::time::Duration::from_secs(60)))
            .unwrap();
        stream.set_nodelay(true).unwrap();
        let config = tungstenite::protocol::WebSocketConfig::default().read_buffer_size(1024);
        let url =
            ClientRequestBuilder::new(format!("ws://{address}/{room}/signal").parse().unwrap());
        let url = (forwarded_for.into_iter())
            .fold(url, |url, list| url.with_header("X-Forwarded-For", list));
        let mut guest = Self(
            tungstenite::client::client_with_config(url, stream, Some(config))
                .unwrap()
                .0,
        );
        guest
            .send(&json!({ "hello": { "version": 2, "key": number.to_le_bytes(), "role": role } }));
        let answer = guest.read();
        (guest, answer)
    }

    pub fn send(&mut self, request: &Value) {
        self.0.send(Message::text(request.to_string())).ok();
    }

    pub fn read(&mut self) -> Value {
        let messages = std::iter::repeat_with(|| self.0.read().unwrap());
        let notice = messages.into_iter().find(Message::is_text).unwrap();
        serde_json::from_slice(&notice.into_data()).unwrap()
    }

    /// Has the server pass 50 bytes on, as many as a fighter's packet has in its tunnel.
    pub fn relay(&mut self, to: u64) {
        let message = [&[0][..], &to.to_le_bytes(), &[0; 50]].concat();
        self.0.send(Message::binary(message)).unwrap();
    }

    pub fn wait_for_packet(&mut self) {
        while !self.0.read().unwrap().is_binary() {}
    }

    fn signal(&mut self, to: &Value, kind: &str, bytes: &[u8]) {
        self.send(&json!({ "signal": { "to": to, "signal": { kind: bytes } } }));
    }

    /// Opens a tunnel to a member as a peer does, and offers it a call.
    pub fn call(&mut self, to: &Value, offer: &str) {
        let pattern = "Noise_NNpsk0_25519_ChaChaPoly_SHA256".parse().unwrap();
        let builder = snow::Builder::new(pattern).psk(0, &[0; 32]).unwrap();
        let (mut noise, mut bytes) = (builder.build_initiator().unwrap(), [0; 200]);
        let length = noise.write_message(&[], &mut bytes).unwrap();
        self.signal(to, "knock", &[&[1], &bytes[..length]].concat());
        let answer = self.next("signal")["signal"]["accept"].take();
        let answer: Vec<u8> = serde_json::from_value(answer).unwrap();
        noise.read_message(&answer[1..], &mut []).unwrap();
        let tunnel = noise.into_stateless_transport_mode().unwrap();
        let description = [&[1, 0, offer.len() as u8], offer.as_bytes()].concat();
        let length = tunnel.write_message(1, &description, &mut bytes).unwrap();
        self.signal(
            to,
            "sealed",
            &[&[3, 1, 0, 0, 0, 0, 0, 0, 0], &bytes[..length]].concat(),
        );
    }

    /// The next notice of this kind.
    pub fn next(&mut self, kind: &str) -> Value {
        std::iter::repeat_with(|| self.read())
            .find_map(|notice| notice.get(kind).cloned())
            .unwrap()
    }
}

#[test]
fn each_limit_refuses_with_its_reason() {
    isolated(Needs::NETWORK, || {
        let server = Server::bare(
            "--max-rooms 1 --max-room-peers 1 --max-peers 2 --max-message 1000 --max-rate 2",
        );
        assert_eq!(server.get("health"), "ok\n");
        let refusal = |room| {
            let cause = Guest::enter(&server.address, room, 2).1["refused"]["cause"].to_string();
            server.wait_for_peers(1);
            cause
        };
        let (mut guest, _) = Guest::enter(&server.address, "maze/a", 1);
        assert!(refusal("maze/a").contains("the room is full"));
        assert!(refusal("maze/b").contains("the server is full, with 1 rooms"));
        assert!(refusal("chess/a").contains("no game called"));
        assert!(refusal(&format!("maze/{}", "a".repeat(65))).contains("1 to 64"));
        instep(&format!("bot {}", server.link("maze/a")))
            .ends_with(1)
            .says("step 3 of 5")
            .says("the room is full");

        (0..50).for_each(|_| guest.send(&json!("ping")));
        assert_eq!(
            guest.next("refused")["cause"],
            "this peer sent over 2 messages a second"
        );
        for (request, cause) in [
            (json!("x".repeat(1000)), "over 1000 bytes"),
            (json!([1]), "not one of this protocol"),
        ] {
            server.wait_for_peers(0);
            let (mut guest, _) = Guest::enter(&server.address, "maze/a", 1);
            guest.send(&request);
            assert!(guest.next("refused")["cause"].to_string().contains(cause));
        }
        server.wait_for_peers(0);
        assert_eq!(
            (server.metric("refused_total"), server.metric("rooms")),
            (8, 0)
        );
    });
}

#[test]
fn signals_that_make_no_sense_disturb_neither_a_page_nor_a_bot() {
    isolated(Needs::CHROMIUM, || {
        let (server, mut browser) = (Server::with_page(), Chromium::start());
        let bot = server.bot("goose/a", "bot");
        let mut page = browser.open(&server.link("goose/a"));
        page.wait_to_play_with(2);
        let (mut guest, answer) = Guest::enter(&server.address, "goose/a", 1);
        for member in &answer["welcome"]["members"].as_array().unwrap()[..2] {
            guest.call(&member["id"], "not SDP");
            for kind in ["accept", "sealed", "knock"] {
                guest.signal(&member["id"], kind, &[3; 49]);
            }
        }
        guest.send(&json!("ping"));
        guest.next("ice");
        drop(guest);
        let _late = server.bot("goose/a", "late");
        page.wait_to_play_with(3);
        bot.says("Player 3 joined");
        assert_eq!(bot.stop()["players"], 3);
    });
}
