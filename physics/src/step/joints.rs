//! The joints of a step: which bodies each ties, and how far it is from where it should be.

use std::ops::Range;

use instep_core::{Angle, AnyId, Fx, Vec2};
use rapier2d_f64::math::Vector;

use super::slot::Slot;
use crate::float::{fixed, pose, vector};
use crate::{Joint, JointKind};

/// A joint that has both its ends, of which at least one is dynamic.
pub(super) struct Link {
    pub joint: Joint,
    /// The slot of the far end, unless that is the world, and that of the near one.
    pub far: Option<usize>,
    pub near: usize,
    /// Its place among the joints of the near end.
    place: usize,
    /// From each end's centre to its anchor.
    pub arms: [Vector; 2],
    /// A slider's, in the world.
    axis: Vector,
    /// How far the near end is turned from the joint's angle.
    twist: f64,
    pub impulses: [f64; 4],
}

/// One way in which the near end can move relative to the far one.
#[derive(Clone, Copy, Default)]
pub(super) struct Freedom {
    /// How far it has.
    pub value: f64,
    /// What a shift of the near end adds to that, and a turn of each end. The far end subtracts.
    pub axis: Vector,
    pub levers: [f64; 2],
}

#[derive(Default)]
pub(super) struct Joints {
    pub links: Vec<Link>,
    /// Each joint with its slot and its place there, until the far ends can be looked up.
    given: Vec<(usize, usize, Joint)>,
    ids: Vec<(AnyId, usize)>,
    /// The pairs of slots that do not collide, lower first, sorted.
    apart: Vec<(u32, u32)>,
}

impl Joints {
    pub fn clear(&mut self) {
        self.links.clear();
        self.given.clear();
        self.apart.clear();
    }

    #[inline]
    pub fn add(&mut self, slot: usize, joints: &[Joint]) {
        for (place, joint) in joints.iter().enumerate() {
            self.given.push((slot, place, *joint));
        }
    }

    /// Finds the far ends.
    pub fn link(&mut self, slots: &[Slot]) {
        if self.given.is_empty() {
            return;
        }
        self.ids.clear();
        self.ids.extend(slots.iter().map(|slot| slot.id).zip(0..));
        self.ids.sort_unstable();
        for &(near, place, joint) in &self.given {
            let find = |id| self.ids.binary_search_by_key(&id, |it| it.0);
            let Ok(far) = joint.to.entity.map(find).transpose() else {
                continue;
            };
            let far = far.map(|at| self.ids[at].1);
            if let Some(far) = far.filter(|_| !joint.collisions) {
                self.apart
                    .push((near.min(far) as u32, near.max(far) as u32));
            }
            let moves = slots[near].is_dynamic() || far.is_some_and(|far| slots[far].is_dynamic());
            if moves && far != Some(near) {
                self.links.push(Link::new(joint, far, near, place, slots));
            }
        }
        self.apart.sort_unstable();
    }

    pub fn keep_apart(&self, pair: (u32, u32)) -> bool {
        self.apart.binary_search(&pair).is_ok()
    }

    pub fn any_of(&self, slot: usize) -> bool {
        self.given.binary_search_by_key(&slot, |it| it.0).is_ok()
    }

    /// Gives the joints of a slot their impulses.
    #[inline]
    pub fn write(&self, slot: usize, joints: &mut [Joint]) {
        (joints.iter_mut()).for_each(|joint| joint.impulses = [Fx::ZERO; 4]);
        let start = self.links.partition_point(|link| link.near < slot);
        for link in self.links[start..].iter().take_while(|it| it.near == slot) {
            joints[link.place].impulses = link.impulses.map(fixed);
        }
    }
}

impl Link {
    fn new(joint: Joint, far: Option<usize>, near: usize, place: usize, slots: &[Slot]) -> Self {
        let far_angle = far.map_or(Angle::ZERO, |far| slots[far].angle);
        let turned = |point: Vec2, angle| pose(Vec2::ZERO, angle).rotation * vector(point);
        let arm =
            |slot: &Slot, point| slot.pose.translation - slot.centre + turned(point, slot.angle);
        let far_arm = far.map_or(vector(joint.to.point), |far| {
            arm(&slots[far], joint.to.point)
        });
        // Counted from the middle of the limits, a hinge wraps around where it cannot go.
        let (axis, middle) = match (joint.kind, joint.limits) {
            (JointKind::Slider { axis }, _) if axis != Vec2::ZERO => (axis, Fx::ZERO),
            (JointKind::Hinge, Some([low, high])) => (Vec2::X, low / 2 + high / 2),
            _ => (Vec2::X, Fx::ZERO),
        };
        let twist = slots[near].angle - far_angle - joint.angle - Angle::from_radians(middle);
        Self {
            joint,
            far,
            near,
            place,
            arms: [far_arm, arm(&slots[near], joint.anchor)],
            axis: turned(axis, far_angle).normalize(),
            twist: twist.to_radians().to_f64() + middle.to_f64(),
            impulses: joint.impulses.map(Fx::to_f64),
        }
    }

    /// The slot of a dynamic end, and that of the other.
    pub fn bodies(&self, slots: &[Slot]) -> (usize, Option<usize>) {
        match self.far {
            Some(far) if !slots[self.near].is_dynamic() => (far, Some(self.near)),
            far => (self.near, far),
        }
    }

    /// Which of its [`freedoms`](Self::freedoms) it holds at zero.
    pub fn locked(&self) -> Range<usize> {
        match self.joint.kind {
            JointKind::Spring { .. } => 0..0,
            _ => 0..2,
        }
    }

    /// Two that it may lock, and the one that it leaves, after each end has shifted and turned so.
    pub fn freedoms(&self, slots: &[Slot], moves: [(Vector, f64); 2]) -> [Freedom; 3] {
        let [(far_shift, far_turn), (near_shift, near_turn)] = moves;
        let (far_arm, near_arm) = (turn(self.arms[0], far_turn), turn(self.arms[1], near_turn));
        let far_centre = self.far.map_or(Vector::ZERO, |far| slots[far].centre);
        let way = (slots[self.near].centre - far_centre)
            + (near_shift - far_shift)
            + (near_arm - far_arm);
        let along = |axis: Vector, far_arm: Vector| Freedom {
            value: way.dot(axis),
            axis,
            levers: [far_arm.perp_dot(axis), near_arm.perp_dot(axis)],
        };
        let twist = Freedom {
            value: self.twist + near_turn - far_turn,
            axis: Vector::ZERO,
            levers: [1.0; 2],
        };
        match self.joint.kind {
            JointKind::Hinge => [along(Vector::X, far_arm), along(Vector::Y, far_arm), twist],
            JointKind::Slider { .. } => {
                let (axis, on_rail) = (turn(self.axis, far_turn), far_arm + way);
                [along(axis.perp(), on_rail), twist, along(axis, on_rail)]
            }
            JointKind::Spring { .. } => {
                let stretch = along(way.normalize_or(Vector::X), far_arm);
                [Freedom::default(), Freedom::default(), stretch]
            }
        }
    }
}

/// Turns by up to an eighth of a turn, by the series of the sine and the cosine.
fn turn(vector: Vector, radians: f64) -> Vector {
    let square = radians * radians;
    let cos = 1.0 - square / 2.0 * (1.0 - square / 12.0 * (1.0 - square / 30.0));
    let sin = radians * (1.0 - square / 6.0 * (1.0 - square / 20.0 * (1.0 - square / 42.0)));
    vector * cos + vector.perp() * sin
}
