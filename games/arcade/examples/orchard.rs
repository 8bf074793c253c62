//! A small game with two real bugs, to try the tools on. `docs/debugging.md` hunts the second.
//!
//! ```text
//! cargo run -p instep-arcade --example orchard -- check --wasm
//! cargo run -p instep-arcade --example orchard -- check --set cached=true
//! ```

use std::process::ExitCode;
use std::sync::OnceLock;

use instep::view::*;

struct Orchard;

#[derive(State, Default)]
struct Settings {
    /// Turns on the second bug.
    cached: bool,
}

#[derive(State)]
struct Picker {
    seat: Seat,
    at: Vec2,
    apples: u32,
}

#[derive(State)]
struct Tree {
    growing: Timer,
}

#[derive(State)]
struct Windfall {
    luck: u64,
}

impl Game for Orchard {
    const NAME: &'static str = "orchard";
    type Entities = (Tree, Picker);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = Settings;
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        let growing = cx.timer(5);
        cx.spawn(Tree { growing });
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        let at = Vec2::from_ints(i32::from(seat.get()) * 8 - 4, -3);
        cx.spawn(Picker {
            seat,
            at,
            apples: 0,
        });
    }

    fn bot(_: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        let (x, y) =
            [(90, 0), (0, 90), (-90, 0), (0, -90)][(tick.get() as usize / 35 + seat.index()) % 4];
        Pad::NEUTRAL.with_stick(x, y)
    }
}

impl Entity<Orchard> for Tree {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Orchard>) {
        if cx.world().seats().count() >= 2 && self.growing.rings() {
            self.growing = cx.timer(10);
            for (picker, _) in cx.all::<Picker>() {
                let luck = cx.chance().bits();
                cx.send(picker, Windfall { luck });
            }
        }
    }
}

impl Entity<Orchard> for Picker {
    type Message = Windfall;

    fn tick(&mut self, cx: &mut Cx<'_, Orchard>) {
        self.at += cx.input(self.seat).stick() * fx!(0.1);
    }

    fn receive(&mut self, windfalls: &[Windfall], cx: &mut Cx<'_, Orchard>) {
        for windfall in windfalls {
            // The first bug: `usize` has 32 bits in the browser, and 64 natively.
            self.apples += (windfall.luck as usize % 997) as u32;
        }
        if cx.settings().cached {
            // The second: a prediction may fill this, and no rollback empties it.
            static FIRST_STAND: OnceLock<Vec2> = OnceLock::new();
            self.at = *FIRST_STAND.get_or_init(|| self.at);
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

struct OrchardView;

impl View for OrchardView {
    type Game = Orchard;

    fn new(_: &World<Orchard>) -> Self {
        Self
    }

    fn draw(&mut self, frame: &Frame<'_, Orchard>) {
        gradient(SCREEN, Color::from_hex(0x3f7d4e), Color::from_hex(0x24503a));
        Camera::new(Point::ZERO, 18.0).draw(|| {
            capsule(point(0.0, 1.0), point(0.0, 4.0), 0.4, BROWN);
            circle(point(0.0, 5.0), 2.4, LIME);
            for (id, picker) in frame.world.all::<Picker>() {
                circle(frame.at(id), 0.7, seat_color(picker.seat));
                let label = text(format!("{} apples", picker.apples), 0.9);
                label
                    .centered()
                    .outlined()
                    .draw(frame.at(id) + point(0.0, 2.0));
            }
        });
    }
}

fn main() -> ExitCode {
    instep::main::<OrchardView>()
}
