// The game that this crate's examples include in a hidden line: balls, with no gravity or walls.
//
// An example supplies the method that it shows, the game's `tick` or a ball's `tick` or `touched`,
// in a hidden inherent `impl`. That takes precedence over the trait's method of the same name.

pub use instep_core::*;
pub use instep_physics::*;

pub struct Court;

impl Game for Court {
    const NAME: &'static str = "court";
    type Entities = (Ball,);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();

    fn tick(phases: &mut Phases<Self>) {
        hooks::TICK(phases);
    }
}

#[derive(State)]
pub struct Ball {
    pub body: Body,
    pub hits: u32,
}

impl Ball {
    /// A metre wide.
    pub fn new(at: Vec2) -> Self {
        let body = Body::new(Shape::circle(fx!(0.5)), at);
        Self { body, hits: 0 }
    }

    pub fn moving(at: Vec2, velocity: Vec2) -> Self {
        let mut ball = Self::new(at);
        ball.body.velocity = velocity;
        ball
    }
}

impl Entity<Court> for Ball {
    type Message = ();
}

impl Physical<Court> for Ball {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, cx: &mut Cx<Court>) {
        hooks::TOUCHED(self, touch, cx);
    }
}

// `Game` and `Physical` are out of scope here, so a method is the example's or else a default below.
mod hooks {
    use super::{Ball, Court, Cx, Entity, Phases, PhysicsPhase, Space, Touch};

    pub const TICK: fn(&mut Phases<Court>) = Court::tick;
    pub const TOUCHED: fn(&mut Ball, Touch, &mut Cx<Court>) = Ball::touched;

    trait CourtDefaults {
        fn tick(phases: &mut Phases<Court>) {
            phases.run(Ball::tick);
            phases.physics::<(Ball,)>(&Space::new());
        }
    }

    trait BallDefaults {
        fn touched(&mut self, _: Touch, _: &mut Cx<Court>) {}
    }

    impl CourtDefaults for Court {}
    impl BallDefaults for Ball {}
}
