//! A circuit, from a centre line or from a model.
//!
//! | Module | Holds |
//! |---|---|
//! | `plan` | what a track is made from, and all of it that is state |
//! | `csv`, `toml`, `model` | the files that give a plan |
//! | `survey` | finding the lap in a bare model |
//! | `layout` | a plan's cross-sections: bridges, walls and jumps |
//! | `line` | the racing line, and how fast it can be driven |
//! | `meshes` | the road, verges, walls and fences |
//! | `progress` | the distance along the lap, checkpoints and places |

mod csv;
mod layout;
mod line;
mod meshes;
#[cfg(feature = "models")]
mod model;
mod plan;
mod progress;
#[cfg(feature = "models")]
mod survey;
mod toml;

use std::fmt;
use std::sync::Arc;

use instep_core::state::DecodeError;
use instep_core::{AssetError, Catalog, Files, Fx, Quat, Vec3, fx};

pub use self::plan::Piece;
use self::plan::Plan;
pub use self::progress::{Passed, Progress, places};
use crate::{Layers, Ray, Terrain};

const EXTENSIONS: [&str; 4] = ["csv", "toml", "glb", "gltf"];
/// From the line to the first place on the grid, and from each place to the next.
const GRID_SPACING: Fx = fx!(5);

/// A closed circuit, to keep in a game's assets. Clones share it.
///
/// Its state is only what its file says, from which the rest is built again, so a replay that
/// carries it stays small. A *distance* is in metres from the start line, and may be of any lap.
#[doc(alias("circuit", "course"))]
#[derive(Clone)]
pub struct Track(Arc<Built>);

struct Built {
    plan: Plan,
    nodes: Vec<Node>,
    /// From one node to the next.
    spacing: Fx,
    terrain: Terrain,
}

crate::state_as!(Track, plan: Plan, |plan| {
    Track::build(plan).map_err(|_| DecodeError::invalid("a track that cannot be built"))
});

/// A cross-section of a [`Track`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Node {
    /// Where the centre line is.
    pub centre: Vec3,
    /// Along the lap.
    pub forward: Vec3,
    /// Across the road, as it is banked.
    pub left: Vec3,
    /// Out of the road.
    pub up: Vec3,
    /// From the centre to the left and the right edge of the road.
    pub road: [Fx; 2],
    /// From the centre to the left and the right wall.
    pub walls: [Fx; 2],
    /// How far left of the centre the racing line is.
    pub line: Fx,
    /// One over that line's radius; positive in a bend to the left.
    pub bend: Fx,
    /// The same over a hill, leaving out jumps.
    crest: Fx,
    /// The road's place in the terrain.
    mesh: u32,
}

/// A place on the ground to put a car.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Spot {
    /// Under its middle.
    pub position: Vec3,
    /// Facing along the lap.
    pub rotation: Quat,
    /// From the start line.
    pub distance: Fx,
}

impl Track {
    /// The layer of the unseen fences above the walls, which a camera's ray should leave out.
    pub const FENCE: Layers = Layers::only(15);

    /// Reads a centre line with widths (`.csv`), a description (`.toml`), or with the feature
    /// `models` a model (`.glb`, `.gltf`).
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let (name, extension) = name_and_extension(path);
        let plan = match &*extension {
            "csv" => csv::read(path, &files.get(path)?)?,
            "toml" => toml::read(files, path)?,
            "glb" | "gltf" => toml::of_model(files, path)?,
            _ => {
                return Err(AssetError::of_file(
                    path,
                    "a track is a .csv, .toml, .glb or .gltf file",
                ));
            }
        };
        Self::build(Plan {
            name: name.to_owned(),
            ..plan
        })
        .map_err(|cause| AssetError::of_file(path, cause))
    }

    /// Reads the tracks in a `folder` such as `"tracks/"`, in order of name.
    ///
    /// It leaves out other kinds of file, folders within, and the models that a track there is laid from.
    pub fn read_all(files: &Files, folder: &str) -> Result<Catalog<Self>, AssetError> {
        let folder = format!("{}/", instep_core::asset::tidy(folder));
        let is_own = |path: &&str| path.matches('/').count() == folder.matches('/').count();
        let mut tracks = Vec::<(Self, &str)>::new();
        for extension in EXTENSIONS {
            for path in files
                .matching(&folder, &format!(".{extension}"))
                .filter(is_own)
            {
                if tracks
                    .iter()
                    .flat_map(|it| it.0.pieces())
                    .any(|piece| piece.model.eq_ignore_ascii_case(path))
                {
                    continue;
                }
                let track = Self::read(files, path)?;
                if let Some((_, twin)) = tracks.iter().find(|it| it.0.is_called(track.name())) {
                    return Err(AssetError::of_file(
                        path,
                        format!("{twin} is a track of the same name; rename one"),
                    ));
                }
                tracks.push((track, path));
            }
        }
        tracks.sort_by_key(|it| it.0.name().to_lowercase());
        match tracks.is_empty() {
            true => Err(AssetError::of_file(
                &folder,
                "there is no track in this folder",
            )),
            false => Ok(tracks.into_iter().map(|it| it.0).collect()),
        }
    }

    fn build(plan: Plan) -> Result<Self, String> {
        let (mut sections, spacing) = layout::sections(&plan)?;
        line::find(&mut sections);
        let terrain = Terrain::new(meshes::build(&plan, &mut sections));
        let nodes = sections.iter().map(layout::Section::node).collect();
        Ok(Self(Arc::new(Built {
            plan,
            nodes,
            spacing,
            terrain,
        })))
    }

    /// The name of its file, without the folder and the extension.
    pub fn name(&self) -> &str {
        &self.0.plan.name
    }

    /// Whether that is `name`, in any letter case.
    pub fn is_called(&self, name: &str) -> bool {
        self.name().trim().to_lowercase() == name.trim().to_lowercase()
    }

    /// A word for the view, from its file; empty if that has none.
    pub fn theme(&self) -> &str {
        &self.0.plan.theme
    }

    /// The models that it is laid from, to draw in place of its meshes; none if it is built from its centre line.
    pub fn pieces(&self) -> &[Piece] {
        &self.0.plan.pieces
    }

    /// Of one lap, along the centre line.
    pub fn length(&self) -> Fx {
        self.0.spacing * Fx::from(self.nodes().len())
    }

    /// The road, the verges, the walls and the fences.
    pub fn terrain(&self) -> &Terrain {
        &self.0.terrain
    }

    /// Its cross-sections from the start line on, evenly spaced about 2 m apart.
    pub fn nodes(&self) -> &[Node] {
        &self.0.nodes
    }

    /// The last cross-section at or before `distance`.
    pub fn node_at(&self, distance: Fx) -> &Node {
        self.node(self.index_at(distance))
    }

    /// The point of the road at `distance`, so far to the `left` of the centre.
    pub fn place(&self, distance: Fx, left: Fx) -> Vec3 {
        self.between(distance, |node| node.centre + node.left * left)
    }

    /// The point of the racing line at `distance`.
    pub fn line(&self, distance: Fx) -> Vec3 {
        self.between(distance, |node| node.centre + node.left * node.line)
    }

    /// A spot at `distance`, so far to the `left` of the middle of the road as there is room for a car.
    pub fn spot(&self, distance: Fx, left: Fx) -> Spot {
        let node = self.node_at(distance);
        let [to_left, to_right] = node.road;
        let room = ((to_left + to_right) / 2 - fx!(1.75)).max(Fx::ZERO);
        let place = self.place(distance, (to_left - to_right) / 2 + left.clamp(-room, room));
        let ray = Ray::new(place + Vec3::Z * 2, place - Vec3::Z * 2).with_layers(!Self::FENCE);
        let position = self
            .terrain()
            .cast_ray(ray)
            .map_or(place, |ground| ground.point);
        Spot {
            position,
            rotation: Quat::looking(node.forward, node.up),
            distance,
        }
    }

    /// Where the car in this `place` starts; 0 is the pole.
    pub fn grid(&self, place: u32) -> Spot {
        let left = if place.is_multiple_of(2) {
            fx!(2.6)
        } else {
            fx!(-2.6)
        };
        self.spot(-GRID_SPACING * (Fx::from(place) + 1), left)
    }

    fn index_at(&self, distance: Fx) -> i64 {
        distance.to_bits().div_euclid(self.0.spacing.to_bits())
    }

    fn node(&self, index: i64) -> &Node {
        &self.nodes()[index.rem_euclid(self.nodes().len() as i64) as usize]
    }

    fn between(&self, distance: Fx, point: impl Fn(&Node) -> Vec3) -> Vec3 {
        let (index, spacing) = (self.index_at(distance), self.0.spacing);
        let share = Fx::from_bits(distance.to_bits().rem_euclid(spacing.to_bits())) / spacing;
        point(self.node(index)).lerp(point(self.node(index + 1)), share)
    }
}

impl fmt::Debug for Track {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Track({}, {:.0} m)", self.name(), self.length())
    }
}

/// The extension is in lower case.
fn name_and_extension(path: &str) -> (&str, String) {
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let (name, extension) = file.rsplit_once('.').unwrap_or((file, ""));
    (name, extension.to_lowercase())
}

/// The item so many places on from `at`, going round.
fn round<T>(items: &[T], at: usize, steps: isize) -> &T {
    &items[wrap(items.len(), at, steps)]
}

fn wrap(count: usize, at: usize, steps: isize) -> usize {
    (at as isize + steps).rem_euclid(count as isize) as usize
}
