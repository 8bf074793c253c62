//! A track described in TOML: a centre line with heights and banking, pieces to lay, or both.

use instep_core::asset::tidy;
use instep_core::{Angle, AssetError, Files, Fx, State, Vec3, fx};

use super::plan::{MOST_COORDINATE, MOST_POINTS, MOST_VERGE, Piece, Plan, Point};

const MOST_PIECES: usize = 10_000;
const SCALES: (Fx, Fx) = (fx!(0.001), fx!(1000));

#[derive(State)]
struct TrackFile {
    theme: Option<String>,
    width: Option<Fx>,
    surface: Option<String>,
    verge: Option<Fx>,
    verge_surface: Option<String>,
    points: Vec<PointEntry>,
    pieces: Vec<PieceEntry>,
}

#[derive(State)]
struct PointEntry {
    at: Vec3,
    width: Option<Fx>,
    bank: Option<Angle>,
    surface: Option<String>,
    jump: Option<Fx>,
    boost: Option<Fx>,
}

#[derive(State)]
struct PieceEntry {
    model: String,
    at: Option<Vec3>,
    turn: Option<Angle>,
    scale: Option<Fx>,
}

pub(super) fn read(files: &Files, path: &str) -> Result<Plan, AssetError> {
    let (file, contents) = (files.parse::<TrackFile>(path)?, files.get(path)?);
    let plan = file
        .plan(path)
        .map_err(|(key, cause)| AssetError::at(path, &contents, &key, cause))?;
    lay(plan, file.verge, files, path)
}

/// A model is a track of one piece.
pub(super) fn of_model(files: &Files, path: &str) -> Result<Plan, AssetError> {
    let whole = Piece {
        model: tidy(path),
        at: Vec3::ZERO,
        turn: Angle::ZERO,
        scale: Fx::ONE,
    };
    lay(
        Plan {
            pieces: vec![whole],
            ..Plan::through(Vec::new())
        },
        None,
        files,
        path,
    )
}

#[cfg(feature = "models")]
use super::model::lay;

#[cfg(not(feature = "models"))]
fn lay(plan: Plan, _: Option<Fx>, _: &Files, path: &str) -> Result<Plan, AssetError> {
    match plan.pieces.is_empty() {
        true => Ok(plan),
        false => Err(AssetError::of_file(
            path,
            "a track of models needs instep's feature `models`",
        )),
    }
}

impl TrackFile {
    /// Fails with the key that is wrong, and why.
    fn plan(&self, path: &str) -> Result<Plan, (String, String)> {
        let mut plan = Plan::through(Vec::new());
        if self.points.len() > MOST_POINTS || self.pieces.len() > MOST_PIECES {
            return Err((
                "points".into(),
                format!("a track has at most {MOST_POINTS} points and {MOST_PIECES} pieces"),
            ));
        }
        let name = |word: &String| word.trim().to_lowercase();
        plan.theme = self.theme.as_ref().map(name).unwrap_or_default();
        plan.verge_surface = self.verge_surface.as_ref().map_or(plan.verge_surface, name);
        plan.surfaces = self
            .surface
            .as_ref()
            .map_or(plan.surfaces, |surface| vec![name(surface)]);
        plan.verge = self.verge.unwrap_or(plan.verge);
        if !(Fx::ZERO..=MOST_VERGE).contains(&plan.verge) {
            return Err((
                "verge".into(),
                format!("a verge is from 0 to {MOST_VERGE} m wide"),
            ));
        }
        for (at, entry) in self.points.iter().enumerate() {
            let surface = entry
                .surface
                .as_ref()
                .map_or_else(|| plan.surfaces[0].clone(), name);
            let known = plan.surfaces.iter().position(|known| *known == surface);
            let place = known.unwrap_or(plan.surfaces.len());
            plan.surfaces.extend(known.is_none().then_some(surface));
            let too_many = |_| {
                (
                    format!("points[{at}].surface"),
                    "a track has at most 256 surfaces".to_owned(),
                )
            };
            let point = Point {
                at: entry.at,
                road: [entry.width.or(self.width).unwrap_or(fx!(12)) / 2; 2],
                bank: entry.bank.unwrap_or_default(),
                surface: place.try_into().map_err(too_many)?,
                jump: entry.jump.unwrap_or_default(),
                boost: entry.boost,
            };
            point.check().map_err(|(key, cause)| match key {
                "width" if entry.width.is_none() => (key.to_owned(), cause),
                _ => (format!("points[{at}].{key}"), cause),
            })?;
            plan.points.push(point);
        }
        for (at, entry) in self.pieces.iter().enumerate() {
            let piece = Piece {
                model: tidy(&format!("{path}/../{}", entry.model)),
                at: entry.at.unwrap_or_default(),
                turn: entry.turn.unwrap_or_default(),
                scale: entry.scale.unwrap_or(Fx::ONE),
            };
            if !(SCALES.0..=SCALES.1).contains(&piece.scale) {
                return Err((
                    format!("pieces[{at}].scale"),
                    format!("a scale is from {} to {}", SCALES.0, SCALES.1),
                ));
            } else if !piece.at.is_within(Vec3::ZERO, MOST_COORDINATE) {
                return Err((
                    format!("pieces[{at}].at"),
                    format!("a piece is at most {MOST_COORDINATE} m from the origin"),
                ));
            }
            plan.pieces.push(piece);
        }
        Ok(plan)
    }
}
