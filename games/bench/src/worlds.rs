//! Large worlds in the simulator. These figures are exact, and leave out computing time.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use anyhow::{Context, ensure};
use instep_core::state::set_field;
use instep_core::{
    AnyId, AnyWorld, Fx, Interest, Journal, Rules, Seat, Tick, TickInput, Vec2, WorldHash, fx,
};
use instep_netcode::sim::{Link, Setup, seconds};

use crate::measure::Row;

const JOIN_KBIT: u32 = 10_000;
const CULLING_SECONDS: u64 = 120;
/// The share of the interest radius that is taken to be on screen.
const ON_SCREEN: Fx = fx!(0.9);

/// The settings of a game that has one named after itself, which says how many entities it has.
fn sized(rules: &Rules, entities: u32) -> anyhow::Result<Vec<u8>> {
    Ok(set_field(
        &rules.layout().settings,
        rules.default_settings(),
        rules.name(),
        &entities.to_string(),
    )?)
}

pub fn is_large(rules: &Rules) -> bool {
    rules.netplay().interest() != Interest::Off && sized(rules, 1000).is_ok()
}

pub fn joins(rules: &Rules) -> anyhow::Result<Vec<Row>> {
    let mut rows = Vec::new();
    for entities in [1000, 10_000, 100_000] {
        let setup = Setup::new(rules.clone(), Link::millis(50, 0).with_rate(JOIN_KBIT));
        let mut sim = setup
            .with_encoded_settings(sized(rules, entities)?)
            .start(1)?;
        sim.run(seconds(1));
        let late = sim.join();
        sim.run_at_most(seconds(120), |sim| {
            sim.peer(late).report().caught_up_after_ms.is_some()
        });
        ensure!(
            sim.problems().is_empty(),
            "the joiner does not agree with the room"
        );
        let report = sim.peer(late).report();
        let (playing, caught_up) = report
            .playing_after_ms
            .zip(report.caught_up_after_ms)
            .context("the joiner never caught up")?;
        let transfer = report.received_bytes as f64 * 8.0 / f64::from(JOIN_KBIT);
        rows.push(Row::new(
            format!("join-{entities}"),
            "ms",
            [playing as f64, caught_up as f64],
            "waiting for the whole world",
        ));
        rows.push(Row::new(
            format!("catch-up-{entities}"),
            "ms",
            [caught_up as f64, transfer],
            "the bytes alone at 10 Mbit/s",
        ));
    }
    Ok(rows)
}

type Places = BTreeMap<AnyId, Vec2>;

fn places(world: &dyn AnyWorld) -> Places {
    let mut places = Places::new();
    world.visit_positions(&mut |id, at| _ = places.insert(id, at.xy()));
    places
}

/// How often, and by how much, pictures put something on screen in another place.
#[derive(Default)]
struct Errors {
    frames: u32,
    wrong_frames: u32,
    distance: f64,
}

impl Errors {
    fn compare(&mut self, picture: &Places, reference: &Places, on_screen: impl Fn(Vec2) -> bool) {
        let seen = reference.iter().filter(|(_, at)| on_screen(**at));
        let offsets = seen.filter_map(|(id, at)| Some(picture.get(id)?.distance(*at).to_f64()));
        let pops = |(one, other): (&Places, &Places)| {
            one.iter()
                .any(|(id, at)| on_screen(*at) && !other.contains_key(id))
        };
        let worst = offsets.fold(0.0, f64::max);
        self.frames += 1;
        self.wrong_frames += u32::from(
            worst > 0.0
                || [(picture, reference), (reference, picture)]
                    .into_iter()
                    .any(pops),
        );
        self.distance = self.distance.max(worst);
    }

    fn percent(&self) -> f64 {
        100.0 * f64::from(self.wrong_frames) / f64::from(self.frames)
    }
}

/// Each tick's input, and the places that it left.
#[derive(Clone, Default)]
struct Truth(Rc<RefCell<BTreeMap<Tick, (TickInput, Places)>>>);

impl Journal for Truth {
    fn tick(&mut self, input: &TickInput, world: &dyn AnyWorld, _: Option<WorldHash>) {
        self.0
            .borrow_mut()
            .entry(world.tick())
            .or_insert_with(|| (input.clone(), places(world)));
    }
}

/// The first player's pictures, by tick, each with where that player is.
fn pictures(setup: Setup) -> anyhow::Result<BTreeMap<Tick, (Places, Places)>> {
    let mut sim = setup.start(4)?;
    let ([player], mut pictures, mut own) = (sim.first(), BTreeMap::new(), None);
    sim.run_at_most(seconds(CULLING_SECONDS), |sim| {
        if let Some(picture) = sim.peer(player).picture() {
            pictures.entry(picture.current.tick()).or_insert_with(|| {
                let own = own.get_or_insert_with(|| picture.current.duplicate());
                own.cut_from(picture.current, picture.seats, Fx::ZERO);
                (places(picture.current), places(&**own))
            });
        }
        false
    });
    Ok(pictures)
}

/// Plays one match of four bots twice, with the same inputs and packets, whole and culled.
pub fn culling(rules: &Rules) -> anyhow::Result<Vec<Row>> {
    let Interest::Radius(radius) = rules.netplay().interest() else {
        return Ok(Vec::new());
    };
    let (setup, truth) = (
        || Setup::new(rules.clone(), Link::millis(100, 0)),
        Truth::default(),
    );
    let (journal, script) = (truth.clone(), truth.clone());
    let whole = pictures(
        setup()
            .with_interest(Interest::Off)
            .with_journals(move |_| journal.clone()),
    )?;
    let culled = pictures(setup().with_controllers(move |_| {
        let script = script.clone();
        move |_, seat: Seat, tick, world: &dyn AnyWorld| {
            let ticks = script.0.borrow();
            let played = ticks
                .get(&tick)
                .and_then(|(input, _)| input.inputs().find(|(own, _)| *own == seat));
            played.map_or_else(|| world.bot(seat, tick), |(_, bytes)| bytes.into())
        }
    }))?;

    let (mut by_culling, mut by_guessing) = (Errors::default(), Errors::default());
    for (tick, (_, confirmed)) in truth.0.borrow().iter() {
        let (Some((whole, own)), Some((culled, _))) = (whole.get(tick), culled.get(tick)) else {
            continue;
        };
        let on_screen = |at: Vec2| {
            own.values()
                .any(|&centre| at.is_within(centre, radius * ON_SCREEN))
        };
        by_culling.compare(culled, whole, on_screen);
        by_guessing.compare(whole, confirmed, on_screen);
    }
    let against = "what wrong guesses do to an unculled picture";
    Ok(vec![
        Row::new(
            "culling-frames",
            "% of frames",
            [by_culling.percent(), by_guessing.percent()],
            against,
        ),
        Row::new(
            "culling-distance",
            "units at most",
            [by_culling.distance, by_guessing.distance],
            against,
        ),
    ])
}
