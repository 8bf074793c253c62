//! What the server answers, besides signalling.

use std::sync::Arc;

use axum::extract::{Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::{Router, routing::get};
use instep_netcode::signalling::Signalling;
use percent_encoding::percent_decode_str;
use tower_http::services::ServeDir;

use crate::files::IMMUTABLE;
use crate::site::Site;

const MAX_LISTED: usize = 500;

pub fn router(site: Option<Site>, signalling: Signalling) -> Router {
    let pages = match site {
        Some(site) => Router::new()
            .route("/site.json", get(description))
            .route("/instep.build/{game}", get(build))
            .fallback(get(page))
            .layer(axum::middleware::from_fn(with_headers))
            .with_state(Arc::new(site)),
        None => Router::new()
            .fallback(async || not_found("This server only introduces peers; it has no page.")),
    };
    let signals = signalling.router();
    Router::new()
        .route("/health", get(async || "ok\n"))
        .route("/metrics", get(metrics))
        .route("/rooms.json", get(rooms))
        .with_state(Arc::new(signalling))
        .merge(signals)
        .merge(pages)
}

/// Any origin may read the list, as an exported lobby is on another host.
async fn rooms(State(signalling): State<Arc<Signalling>>) -> impl IntoResponse {
    let mut listings = signalling.listings();
    listings.truncate(MAX_LISTED);
    let headers = [
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, json(&listings))
}

/// In Prometheus's text format.
async fn metrics(State(signalling): State<Arc<Signalling>>) -> String {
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

async fn description(State(site): State<Arc<Site>>) -> impl IntoResponse {
    let mut description = serde_json::json!(site.lobby);
    description["hosting"] = "served".into();
    json(&description)
}

async fn build(State(site): State<Arc<Site>>, Path(game): Path<String>) -> Response {
    (site.build(&game)).map_or_else(|| no_such_game(&site, &game), |it| json(&it))
}

/// A file of the site or, for a link, `play.html`.
async fn page(State(site): State<Arc<Site>>, request: Request) -> Response {
    let path = request.uri().path().to_owned();
    // Hidden files, such as a repository's, are not for the public.
    let decoded = percent_decode_str(&path).decode_utf8_lossy();
    if !decoded.contains("/.") && !decoded.contains('\\') {
        let files = ServeDir::new(&site.root).precompressed_gzip();
        let mut files = files.append_index_html_on_directories(path == "/");
        match files.try_call(request).await {
            Ok(file) if file.status() != StatusCode::NOT_FOUND => return file.into_response(),
            _ => {}
        }
    }
    let parts = Vec::from_iter(path.trim_matches('/').split('/'));
    let ([game] | [game, _]) = parts[..] else {
        return not_found("There is nothing here. A link is /GAME/ROOM.");
    };
    if !(site.lobby.games.iter()).any(|card| card.name.eq_ignore_ascii_case(game)) {
        return no_such_game(&site, game);
    }
    // Relative, so that the site also works in a folder of a reverse proxy.
    let base = format!(
        "<base href=\"./{}\">",
        "../".repeat(path.matches('/').count() - 1)
    );
    match tokio::fs::read_to_string(site.root.join("play.html")).await {
        Ok(html) => Html(html.replacen("<base href=\"./\">", &base, 1)).into_response(),
        Err(_) => not_found("This site has lost its play.html."),
    }
}

async fn with_headers(request: Request, next: axum::middleware::Next) -> Response {
    let is_immutable = request.uri().path().split('/').nth(1) == Some(IMMUTABLE);
    let mut response = next.run(request).await;
    let status = response.status();
    let caching = match is_immutable && (status.is_success() || status.is_redirection()) {
        true => "public, max-age=31536000, immutable",
        // A stale page would be refused by every room, so the browser must always ask.
        false => "no-cache",
    };
    let headers = response.headers_mut();
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static(caching));
    headers.insert(
        header::X_CONTENT_TYPE_OPTIONS,
        HeaderValue::from_static("nosniff"),
    );
    response
}

fn no_such_game(site: &Site, game: &str) -> Response {
    let names = Vec::from_iter(site.lobby.games.iter().map(|card| card.name)).join(", ");
    not_found(&format!(
        "There is no game called {game:?} here. There is: {names}."
    ))
}

fn json(value: &impl serde::Serialize) -> Response {
    let text = serde_json::json!(value).to_string();
    ([(header::CONTENT_TYPE, "application/json")], text).into_response()
}

fn not_found(why: &str) -> Response {
    (StatusCode::NOT_FOUND, format!("{why}\n")).into_response()
}
