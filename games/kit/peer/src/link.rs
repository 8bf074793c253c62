//! The address of a room.

use std::{fmt, str::FromStr};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

pub(crate) const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'_')
    .remove(b'.')
    .remove(b'~');
const MAX_LENGTH: usize = 4096;

/// The address of a room: `http://HOST:PORT/GAME/ROOM?options`.
///
/// The same link opens in a browser and in `play`, `bot` and `host`. For those three,
/// `lan://GAME/ROOM` names a room on the local network, with no server.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[doc(alias = "url", alias = "invite")]
pub struct Link {
    scheme: Scheme,
    /// The host, its port, and any folders that a reverse proxy puts before the game, each with its `/`.
    site: String,
    game: String,
    pub(crate) room: String,
    options: Vec<(String, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Scheme {
    Http,
    Https,
    Lan,
}

/// Why a text is not a [`Link`], or one of its options is wrong.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct LinkError(pub(crate) String);

impl Link {
    /// The game's name, in lower case.
    pub fn game(&self) -> &str {
        &self.game
    }

    /// The room's name. It is any text, and whoever knows it can enter: keep it out of logs and file names.
    pub fn room(&self) -> &str {
        &self.room
    }

    /// The options of the query, in order. One without a value, such as `?watch`, has an empty one.
    pub fn options(&self) -> impl Iterator<Item = (&str, &str)> {
        self.options
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// The last value given for an option.
    ///
    /// # Errors
    /// If that value is not a `T`.
    pub fn option<T: FromStr<Err: fmt::Display>>(
        &self,
        name: &str,
    ) -> Result<Option<T>, LinkError> {
        let given = self.options().filter(|(key, _)| *key == name).last();
        let parse = |(_, value): (&str, &str)| {
            value.parse().map_err(|cause| {
                LinkError(format!(
                    "the link's option {name}={value} is wrong: {cause}"
                ))
            })
        };
        given.map(parse).transpose()
    }

    /// This link with an option set.
    #[must_use]
    pub fn with_option(self, name: &str, value: impl fmt::Display) -> Self {
        let mut link = self.without_option(name);
        link.options.push((name.to_owned(), value.to_string()));
        link
    }

    /// This link with an option left out.
    #[must_use]
    pub fn without_option(mut self, name: &str) -> Self {
        self.options.retain(|(key, _)| key != name);
        self
    }

    /// All of it that comes before the game's name.
    #[doc(hidden)]
    pub fn server(&self) -> String {
        let whole = self.to_string();
        let (scheme, _) = whole.split_once("://").unwrap_or_default();
        format!("{scheme}://{}", self.site)
    }

    /// The room for a rematch, which everybody in this one works out alike.
    #[must_use]
    #[doc(hidden)]
    pub fn next(mut self) -> Self {
        let counted = (self.room.rsplit_once('~'))
            .and_then(|(name, count)| Some((name, count.parse().ok()?)));
        let (name, count): (_, u32) = counted.unwrap_or((&self.room, 1));
        self.room = format!("{name}~{}", count.wrapping_add(1));
        self
    }

    /// The WebSocket address at which this room's peers meet; `None` for a `lan://` link.
    pub fn signalling_url(&self) -> Option<String> {
        let scheme = match self.scheme {
            Scheme::Http => "ws",
            Scheme::Https => "wss",
            Scheme::Lan => return None,
        };
        Some(format!("{scheme}://{}/signal", self.path()))
    }

    fn path(&self) -> String {
        let escape = |text| utf8_percent_encode(text, ESCAPED);
        format!("{}{}/{}", self.site, escape(&self.game), escape(&self.room))
    }
}

fn site(host: &str, folders: &[&str]) -> Result<String, &'static str> {
    match host.rsplit_once(':').filter(|_| !host.ends_with(']')) {
        _ if host.is_empty() => Err("lacks a host"),
        Some((_, port)) if port.parse::<u16>().is_err() => {
            Err("has a port that is not a number up to 65535")
        }
        _ => Ok(folders
            .iter()
            .fold(host.to_ascii_lowercase() + "/", |site, folder| {
                site + folder + "/"
            })),
    }
}

impl FromStr for Link {
    type Err = LinkError;

    fn from_str(text: &str) -> Result<Self, LinkError> {
        if text.len() > MAX_LENGTH {
            return Err(LinkError(format!(
                "a link is at most {MAX_LENGTH} bytes long"
            )));
        }
        let text = text.trim();
        let wrong = |cause: &str| {
            LinkError(format!(
                "{text:?} {cause}; a link is http://HOST:PORT/GAME/ROOM"
            ))
        };
        let (scheme, rest) = match text.split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("http") => (Scheme::Http, rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("https") => (Scheme::Https, rest),
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("lan") => (Scheme::Lan, rest),
            _ => return Err(wrong("does not begin with http://, https:// or lan://")),
        };
        let rest = rest.split_once('#').map_or(rest, |(before, _)| before);
        let (path, query) = rest.split_once('?').unwrap_or((rest, ""));
        let parts: Vec<&str> = path.trim_end_matches('/').split('/').collect();
        let (site, game, room) = match (scheme, parts.as_slice()) {
            (Scheme::Lan, [game, room]) => (String::new(), game, room),
            (Scheme::Lan, _) => return Err(LinkError(format!("{text:?} is not lan://GAME/ROOM"))),
            (_, [host, folders @ .., game, room]) => {
                (site(host, folders).map_err(wrong)?, game, room)
            }
            _ => return Err(wrong("does not name both a game and a room")),
        };
        let decode = |part: &str| match percent_decode_str(part).decode_utf8() {
            Ok(text) => Ok(text.into_owned()),
            Err(_) => Err(wrong("has escapes that are not UTF-8")),
        };
        Ok(Self {
            scheme,
            site,
            game: decode(game)?.to_ascii_lowercase(),
            room: decode(room)?,
            options: form_urlencoded::parse(query.as_bytes())
                .into_owned()
                .collect(),
        })
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scheme = match self.scheme {
            Scheme::Http => "http",
            Scheme::Https => "https",
            Scheme::Lan => "lan",
        };
        write!(f, "{scheme}://{}", self.path())?;
        if self.options.is_empty() {
            return Ok(());
        }
        write!(
            f,
            "?{}",
            form_urlencoded::Serializer::new(String::new())
                .extend_pairs(&self.options)
                .finish()
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_link_reads_the_same_however_it_was_typed() {
        let clean: Link = "http://localhost:8080/fighter/my%20room?netcode=ggrs&players=2"
            .parse()
            .unwrap();
        assert_eq!((clean.game(), clean.room()), ("fighter", "my room"));
        assert_eq!(clean.option("players"), Ok(Some(2)));
        assert_eq!(
            clean.signalling_url().unwrap(),
            "ws://localhost:8080/fighter/my%20room/signal"
        );
        assert_eq!(clean.to_string().parse(), Ok(clean.clone()));
        assert_eq!(
            " HTTP://LocalHost:8080/Fighter/my room/?netcode=ggrs&players=2#top\r\n".parse(),
            Ok(clean)
        );
    }

    #[test]
    fn folders_before_the_game_belong_to_the_server() {
        let link: Link = "https://[::1]/play/maze/a".parse().unwrap();
        assert_eq!(
            link.signalling_url().unwrap(),
            "wss://[::1]/play/maze/a/signal"
        );
    }

    #[test]
    fn a_lan_link_has_no_host() {
        let link: Link = "LAN://goose/attic?players=2".parse().unwrap();
        assert_eq!(
            (link.signalling_url(), link.game(), link.room()),
            (None, "goose", "attic")
        );
        assert_eq!(link.to_string(), "lan://goose/attic?players=2");
    }

    #[test]
    fn a_wrong_link_says_what_it_lacks() {
        for (text, cause) in [
            ("localhost/maze/a", "begin with http"),
            ("http://localhost/maze", "both a game and a room"),
            ("http://localhost:99999/maze/a", "port"),
            ("http://localhost/maze/%ff", "UTF-8"),
        ] {
            let message = text.parse::<Link>().unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
