//! Who sits where, and each seat's recent inputs.

use crate::state::{self, DecodeError, Layout, Reader};
use crate::{Controls, Game, Presence, Seat, SeatChange, SeatKey, State, TickInput};

#[derive(State, Default)]
struct SeatState<I: State, P: State> {
    presence: Presence,
    key: SeatKey,
    player: P,
    /// Newest first; empty for an empty seat.
    inputs: Vec<I>,
}

type Slot<G> = SeatState<<G as Game>::Input, <G as Game>::Player>;

pub(super) struct Seats<G: Game> {
    slots: Vec<Slot<G>>,
    neutral: G::Input,
}

impl<G: Game> Default for Seats<G> {
    fn default() -> Self {
        Self {
            slots: Vec::new(),
            neutral: G::Input::default(),
        }
    }
}

impl<G: Game> Seats<G> {
    const KEPT_INPUTS: usize = G::INPUT_HISTORY as usize + 1;

    fn slot(&self, seat: Seat) -> Option<&Slot<G>> {
        self.slots
            .get(seat.index())
            .filter(|slot| slot.presence != Presence::Empty)
    }

    pub fn taken(&self) -> impl Iterator<Item = Seat> {
        (0..=u8::MAX)
            .take(self.slots.len())
            .map(Seat::new)
            .filter(|&seat| self.slot(seat).is_some())
    }

    pub fn presence(&self, seat: Seat) -> Presence {
        self.slot(seat)
            .map_or(Presence::Empty, |slot| slot.presence)
    }

    pub fn key(&self, seat: Seat) -> SeatKey {
        self.slot(seat).map(|slot| slot.key).unwrap_or_default()
    }

    pub fn player(&self, seat: Seat) -> Option<&G::Player> {
        self.slot(seat).map(|slot| &slot.player)
    }

    #[inline]
    pub fn controls(&self, seat: Seat) -> Controls<'_, G::Input> {
        Controls::new(
            self.slots
                .get(seat.index())
                .map_or(&[], |slot| &slot.inputs),
            &self.neutral,
        )
    }

    /// Whether `change` makes sense now. One from a damaged file may not, and is then ignored.
    pub fn allows(&self, seat: Seat, change: &SeatChange) -> bool {
        let presence = self.presence(seat);
        match change {
            SeatChange::Joined { .. } => {
                presence == Presence::Empty && seat.get() < G::NETPLAY.seats()
            }
            SeatChange::Away => presence == Presence::Playing,
            SeatChange::Returned => presence == Presence::Away,
            SeatChange::Left | SeatChange::Rekeyed(_) => presence != Presence::Empty,
        }
    }

    pub fn apply(&mut self, seat: Seat, change: &SeatChange) {
        if self.slots.len() <= seat.index() {
            self.slots.resize_with(seat.index() + 1, Default::default);
        }
        let slot = &mut self.slots[seat.index()];
        match change {
            SeatChange::Joined { key, player } => {
                slot.presence = Presence::Playing;
                slot.key = *key;
                slot.player = state::from_bytes(player).unwrap_or_default();
                slot.inputs.resize_with(Self::KEPT_INPUTS, Default::default);
            }
            SeatChange::Away => slot.presence = Presence::Away,
            SeatChange::Returned => slot.presence = Presence::Playing,
            SeatChange::Rekeyed(key) => slot.key = *key,
            SeatChange::Left => *slot = SeatState::default(),
        }
    }

    pub fn push_inputs(&mut self, input: &TickInput) {
        for slot in self.slots.iter_mut().filter(|slot| !slot.inputs.is_empty()) {
            slot.inputs.rotate_right(1);
            slot.inputs[0].copy_from(&self.neutral);
        }
        for (seat, bytes) in input.inputs() {
            if let Some(slot) = self.slots.get_mut(seat.index())
                && slot.presence == Presence::Playing
                && let Ok(input) = state::from_bytes(bytes)
            {
                slot.inputs[0] = input;
            }
        }
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.slots.copy_from(&source.slots);
    }

    pub fn layout() -> Layout {
        Vec::<Slot<G>>::layout()
    }

    pub fn encode(&self, out: &mut Vec<u8>) {
        self.slots.encode(out);
    }

    pub fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let slots = Vec::<Slot<G>>::decode(input)?;
        let well_formed = |slot: &Slot<G>| {
            slot.inputs.len()
                == if slot.presence == Presence::Empty {
                    0
                } else {
                    Self::KEPT_INPUTS
                }
        };
        if slots.len() > usize::from(G::NETPLAY.seats()) || !slots.iter().all(well_formed) {
            return Err(DecodeError::invalid("the seats do not fit this game"));
        }
        Ok(Self {
            slots,
            ..Self::default()
        })
    }
}
