//! The STUN and TURN servers that peers are told to use.

use std::net::IpAddr;
use std::time::{Duration, SystemTime};

use base64::{Engine, prelude::BASE64_STANDARD};
use ring::hmac;

use crate::transport::messages::Ice;

/// The STUN and TURN servers that peers are told to use. The default is none, which serves one machine or one LAN.
#[derive(Clone, Default)]
pub struct IceServers {
    urls: Vec<String>,
    turn: Option<(String, Duration)>,
    stun_port: Option<u16>,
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

    /// Says that the signalling server's own machine [answers STUN](super::answer_stun) on this port.
    #[must_use]
    pub fn with_own_stun(mut self, port: u16) -> Self {
        self.stun_port = Some(port);
        self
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
            let parsed = authority.parse::<http::uri::Authority>();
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

    /// The servers for a peer at `address`; with none, only those that need no password.
    ///
    /// A TURN server counts its quotas by the name in a password. A peer can take any number of keys and
    /// rooms, so that name comes from its address alone.
    pub(super) fn issue(&self, address: Option<IpAddr>, now: SystemTime) -> Ice {
        let login = self
            .turn
            .as_ref()
            .zip(address)
            .map(|((secret, lifetime), address)| {
                let key = hmac::Key::new(hmac::HMAC_SHA1_FOR_LEGACY_USE_ONLY, secret.as_bytes());
                let mac = |text: &str| hmac::sign(&key, text.as_bytes()).as_ref().to_vec();
                // One household has a whole /56 of IPv6.
                let network = match address.to_canonical() {
                    IpAddr::V6(address) => IpAddr::V6((address.to_bits() >> 72 << 72).into()),
                    address => address,
                };
                let holder = mac(&format!("holder {network}"));
                let holder = u64::from_be_bytes(std::array::from_fn(|at| holder[at]));
                let since_epoch = now
                    .duration_since(SystemTime::UNIX_EPOCH)
                    .unwrap_or_default();
                let username = format!(
                    "{}:{holder:016x}",
                    since_epoch.saturating_add(*lifetime).as_secs()
                );
                let password = BASE64_STANDARD.encode(mac(&username));
                (username, password)
            });
        let is_usable = |url: &&String| login.is_some() || url.starts_with("stun");
        let urls = self.urls.iter().filter(is_usable).cloned().collect();
        let (username, credential) = login.unzip();
        Ice {
            urls,
            username,
            credential,
            stun_port: self.stun_port,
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
        let now = SystemTime::UNIX_EPOCH + Duration::from_secs(1000);
        let issue = |address: &str| servers.issue(address.parse().ok(), now);
        assert_eq!(
            issue("192.0.2.1").username.unwrap(),
            "1600:47f385c029c64ab8"
        );
        // printf 1600:47f385c029c64ab8 | openssl dgst -sha1 -hmac secret -binary | base64
        assert_eq!(
            issue("192.0.2.1").credential.unwrap(),
            "6/6tQyh8+XV64srGBxnqa2FQC1E="
        );
        assert_eq!(issue("::ffff:192.0.2.1"), issue("192.0.2.1"));
        assert_eq!(issue("2001:db8:0:1::1"), issue("2001:db8:0:ff::2"));
        assert_ne!(issue("2001:db8:0:1::1"), issue("2001:db8:0:100::1"));
        assert_eq!(issue("nobody"), Ice::default());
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
