//! Tracks from glTF.

use instep_core::prelude::*;
use instep_physics3d::*;

use crate::sandbox::*;

/// A .glb of one node for each material, from quads in our axes.
fn glb(parts: &[(&str, Vec<Mesh>)]) -> Vec<u8> {
    let (mut data, mut lists) = (Vec::new(), <[Vec<String>; 5]>::default());
    for (at, (material, quads)) in parts.iter().enumerate() {
        let corners = quads.iter().flat_map(|it| {
            it.triangles()
                .as_flattened()
                .iter()
                .map(|&corner| it.vertices()[corner as usize])
        });
        let (start, count) = (data.len(), corners.clone().count());
        data.extend(
            corners
                .flat_map(|it| [it.y, it.z, it.x])
                .flat_map(|it| it.to_f32().to_le_bytes()),
        );
        let entries = [
            format!(r#"{{"mesh":{at}}}"#),
            format!(r#"{{"primitives":[{{"attributes":{{"POSITION":{at}}},"material":{at}}}]}}"#),
            format!(r#"{{"name":"{material}"}}"#),
            format!(
                r#"{{"bufferView":{at},"componentType":5126,"count":{count},"type":"VEC3","min":[-99,-99,-99],"max":[99,99,99]}}"#
            ),
            format!(
                r#"{{"buffer":0,"byteOffset":{start},"byteLength":{}}}"#,
                count * 12
            ),
        ];
        lists
            .iter_mut()
            .zip(entries)
            .for_each(|(list, entry)| list.push(entry));
    }
    let [nodes, meshes, materials, accessors, views] = lists.map(|list| list.join(","));
    let mut json = format!(
        r#"{{"asset":{{"version":"2.0"}},"scenes":[{{"nodes":{:?}}}],"nodes":[{nodes}],"meshes":[{meshes}],
        "materials":[{materials}],"accessors":[{accessors}],"bufferViews":[{views}],"buffers":[{{"byteLength":{}}}]}}"#,
        Vec::from_iter(0..parts.len()),
        data.len()
    );
    json += &" ".repeat(json.len().next_multiple_of(4) - json.len());
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let total = length(28 + json.len() + data.len());
    [
        b"glTF\x02\0\0\0",
        &total[..],
        &length(json.len()),
        b"JSON",
        json.as_bytes(),
        &length(data.len()),
        b"BIN\0",
        &data,
    ]
    .concat()
}

/// `side` four times, turned about the origin.
fn all_round(corner: Vec3, along: Vec3, across: Vec3) -> Vec<Mesh> {
    Vec::from_iter(
        [0, 90, 180, 270]
            .map(heading)
            .map(|turn| quad(turn * corner, turn * along, turn * across)),
    )
}

fn walls(half: f64) -> Vec<Mesh> {
    all_round(v(-half, -half, 0.0), v(2.0 * half, 0.0, 0.0), Vec3::Z)
}

fn lawn() -> Vec<Mesh> {
    vec![quad(v(-40.0, -40.0, 0.0), Vec3::X * 80, Vec3::Y * 80)]
}

/// The road is between the squares of 15 and 25 m from the middle.
#[track_caller]
fn assert_is_the_square(track: &Track, middle: Vec3) {
    assert_about(track.length(), 152.0, 8.0);
    for node in track.nodes() {
        let way = (node.centre - middle).abs();
        assert_about(way.x.max(way.y), 20.0, 2.0);
    }
}

#[test]
fn the_lap_is_found_between_walls_and_not_on_the_lawn_around_them() {
    let model = glb(&[
        ("Ground.001", lawn()),
        ("brick", [walls(15.0), walls(25.0)].concat()),
    ]);
    let track = Track::read(&Files::default().with("yard.glb", model), "yard.glb").unwrap();
    assert_is_the_square(&track, Vec3::ZERO);
    assert_about(
        track.nodes()[0].road[0] + track.nodes()[0].road[1],
        9.7,
        0.5,
    );
    assert_eq!(
        Vec::from_iter(track.terrain().meshes().iter().map(|it| &it.surface)),
        ["brick", "ground", "fence"]
    );
}

#[test]
fn the_lap_is_found_on_what_is_called_road() {
    let road = all_round(v(-25.0, -25.0, 0.01), Vec3::X * 40, Vec3::Y * 10);
    let model = glb(&[("grass", lawn()), ("Road", road)]);
    assert_is_the_square(
        &Track::read(&Files::default().with("park.glb", model), "park.glb").unwrap(),
        Vec3::ZERO,
    );
}

#[test]
fn pieces_are_laid_from_toml_and_are_no_tracks_themselves() {
    let side = vec![quad(v(-12.5, -12.5, 0.0), Vec3::X * 20, Vec3::Y * 5)];
    let piece =
        |turn| format!("{{ model = 'side.glb', at = [100, 0, 2], turn = {turn}, scale = 2 }},");
    let laid = format!("pieces = [{}]", [0, 90, 180, 270].map(piece).concat());
    let files = Files::default().with("tracks/side.glb", glb(&[("stone", side)]));
    let error = Track::read_all(&files, "tracks").unwrap_err().to_string();
    assert!(
        error.starts_with("tracks/side.glb: no closed road"),
        "{error}"
    );
    let all = Track::read_all(&files.with("tracks/laid.toml", laid), "tracks").unwrap();
    assert_eq!((all.len(), all[Handle::FIRST].pieces().len()), (1, 4));
    assert_is_the_square(&all[Handle::FIRST], v(100.0, 0.0, 2.0));
}
