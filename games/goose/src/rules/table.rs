//! Whose turn it is, and what a roll does.

use instep::prelude::*;

use super::{Act, Cue, Goose, Hold, Leg, Order, Pawn, Special, Square};

/// The dice and the order of play.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Table {
    /// Who may roll. Nobody may with fewer than two players, or once the game is won.
    pub turn: Option<Seat>,
    /// Who has won this game.
    pub winner: Option<Seat>,
    /// The latest roll.
    pub dice: [u8; 2],
    /// When that was, or when the game began.
    pub last_move: Tick,
    /// Who had the dice last.
    last_turn: Option<Seat>,
    /// The rolls to come. `Cx::chance` depends on the tick, which a player chooses by when they roll.
    pub luck: Chance,
}

impl Entity<Goose> for Table {
    type Message = ();
}

impl Table {
    pub(super) fn new(seed: u64) -> Self {
        Self {
            turn: None,
            winner: None,
            dice: [6, 3],
            last_move: Tick::ZERO,
            last_turn: None,
            luck: Chance::new(seed),
        }
    }

    pub(super) fn play(&mut self, cx: &mut Cx<'_, Goose>) {
        if self.winner.is_some() && cx.seats().any(|seat| *cx.input(seat) == Act::PlayAgain) {
            self.start_again(cx);
        } else if let Some(seat) = self.turn.take_if(|&mut seat| *cx.input(seat) == Act::Roll) {
            self.roll(seat, cx);
        }
    }

    fn start_again(&mut self, cx: &mut Cx<'_, Goose>) {
        (self.winner, self.last_move) = (None, cx.tick());
        for (pawn, _) in cx.all::<Pawn>() {
            cx.send(pawn, Order::free_on(Square::START));
        }
        cx.cue(Cue::NewGame);
    }

    fn roll(&mut self, seat: Seat, cx: &mut Cx<'_, Goose>) {
        let Some((id, pawn)) = cx.of_seat::<Pawn>(seat) else {
            return;
        };
        self.dice = [(); 2].map(|()| 1 + self.luck.below(6) as u8);
        (self.last_turn, self.last_move) = (Some(seat), cx.tick());
        cx.cue(Cue::Rolled(seat, self.dice));

        let mut square = pawn.square;
        for leg in pawn.square.journey(self.dice) {
            square = leg.end();
            cx.cue(Cue::Moved(seat, leg));
        }
        let is_in_the_way =
            |other: &Pawn| other.seat != seat && other.square == square && square != Square::START;
        if let Some((other, ousted)) = cx.all::<Pawn>().find(|(_, other)| is_in_the_way(other)) {
            cx.send(other, Order::free_on(pawn.square));
            cx.cue(Cue::Moved(ousted.seat, Leg::Ousted(pawn.square)));
        }
        let hold = hold_on(square);
        cx.send(id, Order { square, hold });
        if let Some(hold) = hold {
            cx.cue(Cue::Caught(seat, hold));
        }
        if square == Square::GOAL {
            self.winner = Some(seat);
            cx.cue(Cue::Won(seat));
        }
    }

    pub(super) fn pass_dice(&mut self, cx: &mut Cx<'_, Goose>) {
        if self.winner.is_some() || cx.all::<Pawn>().len() < 2 {
            self.turn = None;
        } else if self
            .turn
            .and_then(|seat| cx.of_seat::<Pawn>(seat))
            .is_none()
        {
            self.turn = self.next_to_roll(cx);
        }
    }

    /// Goes round the table to the first who can move. If nobody can, it is the first to have slept
    /// at the inn or, failing that, the first prisoner, who is let out.
    fn next_to_roll(&self, cx: &mut Cx<'_, Goose>) -> Option<Seat> {
        let mut round: Vec<_> = cx.all::<Pawn>().collect();
        round.sort_by_key(|(_, pawn)| (Some(pawn.seat) <= self.last_turn, pawn.seat));
        let mut woken = None;
        for &(id, pawn) in &round {
            match pawn.hold {
                None => return Some(pawn.seat),
                Some(Hold::Inn) => {
                    cx.send(id, Order::free_on(pawn.square));
                    cx.cue(Cue::Slept(pawn.seat));
                    woken = woken.or(Some(pawn.seat));
                }
                Some(Hold::Well | Hold::Prison) => {}
            }
        }
        woken.or_else(|| {
            let &(id, pawn) = round.first()?;
            cx.send(id, Order::free_on(pawn.square));
            cx.cue(Cue::Pardoned(pawn.seat));
            Some(pawn.seat)
        })
    }
}

fn hold_on(square: Square) -> Option<Hold> {
    match square.special()? {
        Special::Inn => Some(Hold::Inn),
        Special::Well => Some(Hold::Well),
        Special::Prison => Some(Hold::Prison),
        _ => None,
    }
}
