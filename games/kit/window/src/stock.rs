//! The stock shell, and each of its overlays for a shell of your own. Call an overlay once a frame, after
//! [`Match::draw`]; it reads its own keys.

use instep_core::SeatChange;
use instep_netcode::{Notice, PeerReport};
use instep_view::{
    Area, CENTER, HEIGHT, KeyCode, SCREEN, WHITE, fill, is_key_pressed, point, text,
};
use macroquad::window::next_frame;

pub use crate::help::Help;
use crate::overlay::{self, FAINT, PANEL, button};
use crate::running::Game;
use crate::seats::figures;
pub use crate::seats::seats;
pub use crate::training::training;
use crate::{Error, Match, Setup, Status, Window, platform};

/// Plays one match with every overlay, until the player leaves it. This is all of `instep::main`'s shell.
pub async fn play(window: &Window, setup: Setup) -> Result<(), Error> {
    let mut game = Match::start(window, setup)?;
    let (mut help, mut link, mut is_new) = (None::<Help>, LinkState::default(), true);
    loop {
        if help.is_none() {
            game.update();
        }
        game.draw();
        let status = game.status();
        if status == Status::Playing && std::mem::take(&mut is_new) {
            window.tell("Esc shows the controls");
        }
        training(&mut game);
        link.show(&game);
        trouble(&game);
        waiting(&game);
        if help.is_none() && !matches!(status, Status::Over(_)) {
            seats(&mut game);
        }
        notices(&mut game);
        if let Status::Over(_) = status {
            if ending(&game) {
                break;
            }
        } else if let Some(open) = &mut help {
            let is_open = open.show(window);
            if window.0.info.shell.is_some() && button("Leave the match", Help::slot(3)) {
                break;
            }
            help.take_if(|_| !is_open);
        } else if is_key_pressed(KeyCode::Escape) || is_key_pressed(KeyCode::F1) {
            help = Some(Help::default());
        }
        next_frame().await;
    }
    // What left the match is not for the screen after it.
    next_frame().await;
    Ok(())
}

/// Fills the screen until there is a world, and offers the room's link while it is of use.
pub fn waiting(game: &Match) {
    let (status, report, window) = (game.status(), game.report(), &game.window);
    if let Status::Waiting(why) = &status {
        overlay::draw_waiting(
            window.0.info.title,
            why,
            report.snapshot_progress,
            window.time(),
        );
    }
    if let Some(link) = game.invitation() {
        platform::offer(window, &link, &status, &report);
    }
}

/// Says why the match stands still, or is not whole, while that lasts.
pub fn trouble(game: &Match) {
    let status = game.status();
    if let Status::Loading(_) | Status::Paused(_) | Status::Away = status {
        overlay::pill(&status.to_string(), 150.0, WHITE);
    }
    if let Status::Loading(share) = status {
        overlay::bar(share, 176.0);
    }
}

/// Tells the player each of the match's notices. Natively, F12 saves a copy of the recording.
pub fn notices(game: &mut Match) {
    while let Some(notice) = game.poll_notice() {
        let more = match notice {
            Notice::Desync(_) => Some(platform::KEEP_EVIDENCE.into()),
            Notice::Seat(_, SeatChange::Joined { .. }) if game.report().players == 2 => {
                figures(&game.report())
            }
            _ => None,
        };
        game.window.tell(match more {
            Some(more) => format!("{notice}. {more}"),
            None => notice.to_string(),
        });
    }
    platform::keep_evidence(game);
}

/// Covers the game with why it is over, if it is. Tells whether the player has dismissed that.
pub fn ending(game: &Match) -> bool {
    let Status::Over(why) = game.status() else {
        return false;
    };
    let is_last = game.window.0.info.shell.is_none();
    if game.running.borrow().setup.is_asked && platform::end(&game.window, &why) {
        return false;
    }
    fill(SCREEN, PANEL);
    let lines = why.replace(". ", ".\n");
    let size = 28.0 * (1200.0 / text(&lines, 28.0).width()).min(1.0);
    text(lines, size).centered().draw(point(CENTER.x, 300.0));
    let label = if is_last { "Close the window" } else { "Back" };
    button(label, Area::new(CENTER.x - 110.0, 460.0, 220.0, 44.0))
        || is_key_pressed(KeyCode::Escape)
        || game.window.pressed(0).down(instep_core::Button::Start)
}

/// The line with route, ping, rollback and lag, which Tab hides.
#[derive(Debug, Default)]
pub struct LinkState {
    is_hidden: bool,
    since: f32,
    counts_then: [u64; 2],
    /// The mean depth of the last second's rollbacks.
    depth: f32,
}

impl LinkState {
    /// Draws it, for a match in a room.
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
        let mut line = match report.ping_ms.zip(report.route) {
            Some((ping, route)) => format!(
                "{route}   ping {ping} ms   rollback {:.1}   lag {}",
                self.depth, report.lag_ticks
            ),
            None => "Nobody else is here yet".to_owned(),
        };
        if !is_joinable {
            line += "   The server is out of reach, so nobody can join";
        }
        text(line, 14.0)
            .color(FAINT)
            .outlined()
            .draw(point(10.0, HEIGHT - 12.0));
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
