//! The freeze on contact.

use instep_core::State;

/// The ticks for which a fighter stands still after contact. A [`CommandReader`](crate::CommandReader)
/// keeps what is pressed meanwhile. Of two, the greater lasts longer.
#[doc(alias("freeze", "hitlag"))]
#[derive(State, Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct HitStop(u8);

impl HitStop {
    /// None at all.
    pub const NONE: Self = Self(0);

    /// One of so many ticks.
    pub const fn new(ticks: u8) -> Self {
        Self(ticks)
    }

    /// How many ticks are left.
    pub const fn ticks(self) -> u8 {
        self.0
    }

    /// Whether any are.
    pub const fn is_on(self) -> bool {
        self.0 > 0
    }

    /// Counts a tick off, and tells whether the fighter stands still for it.
    pub const fn holds(&mut self) -> bool {
        let was_on = self.is_on();
        self.0 = self.0.saturating_sub(1);
        was_on
    }
}
