//! Mistakes in a character's file.

use crate::rules::Character;

const KESTREL: &str = include_str!("../../../assets/characters/kestrel.toml");

#[test]
fn a_mistake_is_named_with_its_line() {
    for (right, wrong, cause) in [
        (
            "on = [20, 22]",
            "on = [0, 22]",
            "moves[4].frames.hit[0].on: frames are [first, last]",
        ),
        (
            "total = 47",
            "total = 65535",
            "moves[10].frames.total: must be from 1 to 3600",
        ),
        (
            "[4, 13], into",
            "[4, 14], into",
            "moves[0].cancels: frames are [first, last], from 1 to the move's 13",
        ),
        ("damage = 85", "damage = 8.5", "moves[2].damage"),
        ("damage = 85", "damgae = 85", "damgae"),
        ("guard = \"low\"", "guard = \"shin\"", "moves[1].guard"),
        ("frames.hit", "frames.throw", "a throw needs a `launch`"),
        (
            "[[30, 104], [88, 140]]",
            "[[88, 104], [30, 140]]",
            "moves[0].frames.hit[0].area: a box is",
        ),
        (
            "command = \"B\"",
            "command = \"5a\"",
            "\"Jab\" already has this command",
        ),
        (
            "command = \"B\"",
            "command = \"L\"",
            "moves[2].command: its buttons are A to D",
        ),
        (
            "236A",
            "236P",
            "moves[8].command: \"236P\" is not a command",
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
