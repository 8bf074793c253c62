//! A list that copies of a world share until one of them changes it, so that a snapshot of a large
//! world copies nothing.

use std::mem;
use std::ops::Deref;
use std::sync::{Arc, Mutex};

use crate::State;

/// A smaller list is copied sooner than its owners are counted.
const SHARED_BYTES: usize = 4096;
const MOST_SPARES: usize = 2;

/// The memory of blocks that nobody holds any more, with their items still in it.
type Spares<T> = Arc<Mutex<Vec<Vec<T>>>>;

struct Block<T> {
    items: Vec<T>,
    spares: Spares<T>,
}

impl<T> Drop for Block<T> {
    fn drop(&mut self) {
        if let Ok(mut spares) = self.spares.lock()
            && spares.len() < MOST_SPARES
        {
            spares.push(mem::take(&mut self.items));
        }
    }
}

pub(super) struct Column<T> {
    /// The items, unless they are `shared`.
    own: Vec<T>,
    shared: Option<Arc<Block<T>>>,
}

impl<T> Default for Column<T> {
    fn default() -> Self {
        Self {
            own: Vec::new(),
            shared: None,
        }
    }
}

impl<T> Deref for Column<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        // Many entities look at a few, so it is the short lists that are read most often.
        if self.own.is_empty()
            && let Some(block) = &self.shared
        {
            std::hint::cold_path();
            return &block.items;
        }
        &self.own
    }
}

impl<T: State> Column<T> {
    pub fn copy_from(&mut self, source: &Self) {
        self.shared.clone_from(&source.shared);
        T::copy_vec(&mut self.own, &source.own);
    }

    /// Used memory for the next items, if there is any. What it holds means nothing.
    pub fn spare(&self) -> Option<Vec<T>> {
        self.shared.as_ref()?.spares.lock().ok()?.pop()
    }

    /// Takes `items`, and leaves in their place the memory that this no longer needs.
    pub fn replace(&mut self, items: &mut Vec<T>) {
        // A culled world would leave the whole one spares that are too short.
        let former = self.shared.take();
        let former = former.filter(|block| block.items.len() < 2 * items.len());
        if size_of_val(&items[..]) < SHARED_BYTES {
            return mem::swap(&mut self.own, items);
        }
        self.own.clear();
        self.shared = Some(Arc::new(Block {
            items: mem::take(items),
            spares: former.map_or_else(Arc::default, |block| Arc::clone(&block.spares)),
        }));
    }

    /// The items, to change. If that adds many, [`share`](Self::share) them afterwards.
    #[inline]
    pub fn edit(&mut self) -> &mut Vec<T> {
        match self.shared {
            Some(_) => self.edit_shared(),
            None => &mut self.own,
        }
    }

    fn edit_shared(&mut self) -> &mut Vec<T> {
        if self.shared.as_mut().and_then(Arc::get_mut).is_none() {
            let mut copy = self.spare().unwrap_or_default();
            T::copy_vec(&mut copy, self);
            self.replace(&mut copy);
        }
        match &mut self.shared {
            Some(block) => &mut Arc::get_mut(block).expect("it is ours alone").items,
            None => &mut self.own,
        }
    }

    /// Lets `fill` write all the items anew, over any that mean nothing.
    pub fn refill(&mut self, fill: impl FnOnce(&mut Vec<T>)) {
        let mut items = match self.shared {
            Some(_) => self.spare().unwrap_or_default(),
            None => mem::take(&mut self.own),
        };
        fill(&mut items);
        self.replace(&mut items);
    }

    /// Lets copies share the items, if they have become many.
    pub fn share(&mut self) {
        if self.shared.is_none() {
            self.refill(|_| {});
        }
    }
}

#[test]
fn a_change_reaches_no_copy_at_any_size() {
    for len in [1, 511, 512, 5000] {
        let (mut column, mut copy) = (Column::default(), Column::default());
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
