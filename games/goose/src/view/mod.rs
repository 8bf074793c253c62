//! The board, and each move acted out on it by the view's own clock.
//!
//! | Module | Holds |
//! |---|---|
//! | `spiral`, `board`, `pictures` | where the squares lie, and what is painted on them |
//! | `story` | the queue of cues, and where pawns and dice are in its telling |
//! | `panel` | players, dice, prompt and commentary |

mod board;
mod panel;
mod pictures;
mod spiral;
mod story;

use std::collections::BTreeSet;

use instep::view::*;

use self::spiral::Spiral;
use self::story::Story;
use crate::rules::{Act, Cue, Goose, Table};

const INK: Color = Color::from_hex(0x3a2a22);
const PAPER: Color = Color::from_hex(0xf8eed6);
const BRASS: Color = Color::from_hex(0xe3b04b);

/// The view of the Game of the Goose.
pub struct GooseView {
    spiral: Spiral,
    story: Story,
    /// The seats whose button is down, so that holding it rolls once.
    pressing: BTreeSet<Seat>,
}

impl View for GooseView {
    type Game = Goose;

    const TITLE: &'static str = "Game of the Goose";
    const ABOUT: &'static str = "The old race game of dice and geese, at your own pace.";
    const HELP: &'static str = "\
Roll the dice with the button, or a click
Reach 63 exactly; too high a roll bounces back
Goose: go as far again    Bridge: on to 12    Inn: miss a turn
Well and prison: wait until another takes your place
Maze: back to 39    Death: start again
Land on a pawn to change places with it";
    const BUTTONS: &'static [(Button, &'static str)] = &[(Button::A, "Roll")];

    fn new(world: &World<Goose>) -> Self {
        Self {
            spiral: Spiral::new(),
            story: Story::new(world),
            pressing: BTreeSet::new(),
        }
    }

    fn draw(&mut self, frame: &Frame<'_, Goose>) {
        self.story.advance(&self.spiral, frame);
        board::draw(&self.spiral, frame.time);
        self.story.draw(&self.spiral, frame);
        panel::draw(&self.story, frame);
        if is_mouse_button_pressed(MouseButton::Left)
            && panel::BUTTON.contains(mouse())
            && let Some((seat, act)) = local_act(frame)
            && self.welcomes(act)
        {
            frame.act(seat, act);
        }
    }

    fn result(&self, frame: &Frame<'_, Goose>) -> Option<String> {
        let winner = frame.confirmed.single::<Table>()?.1.winner?;
        (self.story.is_told()).then(|| format!("{} wins", name_of(winner, frame.confirmed)))
    }

    fn cue_confirmed(&mut self, cue: Cue, _: CueId, _: &Frame<'_, Goose>) {
        self.story.queue(cue);
    }

    fn input(&mut self, pad: Pad, seat: Seat, world: &World<Goose>) -> Act {
        let is_down = [Button::A, Button::B, Button::C, Button::D]
            .into_iter()
            .any(|button| pad.down(button));
        if !is_down {
            self.pressing.remove(&seat);
        }
        let is_pressed = is_down && self.pressing.insert(seat);
        open_act(seat, world)
            .filter(|&act| is_pressed && self.welcomes(act))
            .unwrap_or_default()
    }
}

impl GooseView {
    /// The win is seen before it can be cleared away.
    fn welcomes(&self, act: Act) -> bool {
        act == Act::Roll || self.story.is_told()
    }
}

/// What `seat` can do now.
fn open_act(seat: Seat, world: &World<Goose>) -> Option<Act> {
    let (_, table) = world.single::<Table>()?;
    table
        .winner
        .map(|_| Act::PlayAgain)
        .or((table.turn == Some(seat)).then_some(Act::Roll))
}

/// What somebody at this screen can do now.
fn local_act(frame: &Frame<'_, Goose>) -> Option<(Seat, Act)> {
    let mut seats = frame.seats.iter().filter(|_| frame.playing);
    seats.find_map(|&seat| Some((seat, open_act(seat, frame.world)?)))
}

/// The player's own name, cut to fit, or else their colour's.
fn name_of(seat: Seat, world: &World<Goose>) -> String {
    const COLORS: [&str; 6] = ["Red", "Blue", "Yellow", "Green", "Violet", "Orange"];
    let given = world.player(seat).map_or("", |player| player.name.trim());
    let name = if given.is_empty() {
        COLORS[seat.index() % COLORS.len()]
    } else {
        given
    };
    let mut fitted = String::from_iter(name.chars().filter(|letter| !letter.is_control()).take(10));
    while text(&fitted, 18.0).width() > 110.0 {
        fitted.pop();
    }
    fitted
}
