//! The road that the cars feel, with its paint, and the banks and bridges that carry it.

use instep::physics3d::Track;
use instep::view::*;

use super::course::{Course, SIDES, Section};
use super::land::{Land, noise};
use super::theme::{AMBER, CHALK, FLAME, INK, Theme, shaded};

/// How far paint lies above the road.
pub const PAINT: f32 = 0.03;
/// That of a wall, on whose back a bank begins.
const THICKNESS: f32 = 0.4;
/// A road this far above another is a bridge.
const HEADROOM: f32 = 4.0;

pub fn build(track: &Track, course: &Course, land: &Land, theme: &Theme) -> Geometry {
    let (mut road, mut surfaces) = (Geometry::default(), vec![""; course.sections.len()]);
    for mesh in track
        .terrain()
        .meshes()
        .iter()
        .filter(|mesh| mesh.surface != "fence")
    {
        for triangle in mesh.triangles() {
            let corners = triangle.map(|corner| mesh.vertices()[corner as usize].point());
            let middle = corners.iter().sum::<Vec3>() / 3.0;
            let (stretch, name) = (course.stretch(middle), mesh.surface.as_str());
            let striped = |colors: [Color; 2], length: usize| colors[stretch / length % 2];
            let color = match name {
                "wall" => striped([theme.accent, CHALK], 4),
                "kerb" => striped([CHALK, Color::from_hex(0xe23d35)], 1),
                "boost" => striped([AMBER, FLAME], 1),
                "grass" | "sand" => shaded(theme.surface(name), [1.0, 0.95][stretch / 4 % 2]),
                _ => shaded(
                    theme.surface(name),
                    0.96 + 0.08 * noise(course.at(stretch).centre.truncate(), 9.0),
                ),
            };
            road.face(&corners, color);
            let section = course.at(stretch);
            let offset = (middle - section.centre).dot(section.left);
            if (section.road[1]..section.road[0]).contains(&offset) && surfaces[stretch] != "boost"
            {
                surfaces[stretch] = name;
            }
        }
    }
    for (index, surface) in surfaces.into_iter().enumerate() {
        let ends = [course.at(index), course.at(index + 1)];
        paint(&mut road, ends, surface, theme);
        carry(&mut road, ends, course, land, theme);
    }
    road
}

/// A band along the road, around the offset that `middle` gives.
fn stripe(
    road: &mut Geometry,
    ends: [&Section; 2],
    middle: impl Fn(&Section) -> f32,
    width: f32,
    color: Color,
) {
    let corner = |end: usize, side: f32| {
        ends[end].place(middle(ends[end]) + side * width / 2.0) + Vec3::Z * PAINT
    };
    road.face(
        &[
            corner(0, -1.0),
            corner(1, -1.0),
            corner(1, 1.0),
            corner(0, 1.0),
        ],
        color,
    );
}

/// Lines at the edges, and the tracks of many tyres along the racing line.
fn paint(road: &mut Geometry, ends: [&Section; 2], surface: &str, theme: &Theme) {
    for (side, sign) in SIDES.into_iter().enumerate() {
        if surface == "asphalt" {
            stripe(road, ends, |it| it.road[side] - sign * 0.3, 0.2, CHALK);
        }
        if surface != "boost" {
            let worn = shaded(
                theme.surface(surface),
                0.93 - (ends[0].bend.abs() * 4.0).min(0.08),
            );
            stripe(road, ends, |it| it.line + sign * 0.85, 0.55, worn);
        }
    }
}

/// Banks down to the land, or a deck where another road passes under.
fn carry(road: &mut Geometry, ends: [&Section; 2], course: &Course, land: &Land, theme: &Theme) {
    let is_over_road = |at: Vec3, margin| course.passes_below(at - Vec3::Z * HEADROOM, margin);
    let is_bridge = |it: &Section| {
        [it.behind(0, 0.0), it.centre, it.behind(1, 0.0)]
            .iter()
            .any(|&at| is_over_road(at, 3.0))
    };
    let outline = |it: &Section, is_deck: bool| {
        let tops = [0, 1].map(|side| it.behind(side, THICKNESS) - Vec3::Z * 0.1);
        let feet = [0, 1].map(|side| {
            let drop = (tops[side].z - land.under(tops[side].truncate()).z).max(0.0) + 1.5;
            let foot = it.behind(side, THICKNESS + drop * 0.8) - Vec3::Z * drop;
            match is_deck {
                true => tops[side] - Vec3::Z * 1.2,
                false if course.is_clear(foot.truncate(), 0.0) => foot,
                false => tops[side] - Vec3::Z * drop,
            }
        });
        [tops[0], tops[1], feet[1], feet[0]]
    };
    let [begins, goes_on] = ends.map(is_bridge);
    let is_deck = begins && goes_on;
    let [from, to] = ends.map(|end| outline(end, is_deck));
    let bank = if is_deck {
        LIGHTGRAY
    } else {
        mix_colors(theme.ground[0], theme.rock, 0.55)
    };
    for at in 1..4 {
        let next = (at + 1) % 4;
        road.face(&[from[at], from[next], to[next], to[at]], bank);
    }
    match (begins, goes_on) {
        (false, true) => road.face(&to, LIGHTGRAY),
        (true, false) => road.face(&[from[3], from[2], from[1], from[0]], LIGHTGRAY),
        _ => {}
    }
}

/// The chequered line and the boxes of the grid.
pub fn start(road: &mut Geometry, track: &Track) {
    let mut patch = |spot: &instep::physics3d::Spot, middle: Point, half: Point, color| {
        let (origin, turn) = (
            spot.position.point(),
            Quat::from_array(spot.rotation.to_f32()),
        );
        let corners = [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)];
        road.face(
            &corners
                .map(|(x, y)| origin + turn * (middle + half * point(x, y)).extend(2.0 * PAINT)),
            color,
        );
    };
    let (line, [left, right]) = (track.spot(Fx::ZERO, Fx::ZERO), track.nodes()[0].road);
    let squares = (left + right).to_int();
    for (row, column) in (0..3).flat_map(|row| (0..squares).map(move |column| (row, column))) {
        let middle = point(row as f32 - 1.0, column as f32 - (squares - 1) as f32 / 2.0);
        patch(
            &line,
            middle,
            Point::splat(0.5),
            [CHALK, INK][(row + column) as usize % 2],
        );
    }
    for spot in (0..12).map(|place| track.grid(place)) {
        patch(&spot, point(2.5, 0.0), point(0.08, 1.3), CHALK);
        for side in SIDES {
            patch(&spot, point(2.0, side * 1.3), point(0.58, 0.08), CHALK);
        }
    }
}
