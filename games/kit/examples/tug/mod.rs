//! A tug of war, for the examples that bring their own loop: every press of A pulls the rope.

use instep::prelude::*;

pub struct Tug;

impl Game for Tug {
    const NAME: &'static str = "tug";
    const NETPLAY: Netplay = Netplay::new().with_seats(2);
    type Entities = (Rope,);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<Self>) {
        cx.spawn(Rope { knot: 0 });
    }
}

#[derive(State)]
pub struct Rope {
    pub knot: i32,
}

impl Entity<Tug> for Rope {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Tug>) {
        let pull = |seat| i32::from(cx.input(Seat::new(seat)).pressed(Button::A));
        self.knot = (self.knot + pull(1) - pull(0)).clamp(-20, 20);
    }
}

/// Stands in for a device: the player in seat 1 hammers faster.
pub fn hammer(seat: Seat, tick: Tick) -> Pad {
    Pad::NEUTRAL.with_button(Button::A, tick.is_every(12 - 4 * u32::from(seat.get())))
}

/// Stands in for a renderer.
pub fn draw(world: &World<Tug>) {
    let knot = world.single::<Rope>().map_or(0, |(_, rope)| rope.knot);
    let [left, right] = [20 + knot, 20 - knot].map(|length| "-".repeat(length as usize));
    eprint!("\r{left}O{right} tick {}", world.tick());
}
