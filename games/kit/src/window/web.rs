//! The page's side of the [`Shell`]: what its address asks for, and its loop of frames.

use std::cell::RefCell;
use std::process::ExitCode;
use std::rc::Rc;

use instep_netcode::Notice;
use instep_replay::Recorder;
use macroquad::window::next_frame;

use super::{Match, Shell, overlay};
use crate::options::Options;
use crate::page::{self, Start};
use crate::{App, Link};

pub const EVIDENCE: &str = "Download the replay to keep the evidence";

/// Runs what the page's address asks for.
pub(crate) fn run(app: App) -> ExitCode {
    super::open("instep", async move {
        match page::start()? {
            Start::Room(link) => play(&app, link, true).await,
            Start::Local(link) => play(&app, link, false).await,
            Start::Viewer => {
                crate::viewer::Viewer::new(app).run().await;
                Ok(())
            }
        }
    });
    ExitCode::SUCCESS
}

async fn play(app: &App, link: Link, in_room: bool) -> anyhow::Result<()> {
    let entry = app.pick(Some(link.game()))?;
    let (rules, options) = (entry.rules()?, Options::default().or_from(&link)?);
    let tape = Recorder::in_memory(&rules);
    let mut game = match in_room {
        true => Match::room(rules, link, &options, tape)?,
        false => Match::local(entry, rules, &options, None, tape)?,
    };
    game.begin();
    let shell = Rc::new(RefCell::new(Shell::new(entry, &options, game, None)?));
    page::attach(shell.clone());
    while shell.borrow().ending.is_none() {
        shell.borrow_mut().frame(page::now());
        next_frame().await;
    }
    page::waiting(None);
    shell
        .borrow()
        .ending
        .iter()
        .for_each(|ending| page::fail(ending));
    // The page can still ask for the report and the replay, and the last packets go out.
    loop {
        shell.borrow_mut().frame(page::now());
        next_frame().await;
    }
}

impl page::Running for Shell {
    fn status(&self) -> String {
        serde_json::to_string(&self.game.report()).expect("a report serialises")
    }

    fn replay(&self) -> Vec<u8> {
        self.game.tape().bytes()
    }

    fn tick_hidden(&mut self) {
        // A match on this machine alone waits for its player.
        match &mut self.game {
            Match::Local(practice, _) => practice.rest(),
            Match::Room(..) => self.unseen_frame(page::now()),
        }
    }
}

/// Says why the match was given up and where it is kept, until the player has read it.
pub(super) fn tell_gave_way(_: &mut Shell, notice: &Notice) {
    page::gave_way(&notice.to_string());
}

/// The page draws the link and the waiting card itself.
pub(super) fn draw(shell: &mut Shell, waiting: Option<&str>) {
    if let Some(error) = shell.game.tape().error() {
        overlay::draw_warning(&format!("Recording has stopped: {error}"));
    }
    let loading = shell.game.report().snapshot_progress.is_some();
    page::waiting(waiting.filter(|_| shell.ending.is_none() && !loading));
}
