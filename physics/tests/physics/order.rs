//! No order of kinds, seats or spawns changes a match, beyond its ids.

use std::marker::PhantomData;
use std::sync::Arc;

use instep_core::prelude::*;
use instep_core::{
    AnyWorld, Edition, Group, Query, SeatChange, SeatKey, TickInput, TickOutput, Traits, encode,
    state,
};
use instep_physics::*;

/// Ships shoot, bump and set off mines. `K` lists the kinds, and `B` those with bodies.
struct Melee<K, B>(PhantomData<(K, B)>);

#[derive(State, Clone, Default)]
struct Scene {
    is_solid: bool,
    /// The mark of a kind, and a place.
    things: Vec<(u8, Vec2)>,
}

const SHIP: u8 = 1;
const BULLET: u8 = 2;
const BARREL: u8 = 3;
const MINE: u8 = 4;

/// All that an entity has heard, in order, by the mark of the kind that it came from.
type Log = Vec<u8>;

trait Hurtable {
    fn mark(&self) -> u8;
}

impl<G: Game> Query<G> for dyn Hurtable {
    type Message = u8;
}

#[derive(State)]
struct Ship {
    seat: Seat,
    pilot: u8,
    body: Body,
    log: Log,
}

#[derive(State)]
struct Bullet(Body);

#[derive(State)]
struct Barrel {
    log: Log,
    hull: Box<Body>,
}

#[derive(State)]
struct Mine {
    at: Vec2,
    log: Log,
}

fn ball(at: Vec2, is_solid: bool) -> Body {
    let mut body = Body::new(Shape::circle(fx!(0.7)), at);
    body.sensor = !is_solid;
    body
}

macro_rules! melee {
    ($kinds:ty, $bodies:ty) => {{
        impl Game for Melee<$kinds, $bodies> {
            const NAME: &'static str = "melee";
            type Entities = $kinds;
            type Input = Pad;
            type Cue = ();
            type Assets = ();
            type Settings = Scene;
            type Player = u8;

            fn start(cx: &mut Hook<Self>) {
                start(cx);
            }

            fn joined(seat: Seat, cx: &mut Hook<Self>) {
                joined(seat, cx);
            }

            fn tick(phases: &mut Phases<Self>) {
                phases.tick_all();
                phases.physics::<$bodies>(&Space::new());
            }
        }
        play::<Melee<$kinds, $bodies>> as Play
    }};
}

trait AnyMelee: Game<Settings = Scene, Player = u8, Input = Pad, Assets = ()> {}

impl<G: Game<Settings = Scene, Player = u8, Input = Pad, Assets = ()>> AnyMelee for G {}

fn start(cx: &mut Hook<impl AnyMelee>) {
    let Scene { is_solid, things } = cx.settings();
    for &(mark, at) in things {
        let (log, body) = (Log::new(), ball(at, *is_solid));
        let hull = Box::new(body.clone());
        match mark {
            BULLET => _ = cx.spawn(Bullet(body.with_velocity(-at))),
            BARREL => _ = cx.spawn(Barrel { log, hull }),
            _ => _ = cx.spawn(Mine { at, log }),
        }
    }
}

fn joined(seat: Seat, cx: &mut Hook<impl AnyMelee>) {
    let pilot = *cx.player(seat).unwrap();
    let body = ball(Vec2::X * i32::from(pilot), cx.settings().is_solid);
    cx.spawn(Ship {
        seat,
        pilot: 0,
        body,
        log: Log::new(),
    });
    cx.edit_seat::<Ship>(seat, |ship| ship.pilot = pilot);
}

impl<G: AnyMelee> Entity<G> for Ship {
    type Message = u8;

    fn tick(&mut self, cx: &mut Cx<G>) {
        let (pad, at) = (cx.input(self.seat), self.body.position);
        self.body.velocity = pad.stick() * 6 - at;
        // The order of solid bodies of one kind bears on the last bits, and a child's id on that order.
        if pad.pressed(Button::A) && !cx.settings().is_solid {
            cx.spawn(Bullet(ball(at + Vec2::Y * 2, false).with_velocity(-at * 3)));
        }
        for (_, rival) in cx.near::<Ship>(at, fx!(2)) {
            cx.send(cx.id_of(rival), SHIP);
        }
    }

    fn receive(&mut self, marks: &[u8], _: &mut Cx<G>) {
        self.log.extend(marks);
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }

    fn traits(traits: &mut Traits<G, Self>) {
        traits.add::<dyn Hurtable>(|ship| ship, |mark| mark);
    }
}

impl Hurtable for Ship {
    fn mark(&self) -> u8 {
        SHIP
    }
}

impl<G: AnyMelee> Physical<G> for Ship {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, cx: &mut Cx<G>) {
        let bullet = cx.get::<Bullet>(touch.other.id()).map(|_| BULLET);
        let other = cx.get::<dyn Hurtable>(touch.other.id());
        let mark = bullet.or(other.map(Hurtable::mark));
        self.log.push(10 + mark.unwrap_or_default());
    }
}

impl<G: AnyMelee> Entity<G> for Bullet {
    type Message = ();
}

impl<G: AnyMelee> Physical<G> for Bullet {
    fn body(&self) -> &Body {
        &self.0
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.0
    }

    fn touched(&mut self, touch: Touch, cx: &mut Cx<G>) {
        cx.send(touch.other.id::<dyn Hurtable>(), BULLET);
        cx.despawn();
    }
}

impl<G: AnyMelee> Entity<G> for Barrel {
    type Message = Option<u8>;

    fn receive(&mut self, marks: &[Option<u8>], _: &mut Cx<G>) {
        self.log.extend(marks.iter().flatten());
    }

    fn traits(traits: &mut Traits<G, Self>) {
        traits.add::<dyn Hurtable>(|barrel| barrel, Some);
    }
}

impl Hurtable for Barrel {
    fn mark(&self) -> u8 {
        BARREL
    }
}

impl<G: AnyMelee> Physical<G> for Barrel {
    fn body(&self) -> &Body {
        &self.hull
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.hull
    }
}

impl<G: AnyMelee> Entity<G> for Mine {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<G>) {
        for (id, target) in cx.near::<dyn Hurtable>(self.at, fx!(2)) {
            self.log.push(target.mark());
            cx.send(id, MINE);
        }
    }
}

#[derive(Clone)]
struct Setup {
    scene: Scene,
    /// Who sits in each seat.
    pilots: [u8; 3],
    edition: Edition,
}

/// Each entity's mark or pilot, place and log, sorted.
type Outcome = Vec<(u8, Vec2, Log)>;
type Play = fn(&Setup) -> Outcome;

fn play<G: AnyMelee>(setup: &Setup) -> Outcome {
    let mut world = World::<G>::new(0, setup.scene.clone(), Arc::new(()));
    world.set_edition(setup.edition);
    for tick in 0..60 {
        let mut input = TickInput::default();
        for (seat, pilot) in (0..).map(Seat::new).zip(setup.pilots) {
            let (key, player) = (SeatKey::default(), state::to_bytes(&pilot));
            input.push_change(seat, SeatChange::Joined { key, player });
            let mut chance = Chance::new(tick / 5 * 8 + u64::from(pilot));
            let pad = Pad::NEUTRAL.toward(chance.angle().direction());
            let fires = chance.one_in(2);
            input.set_input(
                seat,
                &encode(&if fires { pad.with(Button::A) } else { pad }),
            );
        }
        world.step(&input, &mut TickOutput::default());
    }
    let ships = (world.all::<Ship>()).map(|(_, it)| (20 + it.pilot, it.body.position, &it.log));
    let barrels = (world.all::<Barrel>()).map(|(_, it)| (BARREL, it.hull.position, &it.log));
    let mines = world.all::<Mine>().map(|(_, it)| (MINE, it.at, &it.log));
    let all = ships.chain(barrels).chain(mines);
    let mut outcome = Vec::from_iter(all.map(|(mark, at, log)| (mark, at, log.clone())));
    outcome.sort();
    outcome
}

#[allow(
    non_local_definitions,
    reason = "a game is declared where it is listed"
)]
fn orders_of_kinds() -> [Play; 3] {
    [
        melee!((Ship, Bullet, Barrel, Mine), (Ship, Bullet, Barrel)),
        melee!((Mine, Barrel, Bullet, Ship), (Bullet, Barrel, Ship)),
        melee!(
            (Group<(Bullet, Group<(Mine,)>)>, Ship, Barrel),
            (Barrel, Group<(Ship, Bullet)>)
        ),
    ]
}

fn setup(chance: &mut Chance, is_solid: bool) -> Setup {
    let thing = |number: u8| {
        let at = chance.angle().direction() * chance.fx(fx!(1)..fx!(4));
        ([BULLET, BARREL, MINE][usize::from(number % 3)], at)
    };
    let things = (0..15).map(thing).collect();
    Setup {
        scene: Scene { is_solid, things },
        pilots: [1, 2, 3],
        edition: Edition::LATEST,
    }
}

#[test]
fn shuffled_kinds_seats_and_spawns_give_the_same_match() {
    for mut chance in (0..12).map(Chance::new) {
        let mut setup = setup(&mut chance, false);
        let first = orders_of_kinds()[0](&setup);
        for play in orders_of_kinds() {
            chance.shuffle(&mut setup.scene.things);
            chance.shuffle(&mut setup.pilots);
            assert_eq!(play(&setup), first);
        }
    }
}

#[test]
fn solid_bodies_move_alike_to_the_bit_in_any_order_of_kinds() {
    for mut chance in (0..6).map(Chance::new) {
        let setup = setup(&mut chance, true);
        let [first, second, third] = orders_of_kinds().map(|play| play(&setup));
        assert!(first == second && second == third);
    }
}

#[test]
fn the_first_edition_fails_both_tests() {
    for is_solid in [false, true] {
        let mut setup = setup(&mut Chance::new(0), is_solid);
        setup.edition = Edition::First;
        let [first, second, _] = orders_of_kinds().map(|play| play(&setup));
        assert_ne!(first, second);
    }
}

#[test]
fn a_ship_finds_the_bullet_that_despawns_on_it_and_a_mine_finds_the_ship_by_its_body() {
    let things = vec![(BULLET, Vec2::X * 2), (MINE, Vec2::ZERO)];
    let setup = Setup {
        scene: Scene {
            is_solid: false,
            things,
        },
        pilots: [1, 50, 100],
        edition: Edition::LATEST,
    };
    for play in orders_of_kinds() {
        let outcome = play(&setup);
        let (mark, _, log) = &outcome[1];
        assert_eq!((*mark, &log[..3]), (21, &[MINE, 10 + BULLET, BULLET][..]));
    }
}
