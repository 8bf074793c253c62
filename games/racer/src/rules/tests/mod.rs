//! The racer's rules, with no window and no network.

mod driving;
mod online;
mod races;
mod track_files;
