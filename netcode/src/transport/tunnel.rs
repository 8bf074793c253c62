//! Encryption for links that have no DTLS: a Noise handshake, over datagrams that may be lost.
//!
//! Both ends know the room's secret, and nobody else can read a packet or add one. Who each end is,
//! the session proves over the [handshake](Tunnel::handshake).

use snow::resolvers;
use snow::{Builder, HandshakeState, StatelessTransportState};

const PATTERN: &str = "Noise_NNpsk0_25519_ChaChaPoly_SHA256";
/// The first byte of each datagram. That of a packet is followed by its number.
const OFFER: u8 = 1;
const ANSWER: u8 = 2;
const PACKET: u8 = 3;
/// More than Noise adds to any message.
const OVERHEAD: usize = 64;

pub type Secret = [u8; 32];

enum State {
    Waiting,
    Calling(Box<HandshakeState>),
    Keyed(Box<Cipher>),
}

struct Cipher {
    noise: StatelessTransportState,
    handshake: Vec<u8>,
    sent: u64,
    /// The highest number that has come, and a bit for it and for each of the 127 before.
    seen: (u64, u128),
}

pub struct Tunnel {
    secret: Secret,
    state: State,
    /// The offer that was made or answered, and the answer, for when either is lost.
    offer: Vec<u8>,
    answer: Vec<u8>,
}

pub enum Received {
    Nothing,
    /// A step of the handshake, to send back.
    Reply(Vec<u8>),
    /// This end's offer has been answered.
    Answered,
    Packet(Vec<u8>),
}

fn noise(secret: &Secret) -> Builder<'_> {
    // A native program has ring for TLS already, which lacks only the curve.
    let resolver = cfg_select! {
        target_arch = "wasm32" => resolvers::DefaultResolver,
        _ => resolvers::FallbackResolver::new(Box::new(resolvers::RingResolver), Box::new(resolvers::DefaultResolver)),
    };
    let pattern = PATTERN.parse().expect("snow knows the pattern");
    let builder = Builder::with_resolver(pattern, Box::new(resolver));
    builder.psk(0, secret).expect("the pattern takes a secret")
}

fn write(kind: u8, handshake: &mut HandshakeState) -> Vec<u8> {
    let mut message = [0; OVERHEAD];
    let length = (handshake.write_message(&[], &mut message)).expect("it is this end's turn");
    [&[kind], &message[..length]].concat()
}

fn keyed(handshake: HandshakeState) -> State {
    State::Keyed(Box::new(Cipher {
        handshake: handshake.get_handshake_hash().to_vec(),
        noise: (handshake.into_stateless_transport_mode()).expect("the handshake is over"),
        sent: 0,
        seen: (0, 0),
    }))
}

impl Tunnel {
    /// Exactly one end `calls`.
    pub fn new(secret: Secret, calls: bool) -> Self {
        let (mut state, mut offer) = (State::Waiting, Vec::new());
        if calls {
            let mut handshake = noise(&secret)
                .build_initiator()
                .expect("it has all it needs");
            offer = write(OFFER, &mut handshake);
            state = State::Calling(Box::new(handshake));
        }
        Self {
            secret,
            state,
            offer,
            answer: Vec::new(),
        }
    }

    /// What to send again and again, until it is answered.
    pub fn offer(&self) -> Option<&[u8]> {
        matches!(self.state, State::Calling(_)).then_some(&self.offer)
    }

    /// What sets this tunnel apart from every other.
    pub fn handshake(&self) -> Option<&[u8]> {
        match &self.state {
            State::Keyed(cipher) => Some(&cipher.handshake),
            _ => None,
        }
    }

    pub fn seal(&mut self, packet: &[u8]) -> Option<Vec<u8>> {
        let State::Keyed(cipher) = &mut self.state else {
            return None;
        };
        cipher.sent += 1;
        let mut sealed = vec![0; packet.len() + OVERHEAD];
        let length = (cipher.noise.write_message(cipher.sent, packet, &mut sealed)).ok()?;
        Some([&[PACKET][..], &cipher.sent.to_le_bytes(), &sealed[..length]].concat())
    }

    pub fn receive(&mut self, datagram: &[u8]) -> Received {
        // Anybody can send a copy of an old offer, so none ends a tunnel that is in use.
        let is_free = match &self.state {
            State::Waiting => true,
            State::Calling(_) => false,
            State::Keyed(cipher) => cipher.seen.0 == 0 && !self.answer.is_empty(),
        };
        match (datagram, &mut self.state) {
            ([OFFER, ..], _) if is_free && datagram == self.offer => {
                Received::Reply(self.answer.clone())
            }
            ([OFFER, offer @ ..], _) if is_free => {
                let mut handshake = noise(&self.secret)
                    .build_responder()
                    .expect("it has all it needs");
                if handshake.read_message(offer, &mut []).is_err() {
                    return Received::Nothing;
                }
                (self.offer, self.answer) = (datagram.to_vec(), write(ANSWER, &mut handshake));
                self.state = keyed(handshake);
                Received::Reply(self.answer.clone())
            }
            ([ANSWER, answer @ ..], State::Calling(handshake)) => {
                if handshake.read_message(answer, &mut []).is_err() {
                    return Received::Nothing;
                }
                if let State::Calling(handshake) =
                    std::mem::replace(&mut self.state, State::Waiting)
                {
                    self.state = keyed(*handshake);
                }
                Received::Answered
            }
            ([PACKET, rest @ ..], State::Keyed(cipher)) => cipher
                .open(rest)
                .map_or(Received::Nothing, Received::Packet),
            _ => Received::Nothing,
        }
    }
}

impl Cipher {
    /// Each packet is taken once: copies would count against its sender's rate.
    fn open(&mut self, datagram: &[u8]) -> Option<Vec<u8>> {
        let (number, sealed) = datagram.split_first_chunk()?;
        let number = u64::from_le_bytes(*number);
        let shifted = |bits: u128, by: u64| bits.checked_shl(by.try_into().ok()?);
        let newest = self.seen.0.max(number);
        let seen = shifted(self.seen.1, newest - self.seen.0).unwrap_or(0);
        let own = shifted(1, newest - number).filter(|own| seen & own == 0)?;
        let mut packet = vec![0; sealed.len()];
        let length = self.noise.read_message(number, sealed, &mut packet).ok()?;
        packet.truncate(length);
        self.seen = (newest, seen | own);
        Some(packet)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reply(tunnel: &mut Tunnel, datagram: &[u8]) -> Option<Vec<u8>> {
        match tunnel.receive(datagram) {
            Received::Reply(bytes) | Received::Packet(bytes) => Some(bytes),
            _ => None,
        }
    }

    fn pair() -> (Tunnel, Tunnel) {
        let [mut caller, mut callee] = [true, false].map(|calls| Tunnel::new([7; 32], calls));
        let offer = caller.offer().unwrap().to_vec();
        let lost = reply(&mut callee, &offer).unwrap();
        assert_eq!(reply(&mut callee, &offer).as_ref(), Some(&lost));
        caller.receive(&[ANSWER; 49]);
        assert!(matches!(caller.receive(&lost), Received::Answered));
        (caller, callee)
    }

    #[test]
    fn a_packet_is_hidden_and_is_taken_once_and_unaltered() {
        let (mut caller, mut callee) = pair();
        assert_eq!(caller.handshake(), callee.handshake());
        assert_ne!(caller.handshake(), pair().0.handshake());
        let [first, second] = [b"forward", b"advance"].map(|text| caller.seal(text).unwrap());
        assert!(!first.windows(7).any(|bytes| bytes == b"forward"));
        for at in 0..first.len() {
            let mut altered = first.clone();
            altered[at] ^= 1;
            assert_eq!(reply(&mut callee, &altered), None);
        }
        let taken = [&second, &first, &first, &second].map(|it| reply(&mut callee, it));
        assert_eq!(
            taken,
            [
                Some(b"advance".to_vec()),
                Some(b"forward".to_vec()),
                None,
                None
            ]
        );
    }

    #[test]
    fn an_offer_needs_the_secret_and_ends_no_tunnel_that_is_in_use() {
        let stranger = Tunnel::new([8; 32], true);
        assert_eq!(
            reply(&mut Tunnel::new([7; 32], false), stranger.offer().unwrap()),
            None
        );
        let (mut caller, mut callee) = pair();
        reply(&mut callee, &caller.seal(b"a").unwrap()).unwrap();
        assert_eq!(
            reply(&mut callee, Tunnel::new([7; 32], true).offer().unwrap()),
            None
        );
        assert_eq!(
            reply(&mut callee, &caller.seal(b"b").unwrap()).unwrap(),
            b"b"
        );
    }
}
