//! Where the cars are on this frame, and their models.

use instep::physics3d::Tuning;
use instep::view::*;

use super::theme::{CHALK, ICE};
use crate::rules::{Car, Rally};

const MODEL: &str = "models/car.glb";
/// Where the model has its front left wheel.
const HUB: Vec3 = vec3(1.3, 0.85, -0.37);

/// A car as it is drawn.
#[derive(Clone, Copy)]
pub struct Shown<'a> {
    pub id: Id<Car>,
    pub car: &'a Car,
    pub at: Vec3,
    pub rotation: Quat,
    pub velocity: Vec3,
}

impl<'a> Shown<'a> {
    pub fn of(
        frame: &Frame<'a, Rally>,
        (id, car): (Id<Car>, &'a Car),
        easing: &mut RotationEasing,
    ) -> Self {
        Self {
            id,
            car,
            at: frame.at3(id),
            rotation: easing.of(frame, id, |car| car.body.rotation),
            velocity: car.body.velocity.point(),
        }
    }

    /// A point of the car, in the world.
    pub fn place(&self, on_car: Vec3) -> Vec3 {
        self.at + self.rotation * on_car
    }

    pub fn model(&self, frame: &Frame<'_, Rally>, tuning: &Tuning) -> ModelImage {
        let brakes = Color::from_hex(if self.car.braking { 0xff3b2e } else { 0x8c1712 });
        let mut model = (model(MODEL).at(self.at).rotated(self.rotation))
            .paint("paint", seat_color(self.car.seat))
            .paint("brakes", brakes);
        let steered = Quat::from_rotation_z(frame.number(self.id, |car| car.vehicle.wheel_angle));
        let rolled = frame.number(self.id, |car| car.vehicle.rolled);
        for (wheel, state) in tuning.wheels.iter().zip(&self.car.vehicle.wheels).take(4) {
            let hub = wheel.at.point() - Vec3::Z * state.drop.to_f32();
            let node = match (hub.x > 0.0, hub.y > 0.0) {
                (true, true) => "wheel-front-left",
                (true, false) => "wheel-front-right",
                (false, true) => "wheel-back-left",
                (false, false) => "wheel-back-right",
            };
            let spun = Quat::from_rotation_y(rolled / wheel.radius.to_f32());
            let turn = if wheel.steers { steered * spun } else { spun };
            model = model.pose(node, turn, hub - HUB * hub.signum().with_z(1.0));
        }
        let is_parading = self.car.times.finished.is_some() && frame.seats.contains(&self.car.seat);
        match self.car.is_ghost() && !is_parading {
            true => model.color(WHITE.with_alpha(0.55)),
            false => model,
        }
    }
}

/// A car that is only a memory. It fades where it would hide the one at `own`.
pub fn ghost(at: Vec3, rotation: Quat, own: Vec3) -> ModelImage {
    let alpha = (0.15 + at.distance(own) * 0.04).min(0.5);
    (model(MODEL).at(at).rotated(rotation).paint("paint", CHALK)).color(ICE.with_alpha(alpha))
}
