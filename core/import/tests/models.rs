//! glTF files, written here as exporters write them.

use std::io::Cursor;

use base64::Engine;
use instep_core::{Files, Vec3, fx};
use instep_import::{Model, ModelArt, Wrap};
use serde_json::{Value, json};

/// A floor of 2 by 1 as two triangles that share no vertex, with one corner a little off, and
/// then two triangles with no area.
const CORNERS: [[f32; 3]; 9] = [
    [0.0, 0.0, 0.0],
    [0.0, 0.0, 2.0],
    [1.0, 0.0, 2.0],
    [0.0, 0.0, 0.0],
    [1.0002, 0.0, 2.0],
    [1.0, 0.0, 0.0],
    [5.0, 0.0, 0.0],
    [6.0, 0.0, 0.0],
    [7.0, 0.0, 0.0],
];
const INDICES: [u8; 12] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 0, 3, 1];

fn buffer() -> Vec<u8> {
    let corners = CORNERS
        .as_flattened()
        .iter()
        .flat_map(|it| it.to_le_bytes());
    corners.chain(INDICES).collect()
}

/// The texture's coordinates are the positions' first two numbers.
fn document() -> Value {
    json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }, { "name": "empty" }],
        "nodes": [{ "name": "floor", "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0, "TEXCOORD_0": 2 }, "indices": 1, "material": 0 }] }],
        "materials": [{ "name": "dirt", "pbrMetallicRoughness": { "baseColorTexture": { "index": 0 } } }],
        "textures": [{ "source": 0, "sampler": 0 }],
        "samplers": [{ "magFilter": 9728, "wrapT": 33071 }],
        "images": [{ "uri": "../Textures/red%20dirt.png" }],
        "accessors": [
            { "bufferView": 0, "componentType": 5126, "count": 9, "type": "VEC3" },
            { "bufferView": 1, "componentType": 5121, "count": 12, "type": "SCALAR" },
            { "bufferView": 0, "componentType": 5126, "count": 9, "type": "VEC2" },
        ],
        "bufferViews": [
            { "buffer": 0, "byteLength": 108, "byteStride": 12 },
            { "buffer": 0, "byteOffset": 108, "byteLength": 12 },
        ],
        "buffers": [{ "byteLength": 120, "uri": "floor.bin" }],
    })
}

fn image(format: image::ImageOutputFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    let red = image::RgbImage::from_pixel(3, 2, image::Rgb([255, 0, 0]));
    red.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn data(bytes: &[u8]) -> Value {
    let text = base64::engine::general_purpose::STANDARD.encode(bytes);
    format!("data:application/octet-stream;base64,{text}").into()
}

fn glb(mut document: Value) -> Vec<u8> {
    document["buffers"] = json!([{ "byteLength": 120 }]);
    let json = document.to_string();
    let json = format!("{json:0$}", json.len().next_multiple_of(4));
    let length = |bytes: usize| (bytes as u32).to_le_bytes();
    let head = [
        *b"glTF",
        length(2),
        length(148 + json.len()),
        length(json.len()),
        *b"JSON",
    ];
    [
        head.as_flattened(),
        json.as_bytes(),
        &length(120),
        b"BIN\0",
        &buffer(),
    ]
    .concat()
}

const PATH: &str = "models/floor.gltf";

fn files(model: impl Into<Vec<u8>>) -> Files {
    (Files::default()
        .with(PATH, model)
        .with("models/floor.bin", buffer()))
    .with(
        "textures/red dirt.png",
        image(image::ImageOutputFormat::Png),
    )
}

fn edited(edit: impl FnOnce(&mut Value)) -> Files {
    let mut document = document();
    edit(&mut document);
    files(document.to_string())
}

fn model(edit: impl FnOnce(&mut Value)) -> Model {
    Model::read(&edited(edit), PATH).unwrap()
}

fn faces_up(model: &Model) -> bool {
    let corners = |it: &[u32; 3]| it.map(|index| model.vertices[index as usize]);
    (model.triangles.iter().map(corners))
        .all(|[a, b, c]| (b - a).cross(c - a).normalize_or_zero() == Vec3::Z)
}

#[test]
fn corners_are_welded_and_flat_triangles_dropped_in_our_axes() {
    let floor = model(|_| {});
    let corners = [(0, 0), (2, 0), (2, 1), (0, 1)].map(|(x, y)| Vec3::from_ints(x, y, 0));
    assert_eq!(floor.vertices, corners);
    assert_eq!(floor.triangles, [[0, 1, 2], [0, 2, 3]]);
    let part = &floor.parts[0];
    assert_eq!(
        (&*part.name, &*part.material, part.triangles()),
        ("floor", "dirt", 0..2)
    );
    assert_eq!(floor.bounds(), [corners[0], corners[2]]);
}

#[test]
fn every_way_to_save_it_gives_the_same_model() {
    let floor = model(|_| {});
    assert_eq!(model(|it| it["buffers"][0]["uri"] = data(&buffer())), floor);
    assert_eq!(model(|it| it["scenes"] = json!([])), floor);
    assert_eq!(
        model(|it| it["images"][0]["uri"] = "lost.png".into()),
        floor
    );
    let typed = format!("\u{feff}{:#}", document()).replace('\n', "\r\n");
    for bytes in [glb(document()), typed.into_bytes()] {
        assert_eq!(Model::read(&files(bytes), PATH).unwrap(), floor);
    }
}

#[test]
fn nodes_inherit_transforms_and_a_mirror_keeps_the_outside_out() {
    let model = model(|it| {
        it["nodes"] = json!([
            { "name": "Gate", "translation": [0, 3, 10], "rotation": [0, 0.707, 0, 0.707], "scale": [2, 2, 2], "children": [1, 2] },
            { "mesh": 0 },
            { "mesh": 0, "matrix": [-1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1] },
        ]);
    });
    assert_eq!(
        model.bounds(),
        [Vec3::from_ints(8, 0, 3), Vec3::from_ints(12, 4, 3)]
    );
    assert_eq!((model.vertices.len(), model.triangles.len()), (6, 4));
    assert!(faces_up(&model));
    let gate = model.node("gate").unwrap();
    assert_eq!(gate.position, Vec3::from_ints(10, 0, 3));
    assert!(gate.rotation.forward().is_within(Vec3::Y, fx!(0.000001)));
}

#[test]
fn strips_fans_and_sparse_accessors_are_read_and_lines_passed_over() {
    let with_mode = |mode: u8, order: &[u8]| {
        model(|it| {
            it["buffers"][0]["uri"] = data(&[&buffer()[..108], order, &[0; 8]].concat());
            it["accessors"][1]["count"] = 4.into();
            it["meshes"][0]["primitives"][0]["mode"] = mode.into();
        })
    };
    for model in [with_mode(5, &[0, 1, 5, 2]), with_mode(6, &[0, 1, 2, 5])] {
        assert!(model.triangles.len() == 2 && faces_up(&model));
    }
    assert_eq!(with_mode(1, &[0, 1, 2, 5]).parts, []);
    // Vertex 5 takes the value of vertex 8.
    let stretched = model(|it| {
        it["accessors"][0]["sparse"] = json!({
            "count": 1,
            "indices": { "bufferView": 1, "byteOffset": 5, "componentType": 5121 },
            "values": { "bufferView": 0, "byteOffset": 96 },
        });
    });
    assert_eq!(stretched.vertices[3], Vec3::from_ints(0, 7, 0));
}

#[test]
fn the_view_gets_textures_normals_and_transformed_coordinates() {
    let files = edited(|it| {
        let surface = &mut it["materials"][0]["pbrMetallicRoughness"];
        surface["baseColorFactor"] = json!([0.216, 0, 1, 1]);
        surface["baseColorTexture"]["extensions"] = json!({ "KHR_texture_transform": { "offset": [0.5, 0], "scale": [2, 2], "rotation": std::f32::consts::FRAC_PI_2 } });
    });
    let art = ModelArt::read(&files, PATH).unwrap();
    let (part, texture) = (&art.parts[0], &art.textures[0]);
    assert_eq!(
        (texture.pixels.size, &texture.pixels.rgba[..4]),
        ([3, 2], &[255, 0, 0, 255][..])
    );
    assert_eq!(
        (texture.is_smooth, texture.wrap),
        (false, [Wrap::Repeat, Wrap::Clamp])
    );
    assert_eq!(
        part.material.color.map(|it| (it * 255.0).round()),
        [128.0, 0.0, 255.0, 255.0]
    );
    let corner = part.vertices[2];
    assert_eq!(
        (corner.position, corner.normal),
        ([2.0, 1.0, 0.0], [0.0, 0.0, 1.0])
    );
    assert_eq!(corner.uv.map(|it| (it * 100.0).round()), [50.0, -200.0]);

    let jpeg =
        edited(|it| it["images"][0]["uri"] = data(&image(image::ImageOutputFormat::Jpeg(90))));
    assert!(ModelArt::read(&jpeg, PATH).unwrap().textures[0].pixels.rgba[0] > 250);
}

#[test]
fn a_mistake_is_named() {
    let cases = [
        ("/asset/version", json!("1.0"), "this is glTF 1.0"),
        (
            "/buffers/0/uri",
            json!("flor.bin"),
            "did you mean models/floor.bin?",
        ),
        (
            "/buffers/0/uri",
            json!("C:/art/floor.bin"),
            "with relative paths",
        ),
        (
            "/images/0/uri",
            json!("floor.bin"),
            "image floor.bin: this is not a whole PNG or JPEG",
        ),
        ("/nodes/0", json!({ "children": [0] }), "inside itself"),
        ("/nodes/0", json!({ "mesh": 4 }), "refers to mesh 4"),
        (
            "/nodes/0",
            json!({ "mesh": 0, "name": "sun", "scale": [1, 1, 9e5] }),
            "node `sun` has a place",
        ),
        ("/accessors/0/count", json!(10), "too short for 10"),
        (
            "/accessors/0/count",
            json!(1_u64 << 60),
            "more than the limit",
        ),
        ("/accessors/0/count", json!(8), "has vertex 8, of 8"),
        ("/accessors/0/type", json!("VEC2"), "where 3 belong"),
        ("/accessors/2/count", json!(0), "0 elements for 9 vertices"),
        ("/bufferViews/1/byteOffset", json!(u64::MAX), "past the end"),
    ];
    let error = |files: Files| ModelArt::read(&files, PATH).err().unwrap().to_string();
    for (pointer, value, expected) in cases {
        let error = error(edited(|it| *it.pointer_mut(pointer).unwrap() = value));
        assert!(error.contains(expected), "{pointer}: {error}");
    }
    let draco = edited(|it| it["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]));
    assert!(error(draco).contains("does not read KHR_draco_mesh_compression"));
    assert!(error(files("")).starts_with("models/floor.gltf: this is not a whole glTF 2 file"));
}

#[test]
fn no_damage_makes_it_panic() {
    let (whole, mut random) = (glb(document()), fastrand::Rng::with_seed(1));
    let (files, mut read) = (files(""), 0);
    for round in 0..1500 {
        let mut bytes = whole.clone();
        let digits = (0..bytes.len()).filter(|&at| bytes[at].is_ascii_digit());
        let digit = random.choice(Vec::from_iter(digits)).unwrap();
        match round % 4 {
            0 => bytes.truncate(random.usize(..whole.len())),
            1 => bytes[random.usize(..whole.len())] = random.u8(..),
            _ => bytes[digit] = random.u8(b'0'..=b'9'),
        }
        let files = files.clone().with(PATH, bytes);
        read +=
            usize::from(Model::read(&files, PATH).is_ok() & ModelArt::read(&files, PATH).is_ok());
    }
    assert!((100..1000).contains(&read), "{read}");
}
