//! The table of controls, which the native help and the page's menu both show.

use instep_core::Button;
use instep_peer::GameInfo;

use crate::devices::Action;

/// The controls that the game uses, with its names for them.
pub fn named_actions(game: &GameInfo) -> Vec<(Action, String)> {
    let directions = Action::ALL[..4]
        .iter()
        .map(|action| Some(format!("{action:?}")));
    let buttons = Button::ALL.map(|button| game.button_name(button));
    let triggers = [0, 1].map(|side| game.trigger_names().map(|names| names[side].to_owned()));
    (Action::ALL
        .into_iter()
        .zip(directions.chain(buttons).chain(triggers)))
    .filter_map(|(action, name)| Some((action, name?)))
    .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_game::Walk;

    #[test]
    fn a_game_that_names_its_buttons_shows_only_those() {
        let named = named_actions(&GameInfo {
            buttons: &[(Button::Start, "Rest"), (Button::B, "Hop")],
            ..GameInfo::of::<Walk>()
        });
        assert_eq!(
            named[4..],
            [(Action::B, "Hop".into()), (Action::Start, "Rest".into())]
        );
        let all = named_actions(&GameInfo::of::<Walk>());
        assert_eq!(all.len(), Action::ALL.len());
        assert!(
            all[..12]
                .iter()
                .all(|(action, name)| format!("{action:?}") == *name)
        );
    }
}
