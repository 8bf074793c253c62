use instep_core::{Button, Chance, Controls, Fx, Pad, Rect, Tick, Vec2, asset, state};

use crate::*;

/// A player, and the moves that they have.
struct Hands {
    reader: CommandReader,
    moves: Vec<Command>,
    before: Pad,
    hit_stop: HitStop,
}

fn pad(word: &str) -> Pad {
    word.bytes().fold(Pad::NEUTRAL, |pad, sign| match sign {
        b'1'..=b'9' => {
            let key = (sign - b'1') as i8;
            pad.with_stick((key % 3 - 1) * Pad::FULL, (key / 3 - 1) * Pad::FULL)
        }
        _ => pad.with(Button::ALL[usize::from(sign - b'A')]),
    })
}

/// A pad for each word, and as many as `*8` after it says.
fn pads(words: &str) -> impl Iterator<Item = Pad> {
    words.split(' ').flat_map(|word| {
        let (word, ticks) = word.split_once('*').unwrap_or((word, "1"));
        std::iter::repeat_n(pad(word), ticks.parse().unwrap())
    })
}

impl Hands {
    fn with(moves: &str, leniency: Leniency) -> Self {
        Self {
            reader: CommandReader::new(leniency),
            moves: moves.split(' ').map(|it| it.parse().unwrap()).collect(),
            before: Pad::NEUTRAL,
            hit_stop: HitStop::NONE,
        }
    }

    fn usual() -> Self {
        let moves =
            "A B 2A 3A 6A 66 44 623A 236A 214A 22A [4]6A [2]8B 41236A 236236A A+B 236A+B ]C[";
        Self::with(moves, Leniency::default())
    }

    fn read(&mut self, pad: Pad) {
        (self.reader).read(
            Controls::new(&[pad, self.before], &Pad::NEUTRAL),
            self.hit_stop,
        );
        self.hit_stop.holds();
        self.before = pad;
    }

    fn take(&mut self, rival: Side) -> Option<String> {
        let chosen = *(self.reader).choose(self.moves.iter().map(|it| (it, it)), rival)?;
        let mark = if self.reader.completes_chord(&chosen) {
            "!"
        } else {
            ""
        };
        self.reader.take(&chosen);
        Some(format!("{chosen}{mark}"))
    }

    /// Plays while the fighter cannot act.
    fn busy(mut self, words: &str) -> Self {
        pads(words).for_each(|pad| self.read(pad));
        self
    }

    /// All that comes out of a fighter who is always free.
    fn free(mut self, words: &str) -> String {
        let fired = pads(words).filter_map(|pad| {
            self.read(pad);
            self.take(Side::Right)
        });
        Vec::from_iter(fired).join(" ")
    }
}

#[track_caller]
fn assert_fire(cases: &[(&str, &str)]) {
    for (played, fired) in cases {
        assert_eq!(Hands::usual().free(played), *fired, "{played}");
    }
}

#[test]
fn a_motion_is_read_as_hands_do_it() {
    assert_fire(&[
        ("2 3 6A", "236A"),
        ("2*90 3*4 6*5 5*3 A*20", "236A"),
        ("1 2 3 6 9A", "236A"),
        ("2 1 4A", "214A"),
        ("6*30 5 2 3A", "623A"),
        ("6 3 2 3 6A", "623A"),
        ("4 1 2 3 6A", "41236A"),
        ("2 3 6 5 2 3 6A", "236236A"),
        ("2 5 2A", "22A"),
        ("2 3*10 6*9 6A", "236A"),
    ]);
}

#[test]
fn what_no_player_meant_is_no_motion() {
    assert_fire(&[
        ("2 1 4 7 8 9 3 4 6A", "6A"),
        ("2 3 6 4*7 4A", "A"),
        ("2 3 6 4A", "A"),
        ("2 6A", "6A"),
        ("2 3*11 6A", "6A"),
        ("2 3 6*10 6A", "6A"),
        ("2*5 2A", "2A"),
        ("2 1 2A", "2A"),
    ]);
}

#[test]
fn a_double_tap_is_two_taps() {
    assert_fire(&[
        ("6*4 5*4 6*30", "66"),
        ("4 5 4", "44"),
        ("6*12", ""),
        ("6 3 6", ""),
        ("6 9 6", ""),
        ("6*30 5 6", ""),
        ("6 5*10 6", ""),
        ("6 5 4 5 6", ""),
        ("6 5 6 9", "66"),
    ]);
}

#[test]
fn a_charge_is_held_for_its_time_in_any_of_three_directions() {
    assert_fire(&[
        ("4*40 6A", "[4]6A"),
        ("4*39 6A", "6A"),
        ("4*15 1*300 5*3 6A", "[4]6A"),
        ("4*20 1*20 6A", "[4]6A"),
        ("4*30 5 4*30 6A", "6A"),
        ("4*40 5*11 6A", "6A"),
        ("1*40 7B", "[2]8B"),
    ]);
}

#[test]
fn a_chord_has_two_ticks_of_grace_and_delays_no_single_press() {
    assert_fire(&[
        ("AB*5", "A+B"),
        ("A*2 AB", "A A+B!"),
        ("A*3 AB", "A B"),
        ("A 5 B", "A B"),
        ("2 3 6A 6AB", "236A 236A+B!"),
    ]);
    assert_eq!(Hands::usual().busy("A AB").free("AB"), "A+B");
}

#[test]
fn of_overlapping_commands_the_fuller_wins_and_then_the_first() {
    assert_fire(&[("1A", "2A"), ("3A", "3A"), ("8A", "A"), ("6 5 6A", "6A")]);
    for moves in ["623A 236A", "236A 623A"] {
        assert_eq!(
            Hands::with(moves, Leniency::default()).free("6 2 3 6A"),
            moves[..4]
        );
    }
}

#[test]
fn a_release_ends_a_motion_only_if_the_game_says_so_and_only_once() {
    let edge = || {
        let leniency = Leniency {
            release_as_press: true,
            ..Leniency::default()
        };
        Hands::with("A 236A", leniency)
    };
    assert_eq!(edge().free("A 2A 3A 6A 6"), "A 236A");
    assert_eq!(edge().free("2 3 6A 6"), "236A");
    assert_eq!(edge().free("A 2A 3 6A 6"), "A 236A");
    assert_eq!(edge().free("A 5"), "A");
    assert_fire(&[("A 2A 3A 6A 6", "A"), ("C*50 5", "]C[")]);
}

#[test]
fn the_buffer_lasts_five_ticks_and_through_hit_stop() {
    assert_eq!(Hands::usual().busy("2 3 6A 4*4").free("4"), "236A");
    assert_eq!(Hands::usual().busy("2 3 6A 4*5").free("4"), "");
    assert_eq!(Hands::usual().busy("6 5 6 5*3").free("5"), "66");
    for (late, fired) in [(5, "236A"), (6, "")] {
        let mut hands = Hands::usual();
        hands.hit_stop = HitStop::new(30);
        assert_eq!(
            hands.busy(&format!("2 3 6A 4*27 4*{late}")).free("4"),
            fired
        );
    }
}

#[test]
fn a_motion_counts_toward_where_the_rival_is_now() {
    let fired = |rival| Hands::usual().busy("2 1 4A").take(rival).unwrap();
    assert_eq!([Side::Left, Side::Right].map(fired), ["236A", "214A"]);
}

#[test]
fn a_mirror_image_asks_for_the_same_and_a_reader_survives_its_bytes() {
    let (mut chance, mut held) = (Chance::new(5), Pad::NEUTRAL);
    let ([mut one, mut other], mut fired) = ([Hands::usual(), Hands::usual()], 0);
    for _ in 0..20_000 {
        if chance.one_in(2) {
            held = pad(&format!(
                "{}{}",
                1 + chance.below(6),
                ["", "", "A", "B"][chance.below(4) as usize]
            ));
        }
        one.read(held);
        other.read(held.mirrored());
        other.reader = state::from_bytes(&state::to_bytes(&other.reader)).unwrap();
        let chosen = one.take(Side::Right);
        assert_eq!(chosen, other.take(Side::Left));
        assert_eq!(one.reader.mirrored(), other.reader);
        fired += usize::from(chosen.is_some_and(|it| it == "236A"));
    }
    assert!(fired > 3);
}

#[test]
fn a_command_is_read_as_people_type_it_or_refused_with_its_line() {
    #[derive(instep_core::State, Debug)]
    struct Move {
        command: Command,
    }
    let read = |typed: &str| asset::parse::<Move>("a.toml", format!("\ncommand = {typed}"));
    for (typed, meant) in [
        ("'2, 3, 6 + a'", "236A"),
        ("'5ba'", "A+B"),
        ("66", "66"),
        ("'[2]8]c['", "[2]8]C["),
    ] {
        assert_eq!(read(typed).unwrap().command.to_string(), meant);
    }
    for (typed, why) in [
        ("''", "needs a button"),
        ("6", "needs a button"),
        ("'236P'", "buttons as A, B, C, D, L or R"),
        ("'A236'", "and then buttons"),
        ("'↓↘→A'", "directions as 1 to 9"),
        ("'AA'", "A twice"),
        ("'A+'", "missing"),
        ("'[46]A'", "one direction in brackets"),
        ("'[4]A'", "a direction after it"),
        ("']AB['", "of one button"),
        ("'1234123412341A'", "at most 12"),
    ] {
        let error = read(typed).unwrap_err().to_string();
        assert!(
            error.starts_with("a.toml, line 2: command: ") && error.contains(why),
            "{error}"
        );
    }
}

fn area(left: i32, right: i32) -> Rect {
    Rect::new(Vec2::from_ints(left, 0), Vec2::from_ints(right, 10))
}

#[test]
fn slices_make_frame_data_and_a_moving_box_is_one_hit() {
    let ([near, far, body], none) = ([area(0, 5), area(5, 9), area(-3, 3)].map(|it| [it]), []);
    let data = FrameData::from_slices(12, |tick, name| match (name, tick) {
        ("hit", 2 | 3 | 7) => &near[..],
        ("hit", 4) => &far,
        ("hurt", _) => &body,
        _ => &none,
    });
    assert_eq!(
        (data.startup(), data.active(), data.recovery()),
        (3, 3..9, 4)
    );
    assert_eq!(Vec::from_iter(data.hits()), [3, 8]);
    assert_eq!(Vec::from_iter(data.boxes(BoxKind::Hit, 5)), far);
    assert_eq!(
        (data.hit.len(), data.hurt.len(), data.mistake()),
        (3, 1, None)
    );
    assert_eq!(
        [2, 3, 8, 9].map(|it| data.phase(it)),
        [
            Phase::Startup,
            Phase::Active,
            Phase::Active,
            Phase::Recovery
        ]
    );
}

#[test]
fn a_cancel_needs_its_window_its_kind_and_contact() {
    let read = |text| asset::parse::<Cancel<u8>>("a.toml", text).unwrap();
    let (usual, on_whiff) = (
        read("on = [4, 6]\ninto = [2]"),
        read("on = [4, 6]\ninto = [2]\nwhiff = true"),
    );
    assert!(usual.allows(&2, 6, true) && on_whiff.allows(&2, 4, false));
    assert!(
        !usual.allows(&2, 7, true) && !usual.allows(&1, 5, true) && !usual.allows(&2, 5, false)
    );
}

#[test]
fn push_boxes_part_alike_from_either_side() {
    let mut chance = Chance::new(3);
    let mut bits = |most: i32| Fx::from_bits(chance.int(0..most).into());
    for _ in 0..1000 {
        let [a, b] = [(); 2].map(|()| {
            let width = Vec2::new(bits(9) + Fx::from_bits(1), Fx::ONE);
            Rect::new(Vec2::ZERO, width).translated(Vec2::new(bits(9), Fx::ZERO))
        });
        let moves = push_apart(a, b, Side::Left);
        assert_eq!(moves, push_apart(b, a, Side::Right).map(|[b, a]| [a, b]));
        assert_eq!(
            moves,
            push_apart(a.mirrored(), b.mirrored(), Side::Right).map(|it| it.map(|x| -x))
        );
    }
    assert_eq!(
        push_apart(area(0, 10), area(6, 10), Side::Right),
        Some([-2, 2].map(Fx::from_int))
    );
    assert_eq!(push_apart(area(0, 10), area(10, 20), Side::Right), None);
}

#[test]
fn the_history_counts_each_tick_once() {
    let (mut history, played) = (
        InputHistory::default(),
        [pad("6A"), pad("6").with_stick(90, 9), pad("6"), pad("2")],
    );
    for (newest, tick) in [(2, 2), (2, 2), (0, 4)] {
        history.read(
            Controls::new(&played[newest..], &Pad::NEUTRAL),
            Tick::new(tick),
        );
    }
    let rows = Vec::from_iter(history.rows().map(|row| (row.pad, row.ticks)));
    assert_eq!(rows, [(pad("6A"), 1), (pad("6"), 2), (pad("2"), 1)]);
}
