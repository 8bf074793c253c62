//! The documented errors, checked against f64 and against exact integers over the whole range.

use std::f64::consts::TAU;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::{Angle, Fx, Rect, Vec2, take_overflows};
use crate::fx;

const STEP: f64 = Fx::EPSILON.to_f64();

/// Every magnitude is as likely as any other, and the ends of the range come up often.
pub(super) fn number() -> impl Strategy<Value = Fx> {
    let spread = (any::<i64>(), 0..64u32).prop_map(|(bits, shift)| Fx::from_bits(bits >> shift));
    let edges = prop::sample::select(vec![
        Fx::MIN,
        -Fx::MAX,
        -Fx::ONE,
        Fx::ZERO,
        Fx::EPSILON,
        Fx::ONE,
        Fx::MAX,
    ]);
    prop_oneof![9 => spread, 1 => edges]
}

fn vector() -> impl Strategy<Value = Vec2> {
    (number(), number()).prop_map(|(x, y)| Vec2::new(x, y))
}

fn angle() -> impl Strategy<Value = Angle> {
    let near_an_eighth =
        (0..8u32, -3..=3i32).prop_map(|(eighth, off)| (eighth << 29).wrapping_add_signed(off));
    prop_oneof![9 => any::<u32>(), 1 => near_an_eighth].prop_map(Angle::from_bits)
}

/// `result` is within `steps` of `truth`, or saturated and counted if the truth is out of range.
#[track_caller]
fn assert_near(result: impl FnOnce() -> Fx, truth: f64, steps: f64) {
    take_overflows();
    let result = result().to_f64();
    let (overflowed, limit) = (take_overflows() > 0, Fx::MAX.to_f64());
    let float_error = truth.abs().min(limit) * 4.0 * f64::EPSILON;
    assert!(
        (result - truth.clamp(-limit, limit)).abs() <= steps * STEP + float_error,
        "{result} is not {truth}"
    );
    if (truth.abs() - limit).abs() > float_error {
        assert_eq!(
            overflowed,
            truth.abs() > limit,
            "overflow count for {truth}"
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 5000, rng_seed: RngSeed::Fixed(6), failure_persistence: None, ..Default::default() })]

    #[test]
    fn arithmetic_is_within_a_step(a in number(), b in number()) {
        let exact = |bits: i128| bits as f64 * STEP;
        assert_near(|| a + b, exact(i128::from(a.to_bits()) + i128::from(b.to_bits())), 0.0);
        assert_near(|| a - b, exact(i128::from(a.to_bits()) - i128::from(b.to_bits())), 0.0);
        assert_near(|| a * b, a.to_f64() * b.to_f64(), 1.0);
        if b != Fx::ZERO {
            assert_near(|| a / b, a.to_f64() / b.to_f64(), 1.0);
        }
    }

    #[test]
    fn whole_operands_act_as_their_fx(a in number(), whole in number().prop_map(Fx::to_int)) {
        assert_eq!(a * whole, a * Fx::from_int(whole));
        assert_eq!(a / whole, a / Fx::from_int(whole));
    }

    #[test]
    fn rounding_is_mirror_exact(a in number(), b in number(), c in number()) {
        let operations: [&dyn Fn(Fx) -> Fx; 7] = [
            &|a| a * b,
            &|a| a / b,
            &|a| a % b,
            &|a| a.round(),
            &|a| a.lerp(Fx::ZERO, b),
            &|a| a.move_towards(Fx::ZERO, b),
            &|a| Vec2::new(a, a).dot(Vec2::new(b, c)),
        ];
        for operation in operations {
            take_overflows();
            let (left, right) = (operation(-a), -operation(a));
            assert!(take_overflows() > 0 || left == right, "{left} and {right}");
        }
    }

    #[test]
    fn the_root_is_exact(a in number()) {
        let square = a.abs();
        assert_eq!(square.sqrt().to_bits() as u128, ((square.to_bits() as u128) << 32).isqrt());
    }

    #[test]
    fn whole_parts_match_floats(bits in -(1i64 << 52)..1 << 52, shift in 0..40) {
        let a = Fx::from_bits(bits >> shift << shift);
        assert_near(|| a.floor(), a.to_f64().floor(), 0.0);
        assert_near(|| a.ceil(), a.to_f64().ceil(), 0.0);
        assert_near(|| a.round(), a.to_f64().round(), 0.0);
        assert_eq!(a.to_int(), a.to_f64() as i32);
        assert_eq!(a.floor() + a.fract(), a);
    }

    #[test]
    fn lerp_reaches_both_ends_without_overflow(a in number(), b in number()) {
        assert_eq!((a.lerp(b, Fx::ZERO), a.lerp(b, Fx::ONE)), (a, b));
        assert_near(|| a.lerp(b, Fx::HALF), a.to_bits().midpoint(b.to_bits()) as f64 * STEP, 1.0);
    }

    #[test]
    fn text_reads_back(a in number()) {
        assert_eq!(a.to_string().parse(), Ok(a));
    }

    #[test]
    fn lengths_and_directions_hold_over_the_whole_range(v in vector()) {
        let (x, y) = (v.x.to_f64(), v.y.to_f64());
        let length = x.hypot(y);
        assert_near(|| v.length(), length, 1.0);
        if v != Vec2::ZERO {
            assert_near(|| v.normalize_or_zero().x, x / length, 2.0);
            assert_near(|| v.normalize_or_zero().y, y / length, 2.0);
            let off = (v.angle().to_turns().to_f64() - y.atan2(x) / TAU + 0.5).rem_euclid(1.0) - 0.5;
            assert!(off.abs() <= STEP, "atan2 of {v} is {} steps off", off / STEP);
        }
    }

    #[test]
    fn is_within_agrees_with_distance(a in vector(), b in vector()) {
        let distance = a.distance(b);
        assert!(!a.is_within(b, distance - Fx::EPSILON));
        assert!(distance == Fx::MAX || a.is_within(b, distance + Fx::EPSILON));
    }

    #[test]
    fn sine_and_cosine_are_within_a_step(angle in angle()) {
        let radians = angle.to_turns().to_f64() * TAU;
        assert_near(|| angle.sin(), radians.sin(), 1.0);
        assert_near(|| angle.cos(), radians.cos(), 1.0);
        assert!((angle.to_degrees().to_f64() - radians.to_degrees()).abs() < 1e-12);
        assert_eq!(Angle::from_degrees(angle.to_degrees()), angle);
        assert!((Angle::from_radians(angle.to_radians()) - angle).to_turns().abs() <= Fx::EPSILON);
    }

    #[test]
    fn trigonometry_is_mirror_exact(angle in angle(), v in vector().prop_map(|v| v / 2)) {
        assert_eq!(((-angle).sin(), (-angle).cos()), (-angle.sin(), angle.cos()));
        assert_eq!(angle.mirrored().direction(), angle.direction().mirrored());
        assert_eq!(v.mirrored().rotate(-angle), v.rotate(angle).mirrored());
        assert_eq!(v.mirrored().normalize_or_zero(), v.normalize_or_zero().mirrored());
        assert!(v == Vec2::ZERO || v.mirrored().angle() == v.angle().mirrored());
    }
}

#[test]
fn the_ends_of_the_range_do_not_overflow_inside() {
    take_overflows();
    assert_eq!(format!("{:.6}", Fx::MAX.sqrt()), "46340.950012");
    assert_eq!(Angle::atan2(Fx::ONE, Fx::EPSILON), Angle::QUARTER);
    assert_eq!(Angle::atan2(Fx::MIN, Fx::MIN), Angle::degrees(-135));
    assert_eq!(
        Vec2::from_ints(1_200_000_000, -1_600_000_000).length(),
        fx!(2_000_000_000)
    );
    assert_eq!(Vec2::ZERO.normalize_or_zero(), Vec2::ZERO);
    assert!(!Vec2::splat(Fx::MIN).is_within(Vec2::splat(Fx::MAX), Fx::MAX));
    assert_eq!(take_overflows(), 0);
}

#[test]
fn what_has_no_result_saturates_and_is_counted() {
    take_overflows();
    let results = [
        Fx::MAX + 1,
        -Fx::MIN,
        Fx::ONE / 0,
        fx!(-1) / Fx::ZERO,
        Fx::ZERO / 0,
        Fx::ONE % 0,
        fx!(-4).sqrt(),
    ];
    assert_eq!(
        results,
        [
            Fx::MAX,
            Fx::MAX,
            Fx::MAX,
            Fx::MIN,
            Fx::ZERO,
            Fx::ZERO,
            Fx::ZERO
        ]
    );
    assert_eq!((take_overflows(), take_overflows()), (7, 0));
}

#[test]
fn wide_whole_numbers_convert_or_saturate() {
    take_overflows();
    let fitting = [
        Fx::from(7_u32),
        Fx::from(7_u64),
        Fx::from(7_usize),
        -Fx::from(-7_i64),
    ];
    assert_eq!((fitting, take_overflows()), ([fx!(7); 4], 0));
    let beyond = [
        Fx::from(1_u32 << 31),
        Fx::from(u64::MAX),
        Fx::from(i64::MIN),
    ];
    assert_eq!((beyond, take_overflows()), ([Fx::MAX, Fx::MAX, Fx::MIN], 3));
}

#[test]
fn literals_are_exact() {
    assert_eq!(fx!(1.25).to_bits(), 5 << 30);
    assert_eq!(fx!(-0.1).to_bits(), -429_496_730);
    assert_eq!(
        fx!(2000000000.0000000002).to_bits(),
        (2_000_000_000 << 32) + 1
    );
    assert_eq!(" 1.5e1 ".parse(), Ok(fx!(15)));
    assert!(
        "3000000000"
            .parse::<Fx>()
            .unwrap_err()
            .to_string()
            .contains("`3000000000` is not a decimal number between")
    );
}

#[test]
fn angles_turn_the_shorter_way() {
    assert_eq!(Vec2::X.rotate(Angle::QUARTER), Vec2::Y);
    assert_eq!(
        Angle::degrees(135).turn_towards(Angle::degrees(-135), Angle::degrees(45)),
        Angle::HALF
    );
    assert_eq!(
        Angle::degrees(10).turn_towards(Angle::degrees(5), Angle::degrees(45)),
        Angle::degrees(5)
    );
    assert_eq!(
        [Angle::ZERO, Angle::degrees(270)].map(|angle| angle.to_string()),
        ["0°", "-90°"]
    );
}

#[test]
fn boxes_that_only_meet_do_not_overlap() {
    let right = Rect::new(Vec2::from_ints(2, 1), Vec2::ZERO);
    assert!(!right.overlaps(right.mirrored()));
    let shared = right.intersection(right.mirrored().translated(Vec2::X));
    assert_eq!(
        shared,
        Some(Rect::centered(Vec2::splat(Fx::HALF), Vec2::splat(Fx::ONE)))
    );
}
