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
    pub name: String,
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
        Statement::new(
            "hello",
            &(self.peer, &self.identity, self.role, &self.name, link),
        )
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

#[test]
fn a_hello_proves_its_key_on_its_own_link_only() {
    let [ann, bob] = [1, 2].map(|secret| crate::keys::Signer::new([secret; 32]));
    let identity: Identity = postcard::from_bytes(&[0; 64]).unwrap();
    let hello = |binding, answers| Hello {
        peer: ann.public(),
        identity: identity.clone(),
        role: Role::Player,
        name: String::new(),
        binding,
        nonce: [1; 16],
        answers,
        heard_yours: false,
        signature: Signature::default(),
    };
    let (here, elsewhere, nonce) = (Some([3; 16]), Some([4; 16]), [5; 16]);
    let shown = |hello: Hello, binding| hello.check(binding, nonce, &bob);
    assert_eq!(shown(hello(here, None).signed(&ann), here), Shown::Key);
    assert_eq!(shown(hello(here, None).signed(&bob), here), Shown::Impostor);
    // A peer in the middle passes on the nonce, and then the answer, with or without its binding.
    let passed_on = hello(elsewhere, Some(nonce)).signed(&ann);
    assert_eq!(shown(passed_on.clone(), here), Shown::Impostor);
    assert_eq!(
        shown(
            Hello {
                binding: None,
                ..passed_on
            },
            here
        ),
        Shown::Impostor
    );
    for (answers, expected) in [
        (None, Shown::Nothing),
        (Some(nonce), Shown::Key),
        (elsewhere, Shown::Impostor),
    ] {
        assert_eq!(shown(hello(here, answers).signed(&ann), None), expected);
    }
}
