use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use crate::*;

const ME: Seat = Seat::new(0);
const RIVAL: Seat = Seat::new(1);
const FIELD: std::ops::Range<Fx> = fx!(-500)..fx!(500);
const FIRE: Pad = Pad::NEUTRAL.with(Button::A);

/// Ships shoot each other and wake the rocks near them.
struct Skirmish;

#[derive(State, Default)]
struct Field {
    rocks: u32,
}

#[derive(State)]
struct Ship {
    seat: Seat,
    at: Vec2,
    health: i32,
    target: Id<Ship>,
    luck: u32,
}

#[derive(State)]
struct Rock {
    at: Vec2,
    spin: u32,
}

#[derive(State)]
struct Referee {
    joins: u32,
    echoes: u32,
}

impl Game for Skirmish {
    const NAME: &'static str = "skirmish";
    type Entities = (Ship, Rock, Referee);
    type Input = Pad;
    type Cue = Seat;
    type Assets = ();
    type Settings = Field;
    type Player = ();

    fn start(cx: &mut Hook<Self>) {
        cx.spawn(Referee {
            joins: 0,
            echoes: 0,
        });
        for _ in 0..cx.settings().rocks {
            cx.spawn(Rock {
                at: Vec2::new(cx.chance().fx(FIELD), cx.chance().fx(FIELD)),
                spin: 0,
            });
        }
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        let at = Vec2::from_ints(300 * i32::from(seat.get()), 0);
        cx.spawn(Ship {
            seat,
            at,
            health: 1,
            target: Id::default(),
            luck: 0,
        });
        let referee = cx.single::<Referee>().unwrap().0;
        cx.edit(referee, |referee| referee.joins += 1);
    }
}

impl Entity<Skirmish> for Ship {
    type Message = i32;

    fn tick(&mut self, cx: &mut Cx<Skirmish>) {
        let pad = cx.input(self.seat);
        self.at += pad.stick() * 10;
        self.luck = cx.chance().below(u32::MAX);
        self.target = cx
            .others::<Ship>()
            .next()
            .map(|(id, _)| id)
            .unwrap_or_default();
        if pad.pressed(Button::A) {
            cx.send(self.target, 1);
        }
        if pad.pressed(Button::B) {
            cx.spawn(Rock {
                at: self.at,
                spin: 3,
            });
        }
        if pad.pressed(Button::C) {
            cx.near::<Rock>(self.at, fx!(60))
                .for_each(|(rock, _)| cx.send(rock, 20));
        }
        if pad.pressed(Button::D) {
            cx.send(cx.single::<Referee>().unwrap().0, ());
        }
    }

    fn receive(&mut self, blows: &[i32], cx: &mut Cx<Skirmish>) {
        self.health -= blows.iter().sum::<i32>();
        if self.health <= 0 {
            cx.cue(self.seat);
            cx.despawn();
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Entity<Skirmish> for Rock {
    type Message = u32;

    fn tick(&mut self, _: &mut Cx<Skirmish>) {
        self.spin -= 1;
        self.at.x += fx!(7);
    }

    fn receive(&mut self, spins: &[u32], _: &mut Cx<Skirmish>) {
        self.spin += spins.iter().sum::<u32>();
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn resting(&self) -> bool {
        self.spin == 0
    }
}

impl Entity<Skirmish> for Referee {
    type Message = ();

    fn receive(&mut self, _: &[()], cx: &mut Cx<Skirmish>) {
        self.echoes += 1;
        cx.send(cx.id_of(self), ());
    }
}

fn duel(rocks: u32) -> Scenario<Skirmish> {
    Scenario::new()
        .with_seed(7)
        .with_settings(Field { rocks })
        .with_players(2)
}

fn ship(world: &World<Skirmish>, seat: Seat) -> (Id<Ship>, &Ship) {
    world.of_seat(seat).unwrap()
}

#[test]
fn two_blows_on_one_tick_trade() {
    let mut duel = duel(0);
    duel.hold(RIVAL, FIRE);
    duel.tap(ME, FIRE);
    assert_eq!(duel.all::<Ship>().len(), 0);
    assert_eq!(duel.cues().len(), 2);
}

#[test]
fn a_kept_id_finds_nothing_once_its_entity_is_gone_and_finds_it_again_after_a_rollback() {
    let mut duel = duel(0);
    let (before, rival) = (World::clone(&duel), ship(&duel, RIVAL).0);
    duel.tap(ME, FIRE);
    let mut world = World::clone(&duel);
    assert!(world.get(rival).is_none());
    world.clone_from(&before);
    assert_eq!(world.get(rival).unwrap().seat, RIVAL);
}

#[test]
fn a_spawn_elsewhere_shifts_nobodys_id_or_luck() {
    let outcome = |rival: Pad| {
        let mut duel = duel(0);
        duel.hold(RIVAL, rival);
        duel.tap(ME, Pad::NEUTRAL.with(Button::B));
        (
            duel.near::<Rock>(Vec2::ZERO, fx!(1)).next().unwrap().0,
            ship(&duel, ME).1.luck,
        )
    };
    assert_eq!(outcome(Pad::NEUTRAL), outcome(Pad::NEUTRAL.with(Button::B)));
}

#[test]
fn each_call_of_chance_draws_anew() {
    let duel = duel(100);
    let rocks = duel.all::<Rock>();
    let drawn: BTreeSet<_> = rocks.flat_map(|(_, rock)| [rock.at.x, rock.at.y]).collect();
    assert_eq!(drawn.len(), 200);
}

#[test]
fn hooks_see_seats_come_and_go() {
    let mut duel = duel(0);
    assert_eq!(duel.single::<Referee>().unwrap().1.joins, 2);
    duel.hold(RIVAL, FIRE);
    duel.away(RIVAL);
    assert_eq!(
        duel.all::<Ship>().len(),
        2,
        "a seat that is away is neutral"
    );
    duel.leave(RIVAL);
    assert_eq!(duel.seats().collect::<Vec<_>>(), [ME]);
    assert!(duel.of_seat::<Ship>(RIVAL).is_none());
}

#[test]
fn an_entity_at_rest_is_skipped_until_a_message_wakes_it() {
    let mut duel = duel(1000);
    assert_eq!(duel.awake::<Rock>().count(), 0);
    let near = duel.near::<Rock>(Vec2::ZERO, fx!(60)).count();
    duel.tap(ME, Pad::NEUTRAL.with(Button::C));
    assert!(near > 0 && duel.awake::<Rock>().count() == near);
    duel.run(20);
    assert_eq!(duel.awake::<Rock>().count(), 0);
}

#[test]
fn endless_answers_stop_and_are_reported() {
    let mut world = World::clone(&duel(0));
    let (mut input, mut output) = (TickInput::default(), TickOutput::default());
    input.set_input(ME, &encode(&Pad::NEUTRAL.with(Button::D)));
    world.step(&input, &mut output);
    let (id, referee) = world.single::<Referee>().unwrap();
    assert_eq!((output.endless_mail, referee.echoes), (Some(id.any()), 63));
}

#[test]
fn a_cut_holds_what_is_near_or_everywhere_and_freezes_what_that_refers_to() {
    let whole = duel(1000);
    let mut cut = World::clone(&whole);
    cut.cut_from(&whole, &[ME], fx!(100));
    assert_eq!(
        cut.all::<Rock>().len(),
        whole.near::<Rock>(Vec2::ZERO, fx!(100)).count()
    );
    assert!(cut.single::<Referee>().is_some());
    let mut input = TickInput::default();
    input.set_input(ME, &encode(&FIRE));
    input.set_input(RIVAL, &encode(&Pad::NEUTRAL.with_stick(127, 0)));
    cut.step(&input, &mut TickOutput::default());
    assert_eq!(ship(&cut, RIVAL).1.at, ship(&whole, RIVAL).1.at);
}

#[test]
fn a_snapshot_in_parts_starts_near_and_adds_up_to_the_whole() {
    let whole = duel(5000);
    let parts = AnyWorld::nearest_first(&*whole, &[ME], fx!(50));
    let part = |number| {
        let mut bytes = Vec::new();
        parts.write_part(number, &mut bytes);
        bytes
    };
    let mut world = Rules::of::<Skirmish>().unwrap().restore(&part(0)).unwrap();
    assert!(world.entity_count() < 100);
    (1..parts.part_count()).for_each(|number| world.append_part(&part(number)).unwrap());
    world.sort_parts();
    assert_eq!(world.hash(), whole.hash());
}

#[test]
fn a_cut_off_snapshot_is_refused() {
    let (rules, snapshot) = (
        Rules::of::<Skirmish>().unwrap(),
        <dyn AnyWorld>::snapshot(&*duel(3)),
    );
    assert!((0..snapshot.len()).all(|length| rules.restore(&snapshot[..length]).is_err()));
    assert_eq!(rules.restore(&snapshot).unwrap().snapshot(), snapshot);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 32, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn range_queries_find_what_a_scan_finds_while_things_move(
        rocks in 0..600_u32, x in -600..600, y in -600..600, radius in 0..900,
    ) {
        let mut duel = duel(rocks);
        duel.tap(ME, Pad::NEUTRAL.with(Button::C));
        duel.run(12);
        let (centre, radius) = (Vec2::from_ints(x, y), Fx::from_int(radius));
        let scanned = duel.all::<Rock>().filter(|(_, rock)| rock.at.is_within(centre, radius));
        prop_assert!(scanned.map(|(id, _)| id).eq(duel.near::<Rock>(centre, radius).map(|(id, _)| id)));
    }
}

#[test]
fn a_scenario_sets_its_scene_without_running_a_tick() {
    let mut duel = Scenario::<Skirmish>::new().with_players(2);
    let rocks = [1, 2].map(|spin| {
        duel.spawn(Rock {
            at: Vec2::ONE,
            spin,
        })
    });
    assert_eq!(rocks.map(|id| duel.get(id).unwrap().spin), [1, 2]);
    duel.remove(rocks[0]);
    assert!(duel.get(rocks[0]).is_none());

    duel.edit_seat::<Ship>(RIVAL, |ship| ship.health = 9);
    let (rival, _) = duel.of_seat::<Ship>(RIVAL).unwrap();
    duel.send(rival, 4);
    assert_eq!((duel.get(rival).unwrap().health, duel.tick().get()), (5, 1));
}

#[test]
#[should_panic = "before players join"]
fn a_scenario_refuses_a_seed_that_would_undo_its_ticks() {
    let _ = Scenario::<Skirmish>::new().with_players(2).with_seed(1);
}

fn hook<R>(world: &mut World<Skirmish>, run: impl FnOnce(&mut Hook<Skirmish>) -> R) -> R {
    let actor = AnyId::from_bits(world.hash().to_bits() >> 8);
    world.with_phases(&mut TickOutput::default(), |it| it.stage(actor, run))
}

fn phase<E: Entity<Skirmish>>(
    world: &mut World<Skirmish>,
    act: impl Fn(&mut E, &mut Cx<Skirmish>),
) {
    world.with_phases(&mut TickOutput::default(), |phases| phases.run(act));
}

fn new_ship(seat: Seat) -> Ship {
    Ship {
        seat,
        at: Vec2::ZERO,
        health: 1,
        target: Id::default(),
        luck: 0,
    }
}

#[test]
fn a_message_to_the_id_of_a_rival_hits_the_rival() {
    let mut world = World::clone(&duel(0));
    phase(&mut world, |me: &mut Ship, cx| {
        for (_, rival) in cx.near::<Ship>(me.at, fx!(300)).filter(|_| me.seat == ME) {
            cx.send(cx.id_of(rival), 1);
        }
    });
    assert!(world.all::<Ship>().map(|(_, ship)| ship.seat).eq([ME]));
    let (mine, referee) = (ship(&world, ME).0, world.single::<Referee>().unwrap().0);
    let found = hook(&mut world, |cx| {
        (cx.id_of(ship(cx, ME).1), cx.id_of(cx.get(referee).unwrap()))
    });
    assert_eq!(found, (mine, referee));
}

#[test]
#[should_panic = "this `Ship` is a copy"]
fn a_copy_has_no_id() {
    phase(&mut World::clone(&duel(0)), |_: &mut Ship, cx| {
        cx.id_of(&ship(cx, RIVAL).1.duplicate());
    });
}

#[test]
fn a_hook_edits_and_removes_by_seat_with_its_own_work_done() {
    const NEW: Seat = Seat::new(2);
    let healths = |run: fn(&mut Hook<Skirmish>)| {
        let mut world = World::clone(&duel(0));
        hook(&mut world, run);
        [ME, RIVAL, NEW].map(|seat| world.of_seat::<Ship>(seat).map_or(0, |it| it.1.health))
    };
    let spawned = healths(|cx| {
        cx.spawn(new_ship(NEW));
        cx.edit_seat::<Ship>(NEW, |ship| ship.health += 4);
        cx.edit_seat::<Ship>(NEW, |ship| ship.health += 2);
    });
    let replaced = healths(|cx| {
        cx.remove_entities_of(ME);
        cx.spawn(new_ship(ME));
        cx.edit_seat::<Ship>(ME, |ship| ship.health = 9);
    });
    let handed_over = healths(|cx| {
        cx.edit_seat::<Ship>(RIVAL, |ship| ship.seat = NEW);
        cx.edit_seat::<Ship>(NEW, |ship| ship.health = 5);
        cx.remove_entities_of(RIVAL);
    });
    let withdrawn = healths(|cx| {
        cx.spawn(new_ship(NEW));
        cx.remove_entities_of(NEW);
    });
    assert_eq!(
        [spawned, replaced, handed_over, withdrawn],
        [[1, 1, 7], [9, 1, 0], [1, 0, 5], [1, 1, 0]]
    );
}

#[test]
fn a_seat_that_is_taken_twice_on_one_tick_spawns_with_new_ids() {
    let ship_after = |changes: &[SeatChange]| {
        let (mut world, mut input) = (World::clone(&Scenario::new()), TickInput::default());
        (changes.iter()).for_each(|change| input.push_change(ME, change.clone()));
        world.step(&input, &mut TickOutput::default());
        ship(&world, ME).0
    };
    let (key, player) = Default::default();
    let joined = SeatChange::Joined { key, player };
    let changes = [joined.clone(), SeatChange::Left, joined];
    assert_ne!(ship_after(&changes[..1]), ship_after(&changes));
}

#[test]
fn an_id_given_twice_to_one_phase_runs_once() {
    let mut world = World::clone(&duel(0));
    let (id, mut runs) = (ship(&world, ME).0, 0);
    world.with_phases(&mut TickOutput::default(), |phases| {
        phases.run_for([id, id], |_, _| runs += 1);
    });
    assert_eq!(runs, 1);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 24, rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    /// The sizes reach past that at which copies share their memory.
    #[test]
    fn spawns_edits_and_removals_give_what_a_map_gives_and_leave_copies_alone(
        rounds in prop::collection::vec((prop_oneof![0..7_u32, 0..700_u32], 0..5_u32), 1..8),
    ) {
        let (mut world, mut map) = (World::clone(&duel(0)), std::collections::BTreeMap::new());
        let mut copies = Vec::new();
        for (spawns, one_in) in rounds {
            copies.push((world.clone(), world.hash()));
            hook(&mut world, |cx| {
                for spin in 0..spawns {
                    map.insert(cx.spawn(Rock { at: Vec2::ZERO, spin: spin % 3 }), spin % 3);
                }
                map.retain(|&id, spin| {
                    if cx.chance().one_in(4) {
                        *spin += 1;
                        cx.edit(id, |rock| rock.spin += 1);
                    }
                    let stays = !cx.chance().one_in(one_in * 2 + 1);
                    if !stays {
                        cx.remove(id);
                    }
                    stays
                });
            });
            let rocks = world.all::<Rock>().map(|(id, rock)| (id, rock.spin));
            prop_assert!(rocks.eq(map.clone()));
            let awake = map.iter().filter(|(_, spin)| **spin > 0).map(|(id, _)| *id);
            prop_assert!(world.awake::<Rock>().map(|(id, _)| id).eq(awake));
        }
        prop_assert!(copies.iter().all(|(copy, hash)| copy.hash() == *hash));
    }
}

#[test]
fn an_id_names_any_kind_and_sorts_by_it() {
    let ends = |kind| [0, u64::MAX].map(|serial| (AnyId::new(kind, serial), kind));
    let ids = Vec::from_iter((0..world::MAX_KINDS).flat_map(ends));
    assert!(ids.is_sorted() && ids.iter().all(|(id, kind)| id.kind() == Some(*kind)));
}
