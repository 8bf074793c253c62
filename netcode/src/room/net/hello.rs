//! The greeting by which each end of a link proves its key.

use instep_core::Identity;
use serde::{Deserialize, Serialize};

use crate::keys::{Keys, Signature, Statement};
use crate::room::roster::PeerId;
use crate::transport::Role;

pub type Nonce = [u8; 16];

/// It is signed over the link's binding, or the receiver's nonce, so that it holds on no other link.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Hello {
    pub peer: PeerId,
    pub identity: Identity,
    pub role: Role,
    /// What the sender's transport knows the link by, if it does.
    pub binding: Option<Nonce>,
    pub nonce: Nonce,
    pub answers: Option<Nonce>,
    /// Whether the sender has the receiver's proof.
    pub heard_yours: bool,
    pub signature: Signature,
}

/// What a hello shows of its sender.
#[derive(Debug, PartialEq, Eq)]
pub enum Shown {
    Key,
    /// It has yet to learn the nonce.
    Nothing,
    /// It was not signed with that key, or was signed for another link.
    Impostor,
}

impl Hello {
    fn statement(&self) -> Statement {
        let link = (self.binding, self.nonce, self.answers, self.heard_yours);
        Statement::new("hello", &(self.peer, &self.identity, self.role, link))
    }

    pub fn signed(self, keys: &dyn Keys) -> Self {
        let signature = keys.sign(&self.statement());
        Self { signature, ..self }
    }

    /// Judges it for a link that this peer knows by `binding` and has given `nonce`.
    pub fn check(&self, binding: Option<Nonce>, nonce: Nonce, keys: &dyn Keys) -> Shown {
        let is_of_link = match self.binding.zip(binding) {
            Some((theirs, ours)) => theirs == ours,
            None if self.answers.is_none() => return Shown::Nothing,
            None => self.answers == Some(nonce),
        };
        match is_of_link && keys.verify(self.peer, &self.statement(), self.signature) {
            true => Shown::Key,
            false => Shown::Impostor,
        }
    }
}
