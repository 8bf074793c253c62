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

fn boxer(text: &str) -> Result<Boxer, AssetError> {
    parse("boxer.toml", text)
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
        BOXER
            .replace("start_up", "  Start-Up\t")
            .replace("low-only", " LOW ONLY"),
        BOXER.replace("= 4", "= 4.0").replace("= 90", "= '90°'"),
    ] {
        assert_eq!(boxer(&saved), boxer(BOXER), "{saved}");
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
            "line 9: moves[0].push: expected a table or a list of [x, y], found a list of 3",
        ),
        ("1_000.1", "nan", "line 4: speed: expected a number"),
        ("1_000.1", "1e99", "line 4: speed: expected a number"),
        ("launch = 90", "Start_Up = 1", "`start_up` is given twice"),
        ("= 90", "90", "line 15: "),
    ] {
        let error = boxer(&BOXER.replace(right, wrong)).unwrap_err().to_string();
        assert!(
            error.starts_with("boxer.toml, ") && error.contains(message),
            "{error}"
        );
    }
    assert!(boxer(&format!("speed = {}", "[".repeat(100_000))).is_err());
}

#[test]
fn a_game_finds_the_line_of_its_own_objection() {
    let line = |path| AssetError::at("boxer.toml", BOXER, path, "too slow").line();
    assert_eq!(line("moves[1].start_up"), 13);
    assert_eq!(line("moves[0].launch"), 7);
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
