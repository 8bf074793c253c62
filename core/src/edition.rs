//! The versions of what a tick computes, so that a fix to instep spoils no replay.

use std::cell::Cell;

/// Which of instep's own rules a world follows. A replay names its edition and is played by it;
/// every match that goes on, from a save too, follows the [latest](Self::LATEST).
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edition {
    /// That of 0.1.0. `docs/replay-format.md` lists how it differs.
    First = 1,
    /// Nothing but ids and luck depends on the order of kinds, a hook sees its own work, and 2D
    /// physics has a solver of its own.
    Second = 2,
}

thread_local! {
    static STEPPING: Cell<Edition> = const { Cell::new(Edition::LATEST) };
}

impl Edition {
    /// That of every new tick. Peers must have the same, so raise the protocols' versions with it.
    pub const LATEST: Self = Self::Second;

    /// The edition with this number, unless it is of a later build.
    pub fn numbered(number: u8) -> Option<Self> {
        let all = [Self::First, Self::Second];
        all.into_iter().find(|&edition| edition as u8 == number)
    }

    /// That of the tick being computed, for code that is given no world.
    pub(crate) fn stepping() -> Self {
        STEPPING.get()
    }

    /// Makes this the [`stepping`](Self::stepping) edition until the result is dropped.
    pub(crate) fn enter(self) -> impl Sized {
        struct Restore(Edition);
        impl Drop for Restore {
            fn drop(&mut self) {
                STEPPING.set(self.0);
            }
        }
        Restore(STEPPING.replace(self))
    }
}
