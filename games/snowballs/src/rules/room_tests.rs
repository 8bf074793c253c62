//! The game on a simulated network, and what the interest radius does to it.

use std::collections::BTreeMap;

use instep::net::sim::{Link, Setup, Sim, millis, seconds};
use instep::prelude::*;
use instep::replay::Trial;
use instep::{AnyWorld, Rules, WorldHash, encode};

use super::*;

const ANN: Seat = Seat::new(0);

type Places = BTreeMap<Id<Snowball>, Vec2>;

/// What Ann's peer showed and confirmed, by tick.
#[derive(Default)]
struct Film {
    /// The snowballs within sight of her aircraft.
    shown: BTreeMap<Tick, Places>,
    hashes: BTreeMap<Tick, WorldHash>,
    most_predicted: usize,
}

/// Films a match in which the inputs are the same whatever the players are shown.
fn film(setup: Setup, interest: Interest, length: u64, pads: fn(Seat, Tick) -> Pad) -> Film {
    let controller = move |_, seat, tick, _: &dyn AnyWorld| encode(&pads(seat, tick));
    let setup = setup.with_interest(interest).with_lag(Lag::Fixed(1));
    let mut room = setup.with_controllers(move |_| controller).with_players(3);
    let ([ann], mut film) = (room.first(), Film::default());
    while room.now() < seconds(length) {
        room.run(millis(16));
        let (predicted, confirmed) = (
            room.peer(ann).predicted::<Snowballs>(),
            room.peer(ann).confirmed::<Snowballs>(),
        );
        film.hashes.insert(confirmed.tick(), confirmed.hash());
        if let Some((_, aircraft)) = predicted
            .of_seat::<Aircraft>(ANN)
            .filter(|_| confirmed.tick() > Tick::new(5))
        {
            let in_sight = predicted
                .near::<Snowball>(aircraft.at, SIGHT)
                .map(|(id, snowball)| (id, snowball.at()));
            film.shown
                .entry(predicted.tick())
                .or_insert_with(|| in_sight.collect());
            film.most_predicted = film.most_predicted.max(predicted.entity_count());
        }
    }
    room.assert_agreed();
    film
}

/// The values of two maps at each key that both have.
fn pairs<'a, K: Ord, V>(
    a: &'a BTreeMap<K, V>,
    b: &'a BTreeMap<K, V>,
) -> impl Iterator<Item = (&'a V, &'a V)> {
    a.iter()
        .filter_map(|(key, value)| Some((value, b.get(key)?)))
}

fn assert_same_hashes(a: &Film, b: &Film) {
    assert!(pairs(&a.hashes, &b.hashes).count() > 100);
    assert!(pairs(&a.hashes, &b.hashes).all(|(a, b)| a == b));
}

/// Flies about, fires and blows, with a new idea twice a second.
fn roam(seat: Seat, tick: Tick) -> Pad {
    let mut chance = Chance::new(u64::from(tick.get() / 30) << 8 | u64::from(seat.get()));
    let pad = Pad::NEUTRAL.toward(chance.angle().direction());
    pad.with_button(Button::A, chance.one_in(3))
        .with_button(Button::B, chance.one_in(4))
}

fn field_of(snowballs: u32) -> Setup {
    Sim::of::<Snowballs>(Link::OVERSEAS).with_settings(&Settings { snowballs })
}

#[test]
fn the_rules_are_deterministic() {
    Trial::new(&Rules::of::<Snowballs>().unwrap())
        .with_players(4)
        .with_ticks(600)
        .assert_deterministic();
}

#[test]
fn confirmed_hashes_are_the_same_at_any_radius() {
    let whole = film(field_of(1000), Interest::Off, 4, roam);
    for radius in [0, 10, 46] {
        let culled = film(
            field_of(1000),
            Interest::Radius(Fx::from_int(radius)),
            6,
            roam,
        );
        assert!(culled.most_predicted < whole.most_predicted / 4);
        assert_same_hashes(&culled, &whole);
    }
}

#[test]
fn a_blow_from_outside_the_radius_shows_late_and_the_confirmed_world_is_never_wrong() {
    // A row of snowballs leads from Ann's aircraft out of her radius, and one more rolls into its far end.
    let mut scene = Scenario::<Snowballs>::new().with_settings(Settings { snowballs: 8 });
    let ids: Vec<_> = scene.all::<Snowball>().map(|(id, _)| id).collect();
    for (&id, distance) in ids.iter().zip([6, 9, 12, 15, 18, 21, 24, 42]) {
        let velocity = if distance == 42 { -Vec2::Y } else { Vec2::ZERO };
        scene.edit(id, |snowball| {
            snowball.put(Goal::of(ANN).at + Vec2::from_ints(0, distance), velocity)
        });
    }
    let [whole, culled] = [Interest::Off, Interest::Radius(fx!(4))].map(|interest| {
        let setup = Sim::of::<Snowballs>(Link::millis(100, 0)).with_save(Box::new(scene.clone()));
        film(setup, interest, 6, |_, _| Pad::NEUTRAL)
    });
    let misplaced = |(culled, whole)| pairs(culled, whole).any(|(a, b)| a != b);
    let wrong: Vec<bool> = pairs(&culled.shown, &whole.shown).map(misplaced).collect();
    assert!(wrong.contains(&true), "culling never showed");
    assert!(
        !wrong[wrong.len() - 100..].contains(&true),
        "the picture stayed wrong"
    );
    assert!(
        culled
            .shown
            .last_key_value()
            .is_some_and(|(_, last)| !last.is_empty())
    );
    assert_same_hashes(&culled, &whole);
}

#[test]
fn at_the_games_own_radius_the_screen_shows_what_it_would_with_no_culling() {
    let [whole, culled] = [Interest::Off, Snowballs::NETPLAY.interest()]
        .map(|interest| film(field_of(1000), interest, 10, roam));
    let frames = pairs(&culled.shown, &whole.shown).count();
    let differing = pairs(&culled.shown, &whole.shown)
        .filter(|(culled, whole)| culled != whole)
        .count();
    let offsets =
        pairs(&culled.shown, &whole.shown).flat_map(|(culled, whole)| pairs(culled, whole));
    let farthest = offsets.map(|(a, b)| a.distance(*b)).max().unwrap();
    println!("{differing} of {frames} pictures differ, by at most {farthest}");
    assert!(frames > 500 && differing * 100 < frames);
}

#[test]
fn a_latecomer_to_a_large_field_catches_up_and_scores() {
    let mut room = field_of(5000).with_players(1);
    room.run(seconds(1));
    let late = room.join();
    room.run(seconds(9));
    room.assert_agreed();
    let (world, seat) = (
        room.peer(late).confirmed::<Snowballs>(),
        room.peer(late).seats()[0],
    );
    assert_eq!(world.all::<Snowball>().len(), 5000);
    assert!(world.single::<Referee>().unwrap().1.score(seat) > 0);
}
