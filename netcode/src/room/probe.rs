//! What the simulator sees of a room's insides, and the faults that it can plant there.

/// What a room is in the middle of, so that faults can be aimed at bad moments.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Activity {
    /// It is the one that proposes changes of the roster.
    pub coordinating: bool,
    /// It has promised a change of the roster that has not yet taken effect.
    pub promised: bool,
    /// It has accepted such a change.
    pub accepted: bool,
    /// That change ends somebody's log.
    pub sealing: bool,
    /// It is sending a snapshot.
    pub sending_snapshot: bool,
    /// It is receiving one.
    pub receiving_snapshot: bool,
}

macro_rules! marks {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A rare path of the protocol. Counting them shows that a test reached them.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        #[non_exhaustive]
        pub enum Mark {
            $($(#[$doc])* $name,)*
        }

        impl Mark {
            /// Every mark.
            pub const ALL: &[Self] = &[$(Self::$name),*];
        }
    };
}

marks! {
    /// A log arrived from a peer other than its owner.
    Forwarded,
    /// A log was sealed.
    Sealed,
    /// A seal brought entries that this peer did not hold.
    TailFromSeal,
    /// A coordinator gave up a round and began another.
    RoundRestarted,
    /// A promise went to a second proposer before the first had finished.
    CoordinatorChanged,
    /// This peer would not help to drop a member that it hears well.
    DropRefused,
    /// This peer learnt that it had been dropped.
    Dropped,
    /// This peer had confirmed ticks that the room did not take.
    BranchAbandoned,
    /// This peer left its side of a split for the other.
    Merged,
    /// A snapshot transfer began again from another sender.
    DonorChanged,
    /// This peer found nobody to give it a world, and started again.
    Stranded,
    /// This peer's world was replaced after a desync.
    Repaired,
    /// This peer found a gap in its own clock.
    ClockGap,
}

/// A fault to plant in a room, to show that the simulator's checker catches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Bug {
    /// A seal names the shortest copy of a log, not the longest.
    SealAtShortest,
    /// A promise does not stop this peer from confirming.
    NoFence,
    /// Lowering the lag skips an input whatever it holds.
    LagLosesInput,
}

/// The marks that a room has passed, and the bug planted in it.
#[derive(Default)]
pub(crate) struct Probe {
    counts: [u64; Mark::ALL.len()],
    pub bug: Option<Bug>,
}

impl Probe {
    pub fn mark(&mut self, mark: Mark) {
        self.counts[mark as usize] += 1;
    }

    pub fn count(&self, mark: Mark) -> u64 {
        self.counts[mark as usize]
    }

    pub fn has(&self, bug: Bug) -> bool {
        self.bug == Some(bug)
    }
}
