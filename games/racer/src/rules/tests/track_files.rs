//! A mistake in a track file is named with its line.

use instep::state;

use crate::rules::{Track, Tracks};

const OVAL: &str = "\
name = 'Oval'
scenery = 'fields'
verge = 3
points = [
    { at = [0, 0], width = 14 },
    { at = [100, 0], width = 14 },
    { at = [100, 100], width = 14, checkpoint = true },
    { at = [0, 100], width = 14, surface = 'dirt' },
]
patches = [{ kind = 'boost', at = 1.5 }]
obstacles = [{ kind = 'cone', at = 0.5, left = 4 }]
";

#[test]
fn a_file_saved_on_windows_is_the_same_track() {
    let bytes = |text: &str| state::to_bytes(&Track::parse("oval.toml", text).unwrap());
    let windows = format!(
        "\u{feff}{}",
        OVAL.replace('\n', "\r\n")
            .replace("'dirt'", "'Dirt'")
            .replace("Oval", "Oval ")
    );
    assert_eq!(bytes(&windows), bytes(OVAL));
}

#[test]
fn a_track_is_found_by_its_name_in_any_case_and_script() {
    let track = Track::parse("oval.toml", OVAL.replace("Oval", "Île")).unwrap();
    assert!(Tracks(vec![track].into()).named("île").is_some());
}

#[test]
fn each_mistake_is_named_with_its_line() {
    let mistakes = [
        (
            "verge = 3",
            "verge = 0",
            3,
            "must be from 1 to 20, and is 0",
        ),
        ("'Oval'", "' '", 1, "name: it must not be empty"),
        ("'dirt'", "'lava'", 8, "lava"),
        (
            "[100, 0], width = 14",
            "[100, 0], width = 2",
            6,
            "the width must be from 10 to 40, and is 2",
        ),
        ("[100, 0], width", "[100, 0], widht", 6, "widht"),
        (
            "[100, 100]",
            "[100, 1]",
            7,
            "the distance from the point before",
        ),
        (
            "[100, 100]",
            "[2000000000, -2000000000]",
            7,
            "a coordinate must be from -5000 to 5000",
        ),
        ("[100, 100]", "[20, 20]", 5, "too tight"),
        ("[100, 100]", "[100 100]", 7, ""),
        (
            "at = 1.5",
            "at = 9",
            10,
            "`at` must be from 0 to 4, and is 9",
        ),
        (
            "left = 4",
            "left = 12",
            11,
            "`left` must be from -9 to 9, and is 12",
        ),
        (
            "    { at = [0, 0], width = 14 },\n",
            "",
            4,
            "the count must be from 4 to 100, and is 3",
        ),
    ];
    for (right, wrong, line, cause) in mistakes {
        let error = Track::parse("oval.toml", OVAL.replace(right, wrong))
            .err()
            .expect(wrong)
            .to_string();
        assert!(
            error.starts_with(&format!("oval.toml, line {line}: ")) && error.contains(cause),
            "{error}"
        );
    }
}

#[test]
fn a_road_that_crosses_itself_is_refused() {
    let eight = [
        (0, 0),
        (90, 90),
        (180, 0),
        (90, -90),
        (0, 1),
        (-90, 90),
        (-180, 0),
        (-90, -90),
    ];
    let points = eight
        .map(|(x, y)| format!("{{ at = [{x}, {y}], width = 12 }},\n"))
        .concat();
    let text = format!("name = 'Eight'\nscenery = 'city'\nverge = 1\npoints = [\n{points}]");
    let error = Track::parse("eight.toml", &text).err().unwrap().to_string();
    assert_eq!(
        error,
        "eight.toml, line 8: points[3]: the road here runs into the road after points[0]"
    );
}
