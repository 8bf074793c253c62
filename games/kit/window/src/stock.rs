//! The stock shell, and each of its overlays for a shell of your own. Call an overlay once a frame, after
//! [`Match::draw`]; it reads its own keys. In a page the overlays are HTML around the picture.

use instep_core::{Button, SeatChange};
use instep_netcode::{Notice, PeerReport};
use instep_peer::Place;
use instep_view::{CENTER, Color, KeyCode, SCREEN, gradient, is_key_pressed, point, text};
use macroquad::window::next_frame;

use crate::overlay::LEAVE;
pub use crate::platform::Help;
use crate::rematch::Rematch;
use crate::running::Game;
use crate::seats::figures;
pub use crate::seats::seats;
pub use crate::training::training;
use crate::{Error, Match, Setup, Status, Window, platform};

/// For so many seconds after a desync, the other side's evidence may still be on its way.
const EVIDENCE_WITHIN: f32 = 5.0;

/// Plays a match and its rematches with every overlay, until the player leaves. This is all of
/// `instep::main`'s shell.
pub async fn play(window: &Window, setup: Setup) -> Result<(), Error> {
    let mut game = Match::start(window, setup)?;
    let (mut help, mut link, mut is_new) = (None::<Help>, LinkState::default(), true);
    let (mut rematch, mut warm_up) = (Rematch::default(), None::<Match>);
    loop {
        let shown = warm_up.as_mut().unwrap_or(&mut game);
        if help.is_none() {
            shown.update();
        }
        shown.draw();
        let status = game.status();
        if status == Status::Playing && std::mem::take(&mut is_new) {
            window.tell(platform::HINT);
        }
        training(&mut game);
        link.show(&game);
        trouble(&game);
        offer_warm_up(&game, &mut warm_up)?;
        if warm_up.is_none() {
            waiting(&game);
        }
        notices(&mut game);
        window.0.overlay.borrow_mut().can_leave = true;
        if window.was_clicked(LEAVE) || ending(&game) {
            break;
        }
        if !matches!(status, Status::Over(_)) {
            seats(&mut game);
            if let Some(again) = rematch.offer(&mut game) {
                (game, rematch) = (Match::start(window, again)?, Rematch::default());
            }
            if help.is_none() && (is_key_pressed(KeyCode::Escape) || is_key_pressed(KeyCode::F1)) {
                help = Some(Help::default());
            }
            help.take_if(|open| !open.show(window));
        }
        next_frame().await;
    }
    // What left the match is not for the screen after it.
    next_frame().await;
    Ok(())
}

/// Lets one who is alone in a room play against bots, until somebody comes.
fn offer_warm_up(game: &Match, warm_up: &mut Option<Match>) -> Result<(), Error> {
    let window = &game.window;
    let is_expected = match game.status() {
        Status::Waiting(_) => true,
        Status::Over(_) => false,
        _ => game.report().players as usize <= game.seats().len(),
    };
    let is_in_room = matches!(game.running.borrow().setup.place, Place::Room(_));
    if !(is_in_room && is_expected && game.wants_seat()) {
        *warm_up = None;
    } else if warm_up.is_some() {
        window.0.overlay.borrow_mut().status = Some("Warming up until another player comes".into());
        warm_up.take_if(|_| window.offer(KeyCode::F5, "Stop warming up", true));
    } else if window.offer(KeyCode::F5, "Warm up against a bot", true) {
        let people = game.running.borrow().setup.people();
        *warm_up = Some(Match::start(
            window,
            Setup::local().with_people(people).unrecorded(),
        )?);
    }
    Ok(())
}

/// Fills the screen until there is a world, and offers the room's link while it is of use.
pub fn waiting(game: &Match) {
    let (status, report, window) = (game.status(), game.report(), &game.window);
    if let Status::Waiting(why) = &status {
        gradient(SCREEN, Color::from_hex(0x141a2e), Color::from_hex(0x090b14));
        text(window.0.info.title, 72.0)
            .centered()
            .draw(point(CENTER.x, 160.0));
        let overlay = &mut *window.0.overlay.borrow_mut();
        (overlay.waiting, overlay.progress) =
            (Some(why.clone()), report.snapshot_progress.map(percent));
    }
    if let Some(link) = game.invitation() {
        platform::invite(window, &link, &status, &report);
    }
}

fn percent(share: f32) -> u8 {
    (share * 100.0) as u8
}

/// Says why the match stands still, or is not whole, while that lasts.
pub fn trouble(game: &Match) {
    let (status, overlay) = (game.status(), &mut *game.window.0.overlay.borrow_mut());
    if let Status::Loading(_) | Status::Paused(_) | Status::Away = status {
        overlay.status = Some(status.to_string());
    }
    if let Status::Loading(share) = status {
        overlay.progress = Some(percent(share));
    }
}

/// Tells the player each of the match's notices. F12 saves a copy of the recording, and after a desync
/// so does a button.
pub fn notices(game: &mut Match) {
    while let Some(notice) = game.poll_notice() {
        let more = match notice {
            Notice::Seat(_, SeatChange::Joined { .. }) if game.report().players == 2 => {
                figures(&game.report())
            }
            _ => None,
        };
        if let Notice::Desync(_) = notice {
            (game.running.borrow_mut().desynced_at).get_or_insert(game.window.time());
        }
        game.window.tell(match more {
            Some(more) => format!("{notice}. {more}"),
            None => notice.to_string(),
        });
    }
    let (window, mut running) = (&game.window, game.running.borrow_mut());
    let has_evidence = running.desynced_at.is_some_and(|at| {
        running.report().desyncs_with_evidence > 0 || window.time() > at + EVIDENCE_WITHIN
    });
    let label = if has_evidence {
        "Save the evidence"
    } else {
        "Save the replay"
    };
    if running
        .game
        .as_ref()
        .is_some_and(|it| it.journal().is_some() && it.picture().is_some())
        && window.offer(
            KeyCode::F12,
            label,
            has_evidence || running.result.is_some(),
        )
    {
        running.save_replay();
    }
}

/// Covers the game with why it is over, if it is. Tells whether the player has dismissed that.
pub fn ending(game: &Match) -> bool {
    let (Status::Over(why), window) = (game.status(), &game.window) else {
        return false;
    };
    let is_last = window.0.info.shell.is_none();
    if platform::end(
        window,
        &why,
        is_last || game.running.borrow().setup.is_asked,
    ) {
        return false;
    }
    let label = if is_last { "Close the window" } else { "Back" };
    window.offer(KeyCode::Escape, label, true) || window.pressed(0).down(Button::Start)
}

/// The line with route, ping, rollback and lag. In a native window Tab hides it.
#[derive(Debug, Default)]
pub struct LinkState {
    is_hidden: bool,
    since: f32,
    counts_then: [u64; 2],
    /// The mean depth of the last second's rollbacks.
    depth: f32,
}

impl LinkState {
    /// Shows it, for a match in a room.
    pub fn show(&mut self, game: &Match) {
        let report = game.report();
        self.is_hidden ^= is_key_pressed(KeyCode::Tab);
        self.count(&report, game.window.0.elapsed.get());
        let is_joinable = match &game.running.borrow().game {
            Some(room @ Game::Room(peer, _)) if room.picture().is_some() && !self.is_hidden => {
                peer.driver.is_joinable()
            }
            _ => return,
        };
        let overlay = &mut *game.window.0.overlay.borrow_mut();
        overlay.link = Some(match report.ping_ms.zip(report.route) {
            Some((ping, route)) => format!(
                "{route} · ping {ping} ms · rollback {:.1} · lag {}",
                self.depth, report.lag_ticks
            ),
            None => "Nobody else is here yet".to_owned(),
        });
        if !is_joinable {
            (overlay.status).get_or_insert("The server is out of reach, so nobody can join".into());
        }
    }

    fn count(&mut self, report: &PeerReport, dt: f32) {
        self.since += dt;
        if self.since >= 1.0 {
            let counts = [report.resimulated_ticks, report.rollbacks];
            let [ticks, rollbacks] =
                [0, 1].map(|at| counts[at].saturating_sub(self.counts_then[at]));
            self.depth = ticks as f32 / rollbacks.max(1) as f32;
            (self.since, self.counts_then) = (0.0, counts);
        }
    }
}
