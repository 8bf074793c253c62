//! The page keeps what a native program keeps in files. The other side of each call is in the
//! server's `site/play.js`.

pub mod matches;
pub mod page;
mod questions;

use std::time::Duration;

use instep_netcode::SeatToken;
pub use questions::answer_if_asked;
use wasm_bindgen::prelude::*;

use crate::link::Link;

#[wasm_bindgen(js_namespace = instepPage)]
extern "C" {
    #[wasm_bindgen(js_name = seatToken)]
    fn fill_seat_token(fresh: &mut [u8]);
    #[wasm_bindgen(js_name = storeSeatToken)]
    fn store_seat_token(token: &[u8]);
    #[wasm_bindgen(js_name = storeSetting)]
    fn store(key: &str, value: &str);
    /// What [`store_setting`] stored.
    pub fn setting(key: &str) -> Option<String>;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = performance, js_name = now)]
    fn milliseconds() -> f64;
}

/// The time since the page was opened.
pub fn now() -> Duration {
    Duration::from_secs_f64(milliseconds() / 1000.0)
}

/// Keeps a value that outlives the tab.
pub fn store_setting(key: &str, value: &str) -> anyhow::Result<()> {
    store(key, value);
    Ok(())
}

/// This tab's token, which outlives a reload, and the tab.
pub struct StoredToken(SeatToken);

impl StoredToken {
    /// The page knows its room.
    pub fn claim(_room: &Link) -> anyhow::Result<Self> {
        let mut bytes = [0; 16];
        getrandom::fill(&mut bytes)?;
        fill_seat_token(&mut bytes);
        Ok(Self(SeatToken::new(bytes)))
    }

    /// The token.
    pub fn get(&self) -> SeatToken {
        self.0
    }

    /// Replaces it.
    pub fn set(&mut self, token: SeatToken) -> anyhow::Result<()> {
        self.0 = token;
        store_seat_token(&token.to_bytes());
        Ok(())
    }
}
