//! The rules of the Game of the Goose.

mod squares;
mod turns;
