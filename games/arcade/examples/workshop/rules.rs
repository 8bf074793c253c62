//! Every 3D shape, joint and cast, thrown about on a height field and a mesh.

use instep::physics3d::*;
use instep::prelude::*;

pub struct Workshop;

#[derive(State)]
pub struct Level(Terrain);

impl Assets for Level {
    fn load() -> Result<Self, AssetError> {
        let height =
            |at: i32| Fx::from((at % 17 - 8).pow(2) + (at / 17 - 8).pow(2) + at * 7 % 5) / 14;
        let heights = Vec::from_iter((0..17 * 17).map(height));
        let bowl = Mesh::height_field(
            Vec3::from_ints(-12, -12, 0),
            Vec2::splat(fx!(1.5)),
            17,
            &heights,
        );
        let corners = [(-2, -2, 0), (2, -1, 0), (0, 2, 0), (0, 0, 2)]
            .map(|(x, y, z)| Vec3::from_ints(x, y, z));
        let spike = Mesh::new(corners.into(), vec![[0, 1, 3], [1, 2, 3], [2, 0, 3]]);
        Ok(Self(Terrain::new([bowl, spike].map(Result::unwrap))))
    }
}

#[derive(State)]
pub struct Thing {
    body: Body,
    /// All that it has felt and seen.
    digest: Fx,
}

fn shape(number: i32, chance: &mut Chance) -> Shape {
    let mut point = || Vec3::from_array([(); 3].map(|()| chance.fx(fx!(-0.8)..fx!(0.8))));
    match number % 6 {
        0 => Shape::sphere(Fx::HALF),
        1 => Shape::cuboid(Vec3::ONE + point() / 2),
        2 => Shape::rounded_cuboid(Vec3::ONE + point() / 2, fx!(0.2)),
        3 => Shape::capsule(Fx::ONE, fx!(0.3)),
        4 => Shape::hull(&[(); 14].map(|()| point())).unwrap(),
        _ => {
            let places = [1, 3, 4].map(|part| (part, point(), Quat::from_scaled_axis(point())));
            Shape::compound(places.map(|(part, at, turn)| (shape(part, chance), at, turn))).unwrap()
        }
    }
}

fn joint(number: i32, to: Anchor) -> Option<Joint> {
    let anchor = -Vec3::X;
    Some(match number % 8 {
        1 => Joint::ball(anchor, to).with_limits(-Fx::ONE, Fx::ONE),
        3 => Joint::hinge(anchor, to, Vec3::Y)
            .with_limits(-Fx::ONE, fx!(2))
            .with_motor(fx!(2), fx!(3)),
        5 => Joint::slider(anchor, to, Vec3::X)
            .with_limits(Fx::ZERO, Fx::ONE)
            .with_motor(Fx::ONE, fx!(2)),
        7 => Joint::spring(anchor, to, Fx::ONE, fx!(20), Fx::ONE)
            .with_limits(Fx::ZERO, fx!(2))
            .with_collisions(true),
        _ => return None,
    })
}

fn space(world: &World<Workshop>) -> Space {
    Space::new()
        .with_gravity(Vec3::Z * -10)
        .with_terrain(&world.assets().0)
}

impl Game for Workshop {
    const NAME: &'static str = "workshop";
    type Entities = (Thing,);
    type Input = Pad;
    type Cue = ();
    type Assets = Level;
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<Self>) {
        let (mut chance, mut last) = (cx.chance(), Anchor::world(Vec3::ZERO));
        let thing = |body| Thing {
            body,
            digest: Fx::ZERO,
        };
        for number in 0..18 {
            let at = Vec3::from_ints(
                number % 2 * 2 - 1,
                number / 2 % 3 * 3 - 3,
                4 + number / 6 * 2,
            );
            let mut body =
                Body::new(shape(number, &mut chance), at).with_bounciness(Fx::from(number % 3) / 4);
            body.joints.extend(joint(number, last));
            last = Anchor::on(cx.spawn(thing(body)), Vec3::X);
        }
        let paddle = Body::new(Shape::cuboid(Vec3::from_ints(9, 1, 1)), Vec3::Z * 2);
        cx.spawn(thing(
            paddle.with_motion(Motion::Kinematic).with_spin(Vec3::Z),
        ));
        cx.spawn(thing(Body::sensor(Shape::sphere(fx!(2)), Vec3::X * 3)));
    }

    fn tick(phases: &mut Phases<Self>) {
        phases.tick_all();
        phases.physics::<(Thing,)>(&space(phases.world()));
    }
}

impl Entity<Workshop> for Thing {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Workshop>) {
        if cx.chance().one_in(120) {
            let (at, space) = (self.body.position, space(cx.world()));
            let ray = Ray::new(at, at + self.body.rotation.forward() * 6);
            let swept =
                cx.cast_shape::<(Thing,)>(&space, &self.body.shape, self.body.rotation, ray);
            for hit in cx
                .cast_ray::<(Thing,)>(&space, ray)
                .into_iter()
                .chain(swept)
            {
                self.digest += hit.distance + hit.normal.x + hit.point.y;
            }
            self.body
                .kick_at((Vec3::Z * 8 - at) * self.body.mass(), at + Vec3::X / 4);
        }
    }
}

impl Physical<Workshop> for Thing {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, _: &mut Cx<Workshop>) {
        self.digest += touch.impulse + touch.normal.x + touch.point.y;
    }
}
