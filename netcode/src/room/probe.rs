//! What the simulator sees of a room's insides, and the faults that it can plant there.

use crate::keys::{Keys, PublicKey, Signature, Statement};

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
    /// This peer had to fetch the end of a log before it could accept its seal.
    TailFetched,
    /// A coordinator gave up a round and began another.
    RoundRestarted,
    /// A promise went to a second proposer before the first had finished.
    CoordinatorChanged,
    /// This peer would not help to drop a member that it hears well.
    DropRefused,
    /// This peer would not follow a change that leaves out itself, or most of those it plays with.
    ChangeRefused,
    /// This peer had confirmed ticks that the room did not take.
    BranchAbandoned,
    /// This peer left its side of a split for the other.
    Merged,
    /// A snapshot transfer began again from another sender.
    DonorChanged,
    /// This peer found nobody to give it a world, and started again.
    Stranded,
    /// After a desync, this peer played again and came to the others' world.
    Recomputed,
    /// After a desync, this peer took another's world.
    Repaired,
    /// This peer took back entries that were not their owner's.
    Retracted,
    /// A member gave up its stay, and watched on.
    Stood,
    /// One who had waited in the queue was given a seat.
    Called,
    /// This peer found a gap in its own clock.
    ClockGap,
}

/// A fault to plant in a room, to show that the simulator's checker catches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Bug {
    /// A seal names the shortest copy of a log, not the longest.
    SealAtShortest,
    /// A promise does not stop this peer from confirming.
    NoFence,
    /// A seal is accepted without holding the log that it ends.
    AcceptWithoutTail,
    /// A silent host is waited for as a player is.
    WaitForHost,
    /// The history with fewer players goes on.
    FewerPlayersWin,
    /// No history gives way to another.
    NeverGiveWay,
    /// Lowering the lag skips an input whatever it holds.
    LagLosesInput,
    /// A desync is settled by numbers alone.
    NoRerun,
    /// Every confirmed tick is called final.
    FinalAtOnce,
    /// Every signature is taken to hold.
    NoSignatures,
    /// A claim is believed without sight of its players.
    BelieveClaims,
    /// A coordinator's word is enough to drop a member.
    BelieveAccusers,
    /// No log is held against its head.
    NoHeads,
}

/// Stands in for keys under [`Bug::NoSignatures`], and in the model check.
pub struct Credulous;

impl Keys for Credulous {
    fn sign(&self, _: &Statement) -> Signature {
        Signature::default()
    }

    fn verify(&self, _: PublicKey, _: &Statement, _: Signature) -> bool {
        true
    }
}
