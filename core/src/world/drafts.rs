//! The changed, new and removed entities of one kind, until the phase or hook ends.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::order::Order;
use super::table::Table;
use crate::{AnyId, Entity, Game, Seat, State};

/// The next states of some rows. Entities past `rows.len()` are spare, kept for their memory.
pub(super) struct Next<E> {
    entities: Vec<E>,
    rows: Vec<usize>,
    places: Places,
    /// If `entities` stands for the whole table instead, whether any of them rests.
    pub whole: Option<bool>,
}

impl<E> Default for Next<E> {
    fn default() -> Self {
        let (entities, rows, places, whole) = Default::default();
        Self {
            entities,
            rows,
            places,
            whole,
        }
    }
}

/// Finds keys in a list that only grows. It is filled when it is asked, which few phases do.
#[derive(Default)]
struct Places {
    map: HashMap<u64, u32, BuildHasherDefault<Spread>>,
    noted: usize,
}

/// Rows and new ids are not chosen by anyone, so one multiplication is hash enough.
#[derive(Default)]
struct Spread(u64);

impl Hasher for Spread {
    fn write(&mut self, _: &[u8]) {
        unreachable!("the keys are `u64`");
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

impl Places {
    /// Where `key` is among the first `len` of `key_at`.
    fn find(&mut self, key: u64, len: usize, key_at: &dyn Fn(usize) -> u64) -> Option<usize> {
        if len > 0 && key_at(len - 1) == key {
            return Some(len - 1);
        }
        (self.map).extend((self.noted..len).map(|at| (key_at(at), at as u32)));
        self.noted = len;
        self.map.get(&key).map(|&at| at as usize)
    }

    fn find_id(&mut self, id: AnyId, ids: &[AnyId]) -> Option<usize> {
        self.find(id.to_bits(), ids.len(), &|at| ids[at].to_bits())
    }

    #[inline]
    fn clear(&mut self) {
        if std::mem::take(&mut self.noted) > 0 {
            self.map.clear();
        }
    }
}

impl<E: State> Next<E> {
    /// Begins the draft of a row that has none.
    #[inline]
    pub fn add(&mut self, row: usize, current: &E) -> &mut E {
        let draft = self.room_for(row, current);
        draft.copy_from(current);
        draft
    }

    /// The same, for the caller to fill.
    #[inline]
    pub fn room_for(&mut self, row: usize, current: &E) -> &mut E {
        let at = self.rows.len();
        self.rows.push(row);
        if at == self.entities.len() {
            self.entities.push(current.duplicate());
        }
        &mut self.entities[at]
    }

    /// The position of the draft of `row`, if it has one.
    pub fn find(&mut self, row: usize) -> Option<usize> {
        let rows = &self.rows;
        (self.places).find(row as u64, rows.len(), &|at| rows[at] as u64)
    }

    /// Room for the next state of every row.
    pub fn of_all<G: Game>(&mut self, table: &Table<G, E>) -> &mut [E]
    where
        E: Entity<G>,
    {
        let (_, current) = table.columns();
        if self.entities.len() < current.len()
            && let Some(spare) = table.spare_rows()
        {
            self.entities = spare;
        }
        self.entities.truncate(current.len());
        let missing = &current[self.entities.len()..];
        self.entities.extend(missing.iter().map(E::duplicate));
        &mut self.entities
    }
}

pub(super) struct Drafts<E> {
    pub next: Next<E>,
    spawned_ids: Vec<AnyId>,
    spawned: Vec<E>,
    spawned_places: Places,
    pub despawned: Vec<AnyId>,
    despawned_places: Places,
}

impl<E> Default for Drafts<E> {
    fn default() -> Self {
        let (next, spawned_ids, spawned, despawned) = Default::default();
        Self {
            next,
            spawned_ids,
            spawned,
            spawned_places: Places::default(),
            despawned,
            despawned_places: Places::default(),
        }
    }
}

impl<E: State> Drafts<E> {
    #[inline]
    pub fn spawn(&mut self, id: AnyId, entity: E) {
        self.spawned_ids.push(id);
        self.spawned.push(entity);
    }

    /// The draft of an entity, old or new, unless it is gone or frozen.
    pub fn edit<G: Game>(&mut self, table: &Table<G, E>, id: AnyId) -> Option<&mut E>
    where
        E: Entity<G>,
    {
        let Some(row) = table.live_row(id) else {
            let at = self.spawned_places.find_id(id, &self.spawned_ids)?;
            return Some(&mut self.spawned[at]);
        };
        Some(match self.next.find(row) {
            Some(at) => &mut self.next.entities[at],
            None => self.next.add(row, table.entry(row).1),
        })
    }

    /// Visits what would belong to `seat` after a commit: first the old entities, then the new.
    pub fn visit_seated<G: Game>(
        &mut self,
        table: &Table<G, E>,
        seat: Seat,
        visit: &mut dyn FnMut(AnyId),
    ) where
        E: Entity<G>,
    {
        let (ids, rows) = table.columns();
        let mut consider = |id, entity: &E| {
            if entity.seat() == Some(seat)
                && (self.despawned_places.find_id(id, &self.despawned)).is_none()
            {
                visit(id);
            }
        };
        for (row, (&id, entity)) in ids.iter().zip(rows).enumerate() {
            let drafted = (!self.next.rows.is_empty()).then(|| self.next.find(row));
            consider(
                id,
                drafted
                    .flatten()
                    .map_or(entity, |at| &self.next.entities[at]),
            );
        }
        (self.spawned_ids.iter().zip(&self.spawned)).for_each(|(&id, entity)| consider(id, entity));
    }

    pub fn commit<G: Game>(&mut self, table: &mut Table<G, E>, order: &mut Order)
    where
        E: Entity<G>,
    {
        let next = &mut self.next;
        if let Some(some_rest) = next.whole.take() {
            table.swap_all(&mut next.entities, some_rest);
        } else if !next.rows.is_empty() {
            table.swap_some(&next.rows, &mut next.entities);
            next.rows.clear();
            next.places.clear();
        }
        if !self.spawned.is_empty() {
            table.insert(order.of(&self.spawned_ids), &self.spawned);
            self.spawned_ids.clear();
            self.spawned.clear();
            self.spawned_places.clear();
        }
        if !self.despawned.is_empty() {
            table.remove(order.of(&self.despawned));
            self.despawned.clear();
            self.despawned_places.clear();
        }
    }
}
