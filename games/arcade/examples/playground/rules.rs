//! A yard with every shape and joint of the 2D physics, and a cart for each player.

use instep::physics::*;
use instep::prelude::*;

pub struct Playground;

/// Anything in the yard. A wheel has the seat that drives it.
#[derive(State)]
pub struct Thing {
    pub body: Body,
    pub seat: Option<Seat>,
    /// The impulse of all its touches, so that they count in the hash.
    knocks: Fx,
}

#[derive(State)]
pub struct Yard {
    walls: Terrain,
}

impl Assets for Yard {
    fn load() -> Result<Self, AssetError> {
        // Tiles fill the gap between the two.
        let left = [(-4, 0), (-12, 0), (-16, 1), (-18, 3), (-18, 18), (0, 18)];
        let right = [(4, 0), (18, 0), (18, 18), (0, 18)];
        let wall = |points: &[(i32, i32)]| {
            let points = points.iter().map(|&(x, y)| Vec2::from_ints(x, y));
            Wall::open(Vec::from_iter(points)).expect("the points differ")
        };
        let walls = Terrain::new([wall(&left), wall(&right)]);
        Ok(Self { walls })
    }
}

pub fn space(world: &World<Playground>) -> Space {
    let space = Space::new().with_gravity(Vec2::from_ints(0, -10));
    space.with_terrain(&world.assets().walls)
}

/// A point in tenths of a metre.
fn at(x: i32, y: i32) -> Vec2 {
    Vec2::from_ints(x, y) / 10
}

fn plank(width: i32, height: i32) -> Shape {
    let size = at(width, height);
    Shape::rectangle(size.x, size.y)
}

fn add(cx: &mut Hook<'_, Playground>, body: Body, seat: Option<Seat>) -> Id<Thing> {
    let knocks = Fx::ZERO;
    cx.spawn(Thing { body, seat, knocks })
}

impl Game for Playground {
    const NAME: &'static str = "playground";
    type Entities = (Thing,);
    type Input = Pad;
    type Cue = ();
    type Assets = Yard;
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        let mut put = |body| add(cx, body, None);
        let ball = Shape::circle(Fx::HALF);
        let wedge = Shape::polygon([at(-6, -4), at(6, -4), at(0, 6)]).expect("it is convex");
        for x in -4..4 {
            put(Body::new(plank(10, 10), at(x * 10 + 5, -5)).with_motion(Motion::Static));
        }
        // A heavy box on light ones, and a ball that bounces for ever.
        for (level, density) in [(0, 1), (1, 1), (2, 50)] {
            put(Body::new(plank(10, 10), at(150, level * 10 + 5)).with_density(density.into()));
        }
        put(Body::new(ball.clone(), at(20, 60)).with_bounciness(Fx::ONE));
        // A chain with a load, which swings in.
        let mut hook = Anchor::world(at(0, 170));
        for link in 0..6 {
            let (shape, density) = match link {
                5 => (ball.clone(), fx!(20)),
                _ => (Shape::capsule(fx!(0.8), fx!(0.1)), Fx::ONE),
            };
            let body = Body::new(shape, at(link * 10 + 5, 170)).with_density(density);
            hook = Anchor::on(
                put(body.with_joint(Joint::hinge(at(-5, 0), hook))),
                at(5, 0),
            );
        }
        // A seesaw with a tray at one end, and loose things to fall on it.
        let parts = [
            (plank(70, 3), at(0, 0)),
            (plank(3, 10), at(-34, 6)),
            (plank(3, 10), at(-14, 6)),
        ];
        let seesaw = Shape::compound(parts.map(|(shape, at)| (shape, at, Angle::ZERO)));
        let pivot = Joint::hinge(Vec2::ZERO, Anchor::world(at(90, 70)));
        let seesaw = Body::new(seesaw.expect("it has parts"), at(90, 70));
        put(seesaw.with_joint(pivot.with_limits(fx!(-0.4), fx!(0.4))));
        put(Body::new(wedge.clone(), at(66, 90)));
        put(Body::new(Shape::capsule(Fx::ONE, fx!(0.4)), at(115, 160)).with_density(fx!(6)));
        // A lift on a rail, a box on a spring, a wedge on a rope, a paddle and a draught.
        let rail = Joint::slider(Vec2::ZERO, Anchor::world(at(-140, 60)), at(1, 5));
        let rail = rail
            .with_limits(Fx::ZERO, fx!(6))
            .with_motor(Fx::ONE, fx!(60));
        put(Body::new(plank(30, 4), at(-140, 60)).with_joint(rail));
        put(Body::new(ball, at(-135, 80)));
        let spring = Joint::spring(
            at(5, 5),
            Anchor::world(at(-50, 180)),
            fx!(3),
            fx!(8),
            fx!(0.1),
        );
        let hung = put(Body::new(plank(10, 10), at(-70, 160)).with_joint(spring));
        let rope = Joint::spring(
            at(0, 6),
            Anchor::on(hung, at(-5, -5)),
            Fx::ZERO,
            Fx::ZERO,
            Fx::ZERO,
        );
        put(Body::new(wedge, at(-90, 150)).with_joint(rope.with_limits(Fx::ZERO, fx!(2))));
        let paddle = Body::new(Shape::capsule(fx!(3), fx!(0.2)), at(-90, 50));
        put(paddle.with_motion(Motion::Kinematic).with_spin(fx!(2)));
        put(Body::sensor(plank(20, 20), at(170, 10)));
    }

    fn joined(seat: Seat, cx: &mut Hook<'_, Self>) {
        let origin = at(i32::from(seat.get() % 4) * 50 - 80, 20);
        let parts = [
            (plank(30, 5), at(0, 0), Angle::ZERO),
            (plank(14, 6), at(-3, 4), Angle::degrees(-8)),
        ];
        let chassis = Body::new(Shape::compound(parts).expect("it has parts"), origin);
        let chassis = add(cx, chassis.with_density(fx!(4)), Some(seat));
        for x in [-11, 11] {
            let (place, mount) = (origin + at(x, -8), Anchor::on(chassis, at(x, 0)));
            let strut = Joint::slider(Vec2::ZERO, mount, -Vec2::Y).with_limits(fx!(0.75), fx!(1.2));
            let spring = Joint::spring(Vec2::ZERO, mount, fx!(1.2), fx!(200), fx!(15));
            let hub = Body::new(Shape::circle(fx!(0.2)), place).with_density(fx!(4));
            let hub = add(cx, hub.with_joint(strut).with_joint(spring), Some(seat));
            let axle = Joint::hinge(Vec2::ZERO, Anchor::on(hub, Vec2::ZERO));
            let wheel = Body::new(Shape::circle(fx!(0.45)), place).with_friction(fx!(2));
            add(
                cx,
                wheel.with_joint(axle.with_motor(Fx::ZERO, fx!(20))),
                Some(seat),
            );
        }
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        phases.tick_all();
        phases.physics::<(Thing,)>(&space(phases.world()));
    }

    fn bot(_: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        let is_right = (tick.get() / 300 + u32::from(seat.get()) / 2).is_multiple_of(2);
        Pad::NEUTRAL.with_stick(if is_right { 127 } else { -127 }, 0)
    }
}

impl Entity<Playground> for Thing {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Playground>) {
        let is_outward = (cx.world().tick().get() / 400).is_multiple_of(2);
        for motor in self.body.joints.iter_mut().flat_map(|it| &mut it.motor) {
            motor.speed = match self.seat {
                Some(seat) => cx.input(seat).stick().x * -16,
                None if is_outward => Fx::ONE,
                None => -Fx::ONE,
            };
        }
        let is_chassis = self.seat.is_some() && self.body.joints.is_empty();
        if is_chassis && self.body.angle.cos() < -Fx::HALF && self.body.touching().count() > 0 {
            (self.body.velocity.y, self.body.spin) = (fx!(6), fx!(4));
        }
        let is_draught =
            |other: Other| cx.get::<Thing>(other.id()).is_some_and(|it| it.body.sensor);
        if self.body.touching().any(is_draught) {
            self.body.push(Vec2::from_ints(-8, 40) * self.body.mass());
        }
    }

    fn seat(&self) -> Option<Seat> {
        self.seat
    }
}

impl Physical<Playground> for Thing {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, _: &mut Cx<'_, Playground>) {
        self.knocks += touch.impulse;
    }
}
