//! Runners and bolts in perspective.

use std::f32::consts::TAU;

use instep::view::*;

use super::canvas::Canvas;

/// The height that runners and bolts fly at.
pub(super) const HOVER: f32 = 0.4;
const BODY: f32 = 0.19;
const SLICES: u8 = 18;

/// Draws a runner: a flying eye in a shell of its colour.
pub(super) fn draw_runner(canvas: &mut Canvas, at: Vec3, heading: f32, color: Color) {
    let dark = mix_colors(color, BLACK, 0.7);
    // From the pupil to the back: the angle that each band ends at, and its colour.
    let bands = [
        (0.2, BLACK),
        (0.3, dark),
        (0.44, color),
        (0.65, WHITE),
        (0.88, WHITE),
        (0.98, dark),
        (1.3, color),
        (1.6, color),
        (1.7, dark),
        (2.1, color),
        (2.5, color),
        (2.7, dark),
        (TAU / 2.0, WHITE),
    ];
    let ahead = Point::from_angle(heading);
    let (front, left) = (ahead.extend(0.0), ahead.perp().extend(0.0));
    let sun = ((canvas.eye - at).normalize_or_zero() + Vec3::Z * 0.9).normalize_or_zero();
    let mut start = 0.0;
    for (end, paint) in bands {
        for slice in 0..SLICES {
            let corners = [
                (start, slice),
                (end, slice),
                (end, slice + 1),
                (start, slice + 1),
            ]
            .map(|(from_pupil, slice)| {
                let (along, round) = (
                    Point::from_angle(from_pupil),
                    Point::from_angle(f32::from(slice) * TAU / f32::from(SLICES)),
                );
                let normal = front * along.x + (left * round.x + Vec3::Z * round.y) * along.y;
                let light = normal.dot(sun).max(0.0);
                let shaded = mix_colors(BLACK, paint, 0.35 + 0.7 * light);
                (
                    at + normal * BODY,
                    mix_colors(shaded, WHITE, light.powi(24) * 0.6),
                )
            });
            canvas.quad(corners);
        }
        start = end;
    }
}

/// Draws a bolt and its tail.
pub(super) fn draw_bolt(canvas: &mut Canvas, at: Vec3, velocity: Point, color: Color) {
    let mut beads: Vec<_> = (0..6_u8)
        .map(f32::from)
        .map(|behind| (at - velocity.extend(0.0) * behind * 0.4, 1.0 - behind / 7.0))
        .collect();
    if velocity.dot(canvas.ahead) < 0.0 {
        beads.reverse();
    }
    for (at, size) in beads {
        let clarity = (at.distance(canvas.eye) * 2.5 - 0.5).clamp(0.0, 1.0) * size;
        canvas.disc(
            at,
            0.11 * size,
            color.with_alpha(0.8 * clarity),
            color.with_alpha(0.0),
        );
        let nearer = at - canvas.ahead.extend(0.0) * 0.005;
        canvas.disc(
            nearer,
            0.035 * size,
            WHITE.with_alpha(clarity),
            mix_colors(color, WHITE, 0.6).with_alpha(clarity * 0.5),
        );
    }
}
