//! The result, and agreeing to play again.

use instep_netcode::transport::Role;
use instep_netcode::{Companion, PeerReport, PeerState};
use instep_peer::Place;
use instep_view::KeyCode;

use crate::seats::name_of;
use crate::{Match, Setup};

/// Once all agree, each stays for so many seconds, so that the others hear of it.
const LINGER: f32 = 0.6;

#[derive(Default)]
pub struct Rematch {
    is_wanted: bool,
    /// When all had agreed, and how many played then.
    agreed: Option<(f32, u8)>,
}

impl Rematch {
    /// Shows the result and offers a rematch. Gives its setup, once that is to start.
    pub fn offer(&mut self, game: &mut Match) -> Option<Setup> {
        let (window, result, report) = (game.window.clone(), game.result(), game.report());
        let (is_in_room, is_possible) = {
            let setup = &game.running.borrow().setup;
            match setup.place {
                Place::Room(_) => (true, setup.options.may_change_seats()),
                Place::Local | Place::Resumed(..) => (false, !setup.options.training),
                _ => (false, false),
            }
        };
        let company = game.company();
        let asker = company
            .iter()
            .find(|it| it.wants_rematch && !it.seats.is_empty());
        let wish = match asker {
            _ if self.is_wanted => Some("Waiting for the others to agree to a rematch".into()),
            asker => asker.map(|it| format!("{} asks for a rematch", name_of(it))),
        };
        let is_prominent = result.is_some() || wish.is_some();
        {
            let overlay = &mut *window.0.overlay.borrow_mut();
            overlay.has_result = result.is_some();
            let line = Vec::from_iter(result.into_iter().chain(wish)).join(". ");
            overlay.status = overlay.status.take().or(is_prominent.then_some(line));
        }
        if let Some((at, players)) = self.agreed {
            return (window.time() > at + LINGER).then(|| game.rematch().waiting_for(players));
        }
        if !is_possible || !can_move(&report, &company) {
            return None;
        }
        let label = match (self.is_wanted, is_prominent) {
            (true, _) => "No rematch after all",
            (false, false) if !is_in_room => "Start again",
            (false, _) => "Rematch",
        };
        let plays = report.state == PeerState::Playing;
        if plays && window.offer(KeyCode::F6, label, is_prominent) {
            self.is_wanted = !self.is_wanted;
            if !is_in_room {
                return Some(game.rematch());
            }
            let mut running = game.running.borrow_mut();
            running.session()?.set_wants_rematch(self.is_wanted);
        }
        // A spectator follows the players.
        let mut players = company.iter().filter(|it| !it.seats.is_empty()).peekable();
        let has_voice = if plays {
            self.is_wanted
        } else {
            players.peek().is_some()
        };
        if is_in_room && has_voice && players.all(|it| it.wants_rematch) {
            self.agreed = Some((window.time(), report.players as u8));
        }
        None
    }
}

/// A rematch is in a new room, which would leave behind a host, and those who wait for a seat.
fn can_move(report: &PeerReport, company: &[Companion]) -> bool {
    report.queue.is_empty()
        && company
            .iter()
            .all(|it| it.role != Role::Host && it.link.is_some())
}
