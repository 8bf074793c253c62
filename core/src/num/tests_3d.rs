//! `Vec3` and `Quat`, checked against f64.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::tests::number;
use super::{Angle, Fx, Quat, Vec3, take_overflows};
use crate::fx;
use crate::state::Value;

const STEP: f64 = Fx::EPSILON.to_f64();
const CLOSE: Fx = fx!(0.0000001);

fn vector() -> impl Strategy<Value = Vec3> {
    [number(), number(), number()].prop_map(Vec3::from_array)
}

fn direction() -> impl Strategy<Value = Vec3> {
    (vector().prop_map(Vec3::normalize_or_zero)).prop_filter("zero", |it| *it != Vec3::ZERO)
}

fn turn() -> impl Strategy<Value = Quat> {
    (direction(), any::<u32>())
        .prop_map(|(axis, bits)| Quat::from_axis_angle(axis, Angle::from_bits(bits)))
}

fn same(a: Quat, b: Quat) -> bool {
    a.forward().is_within(b.forward(), CLOSE) && a.up().is_within(b.up(), CLOSE)
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn lengths_and_directions_are_right_at_every_size(vector in vector()) {
        let length = vector.to_f64().iter().map(|part| part * part).sum::<f64>().sqrt();
        let expected = length.min(Fx::MAX.to_f64());
        prop_assert!((vector.length().to_f64() - expected).abs() <= STEP + length * 1e-15);
        for (unit, part) in vector.normalize_or_zero().to_f64().into_iter().zip(vector.to_f64()) {
            prop_assert!((unit - part / length.max(STEP)).abs() <= 2.0 * STEP);
        }
        prop_assert!(!vector.is_within(Vec3::ZERO, vector.length() - Fx::EPSILON));
        prop_assert!(vector.length() == Fx::MAX || vector.is_within(Vec3::ZERO, vector.length() + Fx::EPSILON));
    }

    #[test]
    fn a_turn_is_that_of_rodrigues(axis in direction(), bits: u32, way in direction()) {
        let angle = Angle::from_bits(bits);
        let along = axis * axis.dot(way);
        let expected = along + (way - along) * angle.cos() + axis.cross(way) * angle.sin();
        prop_assert!((Quat::from_axis_angle(axis, angle) * way).is_within(expected, CLOSE));
    }

    #[test]
    fn turns_compose_and_undo(a in turn(), b in turn(), way in direction()) {
        prop_assert!(((a * b) * way).is_within(a * (b * way), CLOSE));
        prop_assert!(same(a * a.inverse(), Quat::IDENTITY));
        prop_assert!(same(Quat::from_scaled_axis(a.to_scaled_axis()), a));
        prop_assert!(same(a.slerp(b, Fx::ZERO), a) && same(a.slerp(b, Fx::ONE), b));
        let third = a.angle_between(a.slerp(b, Fx::ratio(1, 3))).to_turns();
        prop_assert!((third * 3 - a.angle_between(b).to_turns().abs()).abs() < CLOSE);
    }

    #[test]
    fn arcs_arrive_even_between_opposites(from in direction(), to in direction(), turn in turn()) {
        let near = fx!(0.0001);
        prop_assert!((Quat::from_rotation_arc(from, to) * from).is_within(to, near));
        prop_assert!((Quat::from_rotation_arc(from, -from) * from).is_within(-from, CLOSE));
        let looking = Quat::looking(turn.forward() * 5, turn.up() + turn.forward());
        prop_assert!(looking.forward().is_within(turn.forward(), near) && looking.up().is_within(turn.up(), near));
    }
}

#[test]
fn a_dot_product_overflows_only_if_its_result_does() {
    take_overflows();
    let (low, high) = (Fx::MIN, Fx::MAX);
    let product = Quat::new(low, low, low, low).dot(Quat::new(low, low, high, high));
    assert_eq!((product, take_overflows()), (Fx::ONE, 0));
    assert_eq!(Vec3::splat(low).dot(Vec3::splat(low)), high);
    assert_eq!(Vec3::splat(low).dot(Vec3::splat(high)), low);
    assert_eq!(take_overflows(), 2);
}

#[test]
fn zero_gives_no_turn() {
    let turns = [
        Quat::default(),
        Quat::from_scaled_axis(Vec3::ZERO),
        Quat::from_axis_angle(Vec3::ZERO, Angle::QUARTER),
        Quat::from_rotation_arc(Vec3::ZERO, Vec3::ZERO),
        Quat::from_rotation_arc(Vec3::Y, Vec3::ZERO),
        Quat::from_rotation_arc(Vec3::ZERO, Vec3::Y),
        Quat::looking(Vec3::ZERO, Vec3::ZERO),
        Quat::new(Fx::ZERO, Fx::ZERO, Fx::ZERO, Fx::ZERO).normalize(),
    ];
    assert!(
        turns.iter().all(|&turn| same(turn, Quat::IDENTITY)),
        "{turns:?}"
    );
}

#[test]
fn tools_print_them_as_their_parts() {
    let at = Vec3::new(fx!(1.5), fx!(-2), fx!(0));
    assert_eq!(format!("{at:.1}"), "(1.5, -2.0, 0.0)");
    assert_eq!(Value::of(&at).unwrap().to_string(), at.to_string());
    assert_eq!(
        Value::of(&Quat::IDENTITY).unwrap().to_string(),
        "(0, 0, 0, 1)"
    );
}
