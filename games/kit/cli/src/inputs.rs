//! Inputs files: a pad's readings in CSV, one row a tick.

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use anyhow::{Context, bail, ensure};
use csv::{ReaderBuilder, StringRecord, Trim};
use instep_core::{Button, Pad};
use instep_peer::platform::files::read_at_most;

/// About four hours of play.
const MAX_MIB: u64 = 16;
/// Every column that means something. The first six must be there.
const COLUMNS: [&str; 12] = [
    "x", "y", "a", "b", "c", "d", "l", "r", "select", "start", "lt", "rt",
];
const REQUIRED: usize = 6;
const MAX_TITLE_LINES: usize = 20;

/// The pads in an inputs file, of which there is at least one.
pub fn read(path: &Path) -> anyhow::Result<Vec<Pad>> {
    read_at_most(path, MAX_MIB)
        .and_then(|bytes| parse(&bytes))
        .with_context(|| format!("cannot read inputs from {}", path.display()))
}

pub fn read_all(paths: &[PathBuf]) -> anyhow::Result<Vec<Vec<Pad>>> {
    paths.iter().map(|path| read(path)).collect()
}

fn parse(bytes: &[u8]) -> anyhow::Result<Vec<Pad>> {
    let (text, _) = instep_core::decode_text(bytes);
    let (header, skipped) = Header::find(&text)?;
    let body = text.splitn(skipped + 1, '\n').nth(skipped).unwrap_or("");
    let mut pads = Vec::new();
    for row in reader(body, header.separator).into_records() {
        let row = row?;
        if row.iter().all(str::is_empty) || is_comment(&row) {
            continue;
        }
        pads.push(header.pad(&row).with_context(|| {
            // A record's position is where the one before ended, ahead of any empty lines.
            let start = row.position().map_or(0, |at| at.byte() as usize);
            let ahead = body.len() - body[start..].trim_start_matches('\n').len();
            format!("line {}", skipped + 1 + body[..ahead].matches('\n').count())
        })?);
    }
    ensure!(!pads.is_empty(), "it has a header and no rows");
    Ok(pads)
}

/// A spreadsheet's `#N/A` is a mistake, not a comment.
fn is_comment(row: &StringRecord) -> bool {
    row[0].starts_with("# ") || row[0].starts_with('#') && row.len() == 1
}

fn reader(text: &str, separator: u8) -> csv::Reader<&[u8]> {
    let mut builder = ReaderBuilder::new();
    builder.has_headers(false).flexible(true).trim(Trim::All);
    builder.delimiter(separator).from_reader(text.as_bytes())
}

struct Header {
    separator: u8,
    /// Where in a row each of [`COLUMNS`] is.
    places: [Option<usize>; COLUMNS.len()],
    width: usize,
}

impl Header {
    /// The header and the number of its line. A title or notes may stand above it.
    fn find(text: &str) -> anyhow::Result<(Self, usize)> {
        for (line, number) in text.split('\n').zip(1..=MAX_TITLE_LINES) {
            for separator in *b",;\t|" {
                let names = reader(line, separator).into_records().flatten().next();
                let header = Self::parse(&names.unwrap_or_default(), separator);
                if let Some(header) = header.with_context(|| format!("line {number}"))? {
                    return Ok((header, number));
                }
            }
        }
        bail!("it does not begin with the header x,y,a,b,c,d")
    }

    /// `None` unless the row names both axes of the stick.
    fn parse(names: &StringRecord, separator: u8) -> anyhow::Result<Option<Self>> {
        let places_of = |column: &'static str| {
            (0..names.len()).filter(move |&at| names[at].eq_ignore_ascii_case(column))
        };
        let places = COLUMNS.map(|column| places_of(column).next());
        if places[..2].contains(&None) {
            return Ok(None);
        }
        for (at, column) in COLUMNS.into_iter().enumerate() {
            match places_of(column).count() {
                0 if at < REQUIRED => {
                    bail!("the header has no column {column}; it needs x,y,a,b,c,d")
                }
                0 | 1 => {}
                _ => bail!("the header names the column {column} more than once"),
            }
        }
        Ok(Some(Self {
            separator,
            places,
            width: names.len(),
        }))
    }

    fn pad(&self, row: &StringRecord) -> anyhow::Result<Pad> {
        ensure!(
            row.iter().skip(self.width).all(str::is_empty),
            "it has {} values, and the header names {}",
            row.len(),
            self.width
        );
        let cell = |column: usize, range: RangeInclusive<i16>| {
            let name = COLUMNS[column];
            match self.places[column].and_then(|at| row.get(at)).unwrap_or("") {
                "" if column >= REQUIRED => Ok(0),
                "" => bail!("it has no value for {name}"),
                text => whole_number(text, &range).with_context(|| {
                    let (least, most) = range.into_inner();
                    format!("{name} is \"{text:.40}\", and must be a whole number from {least} to {most}")
                }),
            }
        };
        let mut pad = Pad::NEUTRAL
            .with_stick(cell(0, -127..=127)? as i8, cell(1, -127..=127)? as i8)
            .with_triggers(cell(10, 0..=255)? as u8, cell(11, 0..=255)? as u8);
        for (button, column) in Button::ALL.into_iter().zip(2..) {
            pad = pad.with_button(button, cell(column, 0..=1)? == 1);
        }
        Ok(pad)
    }
}

/// Takes `1.0` and `TRUE` too, as spreadsheets write them.
fn whole_number(text: &str, range: &RangeInclusive<i16>) -> Option<i16> {
    let number = match text.to_ascii_lowercase().parse::<bool>() {
        Ok(truth) if *range == (0..=1) => f64::from(truth),
        _ => text.replace('\u{2212}', "-").parse().ok()?,
    };
    Some(number as i16).filter(|whole| f64::from(*whole) == number && range.contains(whole))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_reads_the_same_however_it_was_saved() {
        let pads = [
            Pad::NEUTRAL.with_stick(-127, 5).with(Button::A),
            Pad::NEUTRAL.with(Button::D),
        ];
        let clean = "x,y,a,b,c,d\n-127,5,1,0,0,0\n0,0,0,0,0,1\n";
        for saved in [
            clean,
            "\u{feff}X, Y, A, B, C, D\r\n\r\n-127, 5, 1, 0, 0, 0\r\n,,,,,\r\n0,0,0,0,0,1",
            "My match\r\rx;y;a;b;c;d;\r\"-127\";+5.0;TRUE;0;0;0;\r0;0;0;0;0;1;\r",
            "note\td\tc\tb\ta\ty\tx\nhi\t0\t0\t0\t1\t5\t\u{2212}127\n\t1\t0\t0\t0\t0\t0\n",
        ] {
            assert_eq!(parse(saved.as_bytes()).unwrap(), pads, "{saved:?}");
        }
        let utf16 = "\u{feff}".encode_utf16().chain(clean.encode_utf16());
        let utf16: Vec<u8> = utf16.flat_map(u16::to_le_bytes).collect();
        assert_eq!(parse(&utf16).unwrap(), pads);
    }

    #[test]
    fn further_columns_are_the_rest_of_the_pad() {
        let pads = parse(b"x,y,a,b,c,d,start,rt\n0,0,0,0,0,0,1,200").unwrap();
        assert_eq!(
            pads,
            [Pad::NEUTRAL.with(Button::Start).with_triggers(0, 200)]
        );
    }

    #[test]
    fn a_file_past_the_limit_is_refused() {
        let file = tempfile::NamedTempFile::new().unwrap();
        file.as_file().set_len((MAX_MIB << 20) + 1).unwrap();
        let error = format!("{:#}", read(file.path()).unwrap_err());
        assert!(error.contains("limit of 16 MiB"), "{error}");
    }

    #[test]
    fn a_mistake_is_named_with_its_line() {
        for (file, message) in [
            ("", "does not begin with the header"),
            ("x,y,a,b,c,d\n", "no rows"),
            ("\nx,y,a,b,d\n", "line 2: the header has no column c"),
            ("x,y,a,b,c,d,A\n", "column a more than once"),
            (
                "x,y,a,b,c,d\r\n0,0,0,0,0,0\r\n\r\n0,128,0,0,0,0",
                "line 4: y is \"128\"",
            ),
            ("x,y,a,b,c,d\n0.5,0,0,0,0,0", "line 2: x is \"0.5\""),
            ("x,y,a,b,c,d\n# note\n#N/A,0,0,0,0,0", "line 3: x is"),
            ("x,y,a,b,c,d\n0,0,0,0,0", "line 2: it has no value for d"),
            ("x,y,a,b,c,d\n0,5,0,0,0,0,0", "line 2: it has 7 values"),
        ] {
            let error = format!("{:#}", parse(file.as_bytes()).unwrap_err());
            assert!(error.contains(message), "{error}");
        }
    }
}
