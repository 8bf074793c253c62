//! One step of rapier, on a world that is made for it and then dropped.

use std::sync::Arc;

use instep_core::Angle;
use rapier2d_f64::parry::bounding_volume::{Aabb, BoundingVolume};
use rapier2d_f64::prelude::{
    ActiveHooks, BroadPhaseBvh, BvhOptimizationStrategy, Collider, ColliderBuilder, ColliderSet,
    Group, IntegrationParameters, InteractionGroups, MassProperties, NarrowPhase, PhysicsWorld,
    RigidBody, RigidBodyBuilder, RigidBodySet, SharedShape, Vector,
};

use super::proxy::{Handover, Link, Proxy};
use crate::Motion;
use crate::float::fixed;
use crate::step::Scale;
use crate::step::contact::Contact;
use crate::step::slot::Slot;

/// The proxy of all that is static. A moving body's proxy has the number of its slot.
const GROUND: u32 = u32::MAX;

/// Solves the contacts that are marked, and updates their impulses and their bodies.
pub(super) fn solve(slots: &mut [Slot], contacts: &mut [Contact], scale: Scale) {
    if !contacts.iter().any(|contact| contact.solved) {
        return;
    }
    let places = places(slots, contacts);
    let solved = contacts
        .iter()
        .enumerate()
        .filter(|(_, contact)| contact.solved);
    let mut links: Vec<_> = solved
        .map(|(at, contact)| link(at, contact, slots, &places, scale))
        .collect();
    links.sort_by_key(Link::key);
    let handover = Handover(Arc::new(links));
    let mut world = world(slots, &places, &handover, scale);
    world.step_with_events(&handover, &());

    for (_, body) in world.bodies.iter() {
        let index = body.user_data as usize;
        let slot = &mut slots[index];
        if slot.is_dynamic() {
            (slot.velocity, slot.spin) = (body.linvel(), body.angvel());
            slot.shift = body.translation() - places[index];
            slot.turn = Angle::atan2(fixed(body.rotation().sin()), fixed(body.rotation().cos()));
        }
    }
    for manifold in world
        .narrow_phase
        .contact_pairs()
        .flat_map(|pair| pair.manifolds())
    {
        let contact = &mut contacts[handover.0[manifold.subshape1 as usize].contact];
        for (point, solved) in contact.patch.points_mut().iter_mut().zip(&manifold.points) {
            let data = solved.data;
            // A point that rapier had no use for still holds what it was given.
            let last = Vector::new(data.warmstart_impulse, data.warmstart_tangent_impulse[0]);
            point.impulse = if data.impulse > 0.0 {
                last
            } else {
                Vector::ZERO
            };
            point.total = data.impulse.max(0.0);
        }
    }
}

/// Where each body is put in rapier's world, from which only its change of place is read.
///
/// rapier has one pivot for both bodies of a contact. A body with a single contact that is still
/// ahead is put where it will meet it, so that both levers are true however fast it comes.
fn places(slots: &[Slot], contacts: &[Contact]) -> Vec<Vector> {
    let mut places: Vec<_> = slots.iter().map(|slot| slot.pose.translation).collect();
    let mut counts = vec![0_u32; slots.len()];
    let solved = contacts.iter().filter(|contact| contact.solved);
    for contact in solved.clone() {
        contact.bodies().for_each(|slot| counts[slot] += 1);
    }
    for contact in solved {
        let Some(second) = contact.second.filter(|&slot| slots[slot].is_dynamic()) else {
            continue;
        };
        let [first_arm, second_arm] = contact.patch.points()[0].arms;
        let offset = first_arm - second_arm;
        if contact.patch.gap() > 0.0 && counts[second] == 1 {
            places[second] = places[contact.first] + offset;
        } else if contact.patch.gap() > 0.0 && counts[contact.first] == 1 {
            places[contact.first] = places[second] - offset;
        }
    }
    places
}

fn link(at: usize, contact: &Contact, slots: &[Slot], places: &[Vector], scale: Scale) -> Link {
    let moving = contact
        .second
        .filter(|&slot| slots[slot].motion != Motion::Static);
    let mut patch = contact.patch;
    for point in patch.points_mut() {
        let origin = moving.map_or(Vector::ZERO, |slot| places[slot]);
        let mut pivot = places[contact.first] + point.arms[0];
        if moving.is_some_and(|slot| slots[slot].is_dynamic()) {
            pivot = pivot.midpoint(origin + point.arms[1]);
        }
        point.arms = [pivot - places[contact.first], pivot - origin];
        // Bodies at rest keep a little overlap, so that their contact does not come and go.
        point.gap -= point.gap.clamp(-scale.slop() / 2.0, 0.0);
    }
    Link {
        proxies: [
            contact.first as u32,
            moving.map_or(GROUND, |slot| slot as u32),
        ],
        contact: at,
        patch,
        friction: contact.friction,
    }
}

fn world(slots: &[Slot], places: &[Vector], handover: &Handover, scale: Scale) -> PhysicsWorld {
    let solved = slots.iter().zip(0..).filter(|(slot, _)| slot.solved);
    let count = solved.clone().count();
    let mut world = PhysicsWorld {
        gravity: Vector::ZERO,
        integration_parameters: parameters(scale),
        bodies: RigidBodySet::with_capacity(count),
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
    let mut everywhere = Aabb::new_invalid();
    for (slot, number) in solved {
        let place = places[number as usize];
        let body = world.bodies.insert(rigid_body(slot, number, place, scale));
        let proxy = collider(
            number,
            slot.bounds.translated(-place),
            partners[number as usize],
        );
        world
            .colliders
            .insert_with_parent(proxy, body, &mut world.bodies);
        everywhere.merge(&slot.bounds);
    }
    world
        .colliders
        .insert(collider(GROUND, everywhere, Group::ALL));
    world
}

fn parameters(scale: Scale) -> IntegrationParameters {
    IntegrationParameters {
        dt: scale.seconds,
        length_unit: scale.metre,
        normalized_prediction_distance: scale.margin() / scale.metre,
        normalized_max_linear_velocity: scale.top_speed() / scale.metre,
        max_ccd_substeps: 0,
        contact_recycling: false,
        ..IntegrationParameters::default()
    }
}

/// The body, unturned: its contacts are already in the directions of the world.
fn rigid_body(slot: &Slot, number: u32, place: Vector, scale: Scale) -> RigidBody {
    let (mass, inertia) = slot.geometry.mass_and_inertia(slot.density);
    let builder = match slot.motion {
        Motion::Dynamic => RigidBodyBuilder::dynamic(),
        _ => RigidBodyBuilder::kinematic_velocity_based(),
    };
    let inertia = if slot.upright { 0.0 } else { inertia };
    let mut body = builder
        .translation(place)
        .linvel(slot.velocity - slot.gain)
        .angvel(slot.spin)
        .additional_mass_properties(MassProperties::new(Vector::ZERO, mass, inertia))
        .can_sleep(false)
        .user_data(number.into())
        .build();
    body.add_force(slot.gain * (mass / scale.seconds), false);
    body
}

/// Proxies take turns at rapier's collision groups. Listing only its partners' groups spares a
/// proxy nearly all pairs that overlap but have no link.
fn group(proxy: u32) -> Group {
    Group::from_bits_retain(if proxy == GROUND {
        1 << 31
    } else {
        1 << (proxy % 31)
    })
}

fn collider(number: u32, bounds: Aabb, partners: Group) -> Collider {
    ColliderBuilder::new(SharedShape::new(Proxy { number, bounds }))
        .density(0.0)
        .collision_groups(
            InteractionGroups::all()
                .with_memberships(group(number))
                .with_filter(partners),
        )
        .active_hooks(ActiveHooks::MODIFY_SOLVER_CONTACTS)
        .build()
}
