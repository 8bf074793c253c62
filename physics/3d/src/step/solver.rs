//! One step of rapier, on a world that is made for it and then dropped.
//!
//! Each body goes in unturned, with its centre of mass for an origin: contacts and joints are given
//! in the directions of the world, and only the change of its pose is read back.

use std::sync::Arc;

use rapier3d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier3d_f64::prelude::{
    ActiveHooks, BroadPhaseBvh, BvhOptimizationStrategy, Collider, ColliderBuilder, ColliderSet,
    GenericJoint, Group, IntegrationParameters, InteractionGroups, JointAxesMask, JointAxis,
    MassProperties, MotorModel, NarrowPhase, PhysicsWorld, RigidBody, RigidBodyBuilder,
    RigidBodyHandle, RigidBodySet, SharedShape,
};

use super::contact::Contact;
use super::proxy::{Handover, Link, Proxy};
use super::slot::{Slot, Speed};
use super::{MARGIN, SLOP, TOP_SPEED, Tie};
use crate::float::{Pose, Rotation, Vector, rotation, vector};
use crate::{JointKind, Motion};

/// The proxy of all that is static. A moving body's proxy has the number of its slot.
const GROUND: u32 = u32::MAX;

/// Solves the joints and the contacts that are marked, and updates their impulses and their bodies.
pub(super) fn solve(slots: &mut [Slot], ties: &[Tie], contacts: &mut [Contact], seconds: f64) {
    slots.iter_mut().for_each(|slot| slot.is_searching = false);
    if !slots.iter().any(|slot| slot.solved) {
        return;
    }
    let places = places(slots, ties, contacts);
    let solved = contacts
        .iter()
        .enumerate()
        .filter(|(_, contact)| contact.solved);
    let mut links = Vec::from_iter(solved.map(|(at, contact)| link(at, contact, slots, &places)));
    links.sort_by_key(Link::key);
    let handover = Handover(Arc::new(links));
    let (mut world, handles) = world(slots, &places, &handover, seconds);
    if !ties.is_empty() {
        let ground = world.bodies.insert(RigidBodyBuilder::fixed());
        for tie in ties {
            let [far, near] = [tie.far, Some(tie.near)]
                .map(|end| end.and_then(|slot| handles[slot]).unwrap_or(ground));
            world
                .impulse_joints
                .insert(far, near, joint(tie, slots), true);
        }
    }
    world.step_with_events(&handover, &());

    for ((slot, handle), place) in slots.iter_mut().zip(handles).zip(places) {
        if let Some(body) = handle
            .filter(|_| slot.is_dynamic())
            .map(|handle| &world.bodies[handle])
        {
            let speed = Speed {
                velocity: body.linvel(),
                spin: body.angvel(),
            };
            slot.deflect(speed, body.translation() - place, *body.rotation());
        }
    }
    for manifold in world
        .narrow_phase
        .contact_pairs()
        .flat_map(|pair| pair.manifolds())
    {
        let patch = &mut contacts[handover.0[manifold.subshape1 as usize].contact].patch;
        for (point, solved) in patch.points.iter_mut().zip(&manifold.points) {
            let data = solved.data;
            let across =
                data.warmstart_tangent_world * if manifold.subshape2 == 1 { -1.0 } else { 1.0 };
            point.total = data.impulse.max(0.0);
            // A point that rapier had no use for still holds what it was given.
            (point.push, point.twist) = match point.total > 0.0 && data.warmstart_impulse > 0.0 {
                true => (
                    across - patch.normal * data.warmstart_impulse,
                    data.warmstart_twist_impulse,
                ),
                false => (Vector::ZERO, 0.0),
            };
        }
    }
}

/// Where each body is put in rapier's world.
///
/// rapier has one pivot for both bodies of a contact. A body with a single contact that is still
/// ahead is put where it will meet it, so that both levers are true however fast it comes.
fn places(slots: &[Slot], ties: &[Tie], contacts: &[Contact]) -> Vec<Vector> {
    let mut places = Vec::from_iter(slots.iter().map(|slot| slot.centre));
    let mut counts = vec![0_u32; slots.len()];
    let solved = contacts.iter().filter(|contact| contact.solved);
    for slot in solved
        .clone()
        .flat_map(Contact::bodies)
        .chain(ties.iter().flat_map(Tie::ends))
    {
        counts[slot] += 1;
    }
    for contact in solved.filter(|contact| contact.patch.share > 0.0) {
        let Some(second) = contact.second.filter(|&slot| slots[slot].is_dynamic()) else {
            continue;
        };
        let [first_arm, second_arm] = contact.patch.points[0].arms;
        if counts[second] == 1 {
            places[second] = places[contact.first] + first_arm - second_arm;
        } else if counts[contact.first] == 1 {
            places[contact.first] = places[second] + second_arm - first_arm;
        }
    }
    places
}

fn link(at: usize, contact: &Contact, slots: &[Slot], places: &[Vector]) -> Link {
    let moving = contact
        .second
        .filter(|&slot| slots[slot].motion != Motion::Static);
    let origin = moving.map_or(Vector::ZERO, |slot| places[slot]);
    let mut patch = contact.patch.clone();
    for point in &mut patch.points {
        let mut pivot = places[contact.first] + point.arms[0];
        if moving.is_some_and(|slot| slots[slot].is_dynamic()) {
            pivot = pivot.midpoint(origin + point.arms[1]);
        }
        point.arms = [pivot - places[contact.first], pivot - origin];
        // Bodies at rest keep a little overlap, so that their contact does not come and go.
        point.gap -= point.gap.clamp(-SLOP / 2.0, 0.0);
    }
    let proxies = [
        contact.first as u32,
        moving.map_or(GROUND, |slot| slot as u32),
    ];
    Link {
        proxies,
        contact: at,
        patch,
        friction: contact.friction,
    }
}

fn world(
    slots: &[Slot],
    places: &[Vector],
    handover: &Handover,
    seconds: f64,
) -> (PhysicsWorld, Vec<Option<RigidBodyHandle>>) {
    let count = slots.iter().filter(|slot| slot.solved).count();
    let gaps = handover
        .0
        .iter()
        .flat_map(|link| &link.patch.points)
        .map(|point| point.gap);
    let mut world = PhysicsWorld {
        gravity: Vector::ZERO,
        integration_parameters: IntegrationParameters {
            dt: seconds,
            // rapier drops a farther contact unless the bodies already head for it.
            normalized_prediction_distance: gaps.fold(0.0, f64::max) + MARGIN,
            normalized_max_linear_velocity: TOP_SPEED,

            max_ccd_substeps: 0,
            contact_recycling: false,
            contact_clustering: false,
            ..IntegrationParameters::default()
        },
        bodies: RigidBodySet::with_capacity(count + 1),
        colliders: ColliderSet::with_capacity(count + 1),
        broad_phase: BroadPhaseBvh::with_optimization_strategy(BvhOptimizationStrategy::None),
        narrow_phase: NarrowPhase::with_query_dispatcher(handover.clone()),
        ..PhysicsWorld::default()
    };
    let mut partners = vec![Group::NONE; slots.len()];
    for [first, second] in handover.0.iter().map(|link| link.proxies) {
        partners[first as usize] |= group(second);
        if second != GROUND {
            partners[second as usize] |= group(first);
        }
    }
    let (mut everywhere, mut handles) = (Aabb::new_invalid(), vec![None; slots.len()]);
    for (number, slot) in slots.iter().enumerate().filter(|(_, slot)| slot.solved) {
        let body = world
            .bodies
            .insert(rigid_body(slot, places[number], seconds));
        let proxy = collider(
            number as u32,
            slot.bounds.translated(-places[number]),
            partners[number],
        );
        world
            .colliders
            .insert_with_parent(proxy, body, &mut world.bodies);
        everywhere.merge(&slot.bounds);
        handles[number] = Some(body);
    }
    world
        .colliders
        .insert(collider(GROUND, everywhere, Group::ALL));
    (world, handles)
}

fn rigid_body(slot: &Slot, place: Vector, seconds: f64) -> RigidBody {
    let builder = match slot.motion {
        Motion::Dynamic => RigidBodyBuilder::dynamic(),
        _ => RigidBodyBuilder::kinematic_velocity_based(),
    };
    let (mass, frame) = (
        slot.inertia.mass,
        slot.pose.rotation * slot.shape.mass().frame,
    );
    let mass_properties = MassProperties::with_principal_inertia_frame(
        Vector::ZERO,
        mass,
        slot.inertia.moments,
        frame,
    );
    let mut body = builder
        .translation(place)
        .linvel(slot.free.velocity - slot.gain)
        .angvel(slot.free.spin)
        .additional_mass_properties(mass_properties)
        .gyroscopic_forces_enabled(false)
        .can_sleep(false)
        .build();
    body.add_force(slot.gain * (mass / seconds), false);
    body
}

fn joint(tie: &Tie, slots: &[Slot]) -> GenericJoint {
    let joint = &tie.joint;
    let (locked, axis, free): (_, _, &[_]) = match joint.kind {
        JointKind::Ball => (
            JointAxesMask::LOCKED_SPHERICAL_AXES,
            None,
            &[JointAxis::AngX, JointAxis::AngY, JointAxis::AngZ],
        ),
        JointKind::Hinge { axis } => (
            JointAxesMask::LOCKED_REVOLUTE_AXES,
            Some(axis),
            &[JointAxis::AngX],
        ),
        JointKind::Slider { axis } => (
            JointAxesMask::LOCKED_PRISMATIC_AXES,
            Some(axis),
            &[JointAxis::LinX],
        ),
        JointKind::Spring { .. } => (JointAxesMask::empty(), None, &[JointAxis::LinX]),
    };
    let along = Rotation::from_rotation_arc(
        Vector::X,
        axis.map_or(Vector::X, |axis| vector(axis).normalize_or(Vector::X)),
    );
    let frame = |end: Option<usize>, local: Pose| match end.map(|slot| &slots[slot]) {
        Some(slot) if slot.solved => (slot.pose * local).append_translation(-slot.centre),
        Some(slot) => slot.pose * local,
        None => local,
    };
    let mut made = GenericJoint::new(locked);
    made.set_local_frame1(frame(
        tie.far,
        Pose::from_parts(vector(joint.to.point), along),
    ));
    let own = Pose::from_parts(
        vector(joint.anchor),
        rotation(joint.rotation).inverse() * along,
    );
    made.set_local_frame2(frame(Some(tie.near), own));
    if let Some([a, b]) = joint.limits {
        free.iter()
            .for_each(|&free| _ = made.set_limits(free, [a.min(b).to_f64(), a.max(b).to_f64()]));
    }
    if let JointKind::Spring {
        length,
        stiffness,
        damping,
    } = joint.kind
    {
        let [length, stiffness, damping] =
            [length, stiffness, damping].map(|it| it.to_f64().max(0.0));
        made.coupled_axes = JointAxesMask::LIN_AXES;
        if stiffness + damping > 0.0 {
            made.set_motor_position(free[0], length, stiffness, damping)
                .set_motor_model(free[0], MotorModel::ForceBased);
        }
    } else if let Some(motor) = joint.motor.filter(|_| axis.is_some()) {
        made.set_motor_velocity(free[0], motor.speed.to_f64(), 1e9)
            .set_motor_max_force(free[0], motor.max_force.to_f64().max(0.0));
    }
    made
}

/// Proxies take turns at rapier's collision groups. Listing only its partners' groups spares a
/// proxy nearly all pairs that overlap but have no link.
fn group(proxy: u32) -> Group {
    Group::from_bits_retain(1 << if proxy == GROUND { 31 } else { proxy % 31 })
}

fn collider(number: u32, bounds: Aabb, partners: Group) -> Collider {
    let groups = InteractionGroups::all()
        .with_memberships(group(number))
        .with_filter(partners);
    ColliderBuilder::new(SharedShape::new(Proxy { number, bounds }))
        .density(0.0)
        .collision_groups(groups)
        .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS)
        .build()
}
