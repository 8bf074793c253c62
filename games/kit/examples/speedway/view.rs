//! The race from behind the car. Here `Vec3` and `Quat` are floats.

use std::collections::BTreeMap;

use instep::physics3d::Track;
use instep::view::*;

use crate::rules::{COUNTDOWN_TICKS, Car, Cue, SpeedwayGame, race, standings};

/// The model's nodes, in the order of the tuning's wheels, and how far below its middle they are.
const WHEELS: [&str; 4] = [
    "wheel-front-left",
    "wheel-front-right",
    "wheel-back-left",
    "wheel-back-right",
];
const HUB_DEPTH: f32 = 0.37;
/// At 4,000 revs a minute.
const ENGINE: Sound = Sound::file("engine.wav").volume(0.3);
const BELL: Sound = Sound::triangle(880.0, 0.5).volume(0.4);
const GRASS: Color = Color::from_hex(0x6fb04a);

#[derive(Default)]
pub struct SpeedwayView {
    /// A track, and its models.
    scenery: Option<(Track, Vec<ModelImage>)>,
    rotations: RotationEasing,
    cameras: BTreeMap<Seat, ChaseCamera>,
}

impl View for SpeedwayView {
    type Game = SpeedwayGame;

    const TITLE: &'static str = "Speedway";
    const HELP: &'static str = "Left and right steer; up and down are gas and brake too";
    const BUTTONS: &'static [(Button, &'static str)] = &[
        (Button::A, "Gas"),
        (Button::B, "Brake"),
        (Button::C, "Rescue"),
        (Button::D, "Drift"),
    ];
    const TRIGGERS: Option<[&'static str; 2]> = Some(["Brake", "Gas"]);
    const PLAYERS: u8 = 4;
    const JUMP: f32 = 4.0;

    fn new(_: &World<SpeedwayGame>) -> Self {
        Self::default()
    }

    fn cue(&mut self, cue: Cue, id: CueId, frame: &Frame<SpeedwayGame>) {
        let car = frame.world.get::<Car>(id.source().typed());
        if matches!(cue, Cue::Start) || car.is_some_and(|car| frame.seats.contains(&car.seat)) {
            frame.play(BELL);
        }
    }

    fn draw(&mut self, frame: &Frame<SpeedwayGame>) {
        let (track, mut scene) = (race(frame.world).1, Scene::new(Light::default()));
        // Clones of a track share its nodes, and one whose file was saved again does not.
        self.scenery
            .take_if(|(built, _)| !std::ptr::eq(built.nodes(), track.nodes()));
        let (_, models) = self
            .scenery
            .get_or_insert_with(|| (track.clone(), scenery(track)));
        models.iter().for_each(|model| scene.add(model.clone()));
        for (id, car) in frame.world.all::<Car>() {
            let rotation = self.rotations.of(frame, id, |car| car.body.rotation);
            scene.add(car_model(frame, id, car).rotated(rotation));
        }
        let leader = standings(frame.confirmed).first().map(|car| car.seat);
        for (seat, area) in frame.screens() {
            let Some((id, car)) = seat
                .or(leader)
                .and_then(|seat| frame.world.of_seat::<Car>(seat))
            else {
                continue;
            };
            let (camera, rotation) = (
                self.cameras.entry(car.seat).or_default(),
                frame.rotation(id, |car| car.body.rotation),
            );
            draw_3d(
                camera.follow(frame.at3(id), rotation, car.body.velocity.point(), frame.dt),
                area,
                || scene.draw(),
            );
            frame.sustain(
                car.seat.get().into(),
                ENGINE.pitch(car.vehicle.rpm.to_f32() / 4000.0),
            );
            instruments(frame, car, area);
        }
    }
}

fn car_model(frame: &Frame<SpeedwayGame>, id: Id<Car>, car: &Car) -> ModelImage {
    let mut model = model("car.glb")
        .at(frame.at3(id))
        .paint("paint", seat_color(car.seat));
    let wheels = frame
        .world
        .assets()
        .tuning
        .wheels
        .iter()
        .zip(&car.vehicle.wheels);
    for (node, (wheel, state)) in WHEELS.into_iter().zip(wheels) {
        let steer = if wheel.steers {
            car.vehicle.wheel_angle.to_f32()
        } else {
            0.0
        };
        let roll = frame.number(id, |car| car.vehicle.rolled / wheel.radius);
        let lift = HUB_DEPTH + (wheel.at.z - state.drop).to_f32();
        model = model.pose(
            node,
            Quat::from_rotation_z(steer) * Quat::from_rotation_y(roll),
            Vec3::Z * lift,
        );
    }
    model
}

/// The track as the cars feel it, among trees.
fn scenery(track: &Track) -> Vec<ModelImage> {
    let (mut solid, nodes) = (Geometry::default(), track.nodes());
    let meshes = track.terrain().meshes();
    let floor = meshes
        .iter()
        .flat_map(|mesh| mesh.vertices())
        .map(|at| at.z)
        .min()
        .unwrap_or_default()
        .to_f32()
        - 0.1;
    solid.face(&square(Vec3::Z * floor, 4000.0), GRASS);
    for mesh in meshes
        .iter()
        .filter(|mesh| mesh.surface != "fence" && track.pieces().is_empty())
    {
        for (index, triangle) in mesh.triangles().iter().enumerate() {
            let color = match &*mesh.surface {
                "asphalt" => Color::from_hex(0x595c68),
                "grass" => GRASS,
                "kerb" => [RED, WHITE][index / 4 % 2],
                "wall" => [BLUE, WHITE][index / 48 % 2],
                _ => BEIGE,
            };
            solid.face(
                &triangle.map(|corner| mesh.vertices()[corner as usize].point()),
                color,
            );
        }
    }
    for (index, node) in nodes.iter().enumerate() {
        let (centre, left, ahead) = (
            node.centre.point() + Vec3::Z * 0.03,
            node.left.point(),
            node.forward.point(),
        );
        let half = if index == 0 {
            node.road[0].to_f32()
        } else {
            0.1
        };
        if index % 4 == 0 {
            solid.face(
                &[
                    -left * half,
                    ahead * 2.0 - left * half,
                    ahead * 2.0 + left * half,
                    left * half,
                ]
                .map(|it| centre + it),
                WHITE,
            );
        }
        let foot = centre + left * (18.0 + (index * 37 % 40) as f32) * [1.0, -1.0][index / 3 % 2];
        let is_clear = || {
            nodes.iter().all(|it| {
                it.centre.xy().point().distance(foot.truncate()) > it.walls[0].to_f32() + 5.0
            })
        };
        if index % 3 == 0 && is_clear() {
            solid.loft(
                square(foot.with_z(floor), 2.5),
                [foot.with_z(floor + 9.0 + (index % 5) as f32); 4],
                DARKGREEN,
            );
        }
    }
    let pieces = track.pieces().iter().map(|piece| {
        let turn = Quat::from_rotation_z(piece.turn.to_f32());
        model(&piece.model)
            .at(piece.at.point())
            .rotated(turn)
            .scaled(piece.scale.to_f32())
    });
    pieces.chain([solid.build()]).collect()
}

fn square(middle: Vec3, half: f32) -> [Vec3; 4] {
    [(1.0, 1.0), (-1.0, 1.0), (-1.0, -1.0), (1.0, -1.0)]
        .map(|(x, y)| middle + vec3(x, y, 0.0) * half)
}

fn instruments(frame: &Frame<SpeedwayGame>, car: &Car, area: Area) {
    let (clock, laps) = (race(frame.world).0.clock, frame.world.settings().laps);
    let lap = format!("Lap {}/{laps}", (car.progress.laps() + 1).min(laps));
    text(lap, 44.0)
        .outlined()
        .draw(area.point() + point(24.0, 40.0));
    // No rollback takes back what the confirmed world says.
    for (place, other) in (1_u8..).zip(standings(frame.confirmed)) {
        let seconds = other
            .finished
            .map(|ticks| format!("{:.2} s", ticks as f32 / SpeedwayGame::TICK_RATE as f32));
        let line = format!(
            "{place}  {}  {}",
            frame.name(other.seat),
            seconds.unwrap_or_default()
        );
        text(line, 22.0)
            .color(seat_color(other.seat))
            .outlined()
            .draw(area.point() + point(26.0, 60.0 + 26.0 * f32::from(place)));
    }
    let speed = format!("{:.0} km/h", car.body.velocity.length().to_f32() * 3.6);
    text(speed, 44.0)
        .right()
        .outlined()
        .draw(point(area.right() - 24.0, area.bottom() - 40.0));
    if clock < COUNTDOWN_TICKS {
        let count = (COUNTDOWN_TICKS - clock).div_ceil(SpeedwayGame::TICK_RATE);
        text(count.to_string(), 130.0)
            .centered()
            .outlined()
            .draw(area.center() - point(0.0, area.h / 4.0));
    }
}
