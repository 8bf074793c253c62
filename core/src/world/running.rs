//! Running the rules' code on drafts of entities. Only the innermost step is compiled for each kind.

use std::mem;
use std::ops::Range;

use super::drafts::Next;
use super::kinds::kind_of;
use super::rows::Rows;
use super::table::Table;
use crate::{AnyId, Cx, Entity, Game};

/// Runs `act` on a draft of every awake entity of kind `E`.
pub(super) fn run_awake<G: Game, E: Entity<G>>(
    cx: &mut Cx<'_, G>,
    act: impl Fn(&mut E, &mut Cx<'_, G>),
) {
    draft_awake(cx, kind_of::<G, E>(), &|cx, table, row, next, drafts| {
        let (ids, current) = (&table.ids()[row..], &table.rows().typed()[row..]);
        run_all(ids, current, &mut next.typed_mut()[drafts], cx, &act)
    });
}

/// Makes some drafts the next states of a table's entities from a row on.
type Run<'a, G> = &'a dyn Fn(&mut Cx<'_, G>, &Table, usize, &mut Rows, Range<usize>) -> bool;

fn draft_awake<G: Game>(cx: &mut Cx<'_, G>, kind: usize, run: Run<'_, G>) {
    with_drafts(cx, kind, |cx, table, next| {
        if table.awake_len() == table.len() {
            table.make_room(&mut next.entities);
            next.whole = Some(run(cx, table, 0, &mut next.entities, 0..table.len()));
        } else if table.awake_len() > 0 {
            let (rows, entities) = next.add_awake(table);
            let mut at = 0;
            for rows in rows.chunk_by(|a, b| a + 1 == *b) {
                run(cx, table, rows[0] as usize, entities, at..at + rows.len());
                at += rows.len();
            }
        }
    });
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
    act: &impl Fn(&mut E, &mut Cx<'_, G>),
) -> bool {
    let (ids, current) = (&ids[..next.len()], &current[..next.len()]);
    let (mut cx, mut some_rest) = (cx.reborrow(), false);
    // Copying each entity just before it acts saves a pass over memory.
    for at in 0..next.len() {
        let draft = &mut next[at];
        if const { size_of::<E>() <= 64 && !mem::needs_drop::<E>() } {
            // One so small acts in registers, and is written once.
            let entity = &mut current[at].duplicate();
            act(entity, cx.acting_as(ids[at], entity));
            draft.copy_from(entity);
        } else {
            draft.copy_from(&current[at]);
            act(draft, cx.acting_as(ids[at], draft));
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
    with_drafts(cx, kind_of::<G, E>(), |cx, table, next| {
        for id in ids {
            if let Some(row) = table.live_row(id).filter(|&row| next.find(row).is_none()) {
                let at = next.add(table, row);
                let draft = &mut next.entities.typed_mut()[at];
                act(draft, cx.acting_as(id, draft));
            }
        }
    });
}

/// Hands the closed mail of kind `E` to its receivers.
pub(super) fn deliver<G: Game, E: Entity<G>>(cx: &mut Cx<'_, G>) {
    let kind = kind_of::<G, E>();
    let inbox = mem::take(&mut cx.buffers.mail[kind].messages().inbox);
    draft_receivers(cx, kind, &|cx, id, next, at, messages| {
        let draft: &mut E = &mut next.typed_mut()[at];
        let cx = cx.acting_as(id, draft);
        draft.receive(&inbox[messages], cx);
    });
    cx.buffers.mail[kind].messages().inbox = inbox;
}

/// Gives some messages to the entity with an id, whose draft is at a position.
type Receive<'a, G> = &'a dyn Fn(&mut Cx<'_, G>, AnyId, &mut Rows, usize, Range<usize>);

fn draft_receivers<G: Game>(cx: &mut Cx<'_, G>, kind: usize, receive: Receive<'_, G>) {
    let envelopes = mem::take(&mut cx.buffers.mail[kind].closed);
    with_drafts(cx, kind, |cx, table, next| {
        let mut first = 0;
        for to_one in envelopes.chunk_by(|a, b| a.0 == b.0) {
            let (to, messages) = (to_one[0].0, first..first + to_one.len());
            first = messages.end;
            if let Some(row) = table.live_row(to) {
                let at = next.add(table, row);
                receive(cx, to, &mut next.entities, at, messages);
            }
        }
    });
    cx.buffers.mail[kind].closed = envelopes;
}

fn with_drafts<G: Game>(
    cx: &mut Cx<'_, G>,
    kind: usize,
    run: impl FnOnce(&mut Cx<'_, G>, &Table, &mut Next),
) {
    let table = &cx.world().tables[kind];
    if table.len() > 0 {
        let next = cx.buffers.drafts(kind).next.take();
        let mut next = next.expect("a kind runs once in a phase");
        run(cx, table, &mut next);
        cx.buffers.drafts(kind).next = Some(next);
    }
}
