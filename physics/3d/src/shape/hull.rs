//! Convex hulls, in whole numbers. parry's own starts from eigenvectors, which it finds with the
//! platform's `acos`, so its corners could come in another order on another machine.

use std::collections::BTreeSet;

use instep_core::{Fx, Vec3};

use super::{LARGEST, MOST_CORNERS, ShapeError};

/// Points are rounded by this many bits, to 15 µm, so that a product of three fits.
const DROPPED_BITS: u32 = 16;

type Point = [i128; 3];

/// The corners, and the faces, counter-clockwise from outside.
pub(super) fn around(points: &[Vec3]) -> Result<(Vec<Vec3>, Vec<[u32; 3]>), ShapeError> {
    let whole = |x: Fx| i128::from(x.clamp(-LARGEST, LARGEST).to_bits() >> DROPPED_BITS);
    let points = Vec::from_iter(points.iter().map(|point| point.to_array().map(whole)));
    // The greatest point of those that tie is always a corner.
    let farthest = |measure: &dyn Fn(Point) -> i128| {
        let best = points.iter().map(|&point| (measure(point), point)).max();
        best.filter(|best| best.0 > 0).map(|best| best.1)
    };
    let first = *points.iter().min().ok_or(ShapeError::Flat)?;
    let second = *points.iter().max().ok_or(ShapeError::Flat)?;
    let aside = |point| normal([first, second, point]).map(i128::abs).iter().sum();
    let third = farthest(&aside).ok_or(ShapeError::Flat)?;
    let mut corners = vec![first, second, third];
    // A triangle with two sides is a hull to start from. Faces before `done` have nothing above them.
    let (mut faces, mut done) = (vec![[0, 1, 2], [0, 2, 1]], 0);
    while let Some(&face) = faces.get(done) {
        let above = |face: [u32; 3]| height_above(face.map(|corner| corners[corner as usize]));
        let Some(corner) = farthest(&above(face)) else {
            done += 1;
            continue;
        };
        let (seen, kept): (Vec<[u32; 3]>, _) =
            faces.iter().partition(|&&face| above(face)(corner) > 0);
        let edges =
            BTreeSet::from_iter(seen.iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]));
        let horizon = edges.iter().filter(|&&[a, b]| !edges.contains(&[b, a]));
        faces = kept;
        faces.extend(horizon.map(|&[a, b]| [a, b, corners.len() as u32]));
        corners.push(corner);
        if corners.len() > MOST_CORNERS {
            return Err(ShapeError::CornerCount);
        }
    }
    let fixed =
        |point: Point| Vec3::from_array(point.map(|x| Fx::from_bits((x << DROPPED_BITS) as i64)));
    match corners.len() {
        3 => Err(ShapeError::Flat),
        _ => Ok((corners.into_iter().map(fixed).collect(), faces)),
    }
}

fn normal([a, b, c]: [Point; 3]) -> Point {
    [(1, 2), (2, 0), (0, 1)]
        .map(|(i, j)| (b[i] - a[i]) * (c[j] - a[j]) - (b[j] - a[j]) * (c[i] - a[i]))
}

fn height_above(face: [Point; 3]) -> impl Fn(Point) -> i128 {
    let normal = normal(face);
    move |point| {
        (0..3)
            .map(|axis| (point[axis] - face[0][axis]) * normal[axis])
            .sum()
    }
}
