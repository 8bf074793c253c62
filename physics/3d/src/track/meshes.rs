//! The road, the kerbs, the verges, the walls and the fences above them.

use instep_core::Vec3;

use super::layout::Section;
use super::line::curvature;
use super::plan::Plan;
use super::{Track, round};
use crate::float::{Vector, fixed_vector, lerp};
use crate::{Layers, Mesh};

const KERB: f64 = 1.0;
/// Asphalt that bends more than this has kerbs.
const KERBED: f64 = 1.0 / 140.0;
const BOOST_WIDTH: f64 = 4.0;
const WALL_HEIGHT: f64 = 1.1;
const WALL_THICKNESS: f64 = 0.4;
/// Less than a bridge's headroom.
const FENCE_HEIGHT: f64 = 6.0;
/// How far walls and fences reach below the road.
const FOOTING: f64 = 0.8;
/// Where banking changes, a strip is split until its two triangles make a fold no deeper than this.
const FOLD: f64 = 0.01;

/// The corners of the quads of each surface.
#[derive(Default)]
struct Strips(Vec<(String, Vec<Vec3>)>);

impl Strips {
    fn place_of(&mut self, surface: &str) -> usize {
        self.0
            .iter()
            .position(|it| it.0 == surface)
            .unwrap_or_else(|| {
                self.0.push((surface.to_owned(), Vec::new()));
                self.0.len() - 1
            })
    }

    /// Between two lines along the track. Seen from the front, `right` is to the right.
    fn quad(&mut self, surface: &str, right: [Vector; 2], left: [Vector; 2]) {
        let at = self.place_of(surface);
        self.0[at]
            .1
            .extend([right[0], right[1], left[1], left[0]].map(fixed_vector));
    }

    /// Ground between two sections, from the offsets `right` to the offsets `left`.
    fn ground(&mut self, surface: &str, ends: [&Section; 2], right: [f64; 2], left: [f64; 2]) {
        let width = (left[0] - right[0]).max(left[1] - right[1]);
        let twist = (ends[1].left - ends[0].left)
            .dot(ends[0].forward.cross(ends[0].left))
            .abs();
        let parts = (width * twist / 4.0 / FOLD).ceil().clamp(1.0, 12.0);
        let line = |part: u32| {
            [0, 1].map(|end| ends[end].place(lerp(right[end], left[end], f64::from(part) / parts)))
        };
        for part in (0..parts as u32).filter(|_| width > 1e-6) {
            self.quad(surface, line(part), line(part + 1));
        }
    }

    fn road(&mut self, plan: &Plan, ends: [&Section; 2], is_bend: bool) -> u32 {
        let surface = plan
            .surfaces
            .get(usize::from(ends[0].surface))
            .map_or("", String::as_str);
        let edges =
            |side: usize, of: &dyn Fn(&Section) -> f64| ends.map(|end| of(end) * [1.0, -1.0][side]);
        let [left, right] = [0, 1].map(|side| edges(side, &|end| end.road[side]));
        if let Some(middle) = ends[0].boost {
            let pad =
                |offset: f64| [0, 1].map(|end| (middle + offset).min(left[end]).max(right[end]));
            let (from, to) = (pad(-BOOST_WIDTH / 2.0), pad(BOOST_WIDTH / 2.0));
            self.ground(surface, ends, right, from);
            self.ground("boost", ends, from, to);
            self.ground(surface, ends, to, left);
        } else {
            self.ground(surface, ends, right, left);
        }
        let kerb = if is_bend && surface == "asphalt" {
            KERB
        } else {
            0.0
        };
        let kerbs =
            [0, 1].map(|side| edges(side, &|end| (end.road[side] + kerb).min(end.walls[side])));
        let walls = [0, 1].map(|side| edges(side, &|end| end.walls[side]));
        self.ground("kerb", ends, left, kerbs[0]);
        self.ground("kerb", ends, kerbs[1], right);
        self.ground(&plan.verge_surface, ends, kerbs[0], walls[0]);
        self.ground(&plan.verge_surface, ends, walls[1], kerbs[1]);
        self.place_of(surface) as u32
    }

    /// Along both sides, through these points: how far behind the wall's foot, and how high.
    fn barriers(&mut self, surface: &str, ends: [&Section; 2], profile: &[(f64, f64)]) {
        for (side, sign) in [1.0, -1.0].into_iter().enumerate() {
            let line = |(behind, high): (f64, f64)| {
                ends.map(|end| end.place((end.walls[side] + behind) * sign) + Vector::Z * high)
            };
            for pair in profile.windows(2) {
                self.quad(surface, line(pair[side]), line(pair[1 - side]));
            }
        }
    }
}

/// Also tells each section which of them is its road.
pub(super) fn build(plan: &Plan, sections: &mut [Section]) -> Vec<Mesh> {
    let (mut strips, laid) = (Strips::default(), &plan.laid);
    for at in 0..sections.len() {
        let ends = [&sections[at], round(sections, at, 1)];
        sections[at].mesh = if !plan.is_laid() {
            let wall = [
                (0.0, 0.0),
                (0.0, WALL_HEIGHT),
                (WALL_THICKNESS, WALL_HEIGHT),
                (WALL_THICKNESS, -FOOTING),
            ];
            strips.barriers("wall", ends, &wall);
            strips.barriers("fence", ends, &[(0.0, WALL_HEIGHT), (0.0, FENCE_HEIGHT)]);
            let bend = curvature([-3, 0, 3].map(|steps| round(sections, at, steps).centre));
            strips.road(plan, ends, bend.abs() > KERBED)
        } else {
            strips.barriers("fence", ends, &[(0.0, -FOOTING), (0.0, FENCE_HEIGHT)]);
            let under =
                laid.first_crossing(ends[0].centre + Vector::Z, Vector::Z * -3.0, Layers::ALL);
            under.map_or(0, |ground| ground.mesh)
        };
    }
    let built = strips.0.into_iter().map(|(surface, corners)| {
        let quads = (0..corners.len() as u32).step_by(4);
        let triangles = quads
            .flat_map(|at| [[at, at + 1, at + 2], [at, at + 2, at + 3]])
            .collect();
        let mesh = Mesh::new(corners, triangles)
            .expect("each quad has four corners")
            .with_surface(&surface);
        mesh.with_layers(if surface == "fence" {
            Track::FENCE
        } else {
            Layers::DEFAULT
        })
    });
    laid.meshes().iter().cloned().chain(built).collect()
}
