//! A centre line with widths: a row for each point, as `x, y, right, left` in metres.

use instep_core::num::ParseFxError;
use instep_core::{AssetError, Fx, Vec3, decode_text, fx};

use super::plan::{MOST_POINTS, Plan, Point};

const MOST_MEBIBYTES: usize = 16;
/// A line that starts farther than this from the origin, as on a map's grid, is moved to start there.
const FAR: Fx = fx!(10_000);

/// The places of x, y, z, and the widths to the left and to the right.
#[derive(Clone, Copy)]
struct Columns([Option<usize>; 5]);

impl Columns {
    const PLAIN: Self = Self([Some(0), Some(1), None, Some(3), Some(2)]);

    /// What a row names, if it is a header such as `x_m,y_m,w_tr_right_m,w_tr_left_m`.
    fn named(cells: &[&str]) -> Option<Self> {
        let has = |cell: &&str, word: &str| {
            cell.split(|c: char| !c.is_alphabetic())
                .any(|it| it.eq_ignore_ascii_case(word))
        };
        let found = ["x", "y", "z", "left", "right"]
            .map(|word| cells.iter().position(|cell| has(cell, word)));
        matches!(found, [Some(x), Some(y), _, Some(left), Some(right)] if x != y && left != right)
            .then_some(Self(found))
    }
}

pub(super) fn read(path: &str, bytes: &[u8]) -> Result<Plan, AssetError> {
    if bytes.len() > MOST_MEBIBYTES << 20 {
        return Err(AssetError::of_file(
            path,
            format!("the file is larger than the limit of {MOST_MEBIBYTES} MiB"),
        ));
    }
    let (text, _) = decode_text(bytes);
    let text = text.replace("\r\n", "\n");
    let (mut header, mut points, mut origin) = (None, Vec::<Point>::new(), None);
    for (line, number) in text.split(['\n', '\r']).zip(1..) {
        let failed = |cause: String| AssetError::new(path, number, cause);
        let whole = cells(line);
        if points.is_empty()
            && let Some(named) = Columns::named(&whole)
        {
            header = Some((named, whole.len()));
            continue;
        }
        // A spreadsheet's `#REF!` starts no comment.
        let is_error = |cell: &&str| {
            cell.starts_with('#')
                && !cell.contains(' ')
                && (cell.ends_with(['!', '?']) || *cell == "#N/A")
        };
        let cells = match whole.len() > 1 && whole.iter().any(is_error) {
            true => whole,
            false => cells(line.split('#').next().unwrap_or_default()),
        };
        // A title, or a row of units. Words over four columns may be a header that is not understood.
        let is_words = !cells.iter().any(|cell| number_in(cell).is_ok());
        if cells.is_empty()
            || (points.is_empty() && is_words && (header.is_some() || cells.len() < 4))
        {
            continue;
        }
        let (Columns(columns), count) = header.unwrap_or((Columns::PLAIN, 4));
        let [x, y, z, left, right] = numbers(&cells, columns, count).map_err(failed)?;
        let at = Vec3::new(x, y, z);
        let far = x.max(y) > FAR || x.min(y) < -FAR;
        let origin = *origin.get_or_insert(if far { at } else { Vec3::ZERO });
        let point = Point {
            at: at - origin,
            road: [left, right],
            ..Point::default()
        };
        point.check().map_err(|(_, cause)| failed(cause))?;
        points.push(point);
        if points.len() > MOST_POINTS {
            return Err(failed(format!("a track has at most {MOST_POINTS} points")));
        }
    }
    check_closed(&points).map_err(|cause| AssetError::of_file(path, cause))?;
    Ok(Plan::through(points))
}

/// Where semicolons or tabs part the cells, or quotes hold them, a comma may be a decimal point.
fn cells(line: &str) -> Vec<&str> {
    let mut cells = match [";", "\t", "\",\"", ","]
        .into_iter()
        .find(|it| line.trim().contains(it))
    {
        Some(separator) => Vec::from_iter(
            line.split(separator)
                .map(|cell| cell.trim().trim_matches('"').trim()),
        ),
        None => line.split_whitespace().collect(),
    };
    while cells.pop_if(|cell| cell.is_empty()).is_some() {}
    cells
}

fn number_in(cell: &str) -> Result<Fx, ParseFxError> {
    cell.replace(',', ".").replace('−', "-").parse()
}

fn numbers(cells: &[&str], columns: [Option<usize>; 5], count: usize) -> Result<[Fx; 5], String> {
    let needed = columns.into_iter().flatten().max().unwrap_or_default() + 1;
    if !(needed..=count).contains(&cells.len()) {
        return Err(format!(
            "this row should have {count} cells, and has {}: x, y and the widths to the right and the left, \
             or what a header names",
            cells.len()
        ));
    }
    let mut numbers = [Fx::ZERO; 5];
    for (number, column) in numbers.iter_mut().zip(columns) {
        if let Some(column) = column {
            *number = number_in(cells[column])
                .map_err(|error| format!("in column {}, {error}", column + 1))?;
        }
    }
    Ok(numbers)
}

/// A file that was cut short would otherwise be closed with a long straight of our own making.
fn check_closed(points: &[Point]) -> Result<(), String> {
    let [first, _, .., last] = points else {
        return Ok(());
    };
    let longest = points
        .windows(2)
        .map(|pair| pair[0].at.distance(pair[1].at))
        .max();
    match first.at.distance(last.at) {
        gap if gap > fx!(50).max(longest.unwrap_or_default() * 5) => Err(format!(
            "the line ends {gap:.0} m from where it starts; a track is a closed circuit, so is the file whole?"
        )),
        _ => Ok(()),
    }
}
