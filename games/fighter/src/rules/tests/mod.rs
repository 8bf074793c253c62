//! The rules of the fighter, a story for each.

mod allocations;
mod blows;
mod frame_data;
mod matches;
mod mirror;
mod movement;
mod online;
mod patches;
mod ring;
