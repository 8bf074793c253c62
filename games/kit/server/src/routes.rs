//! What the server answers.

use std::io::Write;
use std::net::IpAddr;

use http_body_util::Either;
use hyper::header::{self, HeaderValue};
use hyper::{Method, Request, StatusCode, body::Incoming};
use instep_netcode::signalling::Signalling;
use percent_encoding::percent_decode_str;
use qrcode::{QrCode, render::svg};
use serde_json::json;
use tokio::task::block_in_place;
use tower_http::services::{ServeDir, fs::ServeFileSystemResponseBody};

use crate::files::IMMUTABLE;
use crate::site::Site;

const MAX_LISTED: usize = 500;
const LONGEST_QR_LINK: usize = 512;

type Response = hyper::Response<Either<String, ServeFileSystemResponseBody>>;

pub struct Routes {
    pub site: Option<Site>,
    pub signalling: Signalling,
}

impl Routes {
    pub async fn answer(&self, request: Request<Incoming>, sender: IpAddr) -> Response {
        let path = request.uri().path().to_owned();
        let parts = Vec::from_iter(path.split('/').skip(1));
        let mut response = match (&parts[..], &self.site) {
            _ if ![Method::GET, Method::HEAD].contains(request.method()) => refuse(
                StatusCode::METHOD_NOT_ALLOWED,
                "This server only answers GET.",
            ),
            (["health"], _) => send("text/plain", "ok\n"),
            (["metrics"], _) => send("text/plain", metrics(&self.signalling)),
            (["rooms.json"], _) => rooms(&self.signalling),
            ([game, room, "signal"], _) => match (decode(game), decode(room)) {
                (Some(game), Some(room)) => {
                    (self.signalling.accept(game, room, sender, request)).map(Either::Left)
                }
                _ => refuse(
                    StatusCode::BAD_REQUEST,
                    "This link has escapes that are not UTF-8.",
                ),
            },
            ([game, room, "taken"], _) => {
                let named = decode(game).zip(decode(room));
                shared(json!(named.is_some_and(|(game, room)| {
                    self.signalling.is_taken(game, &room)
                })))
            }
            (["qr.svg"], _) => qr_code(request.uri().query().unwrap_or_default()),
            (_, None) => not_found("This server only introduces peers; it has no page."),
            (["site.json"], Some(site)) => description(site),
            (["instep.build", name], Some(site)) => match site.build(name) {
                Some(build) => send("application/json", json!(build)),
                None => no_such_game(site, name),
            },
            (["instep.assets", name], Some(site)) => match block_in_place(|| site.assets(name)) {
                Some(Ok(entries)) => send("application/json", entries),
                // Why is said only in the terminal, as it names files of the server's.
                Some(Err(error)) => {
                    writeln!(std::io::stderr(), "error: {error:#}").ok();
                    let why = "its assets cannot be read. The server's terminal says why";
                    refuse(StatusCode::INTERNAL_SERVER_ERROR, why)
                }
                None => no_such_game(site, name),
            },
            (_, Some(site)) => match file(site, request).await {
                Some(file) => file,
                None => page(site, &path).await,
            },
        };
        let is_found = response.status().is_success() || response.status().is_redirection();
        let caching = match parts.first() {
            Some(&IMMUTABLE) if is_found => "public, max-age=31536000, immutable",
            // A stale page would be refused by every room, so the browser must always ask.
            _ => "no-cache",
        };
        let headers = response.headers_mut();
        headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(caching));
        headers.insert(
            header::X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        );
        response
    }
}

fn rooms(signalling: &Signalling) -> Response {
    let mut listings = signalling.listings();
    listings.truncate(MAX_LISTED);
    shared(json!(listings))
}

/// An answer that any origin may read, as an exported lobby is on another host.
fn shared(answer: serde_json::Value) -> Response {
    let mut response = send("application/json", answer);
    (response.headers_mut()).insert(
        header::ACCESS_CONTROL_ALLOW_ORIGIN,
        HeaderValue::from_static("*"),
    );
    response
}

/// Here, so that no player downloads an encoder. A room's link is no news to its server.
fn qr_code(escaped: &str) -> Response {
    let link = decode(escaped).filter(|link| link.len() <= LONGEST_QR_LINK);
    match link.and_then(|link| QrCode::new(link).ok()) {
        Some(code) => send("image/svg+xml", code.render::<svg::Color<'_>>().build()),
        None => refuse(
            StatusCode::BAD_REQUEST,
            &format!("A code holds a link of up to {LONGEST_QR_LINK} bytes."),
        ),
    }
}

/// In Prometheus's text format.
fn metrics(signalling: &Signalling) -> String {
    let counts = signalling.counts();
    let mut text = String::new();
    let mut add = |name: &str, value: u64, help: &str| {
        let kind = if name.ends_with("_total") {
            "counter"
        } else {
            "gauge"
        };
        text += &format!(
            "# HELP instep_{name} {help}\n# TYPE instep_{name} {kind}\ninstep_{name} {value}\n"
        );
    };
    add("rooms", counts.rooms as u64, "Rooms with somebody in them.");
    add("peers", counts.peers as u64, "Open signalling connections.");
    add("entered_total", counts.entered, "Peers let into a room.");
    add(
        "refused_total",
        counts.refused,
        "Peers refused or thrown out.",
    );
    add(
        "signals_total",
        counts.signals,
        "Signals passed between peers.",
    );
    add(
        "relayed_bytes_total",
        counts.relayed_bytes,
        "Bytes relayed between peers.",
    );
    add(
        "relay_drops_total",
        counts.dropped_packets,
        "Packets not relayed, for a quota or a full queue.",
    );
    text
}

fn description(site: &Site) -> Response {
    let mut description = json!(site.lobby);
    description["hosting"] = "served".into();
    description["is_watched"] = site.is_watched.into();
    send("application/json", description)
}

async fn file(site: &Site, request: Request<Incoming>) -> Option<Response> {
    // Hidden files, such as a repository's, are not for the public.
    let path =
        decode(request.uri().path()).filter(|it| !it.contains("/.") && !it.contains('\\'))?;
    let files = ServeDir::new(&site.root).precompressed_gzip();
    let mut files = files.append_index_html_on_directories(path == "/");
    let file = files.try_call(request).await.ok()?;
    (file.status() != StatusCode::NOT_FOUND).then(|| file.map(Either::Right))
}

/// `play.html`, for a link.
async fn page(site: &Site, path: &str) -> Response {
    let parts = Vec::from_iter(path.trim_matches('/').split('/'));
    let ([game] | [game, _]) = parts[..] else {
        return not_found("There is nothing here. A link is /GAME/ROOM.");
    };
    if !(site.lobby.games.iter()).any(|card| card.name.eq_ignore_ascii_case(game)) {
        return no_such_game(site, game);
    }
    // Relative, so that the site also works in a folder of a reverse proxy.
    let base = format!(
        "<base href=\"./{}\">",
        "../".repeat(path.matches('/').skip(1).count())
    );
    match tokio::fs::read_to_string(site.root.join("play.html")).await {
        Ok(html) => send("text/html", html.replacen("<base href=\"./\">", &base, 1)),
        Err(_) => not_found("This site has lost its play.html."),
    }
}

fn decode(escaped: &str) -> Option<String> {
    Some(percent_decode_str(escaped).decode_utf8().ok()?.into())
}

fn send(kind: &str, text: impl ToString) -> Response {
    let response =
        hyper::Response::builder().header(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"));
    response
        .body(Either::Left(text.to_string()))
        .expect("it is valid")
}

fn refuse(status: StatusCode, why: &str) -> Response {
    let mut response = send("text/plain", format!("{why}\n"));
    *response.status_mut() = status;
    response
}

fn not_found(why: &str) -> Response {
    refuse(StatusCode::NOT_FOUND, why)
}

fn no_such_game(site: &Site, game: &str) -> Response {
    let names = Vec::from_iter(site.lobby.games.iter().map(|card| card.name)).join(", ");
    not_found(&format!(
        "There is no game called {game:?} here. There is: {names}."
    ))
}
