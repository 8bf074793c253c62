//! Run for the coins, and bump your rivals away from them.

use instep::view::*;

const FIELD: Rect = Rect::new(Vec2::from_ints(-15, -8), Vec2::from_ints(15, 8));

// The rules. They use no floats and know nothing of the network, so every peer computes the same.

struct StarterGame;

impl Game for StarterGame {
    const NAME: &'static str = "starter";
    type Entities = (Runner, Coin);
    type Input = Pad;
    type Cue = Taken;
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<Self>) {
        let at = somewhere(cx.chance());
        cx.spawn(Coin { at });
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        let at = somewhere(cx.chance());
        cx.spawn(Runner {
            seat,
            at,
            ..Runner::default()
        });
    }

    fn bot(world: &World<Self>, seat: Seat, _: Tick) -> Pad {
        match (world.of_seat::<Runner>(seat), world.single::<Coin>()) {
            (Some((_, me)), Some((_, coin))) => Pad::NEUTRAL.toward((coin.at - me.at) / 4),
            _ => Pad::NEUTRAL,
        }
    }
}

fn somewhere(mut chance: Chance) -> Vec2 {
    Vec2::new(
        chance.fx(FIELD.min.x..FIELD.max.x),
        chance.fx(FIELD.min.y..FIELD.max.y),
    )
}

#[derive(State, Default)]
struct Runner {
    seat: Seat,
    at: Vec2,
    velocity: Vec2,
    score: u32,
}

impl Entity<StarterGame> for Runner {
    /// Points won.
    type Message = u32;

    fn tick(&mut self, cx: &mut Cx<StarterGame>) {
        self.velocity = self.velocity * fx!(0.92) + cx.input(self.seat).stick() * fx!(0.02);
        for (_, rival) in cx.near::<Runner>(self.at, fx!(1.4)) {
            self.velocity += (self.at - rival.at).normalize_or_zero() * fx!(0.15);
        }
        self.at = (self.at + self.velocity).clamp(FIELD.min, FIELD.max);
    }

    fn receive(&mut self, points: &[u32], _: &mut Cx<StarterGame>) {
        self.score += points.iter().sum::<u32>();
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

#[derive(State)]
struct Coin {
    at: Vec2,
}

/// Tells the view where a coin was taken.
#[derive(State)]
struct Taken(Vec2);

impl Entity<StarterGame> for Coin {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<StarterGame>) {
        let at = self.at;
        for (runner, _) in cx.near::<Runner>(at, fx!(1.1)) {
            cx.send(runner, 1);
            cx.cue(Taken(at));
            self.at = somewhere(cx.chance());
        }
    }
}

// The view. It only reads the world, and may use floats.

struct StarterView(Particles);

impl View for StarterView {
    type Game = StarterGame;
    const HELP: &'static str = "Run to the coin.";

    fn new(_: &World<StarterGame>) -> Self {
        Self(Particles::default())
    }

    fn cue(&mut self, Taken(at): Taken, _: CueId, frame: &Frame<StarterGame>) {
        self.0.add(Burst::new(at.point(), 3.0, GOLD));
        frame.play(Sound::triangle(880.0, 0.2).sweep_to(1760.0));
    }

    fn draw(&mut self, frame: &Frame<StarterGame>) {
        Camera::new(Point::ZERO, 18.5).draw(|| {
            rounded(FIELD.grown(fx!(0.8)).area(), 0.8, Color::from_hex(0x1c2541));
            for (_, coin) in frame.world.all::<Coin>() {
                circle(coin.at.point(), 0.4, GOLD);
            }
            for (id, runner) in frame.world.all::<Runner>() {
                circle(frame.at(id), 0.7, seat_color(runner.seat));
                text(runner.score.to_string(), 0.7)
                    .centered()
                    .draw(frame.at(id));
            }
            self.0.draw(frame.dt);
        });
    }
}

fn main() -> std::process::ExitCode {
    instep::main::<StarterView>()
}

#[test]
fn peers_agree_on_a_bad_network() {
    use instep::net::sim::{Link, Sim, seconds};
    let mut room = Sim::of::<StarterGame>(Link::WIFI).with_players(3);
    room.join();
    room.run(seconds(5));
    room.crash(room.coordinator());
    room.assert_converges();
}
