//! The STUN and TURN servers that peers are told to use.

use std::time::{Duration, SystemTime};

use base64::{Engine, prelude::BASE64_STANDARD};
use hmac::{Hmac, Mac};

use crate::transport::messages::{Ice, MemberId};

/// The STUN and TURN servers that peers are told to use. The default is none, which serves one machine or one LAN.
#[derive(Clone, Default)]
pub struct IceServers {
    urls: Vec<String>,
    turn: Option<(String, Duration)>,
}

/// An address that is not that of a STUN or TURN server.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{url:?} is not a {kind} address; write it as {kind}:HOST:PORT")]
pub struct IceError {
    url: String,
    kind: &'static str,
}

impl IceServers {
    /// Adds a STUN server, such as `stun:example.org:3478`.
    pub fn with_stun(self, url: &str) -> Result<Self, IceError> {
        self.with("stun", url)
    }

    /// Adds a TURN server, such as `turn:example.org:3478`, that is set up with a shared secret (coturn's
    /// `static-auth-secret`). Peers never see the secret, only passwords that expire after `lifetime`.
    ///
    /// All TURN servers use the last secret given.
    pub fn with_turn(
        mut self,
        url: &str,
        secret: &str,
        lifetime: Duration,
    ) -> Result<Self, IceError> {
        self.turn = Some((secret.to_owned(), lifetime));
        self.with("turn", url)
    }

    fn with(mut self, kind: &'static str, url: &str) -> Result<Self, IceError> {
        let is_address = |(scheme, rest): (&str, &str)| {
            let authority = match rest.split_once('?') {
                Some((authority, "transport=udp" | "transport=tcp")) if kind == "turn" => authority,
                _ => rest,
            };
            let has_port = !authority.ends_with(']') && authority.contains(':');
            let parsed = authority.parse::<axum::http::uri::Authority>();
            scheme.strip_suffix('s').unwrap_or(scheme) == kind
                && parsed.is_ok_and(|parsed| {
                    !authority.contains('@') && parsed.port().is_some() == has_port
                })
        };
        if !url.split_once(':').is_some_and(is_address) {
            return Err(IceError {
                url: url.to_owned(),
                kind,
            });
        }
        self.urls.push(url.to_owned());
        Ok(self)
    }

    pub(super) fn issue(&self, member: MemberId, now: SystemTime) -> Ice {
        let login = self.turn.as_ref().map(|(secret, lifetime)| {
            let since_epoch = now
                .duration_since(SystemTime::UNIX_EPOCH)
                .unwrap_or_default();
            let username = format!(
                "{}:{:016x}",
                since_epoch.saturating_add(*lifetime).as_secs(),
                member.0
            );
            let mac = Hmac::<sha1::Sha1>::new_from_slice(secret.as_bytes())
                .expect("HMAC takes a key of any length");
            let password =
                BASE64_STANDARD.encode(mac.chain_update(&username).finalize().into_bytes());
            (username, password)
        });
        let (username, credential) = login.unzip();
        Ice {
            urls: self.urls.clone(),
            username,
            credential,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_password_is_the_hmac_of_its_expiry_and_holder() {
        let servers = IceServers::default()
            .with_turn(
                "turn:relay:3478?transport=tcp",
                "secret",
                Duration::from_secs(600),
            )
            .unwrap();
        let ice = servers.issue(
            MemberId(255),
            SystemTime::UNIX_EPOCH + Duration::from_secs(1000),
        );
        assert_eq!(ice.username.unwrap(), "1600:00000000000000ff");
        // printf 1600:00000000000000ff | openssl dgst -sha1 -hmac secret -binary | base64
        assert_eq!(ice.credential.unwrap(), "sy1yZ2d6YbtPvEfkgQPdgaR1HCo=");
    }

    #[test]
    fn addresses_that_a_browser_would_reject_are_refused_here() {
        for url in ["stun:a.example", "stuns:a.example:5349", "stun:[::1]:3478"] {
            assert!(IceServers::default().with_stun(url).is_ok(), "{url}");
        }
        for url in [
            "a.example:3478",
            "stun://a.example",
            "turn:a.example",
            "stun:",
            "stun:a:99999",
            "stun:u@a",
            "stun:a?transport=udp",
        ] {
            assert!(IceServers::default().with_stun(url).is_err(), "{url}");
        }
    }
}
