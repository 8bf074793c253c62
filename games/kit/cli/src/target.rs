//! Where `play`, `bot` and `host` play.

use instep_peer::{GameInfo, Link, Options};

use crate::app::App;
use crate::flags::OptionFlags;

/// A game, and the room to play it in, if any.
pub struct Target<'a> {
    pub game: &'a GameInfo,
    pub link: Option<Link>,
    /// The flags, and the link's options where there is no flag.
    pub options: Options,
}

impl<'a> Target<'a> {
    /// `text` is the name of a game, or a link.
    pub fn find(app: &'a App, text: Option<&str>, flags: &OptionFlags) -> anyhow::Result<Self> {
        let link: Option<Link> = text
            .filter(|text| text.contains(['/', ':']))
            .map(str::parse)
            .transpose()?;
        Ok(Self {
            game: app.games.pick(link.as_ref().map(Link::game).or(text))?,
            options: Options::new(link.as_ref(), &flags.0)?,
            link,
        })
    }

    /// The link, for a command that has no use for a match on one machine.
    pub fn room(&self) -> anyhow::Result<Link> {
        self.link.clone().ok_or_else(|| {
            let game = self.game.name;
            anyhow::anyhow!("give the link of a room, such as http://localhost:8080/{game}/ROOM; `serve` prints one")
        })
    }
}
