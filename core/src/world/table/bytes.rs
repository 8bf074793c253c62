//! A table as bytes, and its hash.

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::{Mode, Shape, Table};
use crate::state::{DecodeError, Reader};
use crate::world::column::Items;
use crate::world::order::Order;
use crate::{AnyId, State};

impl Table {
    pub fn hash(&self, seed: u64, scratch: &mut Vec<u8>) -> u64 {
        if self.ids.is_empty() {
            return seed;
        }
        let ids = xxh3_64_with_seed(bytemuck::cast_slice(self.ids()), seed);
        let rows = self.rows.plain_bytes().unwrap_or_else(|| {
            scratch.clear();
            (0..self.len()).for_each(|row| self.rows.encode(row, scratch));
            scratch
        });
        xxh3_64_with_seed(rows, ids)
    }

    /// Writes a count, the ids, then the entities.
    pub fn encode(&self, out: &mut Vec<u8>) {
        (self.len() as u32).encode(out);
        out.extend_from_slice(bytemuck::cast_slice(self.ids()));
        match self.rows.plain_bytes() {
            Some(bytes) => out.extend_from_slice(bytes),
            None => (0..self.len()).for_each(|row| self.rows.encode(row, out)),
        }
    }

    pub fn encode_rows(&self, rows: &[u32], out: &mut Vec<u8>) {
        (rows.len() as u32).encode(out);
        (rows.iter()).for_each(|&row| self.ids[row as usize].encode(out));
        (rows.iter()).for_each(|&row| self.rows.encode(row as usize, out));
    }

    /// Appends what was encoded. The table is unusable until it is [sorted](Self::sort).
    pub fn append(&mut self, kind: usize, input: &mut Reader<'_>) -> Result<(), DecodeError> {
        let count = u32::decode(input)? as usize;
        let (ids, _) = (input.take(count.saturating_mul(size_of::<AnyId>()))?).as_chunks();
        let ids = (ids.iter()).map(|id| AnyId::from_bits(u64::from_le_bytes(*id)));
        if ids.clone().any(|id| id.kind() != Some(kind)) {
            return Err(DecodeError::invalid("an entity has the id of another kind"));
        }
        let (old, rows) = (self.len(), self.rows.edit());
        (rows.decode(count, input)).inspect_err(|_| rows.truncate(old))?;
        self.ids.edit().extend(ids);
        (self.modes.edit()).extend((old..old + count).map(|row| Mode::of(rows, row)));
        Ok(())
    }

    pub fn sort(&mut self) {
        if !self.ids.is_sorted_by(|a, b| a < b) {
            let (mut spare, mut order) = (Items::empty(self.rows()), Order::default());
            let unsorted = std::mem::replace(self, Self::new(Items::empty(&spare)));
            let added = (order.of(unsorted.ids()), unsorted.rows());
            self.merge(added, &[], &mut Shape::default(), &mut spare);
        }
        self.ids.share();
        self.rows.share();
        self.modes.share();
        self.reshaped();
    }
}
