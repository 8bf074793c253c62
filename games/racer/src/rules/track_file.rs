//! A track as it is written, its checks, and the smooth road that is laid through its points.

use std::ops::RangeInclusive;

use instep::physics::{Terrain, Wall};
use instep::prelude::*;

use super::{Node, ObstacleKind, Patch, PatchKind, Scenery, Surface, Track};

const NODE_SPACING: Fx = fx!(3);
const POINT_COUNTS: RangeInclusive<usize> = 4..=100;
const MOST_THINGS: usize = 200;
const WIDTHS: RangeInclusive<Fx> = fx!(10)..=fx!(40);
const VERGES: RangeInclusive<Fx> = fx!(1)..=fx!(20);
const STEPS: RangeInclusive<Fx> = fx!(10)..=fx!(200);
const FARTHEST: Fx = fx!(5000);

#[derive(State)]
struct TrackFile {
    name: String,
    scenery: Scenery,
    verge: Fx,
    points: Vec<Point>,
    patches: Vec<Placed<PatchKind>>,
    obstacles: Vec<Placed<ObstacleKind>>,
}

#[derive(State)]
struct Point {
    at: Vec2,
    width: Fx,
    surface: Option<Surface>,
    checkpoint: bool,
}

#[derive(State)]
struct Placed<Kind> {
    kind: Kind,
    /// In points: 2.5 is half way from point 2 to point 3.
    at: Fx,
    left: Option<Fx>,
}

/// The path of a key in the file, and what is wrong with it.
type Mistake = (String, String);

impl Track {
    /// Reads the `contents` of a track file. `file` names it in errors.
    ///
    /// # Errors
    /// The first mistake, with its line.
    pub fn parse(file: &str, contents: impl AsRef<[u8]>) -> Result<Self, AssetError> {
        let written: TrackFile = asset::parse(file, &contents)?;
        written
            .build()
            .map_err(|(path, cause)| AssetError::at(file, contents, &path, cause))
    }
}

impl TrackFile {
    fn build(self) -> Result<Track, Mistake> {
        if self.name.trim().is_empty() {
            return Err(("name".into(), "it must not be empty".into()));
        }
        self.check_points()?;
        let (nodes, owners, length) = self.centre_line();
        self.check_road(&nodes, &owners, length)?;
        let starts_checkpoint = |index: &usize| {
            owners[*index] != owners[index - 1] && self.points[owners[*index]].checkpoint
        };
        let checkpoints = (1..nodes.len())
            .filter(starts_checkpoint)
            .map(|index| nodes[index].distance);
        let patches = self.place("patches", &self.patches)?;
        let obstacles = self.place("obstacles", &self.obstacles)?;
        Ok(Track {
            checkpoints: checkpoints.chain([length]).collect(),
            patches: patches
                .into_iter()
                .map(|(kind, at, forward)| Patch { kind, at, forward })
                .collect(),
            obstacles: obstacles
                .into_iter()
                .map(|(kind, at, _)| (kind, at))
                .collect(),
            walls: Terrain::new([self.wall(&nodes, 1)?, self.wall(&nodes, -1)?]),
            name: self.name.trim().into(),
            scenery: self.scenery,
            verge: self.verge,
            nodes,
            length,
        })
    }

    fn check_points(&self) -> Result<(), Mistake> {
        within("points", "the count", self.points.len(), POINT_COUNTS)?;
        within("verge", "it", self.verge, VERGES)?;
        for (index, point) in self.points.iter().enumerate() {
            let path = format!("points[{index}]");
            for part in [point.at.x, point.at.y] {
                within(&path, "a coordinate", part, -FARTHEST..=FARTHEST)?;
            }
            within(&path, "the width", point.width, WIDTHS)?;
        }
        for (index, point) in self.points.iter().enumerate() {
            let step = point.at.distance(self.point(index as i32 - 1).at).round();
            within(
                &format!("points[{index}]"),
                "the distance from the point before",
                step,
                STEPS,
            )?;
        }
        Ok(())
    }

    fn point(&self, index: i32) -> &Point {
        &self.points[index.rem_euclid(self.points.len() as i32) as usize]
    }

    /// The road at `along` points from the first: a cubic B-spline, whose bends have no kinks.
    fn node(&self, along: Fx) -> Node {
        let (index, t) = (along.floor().to_int(), along.fract());
        let [a, b, c, d] = [-1, 0, 1, 2].map(|ahead| self.point(index + ahead).at);
        let (linear, square, cube) = ((c - a) / 2, (a + c) / 2 - b, (d - a) / 6 + (b - c) / 2);
        let speed = linear + (square * 2 + cube * 3 * t) * t;
        let (forward, pace) = (speed.normalize_or_zero(), speed.length().max(Fx::ONE));
        let (from, to) = (self.point(index), self.point(index + 1));
        Node {
            at: (a + b * 4 + c) / 6 + (linear + (square + cube * t) * t) * t,
            forward,
            half_width: from.width.lerp(to.width, t * t * (3 - t * 2)) / 2,
            // Where the road turns back on itself it has no direction, and the sharpest of bends.
            bend: if pace == Fx::ONE {
                Fx::ONE
            } else {
                forward.cross(square * 2 + cube * 6 * t) / pace / pace
            },
            distance: Fx::ZERO,
            surface: from.surface.unwrap_or(Surface::Asphalt),
        }
    }

    /// The nodes, the point that each follows, and the length of a lap.
    fn centre_line(&self) -> (Vec<Node>, Vec<usize>, Fx) {
        let (mut nodes, mut owners) = (Vec::new(), Vec::new());
        for index in 0..self.points.len() as i32 {
            let span = self.point(index).at.distance(self.point(index + 1).at);
            let steps = (span / NODE_SPACING).ceil().to_int();
            nodes.extend((0..steps).map(|step| self.node(Fx::ratio(step, steps) + index)));
            owners.resize(nodes.len(), index as usize);
        }
        let mut length = Fx::ZERO;
        for index in 0..nodes.len() {
            nodes[index].distance = length;
            length += nodes[index]
                .at
                .distance(nodes[(index + 1) % nodes.len()].at);
        }
        (nodes, owners, length)
    }

    /// The walls must neither fold over in a bend nor cut into another part of the road.
    fn check_road(&self, nodes: &[Node], owners: &[usize], length: Fx) -> Result<(), Mistake> {
        let reach = |node: &Node| node.half_width + self.verge;
        for (node, owner) in nodes.iter().zip(owners) {
            if node.bend.abs() * (reach(node) + 1) > Fx::ONE {
                let cause = "the bend after this point is too tight for the road's width and verge";
                return Err((format!("points[{owner}]"), cause.into()));
            }
        }
        for (index, node) in nodes.iter().enumerate() {
            let collides = |other: &Node| {
                let (gap, room) = (node.distance - other.distance, reach(node) + reach(other));
                gap.min(length - gap) > room * 2 && node.at.is_within(other.at, room)
            };
            if let Some(other) = nodes[..index].iter().position(collides) {
                let cause = format!(
                    "the road here runs into the road after points[{}]",
                    owners[other]
                );
                return Err((format!("points[{}]", owners[index]), cause));
            }
        }
        Ok(())
    }

    /// Each thing's kind, its place, and the way that the road runs there.
    fn place<Kind: Copy>(
        &self,
        list: &str,
        things: &[Placed<Kind>],
    ) -> Result<Vec<(Kind, Vec2, Vec2)>, Mistake> {
        within(list, "the count", things.len(), 0..=MOST_THINGS)?;
        let place = |(index, thing): (usize, &Placed<Kind>)| {
            let path = format!("{list}[{index}]");
            within(
                &path,
                "`at`",
                thing.at,
                Fx::ZERO..=Fx::from_int(self.points.len() as i32),
            )?;
            let (node, left) = (self.node(thing.at), thing.left.unwrap_or_default());
            let room = (node.half_width + self.verge - 1).floor();
            within(&path, "between these walls, `left`", left, -room..=room)?;
            Ok((thing.kind, node.beside(left), node.forward))
        };
        things.iter().enumerate().map(place).collect()
    }

    fn wall(&self, nodes: &[Node], side: i32) -> Result<Wall, Mistake> {
        let points: Vec<_> = nodes
            .iter()
            .map(|node| node.beside((node.half_width + self.verge) * side))
            .collect();
        let wall = Wall::closed(points).map_err(|error| ("points".into(), error.to_string()))?;
        Ok(wall.with_friction(fx!(0.1)).with_bounciness(fx!(0.25)))
    }
}

fn within<T>(path: &str, what: &str, value: T, range: RangeInclusive<T>) -> Result<(), Mistake>
where
    T: PartialOrd + std::fmt::Display,
{
    let (low, high) = (range.start(), range.end());
    let mistake = || {
        (
            path.into(),
            format!("{what} must be from {low} to {high}, and is {value}"),
        )
    };
    range.contains(&value).then_some(()).ok_or_else(mistake)
}
