//! `serve`: the lobby, each game's page, and the signalling for their rooms.

use std::io::IsTerminal;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, UdpSocket};
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result};
use instep_core::Button;
use instep_netcode::signalling::{IceServers, Limits, Signalling, Trust};
use instep_peer::platform::Sources;
use instep_peer::{GameInfo, PERSONAL_OPTIONS, check_host_key, note};
use instep_server::{Card, Lobby, Program, Site};

use crate::app::App;
use crate::output::{Verdict, say};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// The port to listen on; 0 picks a free one
    #[arg(long, default_value_t = 8080, value_name = "P")]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, default_value = "127.0.0.1", value_name = "ADDR")]
    bind: IpAddr,
    /// Do not open a browser
    #[arg(long)]
    no_open: bool,
    /// Serve the page from a folder that `export` wrote, and build nothing
    #[arg(long, value_name = "DIR")]
    page: Option<PathBuf>,
    /// Serve no page, only signalling and the list of rooms: for native peers and exported sites
    #[arg(long, conflicts_with = "page")]
    no_page: bool,
    /// Pages show assets as they are saved; when a source is, they are built again and return to their tick
    #[arg(long, conflicts_with_all = ["page", "no_page"])]
    watch_files: bool,
    /// A host that shows this key is let into any room
    #[arg(
        long,
        env = "INSTEP_HOST_KEY",
        hide_env_values = true,
        value_name = "KEY"
    )]
    host_key: Option<String>,
    /// A reverse proxy on another machine, whose X-Forwarded-For is believed; repeatable
    #[arg(long, value_name = "ADDR")]
    proxy: Vec<IpAddr>,
    #[command(flatten)]
    ice: IceArgs,
    #[command(flatten)]
    limits: LimitArgs,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Across the internet")]
struct IceArgs {
    /// Where to answer STUN, which peers look for under this server's name [default: as --bind and --port]
    #[arg(long, value_name = "ADDR:PORT", conflicts_with = "stun")]
    stun_listen: Option<SocketAddr>,
    /// Another STUN server for peers, such as stun:example.org:3478; repeatable
    #[arg(long, value_name = "URL")]
    stun: Vec<String>,
    /// A TURN server for peers, such as turn:example.org:3478; repeatable
    #[arg(long, value_name = "URL")]
    turn: Vec<String>,
    /// The secret shared with the TURN servers (coturn's static-auth-secret)
    #[arg(
        long,
        env = "INSTEP_TURN_SECRET",
        hide_env_values = true,
        value_name = "SECRET"
    )]
    turn_secret: Option<String>,
    /// How long a peer's TURN password is good for
    #[arg(long, default_value_t = 3600, value_name = "SECONDS", value_parser = clap::value_parser!(u32).range(30..))]
    turn_lifetime: u32,
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Limits")]
struct LimitArgs {
    /// Rooms at once
    #[arg(long, default_value_t = Limits::default().rooms, value_name = "N")]
    max_rooms: usize,
    /// Peers at once, in all rooms
    #[arg(long, default_value_t = Limits::default().peers, value_name = "N")]
    max_peers: usize,
    /// Peers in one room, spectators and hosts included
    #[arg(long, default_value_t = Limits::default().peers_per_room, value_name = "N")]
    max_room_peers: usize,
    /// Bytes in one signalling message
    #[arg(long, default_value_t = Limits::default().message_bytes, value_name = "BYTES")]
    max_message: usize,
    /// Signalling messages a second from one peer
    #[arg(long, default_value_t = Limits::default().messages_per_second, value_name = "N")]
    max_rate: u32,
    /// Bytes a second relayed from one peer
    #[arg(long, default_value_t = Limits::default().relayed_per_peer, value_name = "BYTES")]
    max_peer_relay: u32,
    /// Bytes a second relayed in one room
    #[arg(long, default_value_t = Limits::default().relayed_per_room, value_name = "BYTES")]
    max_room_relay: u32,
    /// Bytes a second relayed in all; 0 turns the relay off
    #[arg(long, default_value_t = Limits::default().relayed_in_all, value_name = "BYTES")]
    max_relay: u32,
}

impl IceArgs {
    /// The socket to answer STUN on. One on loopback would tell nobody anything.
    fn listen(&self, web: SocketAddr) -> Result<Option<UdpSocket>> {
        let usual = Some(web).filter(|it| self.stun.is_empty() && !it.ip().is_loopback());
        let Some(address) = self.stun_listen.or(usual) else {
            return Ok(None);
        };
        let socket = UdpSocket::bind(address).with_context(|| {
            format!("cannot answer STUN on UDP {address}; --stun-listen chooses another place")
        })?;
        Ok(Some(socket))
    }

    fn servers(&self) -> Result<IceServers> {
        let is_for_browsers = |url: &&String| {
            url.ends_with("=tcp") || url.starts_with("turns") || url.starts_with("stuns")
        };
        for url in self.stun.iter().chain(&self.turn).filter(is_for_browsers) {
            note!(
                "Only browsers can use {url}. Native peers that have no UDP play through this server's relay."
            );
        }
        let servers = self
            .stun
            .iter()
            .try_fold(IceServers::default(), |servers, url| servers.with_stun(url))?;
        self.turn.iter().try_fold(servers, |servers, url| {
            let secret = self.turn_secret.as_deref().context(
                "--turn needs the secret that the TURN server was given: set INSTEP_TURN_SECRET, or pass --turn-secret",
            )?;
            Ok(servers.with_turn(url, secret, Duration::from_secs(self.turn_lifetime.into()))?)
        })
    }
}

impl LimitArgs {
    fn limits(&self) -> Limits {
        let mut limits = Limits::default();
        limits.rooms = self.max_rooms;
        limits.peers = self.max_peers;
        limits.peers_per_room = self.max_room_peers;
        limits.message_bytes = self.max_message;
        limits.messages_per_second = self.max_rate;
        (limits.relayed_per_peer, limits.relayed_in_all) = (self.max_peer_relay, self.max_relay);
        limits.relayed_per_room = self.max_room_relay;
        limits
    }
}

/// Serves until the process is stopped.
pub fn run(args: Args, app: &App) -> Result<Verdict> {
    check_host_key(args.host_key.as_deref())?;
    let names = Vec::from_iter(app.games.names().into_iter().map(str::to_owned));
    let mut trust = Trust::default();
    (trust.host_key, trust.proxies) = (args.host_key.clone(), args.proxy.clone());
    let mut ice = args.ice.servers()?;
    let listener = instep_server::listen(SocketAddr::new(args.bind, args.port))?;
    let address = listener.local_addr()?;
    let stun = args.ice.listen(address)?;
    if let Some(socket) = &stun {
        ice = ice.with_own_stun(socket.local_addr()?.port());
    }
    let signalling = Signalling::new(names, ice, args.limits.limits(), trust);
    let site = match &args.page {
        _ if args.no_page => None,
        Some(_) if app.games.0.iter().any(|game| game.more_assets.is_some()) => {
            anyhow::bail!("an exported page has its own assets; give --assets to `export`")
        }
        Some(folder) => Some(Site::exported(folder, lobby(app))?),
        None => {
            let mut sources = Sources::of_this_program();
            let were_saved = move || sources.as_mut().is_some_and(Sources::were_saved);
            let watched = args.watch_files.then(|| Box::new(were_saved) as _);
            Some(Site::of(Program::locate(app.source)?, lobby(app), watched)?)
        }
    };
    let url = if address.ip().is_unspecified() {
        note!(
            "Listening on every interface: on other machines, put this one's address in the link."
        );
        format!(
            "http://{}/",
            SocketAddr::new(Ipv4Addr::LOCALHOST.into(), address.port())
        )
    } else {
        format!("http://{address}/")
    };
    say(&url)?;
    let opens = !args.no_open && site.is_some() && std::io::stdout().is_terminal();
    if opens && open::that_detached(&url).is_err() {
        note!("Open that address in a browser.");
    }
    instep_server::serve(listener, stun, signalling, site).map(|()| Verdict::Passed)
}

/// The games, as the server is told of them.
pub fn lobby(app: &App) -> Lobby {
    let card = |game: &GameInfo| Card {
        name: game.name,
        title: game.title,
        about: game.about,
        max_players: game.seats,
        has_queue: game.has_queue,
        has_training: !game.training.is_empty(),
        buttons: Button::ALL.map(|button| game.button_name(button)),
        help: game.help,
        has_shell: game.shell.is_some(),
        built_in: game.folder.built_in(),
        files: {
            let game = game.clone();
            Box::new(move || Ok(game.files()?))
        },
    };
    Lobby {
        games: app.games.0.iter().map(card).collect(),
        personal_options: &PERSONAL_OPTIONS,
    }
}
