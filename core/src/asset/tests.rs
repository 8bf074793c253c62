use std::collections::BTreeMap;

use super::*;
use crate::{Angle, Fx, Vec2, fx, state::set_field};

#[derive(State, Debug, PartialEq)]
enum Guard {
    High,
    LowOnly,
    Armour { hits: u8 },
}

#[derive(State, Debug, PartialEq)]
struct Move {
    start_up: u8,
    push: Vec2,
    launch: Option<Angle>,
    guard: Guard,
    cancels: Vec<String>,
}

#[derive(State, Debug, PartialEq)]
struct Boxer {
    story: String,
    speed: Fx,
    prices: BTreeMap<u16, i32>,
    moves: Catalog<Move>,
}

const BOXER: &str = r#"story = """
Born
early"""
speed = 1_000.1
prices = { 256 = -1, 3 = 0x10 }

[[moves]]
start_up = 4
push = [0.1, -2]
guard = "low-only"

[[moves]]
start_up = 9
push = { x = 1e-3, y = 0 }
launch = 90
guard = { armour = { hits = 2 } }
cancels = ["jab"]
"#;

fn boxer(contents: impl AsRef<[u8]>) -> Result<Boxer, AssetError> {
    parse("boxer.toml", contents)
}

/// `text` as Notepad saves it under the name "Unicode".
fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    let text = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    text.encode_utf16().flat_map(order).collect()
}

#[test]
fn decimals_are_exact_and_what_is_left_out_is_empty() {
    let boxer = boxer(BOXER).unwrap();
    assert_eq!(boxer.speed, fx!(1000.1));
    assert_eq!(boxer.prices, [(3, 16), (256, -1)].into());
    let jab = Move {
        start_up: 4,
        push: Vec2 {
            x: fx!(0.1),
            y: fx!(-2),
        },
        launch: None,
        guard: Guard::LowOnly,
        cancels: vec![],
    };
    assert_eq!(boxer.moves[Handle::FIRST], jab);
    let upper = &boxer.moves[boxer.moves.cycle(Handle::FIRST, -1)];
    assert_eq!(upper.launch, Some(Angle::degrees(90)));
    assert_eq!(upper.guard, Guard::Armour { hits: 2 });
    assert_eq!(&boxer.moves[Handle::new(u16::MAX)], upper);
}

#[test]
fn a_file_reads_the_same_however_it_was_saved() {
    for saved in [
        format!("\u{feff}{BOXER}"),
        BOXER.replace('\n', "\r\n"),
        BOXER.replace('\n', "\r"),
        BOXER.replace("[[moves]]", "\n \t\n[[Moves]] "),
        BOXER
            .replace("start_up", "  Start-Up\t")
            .replace("low-only", " LOW\u{a0}ONLY"),
        BOXER.replace("= 4", "= 4.0").replace("= 90", "= '90°'"),
    ] {
        assert_eq!(boxer(&saved), boxer(BOXER), "{saved}");
    }
    for order in [u16::to_le_bytes, u16::to_be_bytes] {
        assert_eq!(boxer(utf16(BOXER, order)), boxer(BOXER));
    }
}

#[test]
fn a_catalog_may_be_left_out() {
    assert!(boxer("story = ''\nspeed = 1").unwrap().moves.is_empty());
}

#[test]
fn a_list_means_what_toml_says_however_it_is_spaced() {
    #[derive(State)]
    struct Gears {
        ratios: Vec<Fx>,
        top: [Fx; 3],
        spread: (Fx, Fx, Fx),
    }
    for list in ["[1,5, 2]", "[1, 5,2]", "[1, 5, 2]", "[1,5,2]"] {
        let text = format!("ratios = {list}\ntop = {list}\nspread = {list}");
        let gears = parse::<Gears>("gears.toml", text).unwrap();
        let numbers = [1, 5, 2].map(Fx::from_int);
        assert_eq!(gears.ratios, numbers);
        assert_eq!([gears.top, gears.spread.into()], [numbers; 2]);
    }
}

#[test]
fn a_file_that_cannot_be_read_at_all_says_why() {
    let message = |contents: &[u8]| boxer(contents).unwrap_err().to_string();
    assert_eq!(message(b"\r\n"), "boxer.toml, line 1: the file is empty");
    assert_eq!(
        message(b"speed = 1\nstory = 'Caf\xe9'"),
        "boxer.toml, line 2: this is not Unicode text; save the file as UTF-8"
    );
    assert!(message(&vec![b' '; (16 << 20) + 1]).ends_with("the limit of 16 MiB"));
    for nested in ["[", "{ a = "] {
        let text = format!("speed = {}", nested.repeat(20_000));
        assert!(message(text.as_bytes()).contains("max recursion depth"));
    }
}

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, message) in [
        (
            "= 9\n",
            "= 300\n",
            "line 13: moves[1].start_up: expected a whole number from 0 to 255, found `300`",
        ),
        (
            "launch",
            "lanuch",
            "line 15: moves[1]: there is no key `lanuch`; did you mean `launch`?",
        ),
        (
            "start_up = 9\n",
            "",
            "line 12: moves[1]: `start_up` is missing",
        ),
        (
            "low-only",
            "mid",
            "line 10: moves[0].guard: there is no Guard `mid`; the choices are: High, LowOnly, Armour",
        ),
        (
            "0.1, -2",
            "0,1, -2",
            "push: expected a table or a list of [x, y], found a list of 3; a number has no comma in it",
        ),
        (
            "0.1, -2",
            "0, 1, -2",
            "line 9: moves[0].push: expected a table or a list of [x, y], found a list of 3",
        ),
        (
            "1_000.1",
            "1000,1",
            "`speed = 1000,1`; a number has no comma",
        ),
        ("0.1, -2", "0.1; -2", "TOML has no semicolons"),
        ("speed =", "speed\u{a0}=", "is U+00A0"),
        ("\"jab\"", "“jab”", "`“` is U+201C"),
        ("1_000.1", "nan", "line 4: speed: expected a number"),
        ("1_000.1", "1e99", "line 4: speed: expected a number"),
        (
            "launch = 90",
            "Start_Up = 1",
            "`Start_Up` and `start_up` are the same key",
        ),
        ("= 90", "90", "line 15: "),
    ] {
        let error = boxer(BOXER.replace(right, wrong)).unwrap_err().to_string();
        assert!(
            error.starts_with("boxer.toml, ") && error.contains(message),
            "{error}"
        );
    }
}

#[test]
fn a_game_finds_the_line_of_its_own_objection() {
    for saved in [BOXER.into(), utf16(BOXER, u16::to_le_bytes)] {
        let line = |path| AssetError::at("boxer.toml", &saved, path, "too slow").line();
        assert_eq!(line("moves[1].start_up"), 13);
        assert_eq!(line("moves[0].launch"), 7);
    }
}

#[test]
fn a_setting_is_set_from_text() {
    let before = state::to_bytes(&boxer(BOXER).unwrap().moves[Handle::FIRST]);
    let set = |key, text| match set_field(&Move::layout(), &before, key, text) {
        Ok(after) => Ok(state::from_bytes::<Move>(&after).unwrap()),
        Err(error) => Err(error.to_string()),
    };
    assert_eq!(set("Start-up", " 12").unwrap().start_up, 12);
    assert_eq!(set("push.y", ".5").unwrap().push.y, fx!(0.5));
    assert_eq!(set("push", "[1, 2]").unwrap().push.y, fx!(2));
    assert_eq!(set("guard", "high").unwrap().guard, Guard::High);
    assert_eq!(set("launch", "none").unwrap().launch, None);
    assert!(
        set("colour", "red")
            .unwrap_err()
            .ends_with("start_up, push, launch, guard, cancels")
    );
    assert!(set("start_up", "-1").unwrap_err().contains("from 0 to 255"));
    assert!(
        set("start_up.x", "1")
            .unwrap_err()
            .contains("there are none")
    );
}
