//! Sprites, from files that are made here.

use std::io::{Cursor, Write};

use instep_core::{Files, Rect, Vec2};
use instep_import::{Sprite, SpriteArt};

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|it| it.to_le_bytes()).collect()
}

fn chunk(kind: u16, data: &[u8]) -> Vec<u8> {
    [&words(&[data.len() as u16 + 6, 0, kind]), data].concat()
}

fn layer(flags: u16, is_group: bool, level: u16) -> Vec<u8> {
    chunk(
        0x2004,
        &words(&[flags, is_group.into(), level, 0, 0, 0, 255, 0, 0]),
    )
}

fn cel(layer: u16, x: u16, opacity: u8, z: i16, color: [u8; 4]) -> Vec<u8> {
    let mut packed = flate2::write::ZlibEncoder::new(Vec::new(), flate2::Compression::fast());
    packed.write_all(&color).unwrap();
    let parts = [
        words(&[layer, x, 0]),
        vec![opacity],
        words(&[2, z as u16]),
        vec![0; 5],
        words(&[1, 1]),
    ];
    chunk(0x2005, &[parts.concat(), packed.finish().unwrap()].concat())
}

/// One frame of 4 by 1.
fn aseprite(chunks: &[Vec<u8>]) -> Vec<u8> {
    let frame = [
        words(&[
            chunks.concat().len() as u16 + 16,
            0,
            0xf1fa,
            chunks.len() as u16,
            100,
            0,
            0,
            0,
        ]),
        chunks.concat(),
    ];
    let mut header = words(&[frame.concat().len() as u16 + 128, 0, 0xa5e0, 1, 4, 1, 32, 1]);
    header.resize(128, 0);
    [header, frame.concat()].concat()
}

fn layered() -> Vec<u8> {
    let tag = chunk(
        0x2018,
        &words(&[1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0])[..29],
    );
    let slice = chunk(
        0x2022,
        &words(&[1, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 1, 0]),
    );
    let layers = [
        layer(1, false, 0),
        layer(1, false, 0),
        layer(0, true, 0),
        layer(1, false, 1),
        layer(65, false, 0),
        layer(1, false, 0),
    ];
    let cels = [
        cel(0, 0, 255, 2, RED),
        cel(1, 0, 255, 0, BLUE),
        cel(3, 1, 255, 0, RED),
        cel(4, 2, 255, 0, RED),
        cel(5, 3, 100, 0, BLUE),
    ];
    aseprite(&[&layers[..], &cels, &[tag, slice]].concat())
}

#[test]
fn a_frame_is_what_aseprite_shows() {
    let art = SpriteArt::read(&Files::default().with("a.ASE", layered()), "a.ase").unwrap();
    // A cel raised by its z-index, a hidden group, a reference layer, a cel's own opacity.
    assert_eq!(
        art.frames[0].rgba,
        [RED, [0; 4], [0; 4], [0, 0, 255, 100]].concat()
    );
}

fn png(width: u32, pixels: &[[u8; 4]]) -> Vec<u8> {
    let image =
        image::RgbaImage::from_raw(width, pixels.len() as u32 / width, pixels.concat()).unwrap();
    let mut file = Cursor::new(Vec::new());
    image.write_to(&mut file, image::ImageFormat::Png).unwrap();
    file.into_inner()
}

/// Three frames of 4 by 2, each trimmed to one pixel, in a hash whose keys are out of order.
fn sheet(tag: &str) -> Files {
    let frame = |(name, x, duration)| {
        format!(
            r#""{name}": {{ "frame": {{"x":{x},"y":0,"w":1,"h":1}}, "spriteSourceSize": {{"x":3,"y":1,"w":1,"h":1}},
            "sourceSize": {{"w":4,"h":2}}, "duration": {duration} }}"#
        )
    };
    let frames = [("9", 0, 50), ("10", 1, 1), ("11", 0, 33)]
        .map(frame)
        .join(",");
    let json = format!(
        r#"{{ "frames": {{ {frames} }}, "meta": {{ "image": "C:\\art\\Sheet.png",
        "frameTags": [{{ "name": "Low kick", "from": 0, "to": 2, {tag} }}],
        "slices": [
            {{ "name": "Hit 2", "keys": [{{ "frame": 1, "bounds": {{"x":3,"y":0,"w":2,"h":1}} }}, {{ "frame": 2, "bounds": {{"x":0,"y":0,"w":0,"h":0}} }}] }},
            {{ "name": "origin", "keys": [{{ "frame": 0, "bounds": {{"x":0,"y":0,"w":4,"h":2}}, "pivot": {{"x":1,"y":2}} }}] }}
        ] }} }}"#
    );
    Files::default()
        .with("art/a.json", json)
        .with("art/sheet.png", png(2, &[RED, BLUE]))
}

#[test]
fn a_tag_plays_in_its_direction_and_in_whole_ticks() {
    for (tag, frames) in [
        (r#""direction": "forward""#, "000122000122"),
        (r#""direction": "reverse", "repeat": "1""#, "221000000000"),
        (r#""direction": "pingpong""#, "000122100012"),
        (
            r#""direction": "pingpong_reverse", "repeat": "2""#,
            "221000122222",
        ),
    ] {
        let sprite = Sprite::read(&sheet(tag), "art/a.json").unwrap();
        let animation = sprite.animation("low_kick", 60).unwrap();
        assert_eq!(
            String::from_iter((0..12).map(|tick| animation.at(tick).frame.to_string())),
            frames
        );
        assert!(
            sprite
                .animation("lowkik", 60)
                .unwrap_err()
                .to_string()
                .contains("did you mean `Low kick`")
        );
    }
}

#[test]
fn boxes_follow_their_keys_and_pixels_are_none_of_the_rules_business() {
    let files = sheet(r#""direction": "forward""#);
    let animation = |files: &Files| {
        Sprite::read(files, "art/a.json")
            .unwrap()
            .animation("", 60)
            .unwrap()
    };
    let hit = Rect::new(Vec2::from_ints(2, 1), Vec2::from_ints(4, 2));
    assert_eq!(
        [0, 3, 4].map(|tick| animation(&files).at(tick).boxes("hit").to_vec()),
        [vec![], vec![hit], vec![]]
    );
    assert_eq!(
        SpriteArt::read(&files, "art/a.json").unwrap().frames[1].rgba[24..],
        [[0; 4], BLUE].concat()
    );
    let skin = files.clone().with("art/sheet.png", png(1, &[RED]));
    assert_eq!(animation(&files), animation(&skin));
    let error = SpriteArt::read(&skin, "art/a.json")
        .err()
        .unwrap()
        .to_string();
    assert_eq!(
        error,
        "art/a.json: frame 1 does not lie within art/Sheet.png; export both again"
    );
}

#[test]
fn a_huge_sprite_is_refused_by_its_header() {
    let mut huge = layered();
    huge[8..12].fill(255);
    for (path, bytes) in [("a.ase", huge), ("a.png", png(9000, &[RED; 9000]))] {
        let error = Sprite::read(&Files::default().with(path, bytes), path).unwrap_err();
        assert!(error.to_string().contains("1 to 8192 pixels"), "{error}");
    }
}

#[test]
fn a_damaged_file_is_read_or_named_and_never_panics() {
    let (mut chance, files) = (
        fastrand::Rng::with_seed(1),
        sheet(r#""direction": "pingpong""#).with("a.ase", layered()),
    );
    let mut refused = 0;
    for path in ["a.ase", "art/a.json", "art/sheet.png"].repeat(1500) {
        let mut bytes = files.get(path).unwrap().into_owned();
        let at = chance.usize(..bytes.len());
        match chance.u8(..8) {
            0 => bytes.truncate(at),
            _ => bytes[at] = chance.choice([0, 1, 6, 31, b'9']).unwrap(),
        }
        match SpriteArt::read(&files.clone().with(path, bytes), path) {
            Ok(art) => art
                .sprite
                .tags()
                .for_each(|tag| _ = art.sprite.animation(tag, 60).map(|it| it.at(9).frame)),
            Err(error) => refused += usize::from(!error.file().is_empty()),
        }
    }
    assert!(refused > 1000);
}
