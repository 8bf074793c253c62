//! All that stands still, built once for a track.

use instep::physics3d::Track;
use instep::view::*;

use super::course::Course;
use super::land::Land;
use super::road;
use super::scenery::Scenery;
use super::theme::Theme;

const GRAIN: &str = "models/grain.png";

pub struct Landscape {
    pub theme: Theme,
    track: Track,
    built: Vec<ModelImage>,
    props: Vec<(&'static str, Vec3, Quat, Color)>,
}

impl Landscape {
    pub fn of(track: &Track) -> Self {
        let (theme, course) = (Theme::of(track), Course::of(track));
        let land = Land::around(track, &course);
        let mut road = match track.pieces() {
            [] => road::build(track, &course, &land, &theme),
            _ => Geometry::default(),
        };
        road::start(&mut road, track);
        let scenery = Scenery {
            track,
            course: &course,
            land: &land,
            theme: &theme,
            solid: Geometry::default(),
        };
        let props = scenery.models();
        let built = vec![
            road.build_textured(GRAIN, 7.0),
            land.build(&theme)
                .build_textured(GRAIN, 24.0)
                .without_shadow(),
            scenery
                .clouds()
                .build()
                .color(Color::new(1.3, 1.25, 1.2, 1.0))
                .without_shadow(),
            scenery.build().build(),
        ];
        Self {
            theme,
            track: track.clone(),
            built,
            props,
        }
    }

    /// Clones of a track share its nodes, and one whose file was saved again does not.
    pub fn shows(&self, track: &Track) -> bool {
        std::ptr::eq(self.track.nodes(), track.nodes())
    }

    pub fn scene(&self) -> Scene {
        let mut scene = Scene::new(self.theme.light);
        self.built.iter().for_each(|it| scene.add(it.clone()));
        for &(path, at, turn, color) in &self.props {
            scene.add(model(path).at(at).rotated(turn).paint("paint", color));
        }
        for piece in self.track.pieces() {
            let turn = Quat::from_rotation_z(piece.turn.to_f32());
            scene.add(
                model(&piece.model)
                    .at(piece.at.point())
                    .rotated(turn)
                    .scaled(piece.scale.to_f32()),
            );
        }
        scene
    }
}
