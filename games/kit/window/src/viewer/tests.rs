//! The viewer with no window: what it opens on, what it says, and what its searches find.

#[allow(dead_code, reason = "the replay tests use the rest")]
#[path = "../../../../../replays/tests/replays/orchard.rs"]
mod orchard;

use std::collections::VecDeque;
use std::marker::PhantomData;
use std::time::Duration;

use instep_core::{
    Game, Journal, Lag, Origin, Rules, Tick, TickInput, TickOutput, World, WorldHash,
};
use instep_netcode::{Bots, LinkId, Room, RoomConfig, Session};
use instep_replay::{Recorder, Replay};
use instep_view::{Frame, View, backend};

use self::orchard::{Bug, CACHE, IS_WASM, Orchard};
use super::entities::{Row, rows};
use super::files::examine;
use super::state::{Action, Sought, ViewerState};
use super::{OpenFile, moment};
use crate::test_game::Walk;

struct Blank<G>(PhantomData<G>);

impl<G: Game> View for Blank<G> {
    type Game = G;

    fn new(_: &World<G>) -> Self {
        Self(PhantomData)
    }

    fn draw(&mut self, _: &Frame<'_, G>) {}
}

fn open<G: Game>(files: &[&[u8]]) -> (ViewerState, String) {
    let file = |(name, bytes): (&str, &&[u8])| {
        OpenFile::new(name.into(), Replay::from_bytes(*bytes).unwrap(), 0).unwrap()
    };
    let rules = Rules::of::<G>().unwrap();
    let examined = examine(
        &Vec::from_iter(["a", "b"].into_iter().zip(files).map(file)),
        Some(&rules),
    );
    let view = backend::maker_of::<Blank<G>>();
    let mut state = ViewerState::new(&examined.lines, examined.parting, rules, view).unwrap();
    state.act(Action::ToDifference).unwrap();
    (state, examined.words)
}

/// Two peers play for six seconds, 100 ms apart, each with statics of its own. Gives their recordings,
/// and the hash of each tick as the first showed it.
fn play(bug: Bug) -> ([Vec<u8>; 2], Vec<(Tick, WorldHash)>) {
    let (rules, link) = (orchard::rules(), LinkId::new(0));
    let mut peers = [1, 2].map(|entropy| {
        let config = RoomConfig::new(rules.clone(), entropy)
            .with_known_keys()
            .with_settings(&bug);
        let mut room = Room::new(
            config
                .with_gather(2)
                .with_lag(Lag::Fixed(0))
                .with_arrivals(),
        )
        .unwrap();
        room.link_opened(link, Duration::ZERO);
        (
            room,
            Recorder::in_memory(&rules),
            VecDeque::<(u32, Vec<u8>)>::new(),
            None,
        )
    });
    peers[0].0.nobody_to_join();
    let mut shown: Vec<(Tick, WorldHash)> = Vec::new();
    for (frame, own) in (0..360).flat_map(|frame| [(frame, 0), (frame, 1)]) {
        let (now, (room, recorder, inbox, cache)) =
            (Duration::from_secs(frame.into()) / 60, &mut peers[own]);
        while let Some((_, packet)) = inbox.pop_front_if(|(due, _)| *due <= frame) {
            room.receive(link, &packet, now);
        }
        IS_WASM.set(own == 1);
        CACHE.set(*cache);
        room.advance(now, &mut Bots, recorder);
        *cache = CACHE.take();
        let picture = room
            .picture()
            .filter(|it| own == 0 && shown.last().is_none_or(|last| last.0 < it.current.tick()));
        shown.extend(picture.map(|it| (it.current.tick(), it.current.hash())));
        let sent = Vec::from_iter(std::iter::from_fn(|| {
            Some((frame + 6, room.poll_packet()?.1.to_vec()))
        }));
        peers[1 - own].2.extend(sent);
    }
    IS_WASM.set(false);
    (peers.map(|(_, recorder, ..)| recorder.bytes()), shown)
}

#[test]
fn each_planted_bug_is_traced_from_either_player_s_one_file() {
    for bug in [
        Bug::Static,
        Bug::Clock,
        Bug::HashOrder,
        Bug::Cache,
        Bug::Platform,
    ] {
        for file in play(bug).0 {
            let (state, words) = open::<Orchard>(&[&file]);
            assert_eq!(
                (state.tick, state.shown().len()),
                (orchard::HARVEST, 2),
                "{bug:?}: {words}"
            );
            let [found] = &state.differences[..] else {
                panic!("{bug:?}: {:?}", state.differences)
            };
            assert_eq!(
                (&*found.field, found.seat.map(|it| it.get())),
                ("basket.best", Some(1))
            );
            assert!(found.a.is_some() && found.b.is_some());
            assert_eq!(found.entity, format!("Picker{}", state.selected.unwrap()));
            assert!(
                words.starts_with("The first difference is on tick 100."),
                "{words}"
            );
            assert!(
                words.contains("the other side") && words.contains("Apple { size: 7 }"),
                "{words}"
            );
        }
    }
}

#[test]
fn it_says_when_files_agree_are_cut_or_are_of_other_matches() {
    let [a, b] = play(Bug::None).0;
    assert_eq!(open::<Orchard>(&[&a]).1, "");
    assert!(
        open::<Orchard>(&[&a, &b])
            .1
            .starts_with("No difference from tick ")
    );
    assert!(
        open::<Orchard>(&[&a[..a.len() - 3]])
            .1
            .starts_with("a is incomplete; it holds up to tick ")
    );
    let (state, words) = open::<Orchard>(&[
        &a,
        &orchard::trial(Bug::None).with_seed(99).record().unwrap(),
    ]);
    assert!(words.contains("These are different matches"), "{words}");
    assert!(state.differences.is_empty() && state.playing);
}

#[test]
fn each_tick_is_shown_as_its_player_saw_it() {
    let ([file, _], shown) = play(Bug::None);
    let (mut state, mut wrong) = (open::<Orchard>(&[&file]).0, 0);
    let seated = state.replay().events().last().unwrap().0;
    let last = state.span().1;
    for &(tick, hash) in shown
        .iter()
        .filter(|(tick, _)| (seated..=last).contains(tick))
    {
        state.act(Action::Seek(tick)).unwrap();
        let prediction = state.seen.as_ref().unwrap().prediction.as_ref().unwrap();
        assert_eq!(prediction.world.hash(), hash, "tick {tick}");
        let is_wrong = hash != state.panes[0].playback().world().hash();
        assert!(!is_wrong || moment::as_seen(&state)[1][0].contains("it guessed stick "));
        wrong += u32::from(is_wrong);
    }
    assert!(wrong > 100, "{wrong}");
}

#[test]
fn entities_are_found_by_seat_and_a_field_leads_to_its_changes() {
    let mut state =
        open::<Orchard>(&[&orchard::trial(Bug::None).with_ticks(1500).record().unwrap()]).0;
    state.act(Action::Seek(Tick::new(950))).unwrap();
    assert_eq!(rows(&state, "").len(), 5);
    let [Row::Kind(kind), Row::Entity(id, ..)] = &rows(&state, "PICK seat 1")[..] else {
        panic!("one picker has seat 1")
    };
    assert_eq!(kind, "Picker (1)");
    state.act(Action::Select(Some(*id))).unwrap();
    state
        .act(Action::Follow(Some("basket.apples".into())))
        .unwrap();
    let mut find = |is_forward| {
        state.act(Action::Find(Sought::Change, is_forward)).unwrap();
        while state.search.is_some() {
            let mut slice = 0..7;
            state.scan(|| slice.next().is_some()).ok()?;
        }
        Some(state.tick.get())
    };
    assert_eq!(find(true), Some(1000));
    let earlier = Vec::from_iter(std::iter::from_fn(|| find(false)));
    assert_eq!(earlier, [900, 800, 700, 600, 500, 400, 300, 200, 100, 1]);
}

#[test]
fn it_stops_before_a_second_that_does_not_play_as_recorded() {
    let rules = Rules::of::<Walk>().unwrap();
    let (mut world, mut recorder) = (rules.start(1, &[]).unwrap(), Recorder::in_memory(&rules));
    recorder.begin(&*world, Origin::Founded);
    for tick in 1..=130 {
        world.step(&TickInput::default(), &mut TickOutput::default());
        let hash = [(60, world.hash()), (120, WorldHash::default())]
            .into_iter()
            .find(|(at, _)| *at == tick);
        recorder.tick(&TickInput::default(), &*world, hash.map(|(_, hash)| hash));
    }
    let mut state = open::<Walk>(&[&recorder.bytes()]).0;
    let played = (0..30).try_for_each(|_| state.advance(0.1));
    for error in [played, state.act(Action::Seek(Tick::MAX))].map(Result::unwrap_err) {
        assert!(format!("{error:#}").starts_with("a: it does not play as recorded"));
    }
    let shown = state.panes[0].playback().tick();
    assert_eq!(
        (state.playing, state.tick.get(), shown.get()),
        (false, 60, 60)
    );
}
