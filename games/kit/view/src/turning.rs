//! Eases the corrections of rotations, which a match cannot do by itself: it knows only positions.

use std::collections::BTreeMap;

use instep_core::prelude::*;

use crate::{Frame, Quat};

/// After this many seconds, half of a correction is still to go.
const HALF_LIFE: f32 = 0.06;
/// A larger correction, in radians, is a respawn, and shows at once.
const LARGEST: f32 = 1.2;
/// Over more ticks than this between two frames, a correction cannot be told from play.
const LONGEST_GAP: u32 = 3;

/// Keep one in a view, and entities turn smoothly to where a rollback put them, as they glide there
/// with [`Frame::at3`].
#[derive(Clone, Debug, Default)]
pub struct RotationEasing(BTreeMap<AnyId, Shown>);

impl RotationEasing {
    /// As [`Frame::rotation`], eased. Ask on every frame, and for one rotation of each entity.
    pub fn of<G: Game, E: Entity<G>>(
        &mut self,
        frame: &Frame<'_, G>,
        id: Id<E>,
        rotation: impl Fn(&E) -> instep_core::Quat,
    ) -> Quat {
        let read = |entity: &E| Quat::from_array(rotation(entity).to_f32());
        let (before, now) = frame.both(id, read);
        let mut shown = Shown {
            tick: frame.world.tick(),
            before,
            now,
            time: frame.time,
            left: Quat::IDENTITY,
        };
        match self.0.get(&id.any()) {
            Some(earlier) => shown.left = earlier.left_at(&shown),
            None => self.0.retain(|_, it| frame.time - it.time < 1.0),
        }
        self.0.insert(id.any(), shown);
        shown.left * frame.rotation(id, rotation)
    }
}

#[derive(Clone, Copy, Debug)]
struct Shown {
    tick: Tick,
    /// On the tick before, and on that one.
    before: Quat,
    now: Quat,
    time: f32,
    /// What is left to ease.
    left: Quat,
}

impl Shown {
    fn left_at(&self, next: &Self) -> Quat {
        let step = self.now * self.before.inverse();
        let (expected, found) = match next.tick.get().checked_sub(self.tick.get()) {
            Some(0) => (self.now, next.now),
            Some(gap @ ..=LONGEST_GAP) => (
                (1..gap).fold(self.now, |turned, _| step * turned),
                next.before,
            ),
            _ => return Quat::IDENTITY,
        };
        let left = (self.left * expected * found.inverse()).normalize();
        match left.angle_between(Quat::IDENTITY) < LARGEST {
            true => Quat::IDENTITY.lerp(
                left,
                0.5_f32.powf((next.time - self.time).max(0.0) / HALF_LIFE),
            ),
            false => Quat::IDENTITY,
        }
    }
}

#[test]
fn a_correction_fades_and_steady_turning_or_a_respawn_is_left_alone() {
    let shown = |tick: u16, correction: f32| {
        let [before, now] =
            [tick - 1, tick].map(|it| Quat::from_rotation_z(0.05 * f32::from(it) + correction));
        let (time, left) = (f32::from(tick) * HALF_LIFE, Quat::IDENTITY);
        Shown {
            tick: Tick::ZERO + u32::from(tick),
            before,
            now,
            time,
            left,
        }
    };
    for (next, expected) in [
        (shown(5, 0.2), -0.2),
        (shown(6, 0.2), -0.1),
        (shown(7, 0.2), -0.05),
        (shown(6, 0.0), 0.0),
        (shown(8, 0.0), 0.0),
        (shown(6, 2.0), 0.0),
        (shown(2, 0.2), 0.0),
    ] {
        let left = shown(5, 0.0).left_at(&next).to_scaled_axis().z;
        assert!((left - expected).abs() < 2e-3, "{left} for {expected}");
    }
}
