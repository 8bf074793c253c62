//! Drawing from the game's files. Each is read when it is first drawn, and again after a change.

mod font;
mod map;
#[cfg(feature = "models")]
pub mod scene;
mod sprite;

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::mem::ManuallyDrop;
use std::rc::Rc;

pub use font::render_line;
use instep_core::{AssetError, Files};
use instep_import::Pixels;
use macroquad::texture::{FilterMode, Texture2D};
pub use map::{MapImage, map};
pub use sprite::{SpriteImage, sprite};

use crate::files::{complain, files};
use crate::{Color, Mesh, Point, Vertex, draw_mesh};

/// What macroquad takes in one draw call.
const MOST_QUADS: usize = 800;

thread_local! {
    /// How often the files have changed.
    static GENERATION: Cell<u32> = const { Cell::new(0) };
}

pub fn generation() -> u32 {
    GENERATION.get()
}

pub fn forget() {
    GENERATION.set(GENERATION.get() + 1);
}

/// What was made of files, by name. It is never dropped, as the window's context is gone before its
/// thread is.
struct Cache<T>(ManuallyDrop<RefCell<HashMap<String, Entry<T>>>>);

struct Entry<T> {
    generation: u32,
    last_good: Option<Rc<T>>,
}

impl<T> Cache<T> {
    fn new() -> Self {
        Self(ManuallyDrop::default())
    }

    fn get(&self, name: &str, make: impl FnOnce(&Files) -> Result<T, AssetError>) -> Option<Rc<T>> {
        let generation = GENERATION.get();
        let earlier = match self.0.borrow().get(name) {
            Some(entry) if entry.generation == generation => return entry.last_good.clone(),
            entry => entry.and_then(|it| it.last_good.clone()),
        };
        let last_good = make(&files())
            .map_err(complain)
            .ok()
            .map(Rc::new)
            .or(earlier);
        let entry = Entry {
            generation,
            last_good: last_good.clone(),
        };
        self.0.borrow_mut().insert(name.to_owned(), entry);
        last_good
    }
}

fn texture(pixels: &Pixels, is_smooth: bool) -> Texture2D {
    let [width, height] = pixels.size.map(|side| side as u16);
    let texture = Texture2D::from_rgba8(width, height, &pixels.rgba);
    texture.set_filter(if is_smooth {
        FilterMode::Linear
    } else {
        FilterMode::Nearest
    });
    texture
}

/// Draws pieces of one texture. Each has its corners, clockwise from the top left of the piece, and its
/// left, top, width and height in pixels, of which `inset` is left out all round.
fn draw_quads(texture: &Texture2D, color: Color, inset: f32, quads: &[([Point; 4], [f32; 4])]) {
    let size = texture.size();
    for quads in quads.chunks(MOST_QUADS) {
        let vertices = quads
            .iter()
            .flat_map(|&(corners, [left, top, width, height])| {
                let (right, bottom) = (left + width - inset, top + height - inset);
                let (left, top) = (left + inset, top + inset);
                let places = [(left, top), (right, top), (right, bottom), (left, bottom)];
                (corners.into_iter().zip(places)).map(move |(at, (u, v))| {
                    Vertex::new(at.x, at.y, 0.0, u / size.x, v / size.y, color)
                })
            });
        let indices =
            (0..quads.len() as u16).flat_map(|quad| [0, 1, 2, 0, 2, 3].map(|it| 4 * quad + it));
        draw_mesh(&Mesh {
            vertices: vertices.collect(),
            indices: indices.collect(),
            texture: Some(texture.clone()),
        });
    }
}

#[test]
fn a_broken_file_keeps_the_last_good_one_and_says_why() {
    let (cache, reads) = (Cache::new(), Cell::new(0));
    let speed = || {
        let read = |files: &Files| {
            reads.set(reads.get() + 1);
            files.parse::<std::collections::BTreeMap<String, u8>>("a.toml")
        };
        cache.get("a", read).map(|it| it["speed"])
    };
    for (text, expected, troubles) in [("speed = 1", 1, 0), ("speed = ", 1, 1), ("speed = 3", 3, 0)]
    {
        crate::files::use_files(Files::default().with("a.toml", text));
        assert_eq!([speed(), speed()], [Some(expected); 2]);
        assert_eq!(crate::files::troubles().len(), troubles);
    }
    assert_eq!(reads.get(), 3);
}
