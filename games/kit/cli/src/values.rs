//! Reads the numbers that flags take.

use std::time::Duration;

pub fn number(text: &str, least: f64, most: f64) -> Result<f64, String> {
    let number = text.trim().parse().ok();
    number
        .filter(|number| (least..=most).contains(number))
        .ok_or_else(|| format!("`{text}` is not a number from {least} to {most}"))
}

pub fn percent(text: &str) -> Result<f64, String> {
    number(text.trim_end_matches('%'), 0.0, 100.0)
}

/// Up to a length whose ticks can be counted at any tick rate.
pub fn seconds(text: &str) -> Result<Duration, String> {
    number(text, 0.0, 1e7).map(Duration::from_secs_f64)
}

pub fn millis(text: &str) -> Result<Duration, String> {
    number(text, 0.0, 60_000.0).map(|millis| Duration::from_secs_f64(millis / 1000.0))
}
