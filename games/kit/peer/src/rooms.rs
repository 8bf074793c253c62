//! The rooms of one game on one server.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use percent_encoding::utf8_percent_encode;

use crate::link::{ESCAPED, Link, LinkError};
use crate::platform::now;

const REFRESH: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(10);

type Answer = Arc<Mutex<Option<Result<Vec<u8>, String>>>>;

/// Makes, finds and lists the rooms of a game on its server.
#[derive(Debug)]
pub struct Rooms {
    /// An address that ends in a slash, or `lan://`.
    server: String,
    game: &'static str,
    asked: Option<(Duration, Answer)>,
    listed: Option<Result<Vec<OpenRoom>, String>>,
}

/// A room that is listed for anybody to enter.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct OpenRoom {
    /// The way in. Its [`room`](Link::room) is the name, which a stranger chose.
    pub link: Link,
    /// How many play, or wait for a seat.
    pub players: u32,
    /// How many came to watch.
    pub spectators: u32,
}

impl Rooms {
    #[doc(hidden)]
    pub fn new(server: &str, game: &'static str) -> Self {
        Self {
            server: Self::address(server),
            game,
            asked: None,
            listed: None,
        }
    }

    /// A server's address as it was typed, made ready for `GAME/ROOM` to follow.
    #[doc(hidden)]
    pub fn address(typed: &str) -> String {
        match typed.trim().trim_end_matches('/') {
            scheme if scheme.ends_with(':') => format!("{scheme}//"),
            server => format!("{server}/"),
        }
    }

    /// A new private room, whose name nobody can guess.
    pub fn create(&self) -> Result<Link, LinkError> {
        self.named(&format!("private-{:016x}{:016x}", random()?, random()?))
    }

    /// A new room that is [`listed`](Self::listed) for anybody to enter.
    pub fn create_listed(&self) -> Result<Link, LinkError> {
        Ok(self
            .named(&format!("room-{:06x}", random()? >> 40))?
            .with_option("listed", true))
    }

    /// The room that a player typed or pasted: a name on this server, or a whole link.
    pub fn find(&self, typed: &str) -> Result<Link, LinkError> {
        let link = match typed.trim() {
            pasted if pasted.contains("://") => pasted.parse()?,
            "" => return Err(LinkError("a room needs a name".into())),
            name => self.named(name)?,
        };
        match link.game() == self.game {
            true => Ok(link),
            false => Err(LinkError(format!(
                "this link is for {}, not {}",
                link.game(),
                self.game
            ))),
        }
    }

    fn named(&self, name: &str) -> Result<Link, LinkError> {
        format!(
            "{}{}/{}",
            self.server,
            self.game,
            utf8_percent_encode(name, ESCAPED)
        )
        .parse()
    }

    /// The listed rooms, or why they are not known; `None` until the first answer. Call it on every
    /// frame that shows them: it asks the server again every two seconds.
    pub fn listed(&mut self) -> Option<Result<&[OpenRoom], &str>> {
        let (since, answer) = self.asked.get_or_insert_with(|| {
            let answer = Answer::default();
            let slot = Arc::clone(&answer);
            crate::network::fetch(&format!("{}rooms.json", self.server), move |bytes| {
                *slot.lock().expect("no holder panics") = Some(bytes);
            });
            (now(), answer)
        });
        let (waited, is_pending) = (now() - *since, Arc::strong_count(answer) > 1);
        let answer = answer.lock().expect("no holder panics").take();
        if let Some(answer) =
            answer.or((waited > PATIENCE && is_pending).then(|| Err("it does not answer".into())))
        {
            let rooms =
                answer.and_then(|bytes| self.read(&bytes).ok_or("its answer is no list".into()));
            self.listed = Some(
                rooms.map_err(|cause| format!("Cannot list the rooms of {}: {cause}", self.server)),
            );
        }
        self.asked
            .take_if(|_| waited > if is_pending { PATIENCE } else { REFRESH });
        Some(self.listed.as_ref()?.as_deref().map_err(String::as_str))
    }

    fn read(&self, bytes: &[u8]) -> Option<Vec<OpenRoom>> {
        #[derive(serde::Deserialize)]
        struct Listing {
            game: String,
            room: String,
            players: u32,
            spectators: u32,
        }
        let listings: Vec<Listing> = serde_json::from_slice(bytes).ok()?;
        let rooms = listings
            .into_iter()
            .filter(|it| it.game == self.game)
            .filter_map(|it| {
                let link = self.named(&it.room).ok()?.with_option("listed", true);
                Some(OpenRoom {
                    link,
                    players: it.players,
                    spectators: it.spectators,
                })
            });
        Some(rooms.collect())
    }
}

fn random() -> Result<u64, LinkError> {
    getrandom::u64().map_err(|error| LinkError(error.to_string()))
}

#[test]
fn a_name_stays_a_name_and_a_link_must_be_of_this_game() {
    let rooms = Rooms::new(" http://localhost:1/play ", "duel");
    let found = |typed| {
        rooms
            .find(typed)
            .map(|it| it.to_string())
            .map_err(|it| it.to_string())
    };
    assert_eq!(
        found(" a/b?c ").unwrap(),
        "http://localhost:1/play/duel/a%2Fb%3Fc"
    );
    assert_eq!(found("lan://Duel/x").unwrap(), "lan://duel/x");
    assert_eq!(
        found("lan://maze/x").unwrap_err(),
        "this link is for maze, not duel"
    );
    assert_ne!(rooms.create().unwrap(), rooms.create().unwrap());
    let listing =
        |game, room| format!(r#"{{"game":"{game}","room":"{room}","players":1,"spectators":0}}"#);
    let answer = format!(
        "[{},{}]",
        listing("maze", "a"),
        listing("duel", "http://elsewhere/duel/b")
    );
    let [only] = &rooms.read(answer.as_bytes()).unwrap()[..] else {
        panic!("one is of this game")
    };
    assert!(
        only.link
            .to_string()
            .starts_with("http://localhost:1/play/duel/")
    );
}

#[test]
fn a_server_is_typed_with_any_number_of_slashes() {
    let typed = ["https://a.example", " https://a.example// ", "lan://"];
    let ready = ["https://a.example/", "https://a.example/", "lan://"];
    assert_eq!(typed.map(Rooms::address), ready);
}
