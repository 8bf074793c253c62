//! What a phase does to one kind of entity, held back until the phase ends so that nobody sees it
//! early.

use std::any::Any;
use std::{mem, slice};

use super::by_kind::ByKind;
use super::drafts::Drafts;
use super::kinds::kind_of;
use super::order::Order;
use super::table::{AnyTable, Pick, Table};
use crate::{AnyId, Cx, Entity, Game, Seat, Vec2, World};

/// The buffers that a world needs while it steps or is cut.
pub(super) struct StepBuffers<G: Game> {
    pub stagings: ByKind<dyn AnyStaging<G>>,
    /// The kinds whose stagings hold anything.
    touched: KindSet,
    /// The kinds that have messages waiting.
    pub mailed: KindSet,
    pub delivering: Vec<usize>,
    order: Order,
    pub picks: Vec<Vec<Pick>>,
    pub centres: Vec<Vec2>,
    pub references: Vec<AnyId>,
}

impl<G: Game> StepBuffers<G> {
    pub fn for_tables(tables: &ByKind<dyn AnyTable<G>>) -> Self {
        let set = || KindSet {
            kinds: Vec::new(),
            has: vec![false; tables.len()],
        };
        Self {
            stagings: tables.iter().map(|table| table.staging()).collect(),
            touched: set(),
            mailed: set(),
            delivering: Vec::new(),
            order: Order::default(),
            picks: vec![Vec::new(); tables.len()],
            centres: Vec::new(),
            references: Vec::new(),
        }
    }

    #[inline]
    pub fn staging<E: Entity<G>>(&mut self) -> &mut Staging<G, E> {
        self.touched.insert(kind_of::<G, E>());
        self.stagings.typed_mut(kind_of::<G, E>())
    }

    pub fn post<E: Entity<G>>(&mut self, to: AnyId, sender_rank: u16, message: E::Message) {
        self.mailed.insert(kind_of::<G, E>());
        let outbox = &mut self.staging::<E>().outbox;
        (outbox.envelopes).push((to, sender_rank, outbox.messages.len() as u32));
        outbox.messages.push(Some(message));
    }

    pub fn queue_despawn(&mut self, id: AnyId) {
        if let Some(kind) = id.kind().filter(|&kind| kind < self.stagings.len()) {
            self.touched.insert(kind);
            self.stagings[kind].queue_despawn(id);
        }
    }

    /// Makes all that was staged visible.
    pub fn commit(&mut self, world: &mut World<G>) {
        while let Some(kind) = self.touched.pop() {
            self.stagings[kind].commit(world, &mut self.order);
        }
    }
}

pub(super) struct KindSet {
    kinds: Vec<usize>,
    has: Vec<bool>,
}

impl KindSet {
    #[inline]
    fn insert(&mut self, kind: usize) {
        if !mem::replace(&mut self.has[kind], true) {
            self.kinds.push(kind);
        }
    }

    #[inline]
    pub fn pop(&mut self) -> Option<usize> {
        self.kinds.pop().inspect(|&kind| self.has[kind] = false)
    }
}

struct Mail<M> {
    /// The receiver, the rank of the sender's kind, and a position in `messages`.
    envelopes: Vec<(AnyId, u16, u32)>,
    messages: Vec<Option<M>>,
}

impl<M> Default for Mail<M> {
    fn default() -> Self {
        let (envelopes, messages) = Default::default();
        Self {
            envelopes,
            messages,
        }
    }
}

impl<M> Mail<M> {
    fn clear(&mut self) {
        self.envelopes.clear();
        self.messages.clear();
    }
}

pub(super) struct Staging<G: Game, E: Entity<G>> {
    pub drafts: Drafts<E>,
    outbox: Mail<E::Message>,
    inbox: Mail<E::Message>,
    batch: Vec<E::Message>,
}

impl<G: Game, E: Entity<G>> Default for Staging<G, E> {
    fn default() -> Self {
        let (drafts, outbox, inbox, batch) = Default::default();
        Self {
            drafts,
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
    if table.awake_len() == 0 {
        return;
    }
    let mut next = mem::take(&mut cx.buffers.staging::<E>().drafts.next);
    if table.all_awake() {
        let some_rest = run_all(ids, current, next.of_all(table), cx, &mut act);
        next.whole = Some(some_rest);
    } else {
        for row in table.awake_rows() {
            let draft = slice::from_mut(next.room_for(row, &current[row]));
            run_all(&ids[row..], &current[row..], draft, cx, &mut act);
        }
    }
    cx.buffers.staging::<E>().drafts.next = next;
}

/// The loop that most of a tick is spent in. Tells whether any entity has come to rest.
///
/// As the only caller of `act` it gets that inlined, and then a context of its own stays in registers.
#[inline(never)]
fn run_all<G: Game, E: Entity<G>>(
    ids: &[AnyId],
    current: &[E],
    next: &mut [E],
    cx: &mut Cx<'_, G>,
    act: &mut impl FnMut(&mut E, &mut Cx<'_, G>),
) -> bool {
    let (mut cx, mut some_rest) = (cx.reborrow(), false);
    // Copying each entity just before it acts saves a pass over memory.
    for ((&id, draft), current) in ids.iter().zip(next).zip(current) {
        if const { size_of::<E>() <= 64 && !mem::needs_drop::<E>() } {
            // One so small acts in registers, and is written once.
            let entity = &mut current.duplicate();
            act(entity, cx.acting_as(id, entity));
            draft.copy_from(entity);
        } else {
            draft.copy_from(current);
            act(draft, cx.acting_as(id, draft));
        }
        if draft.resting() {
            std::hint::cold_path();
            some_rest = true;
        }
    }
    some_rest
}

/// Runs `act` on a draft of each of `ids`, once, unless it is gone or frozen.
pub(super) fn run_each<G: Game, E: Entity<G>>(
    cx: &mut Cx<'_, G>,
    ids: impl Iterator<Item = AnyId>,
    mut act: impl FnMut(&mut E, &mut Cx<'_, G>),
) {
    let table = cx.world().table::<E>();
    let mut next = mem::take(&mut cx.buffers.staging::<E>().drafts.next);
    for id in ids {
        if let Some(row) = table.live_row(id).filter(|&row| next.find(row).is_none()) {
            let draft = next.add(row, table.entry(row).1);
            act(draft, cx.acting_as(id, draft));
        }
    }
    cx.buffers.staging::<E>().drafts.next = next;
}

fn deliver<G: Game, E: Entity<G>>(cx: &mut Cx<'_, G>) {
    let table: &Table<G, E> = cx.world().table();
    let staging = cx.buffers.staging::<E>();
    let mut inbox = mem::take(&mut staging.inbox);
    let mut batch = mem::take(&mut staging.batch);
    let mut next = mem::take(&mut staging.drafts.next);
    inbox.envelopes.sort_unstable();
    for to_one in inbox.envelopes.chunk_by(|a, b| a.0 == b.0) {
        let to = to_one[0].0;
        if let Some(row) = table.live_row(to) {
            let take = |&(.., at): &(_, _, u32)| inbox.messages[at as usize].take();
            batch.extend(to_one.iter().filter_map(take));
            let draft = next.add(row, table.entry(row).1);
            let cx = cx.acting_as(to, draft);
            draft.receive(&batch, cx);
            batch.clear();
        }
    }
    inbox.clear();
    let staging = cx.buffers.staging::<E>();
    (staging.inbox, staging.batch, staging.drafts.next) = (inbox, batch, next);
}

/// A staging whose kind is known only at run time.
pub(super) trait AnyStaging<G: Game>: Any + Send {
    fn queue_despawn(&mut self, id: AnyId);
    /// Visits what belongs to `seat`, with all that is staged taken as done.
    fn visit_seated(&mut self, world: &World<G>, seat: Seat, visit: &mut dyn FnMut(AnyId));
    fn commit(&mut self, world: &mut World<G>, order: &mut Order);
    /// Sets the waiting messages aside for delivery, so that answers wait for the next round.
    fn close_mail(&mut self);
    /// Drops the messages that were set aside, and names a receiver.
    fn discard_mail(&mut self) -> Option<AnyId>;
    // Functions rather than methods, since the context borrows the stagings.
    fn deliverer(&self) -> fn(&mut Cx<'_, G>);
    fn ticker(&self) -> fn(&mut Cx<'_, G>);
}

impl<G: Game, E: Entity<G>> AnyStaging<G> for Staging<G, E> {
    fn queue_despawn(&mut self, id: AnyId) {
        self.drafts.despawned.push(id);
    }

    fn visit_seated(&mut self, world: &World<G>, seat: Seat, visit: &mut dyn FnMut(AnyId)) {
        self.drafts.visit_seated(world.table(), seat, visit);
    }

    fn commit(&mut self, world: &mut World<G>, order: &mut Order) {
        self.drafts.commit(world.table_mut(), order);
    }

    fn close_mail(&mut self) {
        mem::swap(&mut self.inbox, &mut self.outbox);
    }

    fn discard_mail(&mut self) -> Option<AnyId> {
        let receiver = self.inbox.envelopes.first().map(|envelope| envelope.0);
        self.inbox.clear();
        receiver
    }

    fn deliverer(&self) -> fn(&mut Cx<'_, G>) {
        deliver::<G, E>
    }

    fn ticker(&self) -> fn(&mut Cx<'_, G>) {
        |cx| run_awake(cx, E::tick)
    }
}
