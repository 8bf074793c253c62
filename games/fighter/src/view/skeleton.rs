//! From a pose to joints in the world.

use instep::view::*;

use super::pose::{LEAD, Pose, REAR};

const SPINE: f32 = 48.0;
const LEG_BONE: f32 = 42.0;
/// The height of a knee that rests on the floor.
const KNEELING: f32 = 11.0;

/// A character's proportions.
#[derive(Clone, Copy, Debug)]
pub struct Build {
    /// How much larger than poses it is drawn.
    pub scale: f32,
    /// From the spine to a shoulder.
    pub shoulders: f32,
    /// The upper arm, and the forearm.
    pub arm_bone: f32,
    /// From the top of the spine to the middle of the head.
    pub neck: Point,
}

/// A place and two directions on the body, to draw a part in its own coordinates.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bone {
    pub origin: Point,
    forward: Point,
    up: Point,
}

impl Bone {
    pub fn at(self, forward: f32, up: f32) -> Point {
        self.origin + self.forward * forward + self.up * up
    }

    pub fn all<const N: usize>(self, points: [(f32, f32); N]) -> [Point; N] {
        points.map(|(forward, up)| self.at(forward, up))
    }
}

/// An arm or a leg.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limb {
    pub root: Point,
    pub joint: Point,
    /// A hand's forward runs on from the forearm; a foot's runs to the toes.
    pub end: Bone,
}

impl Limb {
    /// The place `share` of the way from the elbow or knee to the end.
    pub fn lower(self, share: f32) -> Point {
        self.joint.lerp(self.end.origin, share)
    }

    /// The place `share` of the way from the shoulder or hip to the joint.
    pub fn upper(self, share: f32) -> Point {
        self.root.lerp(self.joint, share)
    }
}

/// Every joint, in the world.
#[derive(Clone, Copy, Debug, Default)]
pub struct Skeleton {
    /// From the hip, with up along the spine.
    pub trunk: Bone,
    pub head: Bone,
    pub arms: [Limb; 2],
    pub legs: [Limb; 2],
}

impl Skeleton {
    /// Stands `pose` at `place`. `facing` is 1 for right and −1 for left.
    pub fn new(pose: Pose, build: Build, place: Point, facing: f32) -> Self {
        let roll = Point::from_angle(pose.roll);
        let turn = |vector: Point| roll.rotate(vector) * point(facing, 1.0) * build.scale;
        let to_world =
            |at: Point| place + pose.hip * point(facing, 1.0) * build.scale + turn(at - pose.hip);
        let bone = |at, forward: Point| Bone {
            origin: to_world(at),
            forward: turn(forward),
            up: turn(forward.perp()),
        };

        let across = Point::from_angle(-pose.lean);
        let chest = pose.hip + across.perp() * SPINE;
        let sides = [(LEAD, 1.0), (REAR, -1.0)];
        let arms = sides.map(|(arm, side)| {
            let root = chest
                + across.rotate(point(
                    side * build.shoulders * (1.0 - 1.6 * pose.twist),
                    -5.0,
                ));
            let joint = bend(root, pose.hands[arm], build.arm_bone, -1.0);
            let end = bone(
                pose.hands[arm],
                (pose.hands[arm] - joint).normalize_or(Point::X),
            );
            Limb {
                root: to_world(root),
                joint: to_world(joint),
                end,
            }
        });
        let legs = sides.map(|(leg, side)| {
            let (root, foot) = (pose.hip + point(side * 5.0, -2.0), pose.feet[leg]);
            let mut joint = bend(root, foot, LEG_BONE, 1.0);
            if pose.roll == 0.0 {
                joint.y = joint.y.max(KNEELING);
            }
            // A foot lies flat on the floor, and is pointed off it.
            let pointed = Point::from_angle(0.7).rotate((foot - joint).normalize_or(Point::X));
            let toes = Point::X
                .lerp(pointed, (((foot.y - 5.0).abs()) / 12.0).min(1.0))
                .normalize_or(Point::X);
            Limb {
                root: to_world(root),
                joint: to_world(joint),
                end: bone(foot, toes),
            }
        });
        // The head stays more upright than the trunk when leaning in, and is flung back with it.
        let gaze = Point::from_angle(-pose.lean * if pose.lean > 0.0 { 0.3 } else { 0.7 });
        Self {
            trunk: bone(pose.hip, across),
            head: bone(chest + across.rotate(build.neck), gaze),
            arms,
            legs,
        }
    }
}

/// The joint between two bones of this `length`. A limb that cannot reach is stretched straight.
fn bend(root: Point, end: Point, length: f32, side: f32) -> Point {
    let half = (end - root) / 2.0;
    let bulge = (length * length - half.length_squared()).max(0.0).sqrt();
    root + half + half.perp().normalize_or_zero() * bulge * side
}
