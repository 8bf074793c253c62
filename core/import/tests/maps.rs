//! Maps, from files that are made here.

use std::io::Write;

use base64::Engine;
use flate2::Compression;
use instep_core::{Files, Rect, Vec2, fx};
use instep_import::{Map, MapArt, Property, Shape};

const FLIPPED: u32 = 1 << 31;
const TURNED: u32 = 1 << 29;
const TILES: [u32; 4] = [1, 0, 2 | FLIPPED, 2 | TURNED];
const CSV: &str = "<data encoding='csv'>1,0,\n2147483650,536870914</data>";

fn files(attributes: &str, layers: &str) -> Files {
    let mut image = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(16, 8)
        .write_to(&mut image, image::ImageFormat::Png)
        .unwrap();
    let tileset = "<tileset name='ground' tilewidth='8' tileheight='8' tilecount='2' columns='2'>
        <image source='ground.png' width='16' height='8'/>
        <tile id='1' type='spike'>
            <properties><property name='harm' type='float' value='0.1'/></properties>
            <objectgroup><object id='1' x='0' y='6' width='3' height='2'/></objectgroup>
        </tile></tileset>";
    let template = "<template><object name='door' type='exit' width='4' height='2'>
        <properties><property name='to' value='cave'/><property name='locked' type='bool' value='true'/></properties>
        </object></template>";
    let map = format!(
        "<map version='1.10' orientation='orthogonal' width='2' height='2' tilewidth='8' tileheight='8' {attributes}>
        <tileset firstgid='1' source='../sets/Ground.tsx'/>{layers}</map>"
    );
    (Files::default()
        .with("maps/a.tmx", map)
        .with("sets/ground.tsx", tileset))
    .with("sets/ground.png", image.into_inner())
    .with("maps/door.tx", template)
}

fn layer(data: &str) -> String {
    format!("<layer id='1' name='Walls' width='2' height='2'>{data}</layer>")
}

fn read(layers: &str) -> Result<Map, String> {
    Map::read(&files("", layers), "maps/a.tmx").map_err(|it| it.to_string())
}

fn base64(compression: &str, tiles: &[u32]) -> String {
    let plain = Vec::from_iter(tiles.iter().flat_map(|it| it.to_le_bytes()));
    let mut packed = Vec::new();
    match compression {
        "zlib" => flate2::write::ZlibEncoder::new(&mut packed, Compression::fast())
            .write_all(&plain)
            .unwrap(),
        "gzip" => flate2::write::GzEncoder::new(&mut packed, Compression::fast())
            .write_all(&plain)
            .unwrap(),
        "zstd" => ruzstd::encoding::compress(
            &plain[..],
            &mut packed,
            ruzstd::encoding::CompressionLevel::Fastest,
        ),
        _ => packed = plain,
    }
    let text = base64::prelude::BASE64_STANDARD.encode(packed);
    format!("<data encoding='base64' compression='{compression}'>\n  {text}\n</data>")
}

fn rect(left: i32, bottom: i32, right: i32, top: i32) -> Rect {
    Rect::new(Vec2::from_ints(left, bottom), Vec2::from_ints(right, top))
}

#[test]
fn every_encoding_gives_the_same_map() {
    let expected = read(&layer(CSV)).unwrap();
    let xml = format!(
        "<data>{}</data>",
        TILES.map(|gid| format!("<tile gid='{gid}'/>")).concat()
    );
    for data in ["", "zlib", "gzip", "zstd"]
        .map(|it| base64(it, &TILES))
        .into_iter()
        .chain([xml])
    {
        assert_eq!(read(&layer(&data)).unwrap(), expected, "{data}");
    }
    let chunk = "<data encoding='csv'><chunk x='-3' y='15' width='3' height='2'>0,1,0,0,2147483650,536870914</chunk></data>";
    assert_eq!(
        Map::read(&files("infinite='1'", &layer(chunk)), "maps/a.tmx").unwrap(),
        expected
    );
    let plain = files("", &layer(CSV));
    let text = String::from_utf8(plain.get("maps/a.tmx").unwrap().into())
        .unwrap()
        .replace('\n', "\r\n");
    let utf16 = Vec::from_iter(
        "\u{feff}"
            .encode_utf16()
            .chain(text.encode_utf16())
            .flat_map(u16::to_le_bytes),
    );
    assert_eq!(
        Map::read(&plain.with("maps/a.tmx", utf16), "maps/a.tmx").unwrap(),
        expected
    );
}

#[test]
fn tiles_count_from_the_lower_left_and_their_shapes_flip_with_them() {
    let map = read(&format!("<group offsetx='100'>{}</group>", layer(CSV))).unwrap();
    let walls = map.layer("walls").unwrap();
    assert_eq!(
        [
            walls.get(0, 1).map(|it| it.id),
            walls.get(1, 1).map(|it| it.id)
        ],
        [Some(0), None]
    );
    let [flipped, turned] = [101, 108].map(|x| walls.at(Vec2::from_ints(x, 0)).unwrap());
    assert_eq!(
        (&*flipped.class, &flipped.properties["harm"]),
        ("spike", &Property::Number(fx!(0.1)))
    );
    assert_eq!(flipped.shapes, [Shape::Rect(rect(5, 0, 8, 2))]);
    assert_eq!(turned.shapes, [Shape::Rect(rect(6, 5, 8, 8))]);
    assert!(walls.at(Vec2::new(fx!(99.9), fx!(0))).is_none());
    assert_eq!(
        (
            walls.all().count(),
            walls.within(rect(0, 9, 101, 99)).count()
        ),
        (3, 1)
    );

    let art = MapArt::read(&files("", &layer(CSV)), "maps/a.tmx").unwrap();
    let top_lefts = Vec::from_iter(
        art.layers[0]
            .quads
            .iter()
            .map(|it| it.corners[..2].concat()),
    );
    assert_eq!(
        top_lefts,
        [
            [0.0, 16.0, 8.0, 16.0],
            [8.0, 8.0, 0.0, 8.0],
            [8.0, 8.0, 8.0, 0.0]
        ]
    );
}

#[test]
fn objects_take_their_templates_tiles_and_rotations() {
    let map = read(
        "<objectgroup name='things'>
        <object id='1' template='door.tx' x='2' y='4' rotation='90'>
            <properties><property name='to' value='roof'/></properties></object>
        <object id='2' gid='2' x='8' y='16' width='8' height='4'/>
        <object id='3' name='Start' x='1.5' y='6'><point/></object>
        <object id='4' x='1' y='1'><polygon points='0,0 4,0 0,3'/></object>
        </objectgroup>",
    );
    let map = map.unwrap();
    let [door, spike, start] =
        ["exit", "spike", "start"].map(|kind| map.objects(kind).next().unwrap());
    assert_eq!(door.shape, Shape::Rect(rect(0, 8, 2, 12)));
    assert!(
        door.properties
            .values()
            .eq(&[Property::Bool(true), Property::Text("roof".into())])
    );
    assert_eq!(spike.shape, Shape::Rect(rect(8, 0, 16, 4)));
    assert_eq!(start.at, Vec2::new(fx!(1.5), fx!(10)));
    let corners = [(1, 15), (5, 15), (1, 12)].map(|(x, y)| Vec2::from_ints(x, y));
    assert_eq!(map.objects[3].shape, Shape::Polygon(corners.into()));
}

#[test]
fn a_mistake_is_named_with_its_file() {
    for (layers, cause) in [
        (
            layer("<data encoding='csv'>1,2,1</data>"),
            "maps/a.tmx, line 2: this layer does not have the 4 tiles",
        ),
        (
            layer(&base64("zlib", &[0; 1 << 16])),
            "does not have the 4 tiles",
        ),
        (
            layer("<data encoding='csv'>1,2,1,9</data>"),
            "the tileset `ground` has no tile 8",
        ),
        (
            layer(CSV).replace("'2'", "'99999'"),
            "at most 4194304 cells",
        ),
        ("<group>".repeat(99), "nest at most 32 deep"),
        (
            "<objectgroup><object template='gate.tx'/></objectgroup>".into(),
            "maps/gate.tx: there is no such asset",
        ),
        (
            "<objectgroup><object x='1e30'/></objectgroup>".into(),
            "1e30 is not a number within",
        ),
    ] {
        let error = read(&layers).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let looped = files(
        "",
        "<objectgroup><object template='door.tx'/></objectgroup>",
    );
    let looped = looped.with(
        "maps/door.tx",
        "<template><object template='./door.tx'/></template>",
    );
    assert_eq!(
        Map::read(&looped, "maps/a.tmx").unwrap_err().to_string(),
        "maps/door.tx: it refers to itself"
    );
}

#[test]
fn a_damaged_file_is_read_or_named_and_never_panics() {
    let objects = "<objectgroup><object template='door.tx' x='1' rotation='9'/><object gid='2' width='8' height='8'/></objectgroup>";
    let (mut chance, files) = (
        fastrand::Rng::with_seed(1),
        files("", &(layer(CSV) + objects)),
    );
    let mut refused = 0;
    for path in ["maps/a.tmx", "sets/ground.tsx", "maps/door.tx"].repeat(700) {
        let mut bytes = files.get(path).unwrap().into_owned();
        let at = chance.usize(..bytes.len());
        let slip = chance
            .choice(["", "0", "-", "999999999", "<", "'", "</data>"])
            .unwrap();
        bytes.splice(at..at + chance.usize(..2), slip.bytes());
        let files = files.clone().with(path, bytes);
        refused += usize::from(
            Map::read(&files, "maps/a.tmx").is_err() | MapArt::read(&files, "maps/a.tmx").is_err(),
        );
    }
    assert!(refused > 500);
}
