//! Text that is drawn too small to read, as on a phone, for the page to repeat below the picture.

use std::cell::RefCell;

use macroquad::window::screen_dpi_scale;

use crate::{Point, screen};

/// In the page's pixels.
const SMALLEST_READABLE: f32 = 10.0;
/// In the screen's units: how far apart the middles of one row's words may be, and what counts as a gap.
const ROW: f32 = 10.0;
const GAP: f32 = 60.0;
const MOST_PIECES: usize = 200;

struct Piece {
    start: Point,
    end: f32,
    words: String,
}

thread_local! {
    static PIECES: RefCell<Option<Vec<Piece>>> = const { RefCell::new(None) };
}

/// Notes small text from now on.
pub fn collect_captions() {
    PIECES.set(Some(Vec::new()));
}

/// Text in the world is left out, as it means little away from what it labels.
pub fn note(words: &str, start: Point, width: f32, size: f32) {
    PIECES.with_borrow_mut(|pieces| {
        if let Some(pieces) = pieces.as_mut().filter(|it| it.len() < MOST_PIECES)
            && !screen::is_world()
            && size * screen::pixels_per_unit() < SMALLEST_READABLE * screen_dpi_scale()
        {
            let (end, words) = (start.x + width, words.trim().to_owned());
            pieces.push(Piece { start, end, words });
        }
    });
}

/// What was noted, in rows from top to bottom, unless nothing was being collected.
pub fn take_captions() -> Option<Vec<String>> {
    PIECES.take().map(rows)
}

fn rows(mut pieces: Vec<Piece>) -> Vec<String> {
    let mut rows = Vec::new();
    let first = |pieces: &[Piece], key: fn(&Piece) -> f32| {
        (0..pieces.len()).min_by(|&a, &b| key(&pieces[a]).total_cmp(&key(&pieces[b])))
    };
    while let Some(top) = first(&pieces, |it| it.start.y) {
        let mut row = vec![pieces.swap_remove(top)];
        let bottom = row[0].start.y + ROW;
        row.extend(pieces.extract_if(.., |it| it.start.y < bottom));
        let mut before: Option<Piece> = None;
        while let Some(piece) = first(&row, |it| it.start.x).map(|at| row.swap_remove(at)) {
            match (&before, rows.last_mut()) {
                // A shadow.
                (Some(before), _) if before.words == piece.words && piece.start.x < before.end => {}
                (Some(before), Some(line)) if piece.start.x - before.end < GAP => {
                    *line = format!("{line} {}", piece.words);
                }
                _ => rows.push(piece.words.clone()),
            }
            before = Some(piece);
        }
    }
    rows
}

#[test]
fn words_that_stand_together_make_one_caption() {
    let piece = |(x, y, words): (f32, f32, &str)| Piece {
        start: crate::point(x, y),
        end: x + 40.0,
        words: words.into(),
    };
    let pieces = [
        (900.0, 22.0, "0:31"),
        (60.0, 20.0, "1/4"),
        (10.0, 700.0, "km/h"),
        (10.0, 24.0, "LAP"),
        (12.0, 26.0, "LAP"),
    ];
    assert_eq!(rows(pieces.map(piece).into()), ["LAP 1/4", "0:31", "km/h"]);
}
