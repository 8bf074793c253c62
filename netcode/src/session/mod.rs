//! One peer's part in a match, whichever way inputs are exchanged.

mod cues;
pub(crate) mod limits;
mod notice;
mod report;
mod rhythm;

use std::time::Duration;

pub use cues::CueTracker;
use instep_core::{AnyWorld, Encoded, Journal, Lag, Seat, Tick};
pub use instep_core::{CueEvent, CueStage, Picture};
pub use notice::{Ending, Misconduct, Notice, Precedence, Refusal};
pub use report::{Companion, Lateness, Offender, PeerReport, PeerState};
pub use rhythm::Rhythm;

use crate::LinkId;
use crate::transport::{Binding, Route};

/// The first byte of every packet of a duel, and of none of a room, so each can refuse the other.
pub(crate) const DUEL_TAG: u8 = 0xff;

/// A match as one peer takes part in it. It does no I/O and reads no clock.
///
/// Each frame: pass in what the transport reported, call [`advance`](Self::advance), send every
/// [packet](Self::poll_packet), take the [cues](Self::poll_cue) and [notices](Self::poll_notice),
/// and draw the [`picture`](Self::picture). `now` counts from any moment and never goes back.
pub trait Session {
    /// A link to another peer can carry packets.
    fn link_opened(&mut self, link: LinkId, now: Duration);

    /// Says what the transport knows of a link that has just opened. Without it, a peer between two
    /// others could pass their proofs of identity on, and speak as either.
    fn link_bound(&mut self, _link: LinkId, _binding: Binding) {}

    /// Says which way the links go, for the report.
    fn set_route(&mut self, _route: Route) {}

    /// The next link that is not to be relied on, to tell the [transport](crate::transport::Transport::distrust).
    fn poll_distrusted(&mut self) -> Option<LinkId> {
        None
    }

    /// A link is gone.
    fn link_closed(&mut self, link: LinkId, now: Duration);

    /// Takes a packet, which may hold anything.
    fn receive(&mut self, link: LinkId, packet: &[u8], now: Duration);

    /// Says that nobody came before this peer, so that it starts the match rather than wait for
    /// one to join. Repeating this does no harm, nor does saying it wrongly: the two matches merge.
    fn nobody_to_join(&mut self);

    /// Reads local inputs for the ticks that are due, confirms what it can, and predicts the rest.
    fn advance(
        &mut self,
        now: Duration,
        controller: &mut dyn Controller,
        journal: &mut dyn Journal,
    );

    /// The next packet to send.
    fn poll_packet(&mut self) -> Option<(LinkId, &[u8])>;

    /// The next cue for the view.
    fn poll_cue(&mut self) -> Option<CueEvent>;

    /// The next thing to tell the player.
    fn poll_notice(&mut self) -> Option<Notice>;

    /// What to draw, once there is a world.
    fn picture(&self) -> Option<Picture<'_>>;

    /// This peer's state and what the match has cost it.
    fn report(&self) -> PeerReport;

    /// Who else is in the room. A duel does not say.
    fn company(&self) -> Vec<Companion> {
        Vec::new()
    }

    /// Shows in the neighbours' [`company`](Self::company) whether this peer would play again. The room
    /// does nothing about it.
    fn set_wants_rematch(&mut self, _wants_rematch: bool) {}

    /// What now reclaims this peer's seats, to keep for a restart; `None` if nothing can. Store it
    /// once the peer plays: it changes if another peer turns out to be playing with the same one.
    fn token(&self) -> Option<crate::SeatToken> {
        None
    }

    /// Changes the local lag, as soon as the game allows.
    fn set_lag(&mut self, lag: Lag);

    /// Asks for seats for this peer's players. If none are free it goes on watching, from the back of
    /// the room's [queue](PeerReport::queue). A host and a duel take no notice.
    fn sit(&mut self) {}

    /// Gives up this peer's seats, or its place in the queue, and watches on.
    fn stand(&mut self) {}

    /// Whether this peer came to play or has [sat](Self::sit), and has not [stood](Self::stand) since.
    fn wants_seat(&self) -> bool {
        true
    }

    /// Gives up this peer's seats for good. Advance for a moment more, until the state is
    /// [`PeerState::Gone`], so that the others hear of it.
    fn leave(&mut self);
}

/// The source of local players' inputs: devices, a bot or a file.
pub trait Controller {
    /// The encoded input of the `player`th local player, who sits in `seat` and sees `world`.
    ///
    /// It is asked once for each tick of this peer's clock, and the answer is played on `tick`. The
    /// one exception: while lag falls, an answer that only holds the one before may be skipped.
    fn input(&mut self, player: usize, seat: Seat, tick: Tick, world: &dyn AnyWorld) -> Encoded;
}

impl<F: FnMut(usize, Seat, Tick, &dyn AnyWorld) -> Encoded> Controller for F {
    fn input(&mut self, player: usize, seat: Seat, tick: Tick, world: &dyn AnyWorld) -> Encoded {
        self(player, seat, tick, world)
    }
}

/// A [`Controller`] that plays every local seat with the game's own bot.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bots;

impl Controller for Bots {
    fn input(&mut self, _: usize, seat: Seat, tick: Tick, world: &dyn AnyWorld) -> Encoded {
        world.bot(seat, tick)
    }
}
