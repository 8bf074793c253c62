//! Who a peer is, and whose a seat is: Ed25519 keys.
//!
//! Each run of a program has a key, which is its name. A [`SeatToken`] gives another, which outlasts
//! the run and owns its seats.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fmt;

use ed25519_dalek::{Signer as _, SigningKey, VerifyingKey};
use instep_core::SeatKey;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_128;

use crate::LinkId;

/// Bytes that nobody can guess.
pub fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).expect("the system has a source of randomness");
    bytes
}

/// The start of the SHA-256 digest of `value`. Each `purpose` gives another.
pub fn digest<const N: usize>(purpose: &str, value: &impl Serialize) -> [u8; N] {
    let digest = Sha256::digest(Statement::new(purpose, value).0);
    std::array::from_fn(|at| digest[at])
}

/// A secret that reclaims a peer's seats after an outage, a reload or a save. Keep it, and make it
/// from 16 random bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct SeatToken([u8; 16]);

/// Keeps the secret out of logs.
impl fmt::Debug for SeatToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SeatToken(..)")
    }
}

impl SeatToken {
    /// The token with these bytes.
    pub const fn new(bytes: [u8; 16]) -> Self {
        Self(bytes)
    }

    /// The token's bytes, to store.
    pub const fn to_bytes(self) -> [u8; 16] {
        self.0
    }

    pub(crate) fn signer(self) -> Signer {
        Signer::new(digest("seat", &self.0))
    }
}

/// A token whose seats are of a save of 0.1.0, where a seat's key is the token's bare digest. Only the
/// token itself proves that, so it is shown, and its holder goes on with a new one.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct SpentToken([u8; 16]);

impl fmt::Debug for SpentToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("SpentToken(..)")
    }
}

impl SpentToken {
    pub fn new(token: SeatToken) -> Self {
        Self(token.0)
    }

    pub fn token(self) -> SeatToken {
        SeatToken(self.0)
    }

    pub fn seat_key(self, player: usize) -> SeatKey {
        let digest = Sha256::digest([&self.0[..], &[player as u8]].concat());
        SeatKey::new(u64::from_le_bytes(std::array::from_fn(|at| digest[at])))
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct PublicKey([u8; 32]);

/// Its first eight bytes, in hexadecimal.
impl fmt::Debug for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        (self.0[..8].iter()).try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}

impl PublicKey {
    /// A name that nobody has the key of.
    #[cfg(test)]
    pub fn new(number: u64) -> Self {
        Self(digest("name", &number))
    }

    /// What the world and its recordings know the `player`th local player of a token by.
    pub fn seat_key(self, player: usize) -> SeatKey {
        SeatKey::new(u64::from_le_bytes(digest("seat key", &(self, player))))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Signature([[u8; 32]; 2]);

/// What is signed. Its purpose keeps a signature from serving for anything else.
pub struct Statement(SmallVec<[u8; 64]>);

impl Statement {
    pub fn new(purpose: &str, value: &impl Serialize) -> Self {
        let bytes = postcard::to_extend(&("instep", purpose, value), SmallVec::new());
        Self(bytes.expect("a statement serialises"))
    }
}

/// Signs as one peer, and checks what others have signed.
pub trait Keys {
    fn sign(&self, statement: &Statement) -> Signature;

    fn verify(&self, key: PublicKey, statement: &Statement, signature: Signature) -> bool;
}

thread_local! {
    /// What the peers of a simulation have lately signed, by a hash of key and statement. Each would
    /// otherwise check what all the others have, which takes most of a run's time.
    static SIGNED: RefCell<HashMap<u128, Signature>> = RefCell::default();
}
const MOST_REMEMBERED: usize = 1 << 14;

#[derive(Clone)]
pub struct Signer {
    key: SigningKey,
    is_simulated: bool,
}

impl Signer {
    pub fn new(secret: [u8; 32]) -> Self {
        Self {
            key: SigningKey::from_bytes(&secret),
            is_simulated: false,
        }
    }

    pub fn simulated(secret: [u8; 32]) -> Self {
        Self {
            is_simulated: true,
            ..Self::new(secret)
        }
    }

    fn memo(&self, key: PublicKey, statement: &Statement) -> Option<u128> {
        (self.is_simulated).then(|| xxh3_128(&[&key.0[..], &statement.0].concat()))
    }

    pub fn public(&self) -> PublicKey {
        PublicKey(self.key.verifying_key().to_bytes())
    }

    /// A number for one link, which nobody can foresee.
    pub fn nonce(&self, link: LinkId) -> [u8; 16] {
        digest("nonce", &(self.key.as_bytes(), link.get()))
    }

    /// A token that follows `token`, and that nobody can tell from it.
    pub fn token_after(&self, token: SeatToken) -> SeatToken {
        SeatToken(digest("next token", &(self.key.as_bytes(), token.0)))
    }
}

impl Keys for Signer {
    fn sign(&self, statement: &Statement) -> Signature {
        let sign = || {
            let signature = self.key.sign(&statement.0);
            Signature([*signature.r_bytes(), *signature.s_bytes()])
        };
        let Some(memo) = self.memo(self.public(), statement) else {
            return sign();
        };
        SIGNED.with_borrow_mut(|signed| {
            if signed.len() == MOST_REMEMBERED {
                signed.clear();
            }
            *signed.entry(memo).or_insert_with(sign)
        })
    }

    fn verify(&self, key: PublicKey, statement: &Statement, signature: Signature) -> bool {
        let is_known = |memo| SIGNED.with_borrow(|signed| signed.get(&memo) == Some(&signature));
        let parts = ed25519_dalek::Signature::from_components(signature.0[0], signature.0[1]);
        self.memo(key, statement).is_some_and(is_known)
            || VerifyingKey::from_bytes(&key.0)
                .is_ok_and(|key| key.verify_strict(&statement.0, &parts).is_ok())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_signature_holds_for_one_key_purpose_and_value() {
        for signer in [Signer::new, Signer::simulated] {
            let [ann, bob] = [1, 2].map(|secret| signer([secret; 32]));
            let signature = ann.sign(&Statement::new("vote", &7));
            let holds = |signer: &Signer, purpose, value: i32| {
                bob.verify(signer.public(), &Statement::new(purpose, &value), signature)
            };
            assert!(holds(&ann, "vote", 7));
            assert!(!holds(&bob, "vote", 7) && !holds(&ann, "head", 7) && !holds(&ann, "vote", 8));
            assert!(!bob.verify(
                ann.public(),
                &Statement::new("vote", &7),
                Signature::default()
            ));
        }
    }

    /// Saves hold these keys, so they must never change.
    #[test]
    fn a_token_gives_the_keys_that_saves_know_it_by() {
        let token = SeatToken::new([7; 16]);
        let keys = [
            SpentToken::new(token).seat_key(1),
            token.signer().public().seat_key(1),
        ];
        assert_eq!(
            keys,
            [0xf477_d3af_77df_edcd, 0xa0d6_884b_1c43_d15f].map(SeatKey::new)
        );
    }
}
