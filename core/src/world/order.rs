//! Putting ids in order, in time proportional to their number.

use crate::AnyId;

/// Fewer ids than this are sorted sooner by comparing them.
const FEW: usize = 64;

/// Ids, each with its position in the list that it came from.
#[derive(Default)]
pub(super) struct Order {
    sorted: Vec<(AnyId, u32)>,
    ends: Vec<u32>,
}

impl Order {
    /// `ids` ascending, with their positions. Of those that are equal, only the first is kept.
    pub fn of(&mut self, ids: &[AnyId]) -> &[(AnyId, u32)] {
        self.sorted.clear();
        self.sorted.extend(ids.iter().copied().zip(0..));
        match ids.len() {
            ..FEW => self.sorted.sort_unstable(),
            _ => self.sort_by_buckets(ids),
        }
        self.sorted.dedup_by_key(|(id, _)| *id);
        &self.sorted
    }

    /// Ids are spread evenly, so their top bits leave about two in a bucket.
    fn sort_by_buckets(&mut self, ids: &[AnyId]) {
        let first = ids[0].to_bits();
        let differing = ids.iter().fold(0, |bits, id| bits | id.to_bits() ^ first);
        let bits = ids.len().ilog2();
        let shift = (u64::BITS - differing.leading_zeros()).saturating_sub(bits);
        let bucket = |id: AnyId| (id.to_bits() >> shift) as usize & ((1 << bits) - 1);
        self.ends.clear();
        self.ends.resize(1 << bits, 0);
        ids.iter().for_each(|&id| self.ends[bucket(id)] += 1);
        let mut total = 0;
        for end in &mut self.ends {
            total += std::mem::replace(end, total);
        }
        for (&id, position) in ids.iter().zip(0..) {
            let end = &mut self.ends[bucket(id)];
            self.sorted[*end as usize] = (id, position);
            *end += 1;
        }
        let mut start = 0;
        for &end in &self.ends {
            self.sorted[start..end as usize].sort_unstable();
            start = end as usize;
        }
    }
}

#[test]
fn ids_come_out_as_a_plain_sort_leaves_them() {
    let (mut chance, mut order) = (crate::Chance::new(1), Order::default());
    for (count, mask) in [
        (0, 0),
        (63, !0),
        (64, 0),
        (999, 0xf0),
        (5000, !0 >> 8),
        (5000, !0),
    ] {
        let ids = Vec::from_iter((0..count).map(|_| AnyId::from_bits(chance.bits() & mask)));
        let mut plain = Vec::from_iter(ids.iter().copied().zip(0..));
        plain.sort();
        plain.dedup_by_key(|(id, _)| *id);
        assert_eq!(order.of(&ids), plain);
    }
}
