//! The changed, new and removed entities of one kind, until the phase or hook ends.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};

use super::column::Items;
use super::order::Order;
use super::rows::Rows;
use super::table::{Shape, Table};
use crate::{AnyId, Seat};

/// The next states of some rows. Entities past `rows.len()` are spare, kept for their memory.
pub(super) struct Next {
    pub entities: Rows,
    rows: Vec<u32>,
    places: Places,
    /// If `entities` stands for the whole table instead, whether any of them rests.
    pub whole: Option<bool>,
}

impl Next {
    /// Begins the draft of a row that has none, and gives its position.
    pub fn add(&mut self, table: &Table, row: usize) -> usize {
        let at = self.rows.len();
        self.rows.push(row as u32);
        self.entities.gather(at, [table.rows(); 2], &[row as u32]);
        at
    }

    /// Begins the drafts of all rows that are awake, and gives those.
    pub fn add_awake(&mut self, table: &Table) -> (&[u32], &mut Rows) {
        self.rows.extend(table.awake_rows().map(|row| row as u32));
        self.entities.gather(0, [table.rows(); 2], &self.rows);
        (&self.rows, &mut self.entities)
    }

    /// The position of the draft of `row`, if it has one.
    pub fn find(&mut self, row: usize) -> Option<usize> {
        let rows = &self.rows;
        (self.places).find(row as u64, rows.len(), &|at| rows[at].into())
    }
}

pub(super) struct Drafts {
    /// A phase takes this while it runs.
    pub next: Option<Box<Next>>,
    spawned_ids: Vec<AnyId>,
    spawned: Rows,
    spawned_places: Places,
    pub despawned: Vec<AnyId>,
    despawned_places: Places,
}

/// What [`Drafts::commit`] works in.
#[derive(Default)]
pub(super) struct Scratch {
    pub shape: Shape,
    orders: [Order; 2],
}

impl Drafts {
    pub fn new(table: &Table) -> Self {
        Self {
            next: Some(Box::new(Next {
                entities: Items::empty(table.rows()),
                rows: Vec::new(),
                places: Places::default(),
                whole: None,
            })),
            spawned_ids: Vec::new(),
            spawned: Items::empty(table.rows()),
            spawned_places: Places::default(),
            despawned: Vec::new(),
            despawned_places: Places::default(),
        }
    }

    /// Notes the id of a new entity, and gives the list to push that onto.
    pub fn spawn(&mut self, id: AnyId) -> &mut Rows {
        self.spawned_ids.push(id);
        &mut self.spawned
    }

    /// Where the draft of an entity is, old or new, unless it is gone or frozen.
    pub fn edit(&mut self, table: &Table, id: AnyId) -> Option<(&mut Rows, usize)> {
        let Some(row) = table.live_row(id) else {
            let at = self.spawned_places.find_id(id, &self.spawned_ids)?;
            return Some((&mut self.spawned, at));
        };
        let next = self.next.as_mut()?;
        let at = next.find(row).unwrap_or_else(|| next.add(table, row));
        Some((&mut next.entities, at))
    }

    /// Adds to `found` what would belong to `seat` after a commit: the old in order of id, then the new.
    pub fn find_seated(&mut self, table: &Table, seat: Seat, found: &mut Vec<AnyId>) {
        let (first, ids) = (found.len(), table.ids());
        if let Some(next) = &mut self.next {
            table.visit_seated(&[seat], &mut |row| {
                found.extend(next.find(row).is_none().then_some(ids[row]));
            });
            let edited = seated(&next.entities, seat).take_while(|&at| at < next.rows.len());
            for id in edited.map(|at| ids[next.rows[at] as usize]) {
                found.insert(first + found[first..].partition_point(|&it| it < id), id);
            }
        }
        found.extend(seated(&self.spawned, seat).map(|at| self.spawned_ids[at]));
        let is_gone =
            |id: &mut AnyId| (self.despawned_places.find_id(*id, &self.despawned)).is_some();
        found.extract_if(first.., is_gone).for_each(drop);
    }

    pub fn commit(&mut self, table: &mut Table, scratch: &mut Scratch) {
        let next = self.next.as_mut().expect("the phase has ended");
        if let Some(some_rest) = next.whole.take() {
            table.swap_all(&mut next.entities, some_rest);
        } else if !next.rows.is_empty() {
            table.swap_some(&next.rows, &mut next.entities);
            next.rows.clear();
            next.places.clear();
        }
        if self.spawned_ids.len() + self.despawned.len() > 0 {
            let [added, removed] = &mut scratch.orders;
            let added = (added.of(&self.spawned_ids), &self.spawned);
            let removed = removed.of(&self.despawned);
            table.merge(added, removed, &mut scratch.shape, &mut next.entities);
            self.spawned_ids.clear();
            self.spawned.clear();
            self.spawned_places.clear();
            self.despawned.clear();
            self.despawned_places.clear();
        }
    }
}

fn seated(rows: &Rows, seat: Seat) -> impl Iterator<Item = usize> {
    let all = std::iter::successors(rows.next_seated(0), |(row, _)| rows.next_seated(row + 1));
    all.filter_map(move |(row, own)| (own == seat).then_some(row))
}

/// Finds keys in a list that only grows. It is filled when it is asked, which few phases do.
#[derive(Default)]
struct Places {
    map: HashMap<u64, u32, BuildHasherDefault<Spread>>,
    noted: usize,
}

impl Places {
    /// Where `key` is among the first `len` of `key_at`.
    fn find(&mut self, key: u64, len: usize, key_at: &dyn Fn(usize) -> u64) -> Option<usize> {
        if key_at(len.checked_sub(1)?) == key {
            return Some(len - 1);
        }
        (self.map).extend((self.noted..len).map(|at| (key_at(at), at as u32)));
        self.noted = len;
        self.map.get(&key).map(|&at| at as usize)
    }

    fn find_id(&mut self, id: AnyId, ids: &[AnyId]) -> Option<usize> {
        self.find(id.to_bits(), ids.len(), &|at| ids[at].to_bits())
    }

    fn clear(&mut self) {
        if std::mem::take(&mut self.noted) > 0 {
            self.map.clear();
        }
    }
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
