//! Tracks from CSV and TOML, and progress along them.

use std::f64::consts::TAU;

use instep_core::prelude::*;
use instep_core::state;
use instep_physics3d::*;

use crate::sandbox::*;

const HEADER: &str = "# x_m,y_m,w_tr_right_m,w_tr_left_m\n";

fn rows(count: u32, shape: impl Fn(f64) -> (f64, f64)) -> String {
    let points = (0..count).map(|at| shape(TAU * f64::from(at) / f64::from(count)));
    points
        .map(|(x, y)| format!("{x:.3},{y:.3},4.5,6.25\n"))
        .collect()
}

/// Counter-clockwise, of radius 100.
fn ring() -> String {
    rows(120, |angle| (100.0 * angle.cos(), 100.0 * angle.sin()))
}

fn read(path: &str, contents: impl Into<Vec<u8>>) -> Result<Track, AssetError> {
    Track::read(&Files::default().with(path, contents), path)
}

fn surface_under(track: &Track, point: Vec3) -> &str {
    match track
        .terrain()
        .cast_ray(Ray::new(point + Vec3::Z, point - Vec3::Z))
        .map(|hit| hit.other)
    {
        Some(Other::Wall(mesh)) => &track.terrain().meshes()[mesh as usize].surface,
        _ => "nothing",
    }
}

#[test]
fn a_centre_line_gives_a_road_with_its_widths_verges_and_walls() {
    let track = read("tracks/Ring.csv", HEADER.to_owned() + &ring()).unwrap();
    assert_eq!(track.name(), "Ring");
    assert_about(track.length(), 100.0 * TAU, 0.05);
    assert_near(track.place(track.length() / 4, fx!(5)), Vec3::Y * 95, 0.02);
    assert_near(
        track.place(-track.length() / 4, Fx::ZERO),
        Vec3::Y * -100,
        0.02,
    );
    let across = [9.0, 6.5, 6.0, -4.3, -5.0, -7.0, -9.0]
        .map(|left| surface_under(&track, track.place(fx!(7), f(left))));
    assert_eq!(
        across,
        [
            "grass", "kerb", "asphalt", "asphalt", "kerb", "grass", "nothing"
        ]
    );
    let wall = track
        .terrain()
        .cast_ray(Ray::new(v(100.0, 0.1, 0.5), v(200.0, 0.1, 0.5)))
        .unwrap();
    assert_about(wall.distance, 7.5, 0.02);
    let faces_up = |mesh: &Mesh| {
        let corners = mesh
            .triangles()
            .iter()
            .map(|it| it.map(|corner| mesh.vertices()[corner as usize]));
        corners
            .into_iter()
            .all(|[a, b, c]| (b - a).cross(c - a).z >= Fx::ZERO)
    };
    assert!(track.terrain().meshes().iter().all(faces_up));
}

#[test]
fn a_file_as_people_save_it_gives_the_same_track() {
    let (plain, first) = (ring(), ring().lines().next().unwrap().to_owned());
    let utf16 = |text: &str| {
        Vec::from_iter(
            format!("\u{feff}{text}")
                .encode_utf16()
                .flat_map(u16::to_le_bytes),
        )
    };
    let each_row = |change: &dyn Fn(Vec<&str>) -> String| {
        String::from_iter(
            plain
                .lines()
                .map(|row| change(row.split(',').collect()) + "\n"),
        )
    };
    let variants = [
        format!("\u{feff}{HEADER}{plain}")
            .replace('\n', "\r\n")
            .into_bytes(),
        plain.replace('\n', "\r").into_bytes(),
        format!("Ring\n{HEADER}m,m,m,m\n{plain}").into_bytes(),
        format!("{HEADER}{plain}")
            .lines()
            .map(|row| format!(",{row}\n"))
            .collect::<String>()
            .into_bytes(),
        utf16(&format!("{HEADER}{plain}").replace(',', "\t")),
        format!(
            "sep=;\nX;Y;Right;Left\n{}",
            plain.replace(',', ";").replace('.', ",")
        )
        .into_bytes(),
        format!(
            "\n# A ring, left to right\n{}\n\n,,,\n",
            plain.replace(',', " , ")
        )
        .into_bytes(),
        plain.replace(',', "  ").into_bytes(),
        format!("{first}\n{plain}{first} # again").into_bytes(),
        each_row(&|cells| format!("\"{}\"", cells.join("\",\""))).into_bytes(),
        format!(
            "id,width left,width right,y (m),x (m)\n{}",
            each_row(&|it| format!("a,{},{},{},{}", it[3], it[2], it[1], it[0]))
        )
        .into_bytes(),
    ];
    let clean = read("ring.csv", plain.clone()).unwrap();
    for (number, variant) in variants.into_iter().enumerate() {
        assert!(
            read("ring.CSV", variant).unwrap().nodes() == clean.nodes(),
            "variant {number}"
        );
    }
    let on_a_map = rows(120, |angle| {
        (
            500_000.0 + 100.0 * angle.cos(),
            5_000_000.0 + 100.0 * angle.sin(),
        )
    });
    assert_about(
        read("ring.csv", on_a_map).unwrap().length(),
        clean.length().to_f64(),
        1e-6,
    );
}

#[test]
fn a_bad_file_is_refused_with_its_line_and_the_cause() {
    let half = String::from_iter(ring().split_inclusive('\n').take(60));
    let square = |extra: &str| {
        format!(
            "points = [\n{{ at = [0, 0, 0] }},\n{{ at = [90, 0, 0]{extra} }},\n{{ at = [90, 90, 0] }},\n]"
        )
    };
    for (path, contents, cause) in [
        (
            "a.csv",
            String::new(),
            "a.csv: a track needs from 3 to 50000 different points, and this has 0",
        ),
        (
            "a.csv",
            format!("{HEADER}1,2,3\n"),
            "line 2: this row should have 4 cells, and has 3",
        ),
        (
            "a.csv",
            "1,5,2,5,3,5,4,5".into(),
            "line 1: this row should have 4 cells, and has 8",
        ),
        (
            "a.csv",
            "1,2,3,4\n1,nan,3,4".into(),
            "line 2: in column 2, `nan` is not a decimal number",
        ),
        (
            "a.csv",
            "1,2,3,4\n#REF!,2,3,4".into(),
            "line 2: in column 1, `#REF!` is not",
        ),
        (
            "a.csv",
            "a,b,c,d\n1,2,3,4".into(),
            "line 1: in column 1, `a` is not",
        ),
        (
            "a.csv",
            "1,2,-3,9".into(),
            "line 1: a width cannot be negative",
        ),
        ("a.csv", "1,2,1,1".into(), "the road is 2.0 m wide here"),
        ("a.csv", half, "the line ends 200 m from where it starts"),
        (
            "a.csv",
            rows(50, |it| (9.0 + it.cos() / 100.0, 45.0 + it.sin())),
            "are its points in metres?",
        ),
        ("a.csv", "0,0,4,4\n50,0,4,4\n100,0,4,4".into(), "near ("),
        ("a.csv", "0,0,4,4\n".repeat(50_001), "at most 50000 points"),
        (
            "a.toml",
            square(", bank = 70"),
            "line 3: points[1].bank: a road banks by at most 45 degrees",
        ),
        (
            "a.toml",
            square(", jump = -1"),
            "points[1].jump: a jump is from 0 to 3 m high",
        ),
        ("a.toml", square(", bnak = 7"), "did you mean `bank`?"),
        (
            "a.toml",
            format!("width = 2\n{}", square("")),
            "line 1: width: the road is 2.0 m wide",
        ),
        (
            "a.txt",
            ring(),
            "a track is a .csv, .toml, .glb or .gltf file",
        ),
    ] {
        let error = read(path, contents).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}, and not {cause}");
    }
}

#[test]
fn toml_gives_heights_banking_surfaces_jumps_and_pads() {
    let points = r#"points = [
        { at = [100, 0, 0] }, { at = [0, 100, 8], bank = 20, width = 16, surface = "Dirt" },
        { at = [-100, 0, 0], jump = 1.5 }, { at = [0, -100, 0], boost = 3 }]"#;
    let track = read("a.toml", points).unwrap();
    let nearest = |x, y| {
        track
            .nodes()
            .iter()
            .min_by_key(|node| node.centre.xy().distance(Vec2::from_ints(x, y)))
            .unwrap()
    };
    let top = nearest(0, 100);
    assert_near(top.left, v(0.0, -0.94, -0.342), 0.03);
    assert_near(
        Vec3::new(top.centre.z, top.road[0], nearest(-100, 0).centre.z),
        v(8.0, 8.0, 1.5),
        0.2,
    );
    assert_eq!(surface_under(&track, nearest(-30, 95).centre), "dirt");
    assert_eq!(
        [-97.0, -102.0].map(|y| surface_under(&track, v(4.0, y, 0.0))),
        ["boost", "asphalt"]
    );
    let copy: Track = state::from_bytes(&state::to_bytes(&track)).unwrap();
    assert!(copy.nodes() == track.nodes() && state::to_bytes(&track).len() < 400);
}

#[test]
fn a_level_crossing_gets_a_bridge_and_progress_is_not_confused_by_it() {
    let track = read(
        "eight.csv",
        rows(300, |angle| {
            (300.0 * angle.cos(), 90.0 * (2.0 * angle).sin())
        }),
    )
    .unwrap();
    let heights = [1, 3].map(|quarter| track.node_at(track.length() * quarter / 4).centre.z);
    assert_about((heights[0] - heights[1]).abs(), 8.0, 0.01);
    let (mut progress, mut passed) = (Progress::new(&track, fx!(-10)), Vec::new());
    for metre in -10..(track.length() * 2 + 5).to_int() {
        let [here, next] =
            [metre, metre + 1].map(|it| track.place(Fx::from(it), fx!(4)) + Vec3::Z * 3 / 4);
        assert_eq!(track.terrain().cast_ray(Ray::new(here, next)), None);
        passed.extend(progress.update(&track, here));
        assert_about(progress.distance, f64::from(metre), 0.2);
        assert!(!track.is_lost(&progress, here));
    }
    let lap = |lap| {
        [
            Passed::Checkpoint(0),
            Passed::Checkpoint(1),
            Passed::Lap(lap),
        ]
    };
    assert_eq!(passed, [lap(1), lap(2)].concat());
}

#[test]
fn roads_side_by_side_and_hairpins_do_not_overlap() {
    let side = |y: i32, way: i32| {
        String::from_iter((-20..=20).map(move |at| format!("{},{y},5,5\n", at * 5 * way)))
    };
    let text = format!(
        "{}104.2,-4.2,5,5\n106,0,5,5\n104.2,4.2,5,5\n{}-104.2,4.2,5,5\n-106,0,5,5\n-104.2,-4.2,5,5",
        side(-6, 1),
        side(6, -1)
    );
    let track = read("clip.csv", text).unwrap();
    assert!(
        track
            .nodes()
            .iter()
            .all(|node| (fx!(3)..fx!(5.7)).contains(&node.walls[0]) && node.walls[1] == fx!(8))
    );
}

#[test]
fn driving_to_and_fro_over_the_line_or_across_the_infield_makes_no_lap() {
    let track = read("ring.csv", ring()).unwrap();
    let mut progress = Progress::new(&track, fx!(-5));
    for distance in [5, -5, 5, -20, -45, -20, 5] {
        assert_eq!(
            progress.update(&track, track.place(Fx::from(distance), Fx::ZERO)),
            None
        );
    }
    assert!(
        track.is_lost(&progress, v(80.0, 5.0, 0.5))
            && track.is_lost(&progress, v(100.0, 5.0, -4.0))
    );
    let back = track.return_point(&progress);
    assert!(back.distance < progress.distance && surface_under(&track, back.position) == "asphalt");
    assert_near(back.rotation.forward(), Vec3::Y, 0.05);
}

#[test]
fn places_go_by_finishing_time_and_then_by_distance() {
    let track = read("ring.csv", ring()).unwrap();
    let cars = [
        ('a', 10, None),
        ('b', 700, Some(90)),
        ('c', 900, None),
        ('d', 650, Some(80)),
        ('e', 10, None),
    ];
    let order = places(cars, |car| (Progress::new(&track, Fx::from(car.1)), car.2));
    assert_eq!(String::from_iter(order.iter().map(|car| car.0)), "dbcae");
}

#[test]
fn the_safe_speed_is_what_the_grip_allows_on_the_racing_line() {
    let (track, run) = (read("ring.csv", ring()).unwrap(), Run::on_floor());
    let radius = track.line(fx!(50)).length().to_f64();
    let speed = track.safe_speed(fx!(50), &run.assets().tunings[0], &run.assets().space());
    assert_about(speed, (1.3 * 10.0 * radius).sqrt(), 0.5);
}

#[test]
fn a_folder_gives_its_tracks_by_name_and_refuses_twins() {
    let files = Files::default()
        .with("tracks/b.csv", ring())
        .with("Tracks/A.csv", ring());
    let files = files
        .with("tracks/notes.txt", "")
        .with("tracks/old/c.csv", "");
    let all = Track::read_all(&files, "tracks/").unwrap();
    assert_eq!(Vec::from_iter(all.iter().map(|it| it.1.name())), ["A", "b"]);
    let twin = "points = [{ at = [0, 0, 0] }, { at = [90, 0, 0] }, { at = [0, 90, 0] }]";
    let error = Track::read_all(&files.with("tracks/a.toml", twin), "tracks").unwrap_err();
    assert_eq!(
        error.to_string(),
        "tracks/a.toml: Tracks/A.csv is a track of the same name; rename one"
    );
}
