//! `diff` says what parted first.

use instep_core::*;
use instep_replay::{Cause, Parting, Recorder, Replay, ReplayError, diff, save};

use crate::orchard::*;

fn compare(a: &Replay, b: &Replay) -> Option<Parting> {
    diff(a, b, Some(&rules()), &mut |_, _| {}).unwrap()
}

#[test]
fn a_joiner_and_a_save_agree_with_the_founder() {
    let mut founder = Peer::found(Bug::None);
    founder.run_to(300);
    let joiner = Peer::begin(founder.at(77), Origin::Joined)
        .run_to(250)
        .replay();
    assert!(compare(&founder.replay(), &joiner).is_none());
    let saved = Replay::from_bytes(save(&rules(), &*founder.at(77))).unwrap();
    assert!(compare(&saved, &founder.replay()).is_none());
    let early = Peer::found(Bug::None).run_to(50).replay();
    let apart = diff(&early, &joiner, Some(&rules()), &mut |_, _| {});
    assert!(matches!(apart, Err(ReplayError::NothingInCommon)));
}

#[test]
fn an_input_that_differs_is_named_before_its_effect() {
    let (mut a, mut b) = (Peer::found(Bug::None), Peer::found(Bug::None));
    for (peer, x) in [(&mut a, 10), (&mut b, 20)] {
        let pad = encode(&Pad::NEUTRAL.with_stick(x, 0));
        peer.run_to(70)
            .step_with(|input| input.set_input(Seat::new(1), &pad));
    }
    let parting = compare(&a.run_to(200).replay(), &b.run_to(200).replay()).unwrap();
    assert_eq!(
        (parting.tick, parting.cause),
        (Tick::new(71), Cause::Inputs)
    );
    assert_eq!(
        parting.differences[0].to_string(),
        "Seat#1.input.x: 10 against 20"
    );
    assert_eq!(places(&parting.differences)[1], (Peer::victim(), "at.x"));
}

#[test]
fn another_seed_is_another_match() {
    let record = |seed| Replay::from_bytes(trial(Bug::None).with_seed(seed).record().unwrap());
    let parting = compare(&record(1).unwrap(), &record(2).unwrap()).unwrap();
    assert_eq!((parting.tick, parting.cause), (Tick::ZERO, Cause::Start));
}

#[test]
fn without_evidence_the_fields_come_from_the_next_snapshot() {
    let record = || Replay::from_bytes(trial(Bug::Static).with_ticks(2000).record().unwrap());
    let (a, b) = (record().unwrap(), record().unwrap());
    for parting in [compare(&a, &b), a.verify(&rules()).unwrap()].map(Option::unwrap) {
        assert_eq!(
            (parting.last_agreed, parting.tick),
            (Some(Tick::new(60)), Tick::new(120))
        );
        assert_eq!(parting.differences_at, Some(Tick::new(1920)));
        assert_eq!(
            places(&parting.differences),
            [(Peer::victim(), "basket.best")]
        );
    }
}

/// A game whose one entity has `Extra` as a field, and grows by what an asset says.
struct Build<Extra>(Extra);

#[derive(State)]
struct Growth(u32);

#[derive(State, Default)]
struct Plant<Extra> {
    extra: Extra,
    height: u32,
}

impl Assets for Growth {
    fn load() -> Result<Self, AssetError> {
        Ok(Self(1))
    }
}

impl<Extra: State + Default> Game for Build<Extra> {
    const NAME: &'static str = "plant";
    type Entities = (Plant<Extra>,);
    type Input = Pad;
    type Cue = ();
    type Assets = Growth;
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        cx.spawn(Plant::<Extra>::default());
    }
}

impl<Extra: State + Default> Entity<Build<Extra>> for Plant<Extra> {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Build<Extra>>) {
        self.height += cx.assets().0;
    }
}

fn grown<Extra: State + Default>(growth: u32) -> Replay {
    let rules = Rules::with_assets::<Build<Extra>>(Growth(growth));
    let (mut world, mut recorder) = (rules.start(1, &[]).unwrap(), Recorder::in_memory(&rules));
    recorder.begin(&*world, Origin::Founded);
    world.step(&TickInput::default(), &mut TickOutput::default());
    recorder.tick(&TickInput::default(), &*world, None);
    recorder.desync(world.tick(), &mut [&*world].into_iter());
    Replay::from_bytes(recorder.finish().unwrap()).unwrap()
}

#[test]
fn files_of_other_builds_are_compared_by_their_own_layouts() {
    let fields =
        |parting: &Parting| Vec::from_iter(parting.differences.iter().map(|d| d.field.clone()));
    let assets = compare(&grown::<()>(1), &grown::<()>(2)).unwrap();
    assert_eq!(
        (assets.cause, assets.tick, fields(&assets)),
        (Cause::Assets, Tick::new(1), vec!["height".into()])
    );
    let layouts = compare(&grown::<()>(1), &grown::<u8>(1)).unwrap();
    assert_eq!(
        (layouts.cause, fields(&layouts)),
        (Cause::Rules, vec!["extra".into()])
    );
    let refusal = grown::<()>(1).verify(&rules()).unwrap_err().to_string();
    assert!(
        refusal.contains("\"plant\"") && refusal.contains("still read its snapshots"),
        "{refusal}"
    );
}

#[test]
fn no_input_equals_a_neutral_one() {
    let (mut a, mut b) = (Peer::found(Bug::None), Peer::found(Bug::None));
    a.step_with(TickInput::clear);
    b.step_with(|input| {
        (0..2).for_each(|seat| input.set_input(Seat::new(seat), &encode(&Pad::NEUTRAL)))
    });
    assert!(compare(&a.run_to(70).replay(), &b.run_to(70).replay()).is_none());
}

#[test]
fn the_same_inputs_are_restaged_under_other_assets_and_fields() {
    let rules = Rules::with_assets::<Build<u8>>(Growth(3));
    let restaged = grown::<()>(1).restaged(&rules).unwrap();
    assert!(restaged.hashes().eq(grown::<u8>(3).hashes()));
    assert_eq!(restaged.last_tick(), grown::<()>(1).last_tick());
}
