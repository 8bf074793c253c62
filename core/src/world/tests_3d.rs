//! Range queries and cuts among entities that have a height.

use crate::*;

const ME: Seat = Seat::new(0);
const ALOFT: Vec3 = Vec3::from_ints(0, 0, 100);

/// Drones fill a tall box, beside a mast that is at every height.
struct Sky;

#[derive(State)]
struct Body {
    #[state(position)]
    position: Vec3,
}

#[derive(State)]
struct Drone {
    seat: Option<Seat>,
    body: Body,
    neighbours: u32,
}

#[derive(State)]
struct Cloud(Vec3);

#[derive(State)]
struct Mast;

impl Game for Sky {
    const NAME: &'static str = "sky";
    type Entities = (Drone, Cloud, Mast);
    type Input = Pad;
    type Cue = ();
    type Assets = ();
    type Settings = ();
    type Player = ();
}

impl Entity<Sky> for Drone {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<Sky>) {
        self.neighbours = cx.near3::<Drone>(self.body.position, fx!(30)).count() as u32;
    }

    fn seat(&self) -> Option<Seat> {
        self.seat
    }
}

impl Entity<Sky> for Cloud {
    type Message = ();

    fn position3(&self) -> Option<Vec3> {
        Some(self.0)
    }

    fn resting(&self) -> bool {
        true
    }
}

impl Entity<Sky> for Mast {
    type Message = ();

    fn position(&self) -> Option<Vec2> {
        Some(Vec2::X)
    }
}

fn drone(seat: Option<Seat>, position: Vec3) -> Drone {
    let (body, neighbours) = (Body { position }, 0);
    Drone {
        seat,
        body,
        neighbours,
    }
}

/// A drone and a cloud on each of `floors`, 5 apart, all nearly above the origin.
fn sky(floors: i32) -> Scenario<Sky> {
    let mut sky = Scenario::new().with_players(1);
    sky.spawn(drone(Some(ME), ALOFT));
    sky.spawn(Mast);
    for floor in 0..floors {
        let at = Vec3::from_ints(floor % 7 * 4, floor % 5 * -4, floor * 5);
        sky.spawn(drone(None, at));
        sky.spawn(Cloud(at));
    }
    sky
}

fn clouds_within(world: &World<Sky>, radius: Fx) -> Vec<Id<Cloud>> {
    let near = world
        .all::<Cloud>()
        .filter(|(_, it)| it.0.distance(ALOFT) <= radius);
    near.map(|(id, _)| id).collect()
}

#[test]
fn near3_is_a_sphere_and_near_a_column_with_or_without_an_index() {
    for floors in [40, 200] {
        let mut sky = sky(floors);
        sky.run(1);
        let scanned = clouds_within(&sky, fx!(30));
        assert_eq!(scanned.len(), 11);
        let found = sky.near3::<Cloud>(ALOFT, fx!(30));
        assert_eq!(Vec::from_iter(found.map(|(id, _)| id)), scanned);
        assert_eq!(sky.of_seat::<Drone>(ME).unwrap().1.neighbours, 11);
        assert_eq!(
            sky.near::<Cloud>(Vec2::ZERO, fx!(30)).count(),
            floors as usize
        );
        assert_eq!(sky.near3::<Mast>(ALOFT, fx!(1)).count(), 1);
    }
}

#[test]
fn a_cut_leaves_out_what_is_far_above_or_below() {
    let mut whole = sky(200);
    whole.run(1);
    let mut cut = World::clone(&whole);
    cut.cut_from(&whole, &[ME], fx!(30));
    let kept = Vec::from_iter(cut.all::<Cloud>().map(|(id, _)| id));
    assert_eq!(kept, clouds_within(&whole, fx!(30)));
    assert_eq!((cut.all::<Drone>().len(), cut.all::<Mast>().len()), (12, 1));
}

#[test]
fn a_join_gets_the_nearest_floors_first() {
    let whole = sky(1200);
    let parts = AnyWorld::nearest_first(&*whole, &[ME], fx!(30));
    let [mut first, mut second] = [Vec::new(), Vec::new()];
    parts.write_part(0, &mut first);
    parts.write_part(1, &mut second);
    let mut world = Rules::of::<Sky>().unwrap().restore(&first).unwrap();
    assert_eq!(world.entity_count(), 24);
    world.append_part(&second).unwrap();
    world.sort_parts();
    let arrived = clouds_within(world.typed(), fx!(2000));
    assert_eq!(arrived, clouds_within(&whole, fx!(2000)));
    assert!(world.entity_count() < whole.entity_count() / 2);
}

#[test]
fn a_move_straight_up_is_a_move() {
    let mut sky = sky(3);
    let before = World::clone(&sky);
    let me = sky.of_seat::<Drone>(ME).unwrap().0;
    sky.edit(me, |drone| drone.body.position.z += 2);
    let mut moves = Vec::new();
    sky.visit_moves(&before, &mut |id, from, to| moves.push((id, to - from)));
    assert_eq!(moves, [(me.any(), Vec3::Z * 2)]);
}
