//! A plan's cross-sections: a smooth line through its points, bridges, room for the walls, and jumps.

use instep_core::{Angle, Fx};

use super::plan::{MOST_POINTS, MOST_VERGE, Plan, Point};
use super::{Node, round, wrap};
use crate::float::{Vector, fixed, fixed_vector, lerp, vector};

const SPACING: f64 = 2.0;
const LENGTHS: (f64, f64) = (50.0, 50_000.0);
/// Points nearer than this are one.
const SAME_POINT: f64 = 0.05;
/// How high a bridge is over the road beneath, and the least that needs no raising.
const BRIDGE: f64 = 8.0;
const HEADROOM: f64 = 7.0;
/// The shortest and the longest ramp up to one.
const RAMPS: (f64, f64) = (40.0, 120.0);
const MOST_BRIDGES: u32 = 64;
/// The room that is left behind a wall.
const BEHIND_WALL: f64 = 0.5;
/// How quickly a wall may close in, for each metre along.
const TAPER: f64 = 0.2;
const NARROWEST: f64 = 3.0;
/// The length of a jump's ramp, and of its back, for each metre of height.
const JUMP: (f64, f64) = (12.0, 4.0);
const BOOST_LENGTH: f64 = 8.0;

/// A [`Node`] in floats, with what its meshes need.
#[derive(Clone, Copy, Default)]
pub(super) struct Section {
    pub centre: Vector,
    pub forward: Vector,
    pub left: Vector,
    pub road: [f64; 2],
    pub walls: [f64; 2],
    pub line: f64,
    pub bend: f64,
    pub mesh: u32,
    pub surface: u8,
    pub boost: Option<f64>,
    crest: f64,
    bank: f64,
}

impl Section {
    pub fn place(&self, left: f64) -> Vector {
        self.centre + self.left * left
    }

    pub fn node(&self) -> Node {
        Node {
            centre: fixed_vector(self.centre),
            forward: fixed_vector(self.forward),
            left: fixed_vector(self.left),
            up: fixed_vector(self.forward.cross(self.left)),
            road: self.road.map(fixed),
            walls: self.walls.map(fixed),
            line: fixed(self.line),
            bend: fixed(self.bend),
            crest: fixed(self.crest),
            mesh: self.mesh,
        }
    }
}

/// Evenly spaced sections, and how far apart they are. Takes any plan, as a replay may come from anyone.
pub(super) fn sections(plan: &Plan) -> Result<(Vec<Section>, Fx), String> {
    let mut points = plan.points.clone();
    points
        .iter()
        .try_for_each(Point::check)
        .map_err(|(_, cause)| cause)?;
    let is_same = |a: &Point, b: &Point| vector(a.at).distance(vector(b.at)) < SAME_POINT;
    points.dedup_by(|a, b| is_same(a, b));
    while matches!(&points[..], [first, .., last] if is_same(first, last)) {
        points.pop();
    }
    if !(3..=MOST_POINTS).contains(&points.len()) {
        return Err(format!(
            "a track needs from 3 to {MOST_POINTS} different points, and this has {}",
            points.len()
        ));
    }
    let Sampled {
        mut sections,
        spacing,
        at_points,
    } = sample(&points)?;
    let verge = plan.verge.clamp(Fx::ZERO, MOST_VERGE).to_f64();
    sections
        .iter_mut()
        .for_each(|it| it.walls = it.road.map(|road| road + verge));
    if !plan.is_laid() {
        raise_bridges(&mut sections, spacing)?;
    }
    orient(&mut sections)?;
    for at in 0..sections.len() {
        let height = |steps| round(&sections, at, steps).centre.z;
        sections[at].crest = (2.0 * height(0) - height(-1) - height(1)) / (spacing * spacing);
    }
    fit_walls(&mut sections, spacing)?;
    for (point, at) in points.iter().zip(at_points).filter(|_| !plan.is_laid()) {
        furnish(&mut sections, spacing, at, point);
    }
    orient(&mut sections)?;
    Ok((sections, fixed(spacing)))
}

struct Sampled {
    sections: Vec<Section>,
    spacing: f64,
    /// The section nearest to each point.
    at_points: Vec<usize>,
}

/// Along a closed cubic spline, whose curvature has no steps.
fn sample(points: &[Point]) -> Result<Sampled, String> {
    let (count, places) = (
        points.len(),
        Vec::from_iter(points.iter().map(|point| vector(point.at))),
    );
    let chords = Vec::from_iter((0..count).map(|at| places[at].distance(*round(&places, at, 1))));
    let rough: f64 = chords.iter().sum();
    if !(LENGTHS.0..=LENGTHS.1).contains(&rough) {
        return Err(format!(
            "the lap is {rough:.1} m long, and must be from {} to {} m; are its points in metres?",
            LENGTHS.0, LENGTHS.1
        ));
    }
    let slope = |at: usize| (*round(&places, at, 1) - places[at]) / chords[at];
    // Each round at least halves the error in the second derivatives.
    let mut bends = vec![Vector::ZERO; count];
    for at in (0..count).cycle().take(count * 24) {
        let (before, after) = (wrap(count, at, -1), wrap(count, at, 1));
        let sum = (slope(at) - slope(before)) * 6.0
            - bends[before] * chords[before]
            - bends[after] * chords[at];
        bends[at] = sum / (2.0 * (chords[before] + chords[at]));
    }
    let place = |at: usize, share: f64| {
        let (next, bulge) = (wrap(count, at, 1), |t: f64| {
            (t * t * t - t) * chords[at] * chords[at] / 6.0
        });
        places[at].lerp(places[next], share)
            + bends[at] * bulge(1.0 - share)
            + bends[next] * bulge(share)
    };
    // Short steps along it, each with the distance at its start.
    let (mut steps, mut length) = (Vec::new(), 0.0);
    for (at, chord) in chords.iter().enumerate() {
        let parts = (chord / SPACING).ceil();
        for part in 0..parts as u32 {
            let shares = [part, part + 1].map(|part| f64::from(part) / parts);
            let stride = place(at, shares[0]).distance(place(at, shares[1]));
            steps.push((length, stride, at, shares));
            length += stride;
        }
    }
    let sections = (length / SPACING).ceil();
    let spacing = length / sections;
    let section = |number: u32| {
        let distance = f64::from(number) * spacing;
        let (start, stride, at, shares) =
            steps[steps.partition_point(|step| step.0 <= distance) - 1];
        let share = lerp(shares[0], shares[1], (distance - start) / stride.max(1e-9));
        let (from, to) = (&points[at], round(points, at, 1));
        let blend =
            |of: &dyn Fn(&Point) -> Fx| lerp(of(from).to_f64(), of(to).to_f64(), ease(share));
        Section {
            centre: place(at, share),
            road: [0, 1].map(|side| blend(&|point| point.road[side])),
            bank: blend(&|point| point.bank.to_radians()),
            surface: from.surface,
            ..Section::default()
        }
    };
    let starts = steps.iter().filter(|step| step.3[0] == 0.0);
    Ok(Sampled {
        sections: (0..sections as u32).map(section).collect(),
        at_points: starts
            .map(|step| (step.0 / spacing + 0.5) as usize % sections as usize)
            .collect(),
        spacing,
    })
}

fn ease(share: f64) -> f64 {
    share * share * (3.0 - 2.0 * share)
}

fn orient(sections: &mut [Section]) -> Result<(), String> {
    for at in 0..sections.len() {
        let forward =
            (round(sections, at, 1).centre - round(sections, at, -1).centre).normalize_or_zero();
        let section = &mut sections[at];
        if forward.truncate().length() < 0.5 {
            return Err(format!(
                "the line turns back on itself, or is steeper than 60 degrees, {}",
                near(section)
            ));
        }
        let (level, bank) = (
            Vector::Z.cross(forward).normalize(),
            Angle::from_radians(fixed(section.bank)),
        );
        section.forward = forward;
        section.left = level * bank.cos().to_f64() - forward.cross(level) * bank.sin().to_f64();
    }
    Ok(())
}

fn near(section: &Section) -> String {
    format!("near ({:.0}, {:.0})", section.centre.x, section.centre.y)
}

/// The other sections within `radius` of the one `at`, seen from above.
fn nearby(sections: &[Section], at: usize, radius: f64) -> impl Iterator<Item = usize> {
    let mut steps = 1;
    std::iter::from_fn(move || {
        while steps < sections.len() {
            let other = (at + steps) % sections.len();
            let beyond = (sections[other].centre - sections[at].centre)
                .truncate()
                .length()
                - radius;
            // None of those that this skips can have come near enough.
            steps += ((beyond / (2.0 * SPACING)) as usize).max(1);
            if beyond <= 0.0 {
                return Some(other);
            }
        }
        None
    })
}

/// Where the line crosses itself with too little headroom, raises the higher road, or the later.
fn raise_bridges(sections: &mut [Section], spacing: f64) -> Result<(), String> {
    let count = sections.len();
    let apart = |a: usize, b: usize| a.abs_diff(b).min(count - a.abs_diff(b));
    for bridges in 0.. {
        let crossing = (0..count).find_map(|at| {
            let is_low = |&other: &usize| {
                (0.0..HEADROOM).contains(&(sections[other].centre.z - sections[at].centre.z))
            };
            let over = nearby(sections, at, spacing)
                .filter(|&other| apart(at, other) > 4)
                .find(is_low);
            over.map(|over| (at, over))
        });
        let Some((under, over)) = crossing else { break };
        let reach = [under, over]
            .map(|at| sections[at].walls[0].max(sections[at].walls[1]))
            .iter()
            .sum::<f64>()
            + 4.0;
        let beneath = |at: usize| {
            nearby(sections, at, reach).filter(|&it| apart(it, under) < apart(it, over))
        };
        let span = |way: isize| {
            (0..count as isize / 2)
                .take_while(|steps| beneath(wrap(count, over, steps * way)).next().is_some())
                .count()
        };
        let deck = span(-1).max(span(1)) as f64 * spacing;
        let ramp = (apart(under, over) as f64 * spacing - 2.0 * deck).min(RAMPS.1);
        if ramp < RAMPS.0 || bridges == MOST_BRIDGES {
            return Err(format!(
                "the line crosses itself {} with no room for a bridge",
                near(&sections[under])
            ));
        }
        let lift = BRIDGE - (sections[over].centre.z - sections[under].centre.z);
        for (at, section) in sections.iter_mut().enumerate() {
            section.centre.z += lift
                * ease(1.0 - ((apart(at, over) as f64 * spacing - deck) / ramp).clamp(0.0, 1.0));
        }
    }
    Ok(())
}

/// Draws each wall in until all before it is nearer to its own section than to any other. So the
/// inside of a hairpin does not fold over, and roads side by side do not overlap.
fn fit_walls(sections: &mut [Section], spacing: f64) -> Result<(), String> {
    let count = sections.len();
    for at in 0..count {
        let Section {
            centre,
            left,
            mut walls,
            ..
        } = sections[at];
        let left = left.truncate().normalize();
        for other in nearby(sections, at, 2.2 * (walls[0].max(walls[1]) + BEHIND_WALL)) {
            let way = sections[other].centre - centre;
            let aside = way.truncate().dot(left);
            if way.z.abs() < HEADROOM && aside != 0.0 {
                let halfway = way.truncate().length_squared() / (2.0 * aside.abs());
                let wall = &mut walls[usize::from(aside < 0.0)];
                *wall = wall.min(halfway - BEHIND_WALL).max(0.0);
            }
        }
        sections[at].walls = walls;
    }
    for (at, way) in (0..2 * count)
        .map(|at| (at, -1))
        .chain((0..2 * count).rev().map(|at| (at, 1)))
    {
        let beside = round(sections, at, way).walls;
        let section = &mut sections[at % count];
        section.walls = [0, 1].map(|side| section.walls[side].min(beside[side] + TAPER * spacing));
        section.road = [0, 1].map(|side| section.road[side].min(section.walls[side]));
    }
    match sections
        .iter()
        .find(|section| section.road[0] + section.road[1] < NARROWEST)
    {
        Some(section) => Err(format!(
            "the line bends too sharply, or comes too near itself, {}",
            near(section)
        )),
        None => Ok(()),
    }
}

/// Adds the jump and the boost pad of a `point` that is `at` this section.
fn furnish(sections: &mut [Section], spacing: f64, at: usize, point: &Point) {
    let (count, height) = (sections.len(), point.jump.to_f64());
    let steps = |length: f64| (length / spacing).ceil() as isize;
    let (up, down) = (steps(JUMP.0 * height), steps(JUMP.1 * height));
    for step in 1 - up..down {
        let share = 1.0 - step.abs() as f64 / if step < 0 { up } else { down } as f64;
        sections[wrap(count, at, step)].centre.z += height
            * if step < 0 {
                share * share.sqrt()
            } else {
                share
            };
    }
    for step in (0..steps(BOOST_LENGTH)).filter(|_| point.boost.is_some()) {
        sections[wrap(count, at, step)].boost = point.boost.map(Fx::to_f64);
    }
}
