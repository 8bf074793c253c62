//! Mistakes in a character's file.

use crate::rules::Character;

const KESTREL: &str = include_str!("../../../assets/characters/kestrel.toml");

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, cause) in [
        (
            "startup = 20",
            "startup = 0",
            "moves[4].startup: must be from 1 to 600",
        ),
        (
            "recovery = 34",
            "recovery = 65535",
            "moves[10].recovery: must be from 1 to 600",
        ),
        ("repeat = 4", "repeat = 0", "moves[11].repeat"),
        ("damage = 85", "damage = 8.5", "moves[2].damage"),
        ("startup = 20", "startpu = 20", "startpu"),
        ("guard = \"low\"", "guard = \"shin\"", "moves[1].guard"),
        (
            "guard = \"mid\"",
            "guard = \"throw\"",
            "a throw needs a `launch`",
        ),
        (
            "[[30, 104], [88, 140]]",
            "[[88, 104], [30, 140]]",
            "moves[0].hit: a box is",
        ),
        (
            "button = \"b\"",
            "button = \"a\"",
            "\"Jab\" already has this input",
        ),
        (
            "button = \"b\"",
            "button = \"start\"",
            "moves[2].button: must be a, b, c or d",
        ),
        (
            "name = \"Jab\"",
            "name = \"\"",
            "moves[0].name: must not be empty",
        ),
        ("frame = 4", "frame = 40", "moves[2].lunge"),
        ("health = 1000", "health = 0", "health: must be above 0"),
        ("ticks = 15", "ticks = 0", "dash.ticks"),
    ] {
        let line = 1 + KESTREL
            .lines()
            .position(|line| line.contains(right))
            .unwrap();
        let error = Character::parse("kestrel.toml", KESTREL.replacen(right, wrong, 1))
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with(&format!("kestrel.toml, line {line}: ")),
            "{error}"
        );
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn a_file_as_windows_saves_it_reads_the_same() {
    let bytes =
        |text: &str| instep::state::to_bytes(&Character::parse("kestrel.toml", text).unwrap());
    let saved = format!(
        "\u{feff}{}",
        KESTREL
            .replace('\n', " \r\n")
            .replace("\"light\"", "\"Light\"")
    );
    assert_eq!(bytes(&saved), bytes(KESTREL));
}
