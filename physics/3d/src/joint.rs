//! Joints between bodies.

use instep_core::{AnyId, Fx, Quat, State, Vec3};

use crate::Motor;

/// The far end of a [`Joint`].
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Anchor {
    /// The entity whose body it is on; none for the world.
    pub entity: Option<AnyId>,
    /// Where it is, in the frame of that body or of the world.
    pub point: Vec3,
}

impl Anchor {
    /// A point in the frame of an entity's body.
    pub fn on(entity: impl Into<AnyId>, point: Vec3) -> Self {
        Self {
            entity: Some(entity.into()),
            point,
        }
    }

    /// A point of the world.
    pub const fn world(point: Vec3) -> Self {
        Self {
            entity: None,
            point,
        }
    }
}

/// What a [`Joint`] leaves free. An axis is in the frame of the far end.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JointKind {
    /// Any turning.
    Ball,
    /// Turning about one axis.
    Hinge {
        /// Angles are counter-clockwise about it.
        axis: Vec3,
    },
    /// Moving along one axis.
    Slider {
        /// Distances are along it.
        axis: Vec3,
    },
    /// Everything, with a pull toward one distance.
    Spring {
        /// That distance.
        length: Fx,
        /// The force for each metre away from it.
        stiffness: Fx,
        /// The force for each metre a second.
        damping: Fx,
    },
}

/// Ties a point of the body that keeps it to another body, or to the world. It does nothing once
/// the other entity is gone.
#[doc(alias = "constraint")]
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Joint {
    /// The near end, in the body's frame.
    pub anchor: Vec3,
    /// The far end.
    pub to: Anchor,
    /// What it leaves free.
    pub kind: JointKind,
    /// The body's rotation in the frame of the far end, on a slider or at a hinge's angle 0.
    pub rotation: Quat,
    /// The least and the most: radians for a hinge, and for a ball about each axis; metres for a
    /// slider. A spring has only a most, as a rope does.
    pub limits: Option<[Fx; 2]>,
    /// Only a hinge and a slider use one.
    pub motor: Option<Motor>,
    /// Whether the two bodies collide; at first they do not.
    pub collisions: bool,
}

impl Joint {
    const fn new(anchor: Vec3, to: Anchor, kind: JointKind) -> Self {
        Self {
            anchor,
            to,
            kind,
            rotation: Quat::IDENTITY,
            limits: None,
            motor: None,
            collisions: false,
        }
    }

    /// Keeps two points together, as a tow hitch does.
    #[doc(alias = "spherical")]
    pub const fn ball(anchor: Vec3, to: Anchor) -> Self {
        Self::new(anchor, to, JointKind::Ball)
    }

    /// Keeps two points together, and lets the body turn only about `axis`.
    #[doc(alias = "revolute")]
    pub const fn hinge(anchor: Vec3, to: Anchor, axis: Vec3) -> Self {
        Self::new(anchor, to, JointKind::Hinge { axis })
    }

    /// Lets the body move only along `axis`, and not turn.
    #[doc(alias = "prismatic")]
    pub const fn slider(anchor: Vec3, to: Anchor, axis: Vec3) -> Self {
        Self::new(anchor, to, JointKind::Slider { axis })
    }

    /// Pulls or pushes two points toward being `length` apart.
    #[doc(alias("rope", "distance"))]
    pub const fn spring(anchor: Vec3, to: Anchor, length: Fx, stiffness: Fx, damping: Fx) -> Self {
        Self::new(
            anchor,
            to,
            JointKind::Spring {
                length,
                stiffness,
                damping,
            },
        )
    }

    /// This with [`limits`](Self::limits).
    #[must_use]
    pub const fn with_limits(self, min: Fx, max: Fx) -> Self {
        Self {
            limits: Some([min, max]),
            ..self
        }
    }

    /// This with a [`Motor`].
    #[must_use]
    pub const fn with_motor(self, speed: Fx, max_force: Fx) -> Self {
        Self {
            motor: Some(Motor { speed, max_force }),
            ..self
        }
    }

    crate::setters! {
        with_rotation sets rotation: Quat;
        with_collisions sets collisions: bool;
    }
}
