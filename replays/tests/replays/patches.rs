//! One game as it is patched, and a file from before.

use instep_core::*;
use instep_replay::{Playback, Recorder, Replay, Trial, assets_file, save};

/// A build of the game: `$items` are its `Ship`, with a method `fly`, and its other types.
macro_rules! build {
    ($name:ident: $kinds:ty, { $($constants:tt)* } $($items:item)*) => {
        mod $name {
            use super::*;

            pub struct Space;

            impl Game for Space {
                const NAME: &'static str = "space";
                $($constants)*
                type Entities = $kinds;
                type Input = Order;
                type Cue = ();
                type Assets = Yard;
                type Settings = ();
                type Player = ();

                fn joined(seat: Seat, cx: &mut Hook<Self>) {
                    let mut ship = Ship::default();
                    (ship.seat, ship.hull) = (seat, Handle::new(seat.get().into()));
                    cx.spawn(ship);
                }

                fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Order {
                    Order::from_pad(Pad::NEUTRAL.with_stick(world.bot_chance(seat, tick).below(9) as i8, 0))
                }
            }

            impl Entity<Space> for Ship {
                type Message = ();

                fn tick(&mut self, cx: &mut Cx<Space>) {
                    self.target = cx.others::<Self>().next().map(|(id, _)| id);
                    self.fly(cx.assets().hulls[self.hull].speed * i32::from(cx.input(self.seat).thrust), cx);
                }
            }

            impl Input for Order {
                fn held(&self) -> Self {
                    self.duplicate()
                }

                fn from_pad(pad: Pad) -> Self {
                    let mut order = Self::default();
                    order.thrust = pad.x().into();
                    order
                }
            }

            impl Assets for Yard {
                fn read(files: &Files) -> Result<Self, AssetError> {
                    let hulls = files.matching("", ".toml").map(|path| files.parse(path));
                    Ok(Self { hulls: hulls.collect::<Result<_, _>>()? })
                }
            }

            #[derive(State)]
            pub struct Yard {
                pub hulls: Catalog<Hull>,
            }

            pub fn rules(files: &Files) -> Rules {
                Rules::with_files::<Space>(files).unwrap()
            }

            $($items)*
        }
    };
}

#[derive(State)]
pub struct Hull {
    name: String,
    speed: i32,
    ballast: Vec<u64>,
}

/// The first input.
macro_rules! order {
    () => {
        #[derive(State, Default)]
        pub struct Order {
            thrust: i8,
        }
    };
}

#[derive(State, Default, Clone, Copy, PartialEq)]
pub enum Mood {
    #[default]
    Calm,
    Angry(u8),
}

/// The first `Ship`, with more fields and another way to fly.
macro_rules! ship {
    ({ $($fields:tt)* } |$ship:ident, $push:ident, $cx:ident| $fly:expr) => {
        #[derive(State, Default)]
        pub struct Ship {
            pub seat: Seat,
            pub hull: Handle<Hull>,
            pub target: Option<Id<Ship>>,
            $($fields)*
        }

        impl Ship {
            fn fly(&mut self, $push: i32, $cx: &Cx<Space>) {
                let ($ship, _) = (self, $cx);
                $fly
            }
        }
    };
}

build!(first: (Ship,), {}
    order!();
    ship!({ pub x: i32, pub hp: u8, pub mood: Mood } |ship, push, cx| {
        (ship.x, ship.hp, ship.mood) = (ship.x + push, ship.hp.wrapping_add(1), Mood::Angry(push as u8))
    });
);

// All that a patch may do at once.
build!(patched: (Ship, Buoy), { const RULES: u32 = 2; const OLDEST_RULES: u32 = 1; const INPUT_HISTORY: u32 = 5; }
    #[derive(State, Default)]
    pub struct Order {
        #[state(default)]
        boost: bool,
        thrust: i16,
    }

    #[derive(State)]
    pub struct Hull {
        #[state(default = 3)]
        drag: i32,
        name: String,
        speed: i32,
        ballast: Vec<u64>,
    }

    #[derive(State, Default)]
    pub enum Mood {
        #[default]
        Asleep,
        #[state(was = "Angry")]
        Furious(u8),
        Calm,
    }

    #[derive(State)]
    pub struct Buoy;

    impl Entity<Space> for Buoy {
        type Message = ();
    }

    ship!({
        pub mood: Mood,
        #[state(was = "hp")] pub health: u32,
        #[state(default = 100)] pub hp: u64,
        pub x: i32
    } |ship, push, cx| {
        let drag = if cx.rules_version() >= 2 { cx.assets().hulls[ship.hull].drag } else { 0 };
        (ship.x, ship.health, ship.mood) = (ship.x + push - drag, (ship.health + 1) % 256, Mood::Furious(push as u8));
        ship.hp += 1
    });
);

build!(removed: (Ship,), {}
    order!();
    ship!({ pub x: i32 } |ship, push, cx| ship.x += push);
);

build!(removed_and_changed: (Ship,), {}
    order!();
    ship!({ pub x: i32 } |ship, push, cx| ship.x += push + i32::from(cx.tick().get() == 200));
);

build!(renamed_and_changed: (Ship,), {}
    order!();
    ship!({ #[state(was = "x")] pub east: i32, pub hp: u8, pub mood: Mood } |ship, push, cx| {
        (ship.east, ship.hp, ship.mood) = (ship.east - push, ship.hp.wrapping_add(1), Mood::Angry(push as u8))
    });
);

build!(no_default: (Ship,), {}
    order!();
    ship!({ pub east: i32 } |ship, push, cx| ship.east += push);
);

build!(retyped: (Ship,), {}
    order!();
    ship!({ pub x: Fx } |ship, push, cx| ship.x += Fx::from_int(push));
);

build!(narrowed: (Ship,), {}
    order!();
    ship!({ pub x: i8 } |ship, push, cx| ship.x = push as i8);
);

build!(raised: (Ship,), { const RULES: u32 = 2; }
    order!();
    ship!({} |_ship, _push, cx| ());
);

build!(reordered: (Buoy, Ship), {}
    order!();
    ship!({ pub x: i32 } |ship, push, cx| ship.x += push);

    #[derive(State)]
    pub struct Buoy;

    impl Entity<Space> for Buoy {
        type Message = ();
    }
);

fn hulls(names: &[(&str, i32)]) -> Files {
    let add = |files: Files, (name, speed): &(&str, i32)| {
        files.with(
            &format!("{name}.toml"),
            format!("name = '{name}'\nspeed = {speed}"),
        )
    };
    names.iter().fold(Files::default(), add)
}

fn old_hulls() -> Files {
    hulls(&[("barge", 1), ("yacht", 2)])
}

fn new_hulls() -> Files {
    hulls(&[("barge", 5), ("ketch", 9), ("yacht", 2)])
}

/// A match of the first build, and a save of its end.
fn old_files(ticks: u32) -> [Replay; 2] {
    let rules = first::rules(&old_hulls());
    let replay = Replay::from_bytes(
        Trial::new(&rules)
            .with_players(2)
            .with_ticks(ticks)
            .record()
            .unwrap(),
    )
    .unwrap();
    let saved = save(&rules, &*replay.last_world(&rules).unwrap());
    [replay, Replay::from_bytes(saved).unwrap()]
}

#[track_caller]
fn assert_refused<T>(result: Result<T, instep_replay::ReplayError>, why: &str) {
    let message = result.err().map(|it| it.to_string()).unwrap_or_default();
    assert!(message.contains(why), "{message:?}");
}

#[test]
fn a_replay_plays_to_its_hashes_after_every_kind_of_patch() {
    let ([replay, _], first) = (old_files(2100), first::rules(&old_hulls()));
    for rules in [
        first::rules(&new_hulls()),
        patched::rules(&old_hulls()),
        patched::rules(&new_hulls()),
    ] {
        let rerun = instep_replay::Rerun::new(&replay, &rules, &mut |_, _| {}).unwrap();
        assert_eq!(rerun.hashes_agreed(), 36);
        for tick in [50, 2099].map(Tick::new) {
            assert_eq!(
                replay.dump(tick, Some(&rules)).unwrap(),
                replay.dump(tick, Some(&first)).unwrap()
            );
        }
    }
}

#[test]
fn a_save_goes_on_under_the_new_rules_with_the_assets_that_it_meant() {
    let ([_, saved], rules) = (old_files(100), patched::rules(&new_hulls()));
    let world = saved.last_world(&rules).unwrap();
    let world = world.typed::<patched::Space>();
    let mut ships = Vec::from_iter(
        world
            .all::<patched::Ship>()
            .map(|(_, it)| (it.seat.get(), it.hull.index(), it.health, it.hp)),
    );
    ships.sort_unstable();
    assert_eq!(ships, [(0, 0, 100, 100), (1, 2, 100, 100)]);
    assert_eq!((world.rules_version(), world.assets().hulls.len()), (2, 3));
    assert_eq!(world.input(Seat::new(0)).history().len(), 6);

    let resumed = |names| saved.last_world(&first::rules(&hulls(names)));
    assert!(
        resumed(&[("barge", 1), ("yawl", 2)]).is_ok(),
        "it was renamed in place"
    );
    assert_refused(
        resumed(&[("yacht", 2)]),
        "it uses the Hull \"barge\", which the assets no longer have",
    );
}

#[test]
fn a_match_that_goes_on_from_an_old_replay_records_what_it_follows() {
    let ([replay, _], rules) = (old_files(300), patched::rules(&new_hulls()));
    let playback = Playback::starting_at(&replay, &rules, Tick::new(100)).unwrap();
    let (mut world, mut recorder) = (playback.world().duplicate(), Recorder::in_memory(&rules));
    recorder.begin(&*world, Origin::Founded);
    for tick in (101..=300).map(Tick::new) {
        let input = playback.input(tick).unwrap();
        world.step(&input, &mut TickOutput::default());
        recorder.tick(&input, &*world, tick.is_every(60).then(|| world.hash()));
    }
    assert!(
        Replay::from_bytes(recorder.bytes())
            .unwrap()
            .verify(&rules)
            .unwrap()
            .is_none()
    );
    let x = |world: &dyn AnyWorld| {
        Vec::from_iter(
            world
                .typed::<patched::Space>()
                .all::<patched::Ship>()
                .map(|(_, it)| it.x),
        )
    };
    assert_eq!(x(&*world), x(&*replay.last_world(&rules).unwrap()));
}

#[test]
fn a_changed_rule_is_caught_by_the_old_name_of_its_field() {
    let [replay, _] = old_files(2000);
    let parting = replay
        .verify(&renamed_and_changed::rules(&old_hulls()))
        .unwrap()
        .unwrap();
    assert_eq!(parting.tick.get(), 60);
    assert_refused(
        replay.dump(
            Tick::new(30),
            Some(&renamed_and_changed::rules(&old_hulls())),
        ),
        "does not play as recorded",
    );
}

#[test]
fn without_a_field_the_rest_is_held_against_the_stored_worlds() {
    let [replay, saved] = old_files(250);
    let (right, wrong) = (
        removed::rules(&new_hulls()),
        removed_and_changed::rules(&new_hulls()),
    );
    assert!(replay.verify(&right).unwrap().is_none() && saved.last_world(&right).is_ok());
    let mut playback = Playback::new(&replay, &right).unwrap();
    while playback.step().unwrap() {}
    assert_eq!(playback.tick().get(), 250);

    assert_eq!(replay.verify(&wrong).unwrap().unwrap().tick.get(), 240);
    assert_refused(
        replay.dump(Tick::new(60), Some(&wrong)),
        "does not play as recorded",
    );

    let cut = Replay::from_bytes(&replay.bytes()[..replay.bytes().len() - 30]).unwrap();
    assert_refused(
        cut.verify(&right),
        "its ticks from 1 on cannot be checked: its hashes cover `Ship.hp`",
    );
    assert_refused(cut.dump(Tick::new(60), Some(&right)), "cannot be checked");
}

#[test]
fn what_cannot_be_played_truly_is_refused_with_the_reason() {
    let ([replay, saved], files) = (old_files(100), old_hulls());
    for file in [&replay, &saved] {
        assert_refused(
            file.verify(&no_default::rules(&files)),
            "it has no `Ship.east`; give that field a `#[state(default)]`",
        );
        assert_refused(
            file.verify(&retyped::rules(&files)),
            "`Ship.x` has another type",
        );
        assert_refused(
            file.verify(&raised::rules(&files)),
            "plays none before 2, its `OLDEST_RULES`",
        );
    }
    assert_refused(
        saved.last_world(&narrowed::rules(&files)),
        "`Ship.x` can no longer hold",
    );
    assert_refused(
        replay.verify(&reordered::rules(&files)),
        "`Ship` has another place in `Game::Entities`",
    );

    let newer = Trial::new(&patched::rules(&files))
        .with_ticks(1)
        .record()
        .unwrap();
    assert_refused(
        Replay::from_bytes(newer)
            .unwrap()
            .verify(&first::rules(&files)),
        "it has space rules 2, and this build has rules 1",
    );
}

#[test]
fn a_save_outlives_a_new_order_of_kinds() {
    let [_, saved] = old_files(100);
    let world = saved.last_world(&reordered::rules(&old_hulls())).unwrap();
    let world = world.typed::<reordered::Space>();
    let targets = world
        .all::<reordered::Ship>()
        .filter_map(|(_, it)| world.get(it.target?));
    assert_eq!(targets.count(), 2);
}

#[test]
fn large_assets_are_kept_once_beside_the_replays() {
    let ballast =
        Vec::from_iter((0..40_000_u64).map(|it| it.wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 1));
    let heavy = first::rules(&Files::default().with(
        "a.toml",
        format!("name = 'a'\nspeed = 1\nballast = {ballast:?}"),
    ));
    let (folder, patched) = (tempfile::tempdir().unwrap(), first::rules(&new_hulls()));
    let [one, other] = ["one", "other"].map(|name| {
        let path = folder.path().join(name);
        let mut recorder = Recorder::in_memory(&heavy).with_assets_beside(&path);
        recorder.begin(&*heavy.start(1, &[]).unwrap(), Origin::Founded);
        std::fs::write(&path, recorder.bytes()).unwrap();
        Replay::open(path).unwrap()
    });
    assert!(one.bytes().len() < 1000 && other.verify(&patched).unwrap().is_none());
    assert!(
        save(&heavy, &*heavy.start(1, &[]).unwrap()).len() > 256 << 10,
        "one in memory holds them"
    );

    let (path, bytes) = assets_file(&heavy, heavy.identity().assets);
    let alone = Replay::from_bytes(one.bytes()).unwrap();
    assert!(alone.verify(&heavy).unwrap().is_none());
    assert_refused(alone.verify(&patched), &path);
    assert!(
        alone
            .verify(&first::rules(&new_hulls().with(&path, bytes.clone())))
            .unwrap()
            .is_none()
    );

    std::fs::write(folder.path().join(&path), &bytes[..bytes.len() / 2]).unwrap();
    assert_refused(one.verify(&patched), "cut short");
}
