//! A shape of several parts moves and collides as one body.

use instep_core::{Angle, Fx, Vec2, fx};
use instep_physics::{Body, Motion, Other, PhysicsQueries, Ray, Shape, ShapeError, Wall};

use crate::sandbox::{Report, Scene, Thing, assert_near};
use crate::scenes::{at, ball, floor, xy};

fn bar(width: f64, height: f64, offset: Vec2) -> (Shape, Vec2, Angle) {
    let size = xy(width, height);
    (Shape::rectangle(size.x, size.y), offset, Angle::ZERO)
}

/// Open at the top, 3 wide inside, and with its origin under its floor.
fn cup() -> Shape {
    let sides = [-1.75, 1.75].map(|x| bar(0.5, 2.0, xy(x, 1.0)));
    Shape::compound([bar(3.0, 0.5, xy(0.0, 0.25))].into_iter().chain(sides)).unwrap()
}

#[test]
fn two_halves_move_as_the_whole_does_wherever_the_origin_is() {
    let halves = [bar(1.0, 1.0, xy(2.5, 0.0)), bar(1.0, 1.0, xy(3.5, 0.0))];
    let compound = Body::new(Shape::compound(halves).unwrap(), at(-3, 3));
    let whole = Body::new(Shape::rectangle(fx!(2), Fx::ONE), at(0, 3));
    let [mut compound, mut whole] = [compound, whole].map(|mut body| {
        body.kick_at(at(1, 2), xy(0.5, 3.0));
        body.push_at(at(0, 30), xy(1.0, 3.0));
        Scene::new([floor()], [body]).with_gravity().start()
    });
    for _ in 0..180 {
        let (compound, whole) = (compound.ticks(1).body(0), whole.ticks(1).body(0));
        assert!(
            compound
                .centre_of_mass()
                .is_within(whole.position, fx!(0.005)),
            "{compound:?} {whole:?}"
        );
        assert_near((compound.angle - whole.angle).to_degrees(), 0.0, 0.3);
    }
}

#[test]
fn a_cup_holds_a_ball_and_each_is_told_once() {
    let bodies = [
        Body::new(cup(), at(0, 1)),
        ball(at(0, 3)).with_velocity(at(1, 0)),
    ];
    let mut run = Scene::new([floor()], bodies).with_gravity().start();
    assert_near(run.ticks(240).body(0).position.y, 0.0, 0.001);
    assert_near(run.body(1).position.y, 1.0, 0.001);
    assert!((run.body(1).position.x - run.body(0).position.x).abs() < fx!(1.001));
    assert!(
        matches!(run.reports_of(1)[..], [Report::Touched { .. }]),
        "{:?}",
        run.reports
    );
    assert_eq!(
        Vec::from_iter(run.body(0).touching()),
        [Other::Entity(run.id(1)), Other::Wall(0)]
    );
}

#[test]
fn a_cup_hangs_upside_down_on_a_wall_that_its_centre_has_passed() {
    let peg = Wall::open([at(-1, 0), at(1, 0)]).unwrap();
    let cup = Body::new(cup(), at(0, 3)).with_angle(Angle::HALF);
    let mut run = Scene::new([peg], [cup]).with_gravity().start();
    assert_near(run.ticks(90).body(0).position.y, 0.5, 0.001);
    assert!(run.body(0).centre_of_mass().y < Fx::ZERO);
}

#[test]
fn a_compound_slides_over_a_post_without_catching_on_its_own_seams() {
    let sledge = Shape::compound((-8..8).map(|x| bar(1.0, 1.0, at(x, 0)))).unwrap();
    let sledge = Body::new(sledge, Vec2::Y)
        .with_upright(true)
        .with_friction(Fx::ZERO);
    let post =
        Body::new(Shape::rectangle(Fx::HALF, Fx::ONE), Vec2::ZERO).with_motion(Motion::Static);
    let mut run = Scene::new([], [sledge.with_velocity(at(3, 0)), post])
        .with_gravity()
        .start();
    assert!(
        run.ticks(120)
            .body(0)
            .position
            .is_within(at(6, 1), fx!(0.001))
    );
}

#[test]
fn a_ray_goes_into_the_hollow_and_the_picture_has_each_part() {
    let scene = Scene::new([], [Body::new(cup(), Vec2::ZERO)]);
    let (space, run) = (scene.space(), scene.start());
    let hit = run
        .world
        .cast_ray::<(Thing,)>(&space, Ray::new(at(0, 5), at(0, -5)));
    assert!(hit.unwrap().point.is_within(xy(0.0, 0.5), fx!(0.000_001)));
    assert_eq!(run.body(0).outlines().len(), 3);
    let hull = run.body(0).outline();
    assert!(
        [at(-2, 0), at(2, 0), at(2, 2), at(-2, 2)]
            .iter()
            .all(|it| hull.contains(it))
    );
}

#[test]
fn a_compound_in_a_compound_is_its_parts_and_their_number_is_limited() {
    let nested = Shape::compound([(cup(), at(5, 0), Angle::QUARTER)]).unwrap();
    let placed = Body::new(cup(), at(5, 0)).with_angle(Angle::QUARTER);
    assert_eq!(nested.outlines(), placed.outlines());
    assert_eq!(Shape::compound([]), Err(ShapeError::PartCount(0)));
    assert_eq!(
        Shape::compound(vec![(cup(), Vec2::ZERO, Angle::ZERO); 86]),
        Err(ShapeError::PartCount(258))
    );
}
