//! What is shown with the game in one frame. A native window draws it, and the page has it as HTML.

use instep_view::{KeyCode, is_key_pressed};
use serde::Serialize;

use crate::Window;

#[derive(Default, Serialize)]
pub struct Overlay {
    /// What the match waits for, while there is no world to draw.
    pub waiting: Option<String>,
    /// The share of the world that has arrived, in percent.
    pub progress: Option<u8>,
    /// How the match stands, if that needs saying.
    pub status: Option<String>,
    /// Route, ping, rollback and lag.
    pub link: Option<String>,
    /// Who is in the room: the name, what they are doing, and the link to them.
    pub people: Vec<[String; 3]>,
    /// Who waits for a seat.
    pub queue: Vec<String>,
    pub offers: Vec<Offer>,
    /// What is wrong, for as long as it is.
    pub warnings: Vec<String>,
    pub has_result: bool,
    /// Whether the shell heeds a wish to leave the match.
    pub can_leave: bool,
}

/// Something that the player can do now, by a key or a button.
#[derive(Clone, Serialize)]
pub struct Offer {
    pub key: String,
    pub label: String,
    /// Whether it has a button beside the game, and not only in the menu.
    pub is_prominent: bool,
}

/// What the menu's button for leaving counts as.
pub const LEAVE: &str = "leave";

impl Window {
    /// Offers something in this frame, and tells whether it is taken up.
    pub(crate) fn offer(&self, key: KeyCode, label: &str, is_prominent: bool) -> bool {
        let (name, label) = (format!("{key:?}"), label.to_owned());
        let is_taken = self.was_clicked(&name) || is_key_pressed(key);
        self.0.overlay.borrow_mut().offers.push(Offer {
            key: name,
            label,
            is_prominent,
        });
        is_taken
    }

    pub(crate) fn was_clicked(&self, key: &str) -> bool {
        self.0
            .clicked
            .borrow_mut()
            .take_if(|it| it == key)
            .is_some()
    }
}
