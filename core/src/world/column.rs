//! A list that copies of a world share until one of them changes it, so that a snapshot of a large
//! world copies nothing.

use std::mem;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

/// A smaller list is copied sooner than its owners are counted.
const SHARED_BYTES: usize = 4096;
const MOST_SPARES: usize = 2;

pub(super) trait Items {
    fn empty(&self) -> Self;
    fn bytes(&self) -> usize;
    fn copy_from(&mut self, source: &Self);
    fn clear(&mut self);
}

impl<T: Copy> Items for Vec<T> {
    fn empty(&self) -> Self {
        Vec::new()
    }

    fn bytes(&self) -> usize {
        size_of_val(&self[..])
    }

    fn copy_from(&mut self, source: &Self) {
        self.clone_from(source);
    }

    fn clear(&mut self) {
        self.clear();
    }
}

struct Block<I: Items> {
    items: I,
    /// The memory of blocks that nobody holds any more, with their items still in it.
    spares: Arc<Mutex<Vec<I>>>,
}

impl<I: Items> Drop for Block<I> {
    fn drop(&mut self) {
        if let Ok(mut spares) = self.spares.lock()
            && spares.len() < MOST_SPARES
        {
            let empty = self.items.empty();
            spares.push(mem::replace(&mut self.items, empty));
        }
    }
}

pub(super) struct Column<I: Items> {
    /// The items, unless they are `shared`.
    own: I,
    shared: Option<Arc<Block<I>>>,
}

impl<I: Items> Deref for Column<I> {
    type Target = I;

    #[inline]
    fn deref(&self) -> &I {
        // Many entities look at a few, so it is the short lists that are read most often.
        if let Some(block) = &self.shared {
            std::hint::cold_path();
            return &block.items;
        }
        &self.own
    }
}

impl<I: Items> Column<I> {
    pub fn new(own: I) -> Self {
        Self { own, shared: None }
    }

    pub fn copy_from(&mut self, source: &Self) {
        self.shared.clone_from(&source.shared);
        self.own.copy_from(&source.own);
    }

    /// Exchanges `items`, which are to be written over, for used memory if they are too few.
    pub fn recycle(&self, items: &mut I) {
        if let Some(block) = &self.shared
            && items.bytes() < block.items.bytes()
            && let Some(spare) = block.spares.lock().ok().and_then(|mut it| it.pop())
        {
            *items = spare;
        }
    }

    /// Takes `items`, and leaves in their place the memory that this no longer needs.
    pub fn replace(&mut self, items: &mut I) {
        let (former, bytes) = (self.shared.take(), items.bytes());
        if bytes < SHARED_BYTES {
            return mem::swap(&mut self.own, items);
        }
        // A culled world would leave the whole one spares that are too short.
        let former = former.filter(|block| block.items.bytes() < 2 * bytes);
        self.own.clear();
        self.shared = Some(Arc::new(Block {
            items: mem::replace(items, self.own.empty()),
            spares: former.map_or_else(Arc::default, |block| Arc::clone(&block.spares)),
        }));
    }

    /// Lets `fill` write all the items anew, over any that mean nothing.
    pub fn refill(&mut self, fill: impl FnOnce(&mut I)) {
        if self.shared.is_none() {
            fill(&mut self.own);
            return self.share();
        }
        let mut items = self.own.empty();
        self.recycle(&mut items);
        fill(&mut items);
        self.replace(&mut items);
    }

    /// The items, to change. If that adds many, [`share`](Self::share) them afterwards.
    pub fn edit(&mut self) -> &mut I {
        if let Some(block) = &mut self.shared
            && Arc::get_mut(block).is_none()
        {
            let block = Arc::clone(block);
            self.refill(|copy| copy.copy_from(&block.items));
        }
        match &mut self.shared {
            Some(block) => &mut Arc::get_mut(block).expect("it is ours alone").items,
            None => &mut self.own,
        }
    }

    /// Lets copies share the items, if they have become many.
    pub fn share(&mut self) {
        if self.own.bytes() >= SHARED_BYTES {
            let mut items = self.own.empty();
            mem::swap(&mut self.own, &mut items);
            self.replace(&mut items);
        }
    }
}

#[test]
fn a_change_reaches_no_copy_at_any_size() {
    for len in [1, 511, 512, 5000] {
        let [mut column, mut copy] = [(); 2].map(|()| Column::new(Vec::new()));
        column.edit().extend(0..len);
        column.share();
        copy.copy_from(&column);
        assert_eq!(copy.as_ptr() == column.as_ptr(), len >= 512);
        column.edit()[0] = 9;
        copy.edit().truncate(1);
        assert_eq!((column[0], column.len() as u64), (9, len));
        column.copy_from(&copy);
        copy.edit().push(7);
        assert_eq!((&column[..], &copy[..]), (&[0_u64][..], &[0, 7][..]));
    }
}
