//! What the server answers, besides signalling.

use std::sync::Arc;

use axum::{
    Json, Router,
    extract::State,
    http::{HeaderMap, StatusCode, Uri, header},
    response::{IntoResponse, Response},
    routing::get,
};
use instep_netcode::signalling::Signalling;

use super::files::{File, Files};

const MAX_LISTED: usize = 500;

struct Server {
    files: Files,
    games: Vec<String>,
    signalling: Signalling,
}

pub fn router(files: Files, games: Vec<String>, signalling: Signalling) -> Router {
    let signals = signalling.router();
    Router::new()
        .route("/health", get(async || "ok\n"))
        .route("/metrics", get(metrics))
        .route("/rooms.json", get(rooms))
        .fallback(get(page))
        .with_state(Arc::new(Server {
            files,
            games,
            signalling,
        }))
        .merge(signals)
}

/// Any origin may read the list, as an exported lobby is on another host.
async fn rooms(State(server): State<Arc<Server>>) -> impl IntoResponse {
    let mut listings = server.signalling.listings();
    listings.truncate(MAX_LISTED);
    (
        [
            (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
            (header::CACHE_CONTROL, "no-store"),
        ],
        Json(listings),
    )
}

/// In Prometheus's text format.
async fn metrics(State(server): State<Arc<Server>>) -> String {
    let counts = server.signalling.counts();
    [
        (
            "rooms",
            "gauge",
            "Rooms with somebody in them.",
            counts.rooms as u64,
        ),
        (
            "peers",
            "gauge",
            "Open signalling connections.",
            counts.peers as u64,
        ),
        (
            "entered_total",
            "counter",
            "Peers let into a room.",
            counts.entered,
        ),
        (
            "refused_total",
            "counter",
            "Peers refused or thrown out.",
            counts.refused,
        ),
        (
            "signals_total",
            "counter",
            "Signals passed between peers.",
            counts.signals,
        ),
        (
            "relayed_bytes_total",
            "counter",
            "Bytes relayed between peers.",
            counts.relayed_bytes,
        ),
        (
            "relay_drops_total",
            "counter",
            "Packets not relayed, for a quota or a full queue.",
            counts.dropped_packets,
        ),
    ]
    .map(|(name, kind, help, value)| {
        format!("# HELP instep_{name} {help}\n# TYPE instep_{name} {kind}\ninstep_{name} {value}\n")
    })
    .concat()
}

async fn page(State(server): State<Arc<Server>>, uri: Uri, headers: HeaderMap) -> Response {
    let path = uri
        .path()
        .strip_prefix('/')
        .filter(|path| !path.is_empty())
        .unwrap_or("index.html");
    if let Some(file) = server.files.get(path) {
        return send(path, file, &headers);
    }
    let parts: Vec<_> = path.trim_end_matches('/').split('/').collect();
    let refusal = match (server.files.get("play.html"), parts.as_slice()) {
        (None, _) => "This server only introduces peers; it has no page.".to_owned(),
        (Some(page), [game] | [game, _]) if server.games.contains(&game.to_ascii_lowercase()) => {
            // Relative, so that the site also works in a folder of a reverse proxy.
            let base = format!(
                "<base href=\"./{}\">",
                "../".repeat(path.matches('/').count())
            );
            let html =
                String::from_utf8_lossy(&page.bytes).replacen("<base href=\"./\">", &base, 1);
            return send(
                "play.html",
                &File {
                    bytes: html.into(),
                    hash: page.hash,
                },
                &headers,
            );
        }
        (_, [game] | [game, _]) => format!(
            "There is no game called {game:?} here. There is: {}.",
            server.games.join(", ")
        ),
        _ => "There is nothing here. A link is /GAME/ROOM.".to_owned(),
    };
    (
        StatusCode::NOT_FOUND,
        [(header::X_CONTENT_TYPE_OPTIONS, "nosniff")],
        refusal + "\n",
    )
        .into_response()
}

fn send(path: &str, file: &File, request: &HeaderMap) -> Response {
    let kind = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("json") => "application/json",
        Some("svg") => "image/svg+xml",
        Some("wasm") => "application/wasm",
        _ => "application/octet-stream",
    };
    let tag = format!("W/\"{:016x}\"", file.hash);
    let headers = [
        (header::CONTENT_TYPE, kind),
        (header::ETAG, tag.as_str()),
        // A stale page would be refused by every room, so the browser must always ask.
        (header::CACHE_CONTROL, "no-cache"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    if request
        .get(header::IF_NONE_MATCH)
        .is_some_and(|cached| *cached == *tag)
    {
        return (StatusCode::NOT_MODIFIED, headers).into_response();
    }
    (headers, file.bytes.clone()).into_response()
}
