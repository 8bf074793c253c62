//! The page keeps what a native program keeps in files.

use instep_netcode::SeatToken;

use crate::page;
pub use crate::page::setting;

pub fn random() -> anyhow::Result<[u8; 16]> {
    Ok(page::random())
}

pub fn store_setting(key: &str, value: &str) -> anyhow::Result<()> {
    page::store_setting(key, value);
    Ok(())
}

/// This tab's token, which outlives a reload, and the tab.
pub struct KeptToken(SeatToken);

impl KeptToken {
    /// The page knows its room.
    pub fn claim(_room: &crate::Link) -> anyhow::Result<Self> {
        Ok(Self(SeatToken::new(page::seat_token())))
    }

    pub fn get(&self) -> SeatToken {
        self.0
    }

    pub fn set(&mut self, token: SeatToken) -> anyhow::Result<()> {
        self.0 = token;
        page::store_seat_token(&token.to_bytes());
        Ok(())
    }
}
