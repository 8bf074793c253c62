//! What devices have beyond a [`Pad`](crate::Pad): more axes, and names for their keys.

use std::cell::{Cell, RefCell};

use crate::{Button, Point, point};

/// How many axes of a gamepad are read.
pub const AXES: usize = 16;

type Labels = Box<dyn Fn(Button) -> Option<String>>;

thread_local! {
    static LABELS: RefCell<Option<Labels>> = const { RefCell::new(None) };
    static HELD: Cell<[f32; AXES]> = const { Cell::new([0.0; AXES]) };
}

/// Has [`key_label`] ask this.
pub fn use_key_labels(labels: impl Fn(Button) -> Option<String> + 'static) {
    LABELS.set(Some(Box::new(labels)));
}

/// What the first person presses for `button`, on the device that they last used, such as `J`: for
/// prompts. A touch screen has nothing to say, as its buttons bear their [names](crate::View::BUTTONS).
#[doc(alias("prompt", "binding", "glyph"))]
pub fn key_label(button: Button) -> Option<String> {
    LABELS.with_borrow(|labels| labels.as_ref()?(button))
}

/// Makes these the axes that a view reads.
pub fn use_axes(axes: [f32; AXES]) {
    HELD.set(axes);
}

/// An axis of a gamepad, from −1 to 1, with no dead zone. 0 and 1 are the left stick, 2 and 3 the right
/// one, 4 and 5 the triggers; what else a device has follows.
///
/// In [`View::input`](crate::View::input) it is that player's gamepad, and elsewhere the first player's.
pub fn axis(number: usize) -> f32 {
    HELD.get().get(number).copied().unwrap_or(0.0)
}

/// The right stick, with y up, of the gamepad that [`axis`] reads. It is zero near the middle.
pub fn right_stick() -> Point {
    point(past_dead_zone(axis(2)), past_dead_zone(axis(3)))
}

/// An axis that reads zero where a stick at rest may be, and grows evenly from there.
pub fn past_dead_zone(axis: f32) -> f32 {
    const DEAD_ZONE: f32 = 0.18;
    ((axis.abs() - DEAD_ZONE).max(0.0) / (1.0 - DEAD_ZONE)).copysign(axis)
}
