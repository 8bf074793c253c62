//! What a phase does to one kind of entity, held back until the phase ends so that nobody sees it
//! early.

use std::any::Any;
use std::mem;

use super::kinds::{NAMESAKE, kind_of};
use super::table::{AnyTable, Pick};
use crate::{AnyId, Cx, Entity, Game, Vec2, World};

/// The buffers that a world needs while it steps or is cut.
pub(super) struct Workbench<G: Game> {
    pub stagings: Vec<Box<dyn AnyStaging<G>>>,
    /// A bit for each kind whose staging holds anything.
    pub touched: u32,
    /// A bit for each kind that has messages waiting.
    pub mailed: u32,
    pub picks: Vec<Vec<Pick>>,
    pub centres: Vec<Vec2>,
    pub references: Vec<AnyId>,
}

impl<G: Game> Workbench<G> {
    pub fn for_tables(tables: &[Box<dyn AnyTable<G>>]) -> Self {
        Self {
            stagings: tables.iter().map(|table| table.staging()).collect(),
            touched: 0,
            mailed: 0,
            picks: vec![Vec::new(); tables.len()],
            centres: Vec::new(),
            references: Vec::new(),
        }
    }

    #[inline]
    pub fn staging<E: Entity<G>>(&mut self) -> &mut Staging<G, E> {
        self.touched |= 1 << kind_of::<G, E>();
        let staging: &mut dyn Any = &mut *self.stagings[kind_of::<G, E>()];
        staging.downcast_mut().expect(NAMESAKE)
    }

    pub fn post<E: Entity<G>>(&mut self, to: AnyId, message: E::Message) {
        self.mailed |= 1 << kind_of::<G, E>();
        let outbox = &mut self.staging::<E>().outbox;
        outbox.push(Letter {
            to,
            order: outbox.len(),
            message,
        });
    }

    pub fn doom(&mut self, id: AnyId) {
        if let Some(kind) = id.kind().filter(|&kind| kind < self.stagings.len()) {
            self.touched |= 1 << kind;
            self.stagings[kind].doom(id);
        }
    }

    /// Makes all that was staged visible.
    pub fn commit(&mut self, world: &mut World<G>) {
        for kind in kinds_in(mem::take(&mut self.touched)) {
            self.stagings[kind].commit(world);
        }
    }
}

/// The kinds whose bits are set in `mask`.
pub(super) fn kinds_in(mask: u32) -> impl Iterator<Item = usize> + Clone {
    (0..(u32::BITS - mask.leading_zeros()) as usize).filter(move |kind| mask >> kind & 1 == 1)
}

struct Letter<M> {
    to: AnyId,
    order: usize,
    message: M,
}

/// The next states of some rows. Entities past `rows.len()` are spare, kept for their memory.
pub(super) struct Drafts<E> {
    entities: Vec<E>,
    rows: Vec<usize>,
    /// Whether `entities` stands for the whole table instead.
    whole: bool,
}

impl<E> Default for Drafts<E> {
    fn default() -> Self {
        Self {
            entities: Vec::new(),
            rows: Vec::new(),
            whole: false,
        }
    }
}

impl<E: crate::State> Drafts<E> {
    #[inline]
    fn add(&mut self, row: usize, current: &E) -> &mut E {
        let at = self.rows.len();
        self.rows.push(row);
        match self.entities.get_mut(at) {
            Some(spare) => spare.copy_from(current),
            None => self.entities.push(current.duplicate()),
        }
        &mut self.entities[at]
    }

    /// The draft of `row`, begun now if there is none.
    pub fn of_row(&mut self, row: usize, current: &E) -> &mut E {
        match self.rows.iter().position(|&drafted| drafted == row) {
            Some(at) => &mut self.entities[at],
            None => self.add(row, current),
        }
    }
}

pub(super) struct Staging<G: Game, E: Entity<G>> {
    pub drafts: Drafts<E>,
    pub born: Vec<(AnyId, E)>,
    doomed: Vec<AnyId>,
    outbox: Vec<Letter<E::Message>>,
    inbox: Vec<Letter<E::Message>>,
    batch: Vec<E::Message>,
}

impl<G: Game, E: Entity<G>> Default for Staging<G, E> {
    fn default() -> Self {
        let (drafts, born, doomed, outbox, inbox, batch) = Default::default();
        Self {
            drafts,
            born,
            doomed,
            outbox,
            inbox,
            batch,
        }
    }
}

/// Runs `act` on a draft of every awake entity of kind `E`.
#[inline]
pub(super) fn run_awake<G: Game, E: Entity<G>>(
    cx: &mut Cx<'_, G>,
    mut act: impl FnMut(&mut E, &mut Cx<'_, G>),
) {
    let table = cx.world().table::<E>();
    let (ids, current) = table.columns();
    if ids.is_empty() {
        return;
    }
    let mut drafts = mem::take(&mut cx.workbench.staging::<E>().drafts);
    assert!(
        !drafts.whole && drafts.rows.is_empty(),
        "`{}` is named twice in one phase",
        E::NAME
    );
    if table.all_awake() {
        drafts.whole = true;
        drafts.entities.truncate(current.len());
        let missing = &current[drafts.entities.len()..];
        drafts.entities.extend(missing.iter().map(E::duplicate));
        // Copying each entity just before it acts saves a pass over memory.
        for ((&id, entity), current) in ids.iter().zip(&mut drafts.entities).zip(current) {
            entity.copy_from(current);
            act(entity, cx.acting_as(id));
        }
    } else {
        table
            .awake_rows()
            .for_each(|row| act(drafts.add(row, &current[row]), cx.acting_as(ids[row])));
    }
    cx.workbench.staging::<E>().drafts = drafts;
}

/// Runs `act` on a draft of each of `ids`, which are distinct, unless it is gone or frozen.
pub(super) fn run_each<G: Game, E: Entity<G>>(
    cx: &mut Cx<'_, G>,
    ids: impl Iterator<Item = AnyId>,
    mut act: impl FnMut(&mut E, &mut Cx<'_, G>),
) {
    let table = cx.world().table::<E>();
    let mut drafts = mem::take(&mut cx.workbench.staging::<E>().drafts);
    for id in ids {
        if let Some(row) = table.live_row(id) {
            act(drafts.add(row, table.entry(row).1), cx.acting_as(id));
        }
    }
    cx.workbench.staging::<E>().drafts = drafts;
}

fn deliver<G: Game, E: Entity<G>>(cx: &mut Cx<'_, G>) {
    let table = cx.world().table::<E>();
    let staging = cx.workbench.staging::<E>();
    let mut inbox = mem::take(&mut staging.inbox);
    let mut batch = mem::take(&mut staging.batch);
    let mut drafts = mem::take(&mut staging.drafts);
    inbox.sort_unstable_by_key(|letter| (letter.to, letter.order));
    let mut letters = inbox.drain(..).peekable();
    while let Some(Letter { to, message, .. }) = letters.next() {
        batch.push(message);
        if letters.peek().is_none_or(|next| next.to != to) {
            if let Some(row) = table.live_row(to) {
                drafts
                    .add(row, table.entry(row).1)
                    .receive(&batch, cx.acting_as(to));
            }
            batch.clear();
        }
    }
    drop(letters);
    let staging = cx.workbench.staging::<E>();
    (staging.inbox, staging.batch, staging.drafts) = (inbox, batch, drafts);
}

/// A staging whose kind is known only at run time.
pub(super) trait AnyStaging<G: Game>: Any + Send {
    fn doom(&mut self, id: AnyId);
    fn commit(&mut self, world: &mut World<G>);
    /// Sets the waiting messages aside for delivery, so that answers wait for the next round.
    fn close_mail(&mut self);
    /// Drops the waiting messages, and names a receiver.
    fn discard_mail(&mut self) -> Option<AnyId>;
    // Functions rather than methods, since the context borrows the stagings.
    fn deliverer(&self) -> fn(&mut Cx<'_, G>);
    fn ticker(&self) -> fn(&mut Cx<'_, G>);
}

impl<G: Game, E: Entity<G>> AnyStaging<G> for Staging<G, E> {
    fn doom(&mut self, id: AnyId) {
        self.doomed.push(id);
    }

    fn commit(&mut self, world: &mut World<G>) {
        let table = world.table_mut::<E>();
        if mem::take(&mut self.drafts.whole) {
            table.swap_rows(&mut self.drafts.entities);
        }
        for (row, draft) in self.drafts.rows.drain(..).zip(&mut self.drafts.entities) {
            table.change(row, |entity| mem::swap(entity, draft));
        }
        if !self.born.is_empty() {
            table.insert(&mut self.born);
        }
        if !self.doomed.is_empty() {
            self.doomed.sort_unstable();
            table.remove(&self.doomed);
            self.doomed.clear();
        }
    }

    fn close_mail(&mut self) {
        self.inbox.append(&mut self.outbox);
    }

    fn discard_mail(&mut self) -> Option<AnyId> {
        self.outbox.drain(..).next().map(|letter| letter.to)
    }

    fn deliverer(&self) -> fn(&mut Cx<'_, G>) {
        deliver::<G, E>
    }

    fn ticker(&self) -> fn(&mut Cx<'_, G>) {
        |cx| run_awake(cx, E::tick)
    }
}
