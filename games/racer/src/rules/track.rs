//! A track as it is driven: a centre line of closely spaced nodes, walls, and what lies between.

use instep::physics::Terrain;
use instep::prelude::*;

use super::ObstacleKind;

/// What the wheels are on.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Surface {
    /// Full grip.
    Asphalt,
    /// Loose, and a little slow.
    Dirt,
    /// Slippery, but fast.
    Wet,
    /// Beside the road: half speed, unless boosting.
    Verge,
    /// Next to no grip.
    Oil,
}

/// What the view puts around a track.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scenery {
    /// Grass and trees, by day.
    Fields,
    /// Towers and lamps, at dusk.
    City,
}

/// What a patch does to a car on it.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum PatchKind {
    /// Speeds it up.
    Boost,
    /// Takes its grip.
    Oil,
}

/// A round spot on the road.
#[derive(State, Clone, Copy, Debug)]
pub struct Patch {
    /// What it does.
    pub kind: PatchKind,
    /// Its middle.
    pub at: Vec2,
    /// The way that the road runs there.
    pub forward: Vec2,
}

impl Patch {
    /// How near a car's centre must come.
    pub const RADIUS: Fx = fx!(2.8);
}

/// A place on the centre line.
#[derive(State, Clone, Copy, Debug)]
pub struct Node {
    /// Where it is.
    pub at: Vec2,
    /// The way that the road runs, of length 1.
    pub forward: Vec2,
    /// From the centre line to the edge of the road.
    pub half_width: Fx,
    /// One over the radius of the bend; positive to the left.
    pub bend: Fx,
    /// How far it is from the start line.
    pub distance: Fx,
    /// What the road is made of, from here to the next node.
    pub surface: Surface,
}

impl Node {
    /// The place this far to the left of it.
    pub fn beside(&self, left: Fx) -> Vec2 {
        self.at + self.forward.perp() * left
    }

    /// How far `place` lies ahead of it (x), and to its left (y).
    pub fn offset_of(&self, place: Vec2) -> Vec2 {
        Vec2::new(
            self.forward.dot(place - self.at),
            self.forward.cross(place - self.at),
        )
    }
}

/// A closed circuit.
#[derive(State)]
pub struct Track {
    /// Its name for people, and for the `track` setting.
    pub name: String,
    /// What stands around it.
    pub scenery: Scenery,
    /// The centre line, from the start line on. Never empty.
    pub nodes: Vec<Node>,
    /// Once around.
    pub length: Fx,
    /// From the edge of the road to the wall.
    pub verge: Fx,
    /// How far along the lap each checkpoint is. The last is the finish line.
    pub checkpoints: Vec<Fx>,
    /// Boosts and oil.
    pub patches: Vec<Patch>,
    /// What is set out before each race, and where.
    pub obstacles: Vec<(ObstacleKind, Vec2)>,
    /// The left wall and the right.
    pub walls: Terrain,
}

impl Track {
    /// The last node at or before `distance`, which may be any number of laps.
    pub fn node_at(&self, distance: Fx) -> &Node {
        &self.nodes[self.index_at(distance)]
    }

    fn index_at(&self, distance: Fx) -> usize {
        let within = self.within_lap(distance);
        self.nodes
            .partition_point(|node| node.distance <= within)
            .saturating_sub(1)
    }

    fn within_lap(&self, distance: Fx) -> Fx {
        (distance % self.length + self.length) % self.length
    }

    /// The place at `distance` along the centre line and this far to its `left`.
    pub fn place(&self, distance: Fx, left: Fx) -> Vec2 {
        let node = self.node_at(distance);
        node.beside(left) + node.forward * (self.within_lap(distance) - node.distance)
    }

    /// How far along `place` is, given that it was lately at `distance`.
    pub fn follow(&self, distance: Fx, place: Vec2) -> Fx {
        let count = self.nodes.len();
        let around =
            (0..=6).map(|step| &self.nodes[(self.index_at(distance) + count + step - 3) % count]);
        let nearest = around
            .min_by_key(|node| node.at.distance(place))
            .unwrap_or(&self.nodes[0]);
        let within = nearest.distance + nearest.offset_of(place).x;
        let half = self.length / 2;
        distance + self.within_lap(within - distance + half) - half
    }

    /// How far from the start a car must have come to pass checkpoint number `passed`, counted
    /// from 0 over all laps.
    pub fn checkpoint(&self, passed: u16) -> Fx {
        let count = self.checkpoints.len();
        self.length * (usize::from(passed) / count) as i32
            + self.checkpoints[usize::from(passed) % count]
    }

    /// The patch that a car at `place` is on.
    pub fn patch_at(&self, place: Vec2) -> Option<PatchKind> {
        self.patches
            .iter()
            .find(|patch| patch.at.is_within(place, Patch::RADIUS))
            .map(|patch| patch.kind)
    }

    /// What is under a car at `place`, which is `distance` along.
    pub fn surface(&self, distance: Fx, place: Vec2) -> Surface {
        let node = self.node_at(distance);
        if self.patch_at(place) == Some(PatchKind::Oil) {
            Surface::Oil
        } else if node.offset_of(place).y.abs() > node.half_width + 1 {
            Surface::Verge
        } else {
            node.surface
        }
    }
}
