//! A camera that follows a vehicle.

use std::f32::consts::{PI, TAU};

use crate::{Camera3D, Point, Quat, Vec3};

/// How quickly each part of the camera catches up, in radians a second of its spring.
const TURNING: f32 = 6.5;
const SHIFTING: f32 = 9.0;
const PITCHING: f32 = 3.5;
/// From this speed on, it looks more where the vehicle goes than where it points.
const UNDER_WAY: f32 = 12.0;

/// Follows a vehicle from behind, with z up. It hangs on springs, so that neither a bump nor a rollback
/// jerks the picture, and keeps the horizon level whatever the vehicle does.
#[derive(Clone, Debug)]
pub struct ChaseCamera {
    /// How far behind the vehicle it is.
    pub distance: f32,
    /// How far above it.
    pub height: f32,
    /// The angle from the picture's top to its bottom, in radians.
    pub field_of_view: f32,
    /// The vehicle on the last frame.
    last: Option<Vec3>,
    /// How far the point that it follows trails the vehicle, and how fast that point moves.
    lag: [Vec3; 2],
    /// Each with its rate.
    yaw: [f32; 2],
    pitch: [f32; 2],
}

impl Default for ChaseCamera {
    fn default() -> Self {
        Self {
            distance: 7.0,
            height: 2.6,
            field_of_view: 1.0,
            last: None,
            lag: [Vec3::ZERO; 2],
            yaw: [0.0; 2],
            pitch: [0.0; 2],
        }
    }
}

impl ChaseCamera {
    /// Call this on each frame, with [`Frame::at3`](crate::Frame::at3), the vehicle's rotation and
    /// velocity, and [`Frame::dt`](crate::Frame::dt). After a teleport it starts afresh.
    pub fn follow(&mut self, at: Vec3, rotation: Quat, velocity: Vec3, dt: f32) -> Camera3D {
        let (nose, level) = (rotation * Vec3::X, velocity.truncate());
        // A car that slides shows its side; one that reverses is still seen from behind.
        let pace = (level.length() / UNDER_WAY).min(1.0);
        let ahead = (nose.truncate().dot(level.normalize_or_zero()) + 1.0).min(1.0);
        let way = nose.truncate() + level.normalize_or_zero() * 1.5 * pace * ahead;
        let yaw = way.try_normalize().map_or(self.yaw[0], Point::to_angle);
        let pitch = (velocity.z / level.length().max(UNDER_WAY)).atan() * 0.6 * ahead;

        let reach = 2.0 * self.distance + 2.0 * velocity.length() * dt;
        match self
            .last
            .replace(at)
            .filter(|last| last.distance(at) < reach)
        {
            None => {
                (self.lag, self.yaw, self.pitch) =
                    ([Vec3::ZERO, velocity], [yaw, 0.0], [pitch, 0.0])
            }
            Some(last) if dt > 0.0 => {
                let turn = (self.yaw[0] - yaw + PI).rem_euclid(TAU) - PI;
                let [turn, turning] = spring([turn, self.yaw[1]], TURNING, dt);
                let [tilt, tilting] = spring([self.pitch[0] - pitch, self.pitch[1]], PITCHING, dt);
                (self.yaw, self.pitch) = ([yaw + turn, turning], [pitch + tilt, tilting]);
                let moving = (at - last) / dt;
                let [lag, drift] = spring([self.lag[0], self.lag[1] - moving], SHIFTING, dt);
                self.lag = [lag.clamp_length_max(self.distance / 3.0), drift + moving];
            }
            Some(_) => {}
        }
        let level = Point::from_angle(self.yaw[0]).extend(0.0);
        let forward = level * self.pitch[0].cos() + Vec3::Z * self.pitch[0].sin();
        // Along the way it keeps its distance, or an uneven frame would shake the vehicle to and fro.
        let anchor = at + self.lag[0].reject_from_normalized(level);
        Camera3D {
            position: anchor - forward * self.distance + Vec3::Z * self.height,
            target: anchor + forward * self.distance + Vec3::Z * self.height * 0.2,
            fovy: self.field_of_view,
            z_near: 0.4,
            z_far: 4000.0,
            ..Camera3D::default()
        }
    }
}

/// An offset and its rate, after `dt` on a spring that is damped just enough not to swing.
fn spring<T>([offset, rate]: [T; 2], stiffness: f32, dt: f32) -> [T; 2]
where
    T: Copy + std::ops::Add<Output = T> + std::ops::Mul<f32, Output = T>,
{
    let (push, left) = ((rate + offset * stiffness) * dt, (-stiffness * dt).exp());
    [(offset + push) * left, (rate + push * -stiffness) * left]
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::vec3;

    /// Drives east at 40 m/s for four seconds. After one, the car is `aside` and turned by `yaw`.
    fn drive(rate: u16, aside: f32, yaw: f32) -> Vec<Camera3D> {
        let (mut camera, dt) = (ChaseCamera::default(), 1.0 / f32::from(rate));
        let frame = |frame: u16| {
            let share = f32::from(u8::from(frame >= rate));
            let at = vec3(40.0 * dt * f32::from(frame), aside * share, 0.0);
            camera.follow(at, Quat::from_rotation_z(yaw * share), Vec3::X * 40.0, dt)
        };
        (0..=4 * rate).map(frame).collect()
    }

    fn yaw(camera: &Camera3D) -> f32 {
        (camera.target - camera.position).truncate().to_angle()
    }

    fn largest_step(cameras: &[Camera3D], of: fn(&Camera3D) -> f32) -> f32 {
        (cameras
            .windows(2)
            .map(|pair| (of(&pair[1]) - of(&pair[0])).abs()))
        .fold(0.0, f32::max)
    }

    #[test]
    fn a_correction_is_spread_over_many_frames_and_then_made_up() {
        let shifted = drive(60, 1.0, 0.0);
        assert!(largest_step(&shifted, |it| it.position.y) < 0.3);
        assert!(
            shifted[240]
                .position
                .abs_diff_eq(vec3(153.0, 1.0, 2.6), 1e-2)
        );
        let turned = drive(60, 0.0, 0.5);
        assert!(largest_step(&turned, yaw) < 0.01 && yaw(&turned[240]) > 0.15);
    }

    #[test]
    fn it_comes_to_the_same_place_at_any_frame_rate() {
        let [slow, fast] = [2, 240].map(|rate| drive(rate, 1.0, 0.5).pop().unwrap());
        assert!(slow.position.abs_diff_eq(fast.position, 1e-2));
    }

    #[test]
    fn a_teleport_is_a_cut_and_reversing_turns_nothing() {
        assert_eq!(drive(60, 500.0, 0.0)[60].position.y, 500.0);
        let backing =
            ChaseCamera::default().follow(Vec3::ZERO, Quat::IDENTITY, Vec3::X * -20.0, 0.0);
        assert_eq!(yaw(&backing), 0.0);
    }
}
