//! What a phase does, held back until it ends so that nobody sees it early.

use std::mem;

use super::drafts::{Drafts, Scratch};
use super::mail::Mail;
use super::table::{Pick, Table};
use crate::{AnyId, Place};

/// The buffers that a world needs while it steps or is cut.
pub(super) struct StepBuffers {
    drafts: Vec<Drafts>,
    pub mail: Vec<Mail>,
    /// The kinds whose drafts hold anything.
    touched: KindSet,
    /// The kinds that have messages waiting.
    mailed: KindSet,
    pub delivering: Vec<usize>,
    pub scratch: Scratch,
    pub picks: Vec<Pick>,
    pub centres: Vec<Place>,
    pub references: Vec<AnyId>,
}

impl StepBuffers {
    pub fn new(tables: &[Table], mail: Vec<Mail>) -> Box<Self> {
        let set = || KindSet {
            kinds: Vec::new(),
            has: vec![false; tables.len()],
        };
        Box::new(Self {
            drafts: tables.iter().map(Drafts::new).collect(),
            mail,
            touched: set(),
            mailed: set(),
            delivering: Vec::new(),
            scratch: Scratch::default(),
            picks: vec![Pick::default(); tables.len()],
            centres: Vec::new(),
            references: Vec::new(),
        })
    }

    pub fn drafts(&mut self, kind: usize) -> &mut Drafts {
        self.touched.insert(kind);
        &mut self.drafts[kind]
    }

    pub fn mail_for(&mut self, kind: usize) -> &mut Mail {
        self.mailed.insert(kind);
        &mut self.mail[kind]
    }

    pub fn queue_despawn(&mut self, id: AnyId) {
        if let Some(kind) = id.kind().filter(|&kind| kind < self.drafts.len()) {
            self.drafts(kind).despawned.push(id);
        }
    }

    /// Makes all that was staged visible.
    pub fn commit(&mut self, tables: &mut [Table]) {
        while let Some(kind) = self.touched.pop() {
            self.drafts[kind].commit(&mut tables[kind], &mut self.scratch);
        }
    }

    /// Closes the mail of each kind that has any, and lists those in `kinds`, ascending.
    pub fn close_mail(&mut self, kinds: &mut Vec<usize>) {
        kinds.clear();
        while let Some(kind) = self.mailed.pop() {
            self.mail[kind].close();
            kinds.insert(kinds.partition_point(|&other| other < kind), kind);
        }
    }
}

struct KindSet {
    kinds: Vec<usize>,
    has: Vec<bool>,
}

impl KindSet {
    fn insert(&mut self, kind: usize) {
        if !mem::replace(&mut self.has[kind], true) {
            self.kinds.push(kind);
        }
    }

    fn pop(&mut self) -> Option<usize> {
        self.kinds.pop().inspect(|&kind| self.has[kind] = false)
    }
}
