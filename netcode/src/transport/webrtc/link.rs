//! One link, which has two routes: a tunnel through the server, and a direct call that is used
//! whenever it delivers.
//!
//! The tunnel's handshake is what the session proves. The descriptions of calls travel inside the
//! tunnel, so their DTLS fingerprints are proved with it, and the server reads none of them.

use std::{collections::VecDeque, time::Duration};

use super::call::{Call, Description};
use super::gauge::Gauge;
use super::line::Line;
use crate::transport::messages::{Ice, Member, Request, Signal};
use crate::transport::tunnel::{Received, Secret, Tunnel};
use crate::transport::{Binding, Event, Failure, LinkId, MAX_PACKET, Step};

/// Whoever the server lets into a room may link. The session proves who that is.
const NO_SECRET: Secret = [0; 32];
const SET_UP_WITHIN: Duration = Duration::from_secs(12);
const OVERDUE_AFTER: Duration = Duration::from_secs(5);
/// A call that has delivered nothing for this long, while the tunnel has, is replaced.
const CALL_DEAD_AFTER: Duration = Duration::from_secs(5);
/// Packets of this size are a snapshot's. They take the relay while the call has a queue, and leave that to inputs.
const BULK_BYTES: usize = 1080;
/// A shorter detour through the server is not worth reporting.
const DETOUR: Duration = Duration::from_secs(1);

/// What the signalling server says of the other end. It only sets how soon silence counts as death.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Standing {
    Present,
    Gone,
    /// One of the two has lost the server, and may be in a blackout.
    Unknown,
}

impl Standing {
    /// After how much silence to probe, and after how much to give up.
    fn patience(self) -> (Duration, Duration) {
        let (probe, give_up) = match self {
            Self::Present | Self::Unknown => (3_500, 60_000),
            Self::Gone => (150, 3_000),
        };
        (Duration::from_millis(probe), Duration::from_millis(give_up))
    }
}

/// What a link needs of its transport.
pub struct Surroundings<'a> {
    /// Nothing while the server is out of reach.
    pub line: Option<&'a mut Line>,
    pub ice: &'a Ice,
    pub events: &'a mut VecDeque<Event>,
    pub now: Duration,
}

pub struct Link {
    pub id: LinkId,
    pub other: Member,
    /// Whether this end has knocked, and so is the one to place calls.
    pub is_caller: bool,
    pub is_open: bool,
    /// Whether the other end has stopped answering the server, which has given it up.
    pub has_timed_out: bool,
    /// Whether both ends may show their addresses.
    may_call: bool,
    tunnel: Tunnel,
    relay: Gauge,
    call: Option<Call>,
    /// Numbers the calls, as a description may come late.
    calls_made: u32,
    failed_calls: u32,
    had_call: bool,
    call_at: Duration,
    /// When the other end was last heard, or the link began; and when through the server.
    heard: Duration,
    relayed_at: Duration,
    gone_at: Option<Duration>,
    /// Whether this end found any address of its own, one through STUN, and one through TURN.
    found: [bool; 3],
}

impl Link {
    /// Knocks at `other`, or answers its `knock`.
    pub fn new(
        id: LinkId,
        [me, other]: [Member; 2],
        knock: Option<&[u8]>,
        cx: &mut Surroundings<'_>,
    ) -> Self {
        let mut link = Self {
            id,
            other,
            is_caller: knock.is_none(),
            is_open: false,
            has_timed_out: false,
            may_call: !me.is_relayed && !other.is_relayed,
            tunnel: Tunnel::new(NO_SECRET, knock.is_none()),
            relay: Gauge::default(),
            call: None,
            calls_made: 0,
            failed_calls: 0,
            had_call: false,
            call_at: cx.now,
            heard: cx.now,
            relayed_at: cx.now,
            gone_at: None,
            found: [false; 3],
        };
        let signal = match knock.map(|knock| link.tunnel.receive(knock)) {
            None => link.tunnel.offer().map(|it| Signal::Knock(it.to_vec())),
            Some(Received::Reply(answer)) => Some(Signal::Accept(answer)),
            Some(_) => None,
        };
        link.signal(signal, cx);
        link
    }

    fn signal(&self, signal: Option<Signal>, cx: &mut Surroundings<'_>) {
        if let Some((signal, line)) = signal.zip(cx.line.as_mut()) {
            let to = self.other.id;
            line.send(&Request::Signal { to, signal });
        }
    }

    pub fn is_accepted(&self) -> bool {
        self.tunnel.handshake().is_some()
    }

    /// Takes the answer to a knock, or a sealed description.
    pub fn hear(&mut self, datagram: &[u8], cx: &mut Surroundings<'_>) {
        let Received::Packet(bytes) = self.tunnel.receive(datagram) else {
            return;
        };
        match (postcard::from_bytes(&bytes), &mut self.call) {
            (Ok((number, Description::Offer(sdp))), _)
                if self.may_call && !self.is_caller && number > self.calls_made =>
            {
                (self.calls_made, self.call) = (number, Some(Call::new(cx.ice, Some(sdp), cx.now)));
            }
            (Ok((_, Description::Offer(_))), _) => {}
            (Ok((number, description)), Some(call)) if number == self.calls_made => {
                call.hear(description)
            }
            _ => {}
        }
    }

    pub fn take_relayed(&mut self, datagram: &[u8], cx: &mut Surroundings<'_>) {
        if let Received::Packet(frame) = self.tunnel.receive(datagram) {
            let packet = self.relay.unwrap(frame, cx.now);
            self.relayed_at = cx.now;
            self.deliver(packet, cx);
        }
    }

    fn deliver(&mut self, packets: impl IntoIterator<Item = Vec<u8>>, cx: &mut Surroundings<'_>) {
        if !std::mem::replace(&mut self.is_open, true) {
            cx.events.push_back(Event::Opened(self.id));
        }
        self.heard = cx.now;
        let packets = packets.into_iter();
        cx.events
            .extend(packets.map(|it| Event::Packet(self.id, it)));
    }

    pub fn binding(&self) -> Option<Binding> {
        Some(Binding::new(self.tunnel.handshake()?, self.other.role))
    }

    fn is_direct(&self, now: Duration) -> bool {
        self.call.as_ref().is_some_and(|it| it.gauge.is_sound(now))
    }

    /// Whether it has no direct route, and not just for a moment.
    pub fn needs_server(&self, now: Duration) -> bool {
        let gauge = self.call.as_ref().map(|call| &call.gauge);
        self.is_open && gauge.is_none_or(|it| !it.is_proven() || it.overdue(now) > Some(DETOUR))
    }

    /// Whether its packets go through the server. In a blackout, that is whether they did before.
    pub fn is_relayed(&self, now: Duration) -> bool {
        self.needs_server(now) && (!self.had_call || self.relay.is_sound(now))
    }

    pub fn send(&mut self, packet: &[u8], line: Option<&mut Line>, now: Duration) {
        if packet.len() > MAX_PACKET {
            return;
        }
        let is_busy = self.call.as_ref().is_some_and(|call| call.gauge.is_busy());
        let spills =
            is_busy && packet.len() >= BULK_BYTES && line.is_some() && self.relay.is_sound(now);
        if let Some(line) = line.filter(|_| spills || !self.is_direct(now)) {
            let frame = self.relay.wrap(packet, now);
            self.relay_frame(frame, line);
        }
        if let Some(call) = self.call.as_mut().filter(|_| !spills) {
            call.send(packet, now);
        }
    }

    fn relay_frame(&mut self, frame: Option<Vec<u8>>, line: &mut Line) {
        if let Some(datagram) = frame.and_then(|frame| self.tunnel.seal(&frame)) {
            line.relay(self.other.id, &datagram);
        }
    }

    pub fn is_overdue(&self, now: Duration) -> bool {
        !self.is_open && now - self.heard >= OVERDUE_AFTER
    }

    /// Whether the link can be counted on, as far as is known.
    pub fn is_sound(&self, standing: Standing, now: Duration) -> bool {
        self.is_open && now - self.heard < standing.patience().0 * 2
    }

    /// Reports what arrived, and returns whether the link goes on.
    pub fn update(&mut self, standing: Standing, cx: &mut Surroundings<'_>) -> bool {
        let (now, (probe_after, give_up_after)) = (cx.now, standing.patience());
        let mut packets = Vec::new();
        if (self.call.as_mut()).is_some_and(|call| call.receive(now, |it| packets.push(it))) {
            self.deliver(packets, cx);
        }
        let is_quiet = now - self.heard >= probe_after;
        if self.is_accepted() {
            self.tend_call(is_quiet, standing, cx);
            if let Some(line) = &mut cx.line {
                let probes = !self.is_direct(now) && (is_quiet || !self.relay.is_sound(now));
                let frame = self.relay.poll(probes, now);
                self.relay_frame(frame, line);
            }
        }
        let has_call = self.call.iter().any(|it| it.gauge.is_proven());
        self.had_call |= has_call;
        // One that is gone may only be dialling again, unless its call has ended too.
        let since = match standing {
            Standing::Gone if !self.is_open || self.had_call && !has_call => return false,
            Standing::Gone => self.heard.max(*self.gone_at.get_or_insert(now)),
            _ => {
                self.gone_at = None;
                self.heard
            }
        };
        now - since
            < if self.is_open {
                give_up_after
            } else {
                SET_UP_WITHIN
            }
    }

    fn tend_call(&mut self, is_quiet: bool, standing: Standing, cx: &mut Surroundings<'_>) {
        let now = cx.now;
        // In a blackout the old call is the quickest way back.
        let is_over = |call: &mut Call| {
            let is_dead = call.gauge.overdue(now) > Some(CALL_DEAD_AFTER);
            call.is_over(now)
                || is_dead && self.relay.is_sound(now) && now - self.relayed_at < DETOUR
        };
        if let Some(call) = self.call.take_if(is_over) {
            self.failed_calls = if call.gauge.is_proven() {
                0
            } else {
                self.failed_calls + 1
            };
            self.call_at = now + Duration::from_secs((1 << self.failed_calls.min(6)) - 1);
        }
        let may_place = self.is_caller && self.may_call && standing == Standing::Present;
        if may_place && self.call.is_none() && now >= self.call_at {
            self.calls_made += 1;
            self.call = Some(Call::new(cx.ice, None, now));
        }
        while let Some(description) = self.call.as_mut().and_then(Call::next_description) {
            let (Description::Offer(text)
            | Description::Answer(text)
            | Description::Candidate(text)) = &description;
            for (found, mark) in self
                .found
                .iter_mut()
                .zip([" typ ", " typ srflx", " typ relay"])
            {
                *found |= text.contains(mark);
            }
            let bytes =
                postcard::to_stdvec(&(self.calls_made, description)).expect("text serialises");
            let sealed = self.tunnel.seal(&bytes).map(Signal::Sealed);
            self.signal(sealed, cx);
        }
        self.call.iter_mut().for_each(|it| it.tend(is_quiet, now));
    }

    /// Why this link never opened.
    pub fn failure(&self, ice: &Ice) -> Failure {
        if !self.is_accepted() {
            let advice = "Its page or program may be frozen. Reload it, then try again.";
            return Failure::new(Step::Handshake, "the other peer did not answer", advice);
        }
        let offers = |scheme| ice.urls.iter().any(|url| url.starts_with(scheme));
        let direct = match self.found {
            _ if !self.may_call => "one of the two uses no other route",
            [false, ..] => "this machine has no address that another could reach",
            [.., true] => "the TURN server's relay does not get through",
            _ if offers("turn") => "the TURN server gave no relay address",
            [_, false, _] if offers("stun") => "the STUN server gave no public address",
            _ => "a NAT or firewall blocks every direct path",
        };
        let cause = format!("the server's relay is off or full, and {direct}");
        let advice = "Try again later, or raise the limits of `serve` with --max-relay.";
        Failure::new(Step::Path, cause, advice)
    }
}
