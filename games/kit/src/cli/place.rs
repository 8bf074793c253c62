//! What `play`, `bot` and `host` share: where to play, and when to stop.

use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::app::Entry;
use crate::options::Options;
use crate::{App, Link};

/// A game, and the room to play it in, if any.
pub struct Place<'a> {
    pub entry: &'a Entry,
    pub link: Option<Link>,
    /// The flags, and the link's options where there is no flag.
    pub options: Options,
}

impl<'a> Place<'a> {
    /// `text` is the name of a game, or a link.
    pub fn find(app: &'a App, text: Option<&str>, flags: Options) -> anyhow::Result<Self> {
        let link: Option<Link> = text
            .filter(|text| text.contains(['/', ':']))
            .map(str::parse)
            .transpose()?;
        Ok(Self {
            entry: app.pick(link.as_ref().map(Link::game).or(text))?,
            options: link.iter().try_fold(flags, Options::or_from)?,
            link,
        })
    }

    /// The link, for a command that has no use for a match on one machine.
    pub fn room(&self) -> anyhow::Result<Link> {
        self.link.clone().ok_or_else(|| {
            let game = self.entry.name;
            anyhow::anyhow!("give the link of a room, such as http://localhost:8080/{game}/ROOM; `serve` prints one")
        })
    }
}

/// Whether the user has asked this program to end. From the first call on, the first Ctrl-C or
/// SIGTERM only makes this true, so that peers leave in good order; a second ends the program.
pub fn is_interrupted() -> bool {
    static INTERRUPTED: AtomicBool = AtomicBool::new(false);
    static LISTENING: Once = Once::new();
    LISTENING.call_once(|| {
        // This fails only if the game has a handler of its own, which then decides.
        ctrlc::set_handler(|| {
            if INTERRUPTED.swap(true, Ordering::Relaxed) {
                std::process::exit(130);
            }
        })
        .ok();
    });
    INTERRUPTED.load(Ordering::Relaxed)
}
