//! Joints, as state.

use instep_core::{Angle, AnyId, Fx, State, Vec2};

use crate::Motor;
use crate::float::{fixed, vector};

/// The far end of a [`Joint`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Anchor {
    /// The entity whose body it is on; none for the world.
    pub entity: Option<AnyId>,
    /// Where, in the frame of that body or of the world.
    pub point: Vec2,
}

impl Anchor {
    /// A point on the body of an entity, in that body's frame.
    pub fn on(entity: impl Into<AnyId>, point: Vec2) -> Self {
        let entity = Some(entity.into());
        Self { entity, point }
    }

    /// A fixed point of the world.
    pub const fn world(point: Vec2) -> Self {
        let entity = None;
        Self { entity, point }
    }
}

/// The one way in which a [`Joint`] lets its body move, to which its limits and motor apply.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// It turns about the anchors, which stay together.
    Hinge,
    /// Its anchor moves along a line through the far one, and it does not turn.
    Slider {
        /// The line's direction, in the frame of the far end. Zero acts as x.
        axis: Vec2,
    },
    /// It is free but for a force between the anchors.
    Spring {
        /// The distance at which there is no force.
        length: Fx,
        /// The force for each unit of stretch.
        stiffness: Fx,
        /// The force for each unit of speed.
        damping: Fx,
    },
}

/// Ties a body to another, or to the world. It is kept in the [`joints`](crate::Body::joints) of
/// one of the two, and does nothing while the other is gone.
///
/// ```
/// # mod court { include!(concat!(env!("CARGO_MANIFEST_DIR"), "/doctests/court.rs")); }
/// # use court::*;
/// # let mut court = Scenario::<Court>::new();
/// let tug = court.spawn(Ball::moving(Vec2::ZERO, Vec2::X * 4));
/// let barge = court.spawn(Ball::new(Vec2::from_ints(-2, 0)));
/// let hitch = Joint::hinge(Vec2::X, Anchor::on(tug, -Vec2::X));
/// court.edit(barge, |barge| barge.body.joints.push(hitch));
/// court.run(60);
/// assert!(court.get(barge).unwrap().body.velocity.is_within(Vec2::X * 2, fx!(0.001)));
/// ```
#[doc(alias = "constraint")]
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Joint {
    /// The near end, in the frame of the body that keeps the joint.
    pub anchor: Vec2,
    /// The far end.
    pub to: Anchor,
    /// How the body may move.
    pub kind: JointKind,
    /// The body's angle less that of the far end, which a slider holds and from which a hinge's
    /// limits count. 0 at first.
    pub angle: Angle,
    /// How far it may move each way: radians for a hinge, the way along the axis for a slider,
    /// and the distance between the anchors for a spring.
    pub limits: Option<[Fx; 2]>,
    /// What drives it.
    pub motor: Option<Motor>,
    /// Whether the two bodies collide, which at first they do not.
    #[doc(alias = "collide_connected")]
    pub collisions: bool,
    /// On the last tick: of the two ways that are locked or of the spring, of the motor, and of the
    /// limits. The solver starts from these.
    pub(crate) impulses: [Fx; 4],
}

impl Joint {
    const fn new(anchor: Vec2, to: Anchor, kind: JointKind) -> Self {
        Self {
            anchor,
            to,
            kind,
            angle: Angle::ZERO,
            limits: None,
            motor: None,
            collisions: false,
            impulses: [Fx::ZERO; 4],
        }
    }

    /// A pin through both anchors, which in two dimensions is also the ball joint. With both limits
    /// at 0 it is a weld.
    #[doc(alias("revolute", "ball", "pin", "weld", "fixed"))]
    pub const fn hinge(anchor: Vec2, to: Anchor) -> Self {
        Self::new(anchor, to, JointKind::Hinge)
    }

    /// A rail through `to` along `axis`, which is in the frame of the far end.
    #[doc(alias = "prismatic")]
    pub const fn slider(anchor: Vec2, to: Anchor, axis: Vec2) -> Self {
        Self::new(anchor, to, JointKind::Slider { axis })
    }

    /// A spring between the anchors. With no stiffness and with limits, it is a rope or a rod.
    #[doc(alias("distance", "rope", "rod"))]
    pub const fn spring(anchor: Vec2, to: Anchor, length: Fx, stiffness: Fx, damping: Fx) -> Self {
        let kind = JointKind::Spring {
            length,
            stiffness,
            damping,
        };
        Self::new(anchor, to, kind)
    }

    /// This joint with [`limits`](Self::limits).
    #[must_use]
    pub const fn with_limits(self, low: Fx, high: Fx) -> Self {
        let limits = Some([low, high]);
        Self { limits, ..self }
    }

    /// This joint with a [`Motor`]. At a speed of 0 that is a brake.
    #[must_use]
    pub const fn with_motor(self, speed: Fx, max_force: Fx) -> Self {
        let motor = Some(Motor { speed, max_force });
        Self { motor, ..self }
    }

    /// This joint with another [`angle`](Self::angle).
    #[must_use]
    pub const fn with_angle(self, angle: Angle) -> Self {
        Self { angle, ..self }
    }

    /// This joint with other [`collisions`](Self::collisions).
    #[must_use]
    pub const fn with_collisions(self, collisions: bool) -> Self {
        Self { collisions, ..self }
    }

    /// How hard it pulled or pushed on the last tick, as mass times speed. To let a joint break,
    /// remove it when this is too much.
    #[doc(alias("reaction", "force"))]
    pub fn impulse(&self) -> Fx {
        let [first, second, motor, limit] = self.impulses;
        let linear = match self.kind {
            JointKind::Hinge => Vec2::new(first, second),
            JointKind::Slider { .. } => Vec2::new(first, motor + limit),
            JointKind::Spring { .. } => Vec2::new(first + motor + limit, Fx::ZERO),
        };
        fixed(vector(linear).length())
    }
}
