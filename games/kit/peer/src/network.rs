//! The session and the transport that a link asks for, of those that this program was built with.

use anyhow::Result;
use instep_netcode::transport::{Role, Transport};
use instep_netcode::{Room, RoomConfig, Session};

use crate::link::Link;
use crate::options::{Netcode, Options};

/// Whether this is the small page that players open. For replays and for ggrs, a site has a larger one.
pub const IS_PLAY_ONLY: bool = cfg!(all(feature = "play-only", target_arch = "wasm32"));

pub fn session(options: &Options, config: RoomConfig) -> Result<Box<dyn Session>> {
    match options.netcode {
        None | Some(Netcode::Room) => Ok(Box::new(Room::new(config)?)),
        Some(Netcode::Ggrs) if IS_PLAY_ONLY => anyhow::bail!("this page was built without ggrs"),
        Some(Netcode::Ggrs) => cfg_select! {
            feature = "online" => Ok(Box::new(instep_netcode::Duel::new(config)?)),
            _ => anyhow::bail!("netcode=ggrs needs instep's feature `online`"),
        },
    }
}

pub fn transport(link: &Link, role: Role, options: &Options) -> Result<Box<dyn Transport>> {
    match link.signalling_url() {
        Some(url) => through_server(&url, role, options),
        None if options.relay => anyhow::bail!("a lan:// link has no server to relay through"),
        None => cfg_select! {
            target_arch = "wasm32" => anyhow::bail!("a browser cannot open a lan:// link"),
            feature = "online" => {
                Ok(Box::new(instep_netcode::transport::Lan::join(link.game(), link.room(), role)))
            }
            _ => anyhow::bail!("a lan:// link needs instep's feature `online`"),
        },
    }
}

#[cfg(feature = "relay")]
fn through_server(url: &str, role: Role, options: &Options) -> Result<Box<dyn Transport>> {
    use instep_netcode::transport::{Access, WebRtc};
    let mut access = (options.host_key.iter()).fold(Access::default(), Access::with_host_key);
    if options.listed {
        access = access.listed();
    }
    if options.relay {
        access = access.relayed();
    }
    Ok(Box::new(WebRtc::connect_with(url, role, access)))
}

#[cfg(not(feature = "relay"))]
fn through_server(_: &str, _: Role, _: &Options) -> Result<Box<dyn Transport>> {
    anyhow::bail!("playing in a room needs instep's feature `relay` or `online`")
}

/// What to tell a peer that would take a direct route, if its program had one.
pub fn route_advice(options: &Options) -> Option<&'static str> {
    let has_direct_routes = cfg!(any(feature = "online", target_arch = "wasm32"));
    (!has_direct_routes && !options.relay).then_some(
        "Playing through the server's relay; instep's feature `online` gives a direct route",
    )
}

/// Fetches a small file from a server.
pub fn fetch(url: &str, done: impl FnOnce(Result<Vec<u8>, String>) + Send + 'static) {
    if url.starts_with("lan:") {
        return done(Err("rooms on a local network are found by name".into()));
    }
    cfg_select! {
        feature = "relay" => instep_netcode::transport::fetch(url, done),
        _ => done(Err("that needs instep's feature `relay` or `online`".into())),
    }
}

/// Where rooms are if nobody says.
pub const USUAL_SERVER: &str = "http://localhost:8080/";
