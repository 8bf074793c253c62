//! instep's rally, with its rules unchanged and Bevy as the view: `cargo run -- play`, or `serve`.
//! The arrows steer, drive and brake; Space drifts, and Enter puts the car back on the road.

use std::process::ExitCode;

use bevy::asset::RenderAssetUsages;
use bevy::core_pipeline::tonemapping::Tonemapping;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;
use instep::import::Model;
use instep::{Button, Pad};
use instep_bevy::{
    CANVAS, Cue, CueStage, InstepPlugin, Launch, LocalInputs, LocalSeats, Match, MatchState,
    Mirror, ReadInputs, quat, vec3,
};
use instep_rally::rules::{self, Car, Rally, Referee};

const SKY: Color = Color::srgb(0.62, 0.78, 0.95);

fn main() -> ExitCode {
    instep_bevy::main::<Rally>("Rally in Bevy", |app| {
        let window = Window {
            canvas: Some(CANVAS.into()),
            fit_canvas_to_parent: true,
            ..default()
        };
        let window = WindowPlugin {
            primary_window: Some(window),
            ..default()
        };
        let instep = InstepPlugin::<Rally>::default()
            .mirror::<Referee>()
            .mirror_turning::<Car>(|car| quat(car.body.rotation))
            .with_jump(8.0);
        app.add_plugins((DefaultPlugins.set(window), instep))
            .insert_resource(ClearColor(SKY))
            .add_systems(Startup, set_the_stage)
            .add_systems(ReadInputs, steer)
            .add_systems(Update, (lay_track, dress_cars, (jolt, chase).chain()))
            .add_systems(Update, show_state);
    })
}

/// How hard the camera shakes.
#[derive(Component)]
struct Shake(f32);

fn set_the_stage(mut commands: Commands) {
    let haze = DistanceFog {
        color: SKY,
        falloff: FogFalloff::Linear {
            start: 120.0,
            end: 700.0,
        },
        ..default()
    };
    commands.spawn((Camera3d::default(), Tonemapping::Reinhard, haze, Shake(0.0)));
    // The rules have z up, and so has this scene.
    let sun = Transform::default().looking_to(Vec3::new(-0.4, 0.5, -1.0), Vec3::Z);
    let light = DirectionalLight {
        illuminance: 6000.0,
        shadow_maps_enabled: true,
        ..default()
    };
    commands.spawn((light, sun));
}

fn steer(keys: Res<ButtonInput<KeyCode>>, mut inputs: ResMut<LocalInputs<Pad>>) {
    let way =
        i8::from(keys.pressed(KeyCode::ArrowRight)) - i8::from(keys.pressed(KeyCode::ArrowLeft));
    let pad = (Pad::NEUTRAL.with_stick(127 * way, 0))
        .with_button(Button::A, keys.pressed(KeyCode::ArrowUp))
        .with_button(Button::B, keys.pressed(KeyCode::ArrowDown))
        .with_button(Button::D, keys.pressed(KeyCode::Space));
    inputs.hold(0, pad);
    if keys.just_pressed(KeyCode::Enter) {
        inputs.act(0, pad.with(Button::Start));
    }
}

/// The same triangles that the rules collide with, flat-shaded.
fn mesh(vertices: &[instep::Vec3], triangles: &[[u32; 3]]) -> Mesh {
    let corners = triangles
        .iter()
        .flatten()
        .map(|&at| vec3(vertices[at as usize]));
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, Vec::from_iter(corners))
    .with_computed_flat_normals()
}

fn matte(color: Color) -> StandardMaterial {
    StandardMaterial {
        perceptual_roughness: 0.9,
        ..color.into()
    }
}

/// Each race is on the next track. What is attached to the referee's mirror goes when that does.
fn lay_track(
    mut commands: Commands,
    referee: Single<(Entity, &Mirror<Referee>)>,
    game: NonSend<Match>,
    mut laid: Local<String>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) {
    let (entity, referee) = *referee;
    let track =
        game.with_picture(|it| it.current.typed::<Rally>().assets().tracks[referee.track].clone());
    let Some(track) = track.filter(|track| track.name() != *laid) else {
        return;
    };
    *laid = track.name().to_owned();
    let mut scenery = commands.entity(entity);
    scenery.despawn_children().insert(Visibility::default());
    for part in track.terrain().meshes() {
        let color = match part.surface.as_str() {
            "fence" => continue,
            "grass" => Color::srgb(0.2, 0.5, 0.15),
            "sand" | "gravel" | "dirt" => Color::srgb(0.7, 0.55, 0.3),
            "wall" => Color::srgb(0.9, 0.9, 0.85),
            "kerb" => Color::srgb(0.85, 0.12, 0.1),
            "boost" => Color::srgb(1.0, 0.55, 0.0),
            _ => Color::srgb(0.2, 0.21, 0.24),
        };
        let shape = meshes.add(mesh(part.vertices(), part.triangles()));
        scenery.with_child((Mesh3d(shape), MeshMaterial3d(materials.add(matte(color)))));
    }
    let lowest = track
        .nodes()
        .iter()
        .map(|node| vec3(node.centre).z)
        .fold(0.0, f32::min);
    scenery.with_child((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Z, Vec2::splat(3000.0)))),
        MeshMaterial3d(materials.add(matte(Color::srgb(0.17, 0.42, 0.14)))),
        Transform::from_xyz(0.0, 0.0, lowest - 2.0),
    ));
}

/// A mirror is added once, whatever rollbacks do, so this runs once for each car.
fn dress_cars(
    mut commands: Commands,
    cars: Query<(Entity, &Mirror<Car>), Added<Mirror<Car>>>,
    launch: NonSend<Launch>,
    (mut meshes, mut materials): (ResMut<Assets<Mesh>>, ResMut<Assets<StandardMaterial>>),
) -> Result {
    for (entity, car) in &cars {
        let model = Model::read(launch.files(), "models/car.glb")?;
        let mut body = commands.entity(entity);
        body.insert(Visibility::default());
        for part in &model.parts {
            let color = match part.material.as_str() {
                "paint" => Color::hsl(f32::from(car.seat.get()) * 137.0 % 360.0, 0.85, 0.5),
                "brakes" => Color::srgb(0.7, 0.05, 0.05),
                _ => Color::srgb(0.08, 0.09, 0.11),
            };
            let shape = meshes.add(mesh(&model.vertices, &model.triangles[part.triangles()]));
            body.with_child((Mesh3d(shape), MeshMaterial3d(materials.add(color))));
        }
    }
    Ok(())
}

/// A crash shakes the camera at once, even if it may yet be undone.
fn jolt(mut cues: MessageReader<Cue<rules::Cue>>, camera: Single<(&Transform, &mut Shake)>) {
    let (eye, mut shake) = camera.into_inner();
    for message in cues.read().filter(|it| it.stage == CueStage::Predicted) {
        if let rules::Cue::Crash { at, jolt } = message.cue {
            shake.0 +=
                jolt.to_f32().min(10.0) / vec3(at).distance_squared(eye.translation).max(50.0);
        }
    }
}

fn chase(
    camera: Single<(&mut Transform, &mut Shake)>,
    cars: Query<(&Mirror<Car>, &Transform), Without<Shake>>,
    (seats, time): (Res<LocalSeats>, Res<Time>),
    mut heading: Local<Vec3>,
) {
    let own = cars
        .iter()
        .min_by_key(|(car, _)| (!seats.0.contains(&car.seat), car.seat));
    let (Some((_, car)), (mut eye, mut shake)) = (own, camera.into_inner()) else {
        return;
    };
    heading.smooth_nudge(
        &(car.rotation * Vec3::X).with_z(0.0),
        5.0,
        time.delta_secs(),
    );
    shake.0.smooth_nudge(&0.0, 6.0, time.delta_secs());
    let height = 3.4 + shake.0 * (time.elapsed_secs() * 50.0).sin();
    let ahead = heading.normalize_or(Vec3::X);
    *eye = Transform::from_translation(car.translation - ahead * 9.0 + Vec3::Z * height)
        .looking_at(car.translation + ahead * 6.0, Vec3::Z);
}

fn show_state(
    mut window: Single<&mut Window>,
    cars: Query<&Mirror<Car>>,
    (state, seats): (Res<State<MatchState>>, Res<LocalSeats>),
    game: NonSend<Match>,
) {
    let title = match cars.iter().find(|car| seats.0.first() == Some(&car.seat)) {
        Some(car) if *state == MatchState::Playing => format!("Rally: lap {}", car.laps + 1),
        _ => format!("Rally: {}", game.status()),
    };
    if window.title != title {
        window.title = title;
    }
}
