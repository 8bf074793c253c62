//! A game for the kit's own tests: each player walks by the reading of the stick.

use instep_core::prelude::*;

/// The game.
pub struct Walk;

impl Game for Walk {
    const NAME: &'static str = "walk";
    const OLDEST_RULES: u32 = 0;
    type Entities = (Walker,);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        cx.spawn(Walker { seat, x: 0 });
    }
}

/// A player.
#[derive(State)]
#[state(crate = instep_core)]
pub struct Walker {
    seat: Seat,
    x: i32,
}

impl Entity<Walk> for Walker {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Walk>) {
        self.x += i32::from(cx.input(self.seat).x());
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

/// Where the player in `seat` has walked to.
pub fn place(world: &dyn instep_core::AnyWorld, seat: Seat) -> Option<i32> {
    Some(world.typed::<Walk>().of_seat::<Walker>(seat)?.1.x)
}
