//! What can be done to a running simulated room.

use std::time::Duration;

use instep_core::{AnyWorld, Dump, Lag, Rules, TickInput, TickOutput};

use super::offence::Plot;
use super::peer::Running;
use super::{Event, Link, Offence, PeerId, Sim, Trace};
use crate::transport::MAX_PACKET;
use crate::{Controller, Misconduct, PeerState, Session};

/// How many fields `corrupt` tries, to find one that the rules do not simply write again.
const CORRUPTION_TRIES: usize = 16;
/// How many copies of each packet a flooding peer sends.
const FLOOD_COPIES: usize = 500;

impl Sim {
    /// Makes an event happen now.
    pub fn apply(&mut self, event: Event) {
        match event {
            Event::Join => _ = self.join(),
            Event::Watch => _ = self.watch(),
            Event::Sit(peer) => self.sit(peer),
            Event::Stand(peer) => self.stand(peer),
            Event::Leave(peer) => self.leave(peer),
            Event::Crash(peer) => self.crash(peer),
            Event::Reload(peer) => self.reload(peer),
            Event::Resume(peer) => self.resume(peer),
            Event::Tab(peer) => _ = self.open_tab(peer),
            Event::Sleep(peer, length) => self.sleep(peer, length),
            Event::Freeze(peer, length) => self.freeze(peer, length),
            Event::Slow(peer, percent) => self.slow(peer, percent),
            Event::Drift(peer, percent) => self.drift(peer, percent),
            Event::Cut(a, b) => self.cut(a, b),
            Event::Mute(from, to) => self.mute(from, to),
            Event::Isolate(peer) => self.isolate(peer),
            Event::Heal => self.heal(),
            Event::Connect(a, b) => self.connect(a, b),
            Event::Disconnect(a, b) => self.disconnect(a, b),
            Event::Lag(peer, lag) => self.set_lag(peer, lag),
            Event::Corrupt(peer) => _ = self.corrupt(peer),
            Event::Misbehave(peer, misconduct) => self.misbehave(peer, misconduct),
            Event::Offend(peer, offence) => self.offend(peer, offence),
        }
    }

    /// A peer gets no frames for a while, as a hidden tab does. Its clock and its inbox go on.
    pub fn freeze(&mut self, peer: PeerId, length: Duration) {
        let until = self.now + length;
        self.while_running(peer, |running| running.pace.frozen_until = until);
    }

    /// A peer gets this percentage of its frames.
    pub fn slow(&mut self, peer: PeerId, percent: f64) {
        self.while_running(peer, |running| {
            running.pace.share = (percent / 100.0).clamp(0.0, 1.0)
        });
    }

    /// A peer's clock runs this many percent fast, or slow if negative.
    pub fn drift(&mut self, peer: PeerId, percent: f64) {
        self.while_running(peer, |running| {
            running.pace.speed = (1.0 + percent / 100.0).clamp(0.1, 10.0)
        });
    }

    /// Packets between two peers are lost until [`heal`](Self::heal), and neither is told.
    pub fn cut(&mut self, a: PeerId, b: PeerId) {
        self.mute(a, b);
        self.mute(b, a);
    }

    /// A [`cut`](Self::cut) in one direction.
    pub fn mute(&mut self, from: PeerId, to: PeerId) {
        self.network.cut(from, to);
        self.disturb();
    }

    /// A [`cut`](Self::cut) between a peer and all others.
    pub fn isolate(&mut self, peer: PeerId) {
        self.network.isolate(peer);
        self.disturb();
    }

    /// Ends every cut.
    pub fn heal(&mut self) {
        self.network.heal();
    }

    /// Opens a link between two peers, after a handshake of a few trips.
    pub fn connect(&mut self, a: PeerId, b: PeerId) {
        self.network.connect(a, b, self.now, true);
    }

    /// Closes the link between two peers, and tells both.
    pub fn disconnect(&mut self, a: PeerId, b: PeerId) {
        self.network.disconnect(a, b, self.now);
        self.disturb();
    }

    /// Puts one peer on another link. A path is as bad as the worse of its ends.
    pub fn set_link(&mut self, peer: PeerId, link: Link) {
        self.network.set_quality(peer, link);
        self.disturb();
    }

    /// Has all that a peer sends and receives also wait for a recorded link.
    pub fn follow_trace(&mut self, peer: PeerId, trace: &Trace) {
        self.network.follow_trace(peer, trace);
        self.disturb();
    }

    /// A peer sets its local lag.
    pub fn set_lag(&mut self, peer: PeerId, lag: Lag) {
        self.while_running(peer, |running| running.room.set_lag(lag));
    }

    /// Hands a peer's seats to another controller.
    pub fn control(&mut self, peer: PeerId, controller: impl Controller + 'static) {
        self.peer_mut(peer).controller = Box::new(controller);
    }

    /// Alters one field of one entity of a peer's confirmed world, and tells whether there was one.
    pub fn corrupt(&mut self, peer: PeerId) -> bool {
        let picks = [(); CORRUPTION_TRIES].map(|()| self.rng.u64(..));
        let victim = self.peer(peer);
        let has_world = matches!(victim.state(), PeerState::Playing | PeerState::Watching)
            && !victim.is_receiving_snapshot()
            && self.checker.confirmed(peer).is_some();
        let picture = victim.picture().filter(|_| has_world);
        let Some(world) =
            picture.and_then(|picture| lasting_corruption(self.rules(), picture.confirmed, &picks))
        else {
            return false;
        };
        self.checker.corrupted(peer, &*world);
        self.while_running(peer, |running| running.room.tamper(world));
        true
    }

    /// A peer turns into a modified client. Nothing happens if its victim is gone.
    pub fn offend(&mut self, peer: PeerId, offence: Offence) {
        let Some(victim) = self.peer(offence.victim().unwrap_or(peer)).room() else {
            return;
        };
        let plot = Plot::new(offence, victim.application().clone(), self.rng.fork());
        self.checker.any_forged |= matches!(offence, Offence::Forge(_));
        self.peer_mut(peer).rogue = true;
        self.while_running(peer, |running| running.plots.push(plot));
    }

    /// A peer's packets are too large, too many, or else garbled, from now on.
    pub fn misbehave(&mut self, peer: PeerId, misconduct: Misconduct) {
        let mut rng = self.rng.fork();
        self.rewrite_packets(peer, move |packet| {
            match misconduct {
                Misconduct::Oversized => packet.resize(MAX_PACKET, 0),
                Misconduct::Flooding => return FLOOD_COPIES,
                _ => (packet.iter_mut().skip(1)).for_each(|byte| *byte = rng.u8(0x80..)),
            }
            1
        });
    }

    /// Passes each packet that a peer sends through `rewrite`, which says how many times to send
    /// it. The checker no longer expects that peer to stay.
    #[doc(hidden)]
    pub fn rewrite_packets(
        &mut self,
        peer: PeerId,
        rewrite: impl FnMut(&mut Vec<u8>) -> usize + 'static,
    ) {
        self.peer_mut(peer).rogue = true;
        self.while_running(peer, |running| running.rewrite = Some(Box::new(rewrite)));
    }

    pub(super) fn while_running(&mut self, peer: PeerId, act: impl FnOnce(&mut Running)) {
        self.disturb();
        self.peer_mut(peer).running.as_deref_mut().map(act);
    }
}

/// `world` with one field altered, if possible one that still shows two seconds later.
fn lasting_corruption(
    rules: &Rules,
    world: &dyn AnyWorld,
    picks: &[u64],
) -> Option<Box<dyn AnyWorld>> {
    let later = |world: &dyn AnyWorld| {
        let mut world = world.duplicate();
        (0..2 * rules.tick_rate())
            .for_each(|_| world.step(&TickInput::default(), &mut TickOutput::default()));
        world.hash()
    };
    let (snapshot, unaltered) = (world.snapshot(), later(world));
    let altered = |&pick: &u64| {
        let mut dump = Dump::read(rules.layout(), &snapshot).ok()?;
        dump.nudge(pick)?;
        rules.restore(&dump.to_snapshot()).ok()
    };
    let lasting = picks
        .iter()
        .filter_map(altered)
        .find(|world| later(&**world) != unaltered);
    lasting.or_else(|| picks.iter().find_map(altered))
}
