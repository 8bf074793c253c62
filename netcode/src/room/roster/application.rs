//! A peer's request to become a member, or to be none, which proves itself however it travels.

use instep_core::{SeatKey, Tick};
use serde::{Deserialize, Serialize};

use super::{MAX_LOCAL_PLAYERS, MAX_NAME_BYTES, MAX_PLAYER_BYTES, PeerId};
use crate::keys::{Keys, PublicKey, SeatToken, Signature, SpentToken, Statement};

/// What a peer asks for. The last two also end any stay that it has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Wish {
    /// A stay, with seats for its players.
    #[default]
    Join,
    /// The same, for one that has the world already, and so can play from its first tick.
    Sit,
    /// A place in the queue.
    Wait,
    /// Neither.
    Watch,
}

impl Wish {
    pub fn is_to_stay(self) -> bool {
        matches!(self, Self::Join | Self::Sit)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Application {
    pub peer: PeerId,
    /// Counts the peer's tries, so that a late copy of an old request is known for one.
    pub attempt: u32,
    pub wish: Wish,
    /// The last tick of its log, if it ends a stay.
    pub last_tick: Tick,
    /// What the queue calls it.
    pub name: String,
    /// Whether it is a host that keeps the match saved.
    pub saves: bool,
    /// For each local player, the key of their seat and their encoded `Game::Player`.
    pub players: Vec<(SeatKey, Vec<u8>)>,
    pub spent: Option<SpentToken>,
    /// The key that owns those seats, and its word that this peer plays in them.
    pub holder: (PublicKey, Signature),
    /// By the peer.
    pub signature: Signature,
}

impl Application {
    /// One that the peer has yet to sign.
    pub fn new(
        peer: PeerId,
        players: &[Vec<u8>],
        token: SeatToken,
        spent: Option<SpentToken>,
    ) -> Self {
        let holder = token.signer();
        let keys = (0..).map(|player| holder.public().seat_key(player));
        Self {
            peer,
            players: keys.zip(players.iter().cloned()).collect(),
            spent,
            holder: (
                holder.public(),
                holder.sign(&Statement::new("seats", &peer)),
            ),
            ..Self::default()
        }
    }

    fn statement(&self) -> Statement {
        let seats = (&self.players, self.spent, self.holder);
        let wish = (self.wish, self.last_tick, &self.name);
        Statement::new("application", &(self.attempt, self.saves, seats, wish))
    }

    pub fn signed(self, keys: &dyn Keys) -> Self {
        let signature = keys.sign(&self.statement());
        Self { signature, ..self }
    }

    pub fn is_authentic(&self, keys: &dyn Keys) -> bool {
        let (holder, word) = self.holder;
        (self.players.iter().enumerate()).all(|(at, (key, _))| *key == holder.seat_key(at))
            && keys.verify(holder, &Statement::new("seats", &self.peer), word)
            && keys.verify(self.peer, &self.statement(), self.signature)
    }

    /// The players that it asks seats for now.
    pub fn seated(&self) -> &[(SeatKey, Vec<u8>)] {
        match self.wish.is_to_stay() {
            true => &self.players,
            false => &[],
        }
    }

    /// What the queue knows it by.
    pub fn key(&self) -> SeatKey {
        self.players.first().map(|it| it.0).unwrap_or_default()
    }

    /// The keys that a roster may know its `player`th player by.
    pub fn keys_of(&self, player: usize) -> [Option<SeatKey>; 2] {
        [
            Some(self.players[player].0),
            self.spent.map(|spent| spent.seat_key(player)),
        ]
    }

    pub fn is_well_formed(&self) -> bool {
        self.players.len() <= MAX_LOCAL_PLAYERS
            && self.name.len() <= MAX_NAME_BYTES
            && (self.players.iter()).all(|(_, player)| player.len() <= MAX_PLAYER_BYTES)
    }
}
