//! What stands in for `art` without the feature `assets`.

use crate::{Color, Point};

pub fn forget() {}

pub enum Line {}

impl Line {
    pub fn shape(_: &str, font: Option<&str>, _: f32) -> Option<Self> {
        font.inspect(|_| crate::files::complain("a font needs instep's feature `assets`"));
        None
    }

    pub fn width(&self) -> f32 {
        match *self {}
    }

    pub fn draw(&self, _: Point, _: f32, _: Color) {
        match *self {}
    }
}
