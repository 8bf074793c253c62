//! The rules of the Game of the Goose.

mod online;
mod squares;
mod turns;
