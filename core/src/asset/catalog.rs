//! Lists of assets, and the handles by which state refers to them.

use std::{
    cmp::Ordering,
    fmt,
    hash::{Hash, Hasher},
    marker::PhantomData,
    ops::Index,
};

use crate::state::{DecodeError, Layout, Memory, Reader, State};

/// Refers to one asset in a [`Catalog`]. It is two bytes of state, however large the asset.
pub struct Handle<T>(u16, PhantomData<fn() -> T>);

impl<T: 'static> State for Handle<T> {
    const NAME: &'static str = "Handle";
    const MEMORY: Memory<Self> = Memory::copied();

    fn layout() -> Layout {
        // As the derive names it: with no path, and no parameters.
        let path = std::any::type_name::<T>().split('<').next();
        let name = path.and_then(|path| path.rsplit(':').next());
        Layout::Handle(name.unwrap_or_default().into())
    }

    #[inline]
    fn duplicate(&self) -> Self {
        *self
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        *self = *other;
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.0.encode(out);
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        u16::decode(input).map(Self::new)
    }
}

impl<T> Handle<T> {
    /// The first asset of its catalog.
    pub const FIRST: Self = Self::new(0);

    /// The asset at this position.
    pub const fn new(index: u16) -> Self {
        Self(index, PhantomData)
    }

    /// Its position.
    pub const fn index(self) -> u16 {
        self.0
    }
}

/// The assets of one kind, such as a game's characters or tracks. Handles reach the first 65,536.
///
/// Indexing goes round at the end, so that no handle, wherever it came from, can panic in a
/// catalog that has any asset at all.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Catalog<T>(Vec<T>);

impl<T> Catalog<T> {
    /// How many assets there are.
    pub fn len(&self) -> usize {
        self.0.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Each asset with its handle, in order.
    pub fn iter(&self) -> impl Iterator<Item = (Handle<T>, &T)> {
        (0..=u16::MAX).map(Handle::new).zip(&self.0)
    }

    /// The first asset that passes the test.
    pub fn find(&self, mut test: impl FnMut(&T) -> bool) -> Option<Handle<T>> {
        self.iter()
            .find(|(_, asset)| test(asset))
            .map(|(handle, _)| handle)
    }

    /// Any of the assets, each as likely as another.
    pub fn pick(&self, mut chance: crate::Chance) -> Handle<T> {
        Handle::new(chance.below(self.len() as u32) as u16)
    }

    /// The asset so many places further on, going round at both ends, as in a menu.
    pub fn cycle(&self, from: Handle<T>, steps: i32) -> Handle<T> {
        let index = i64::from(from.0) + i64::from(steps);
        Handle::new(index.rem_euclid(self.len().max(1) as i64) as u16)
    }
}

impl<T> Index<Handle<T>> for Catalog<T> {
    type Output = T;

    #[inline]
    fn index(&self, handle: Handle<T>) -> &T {
        let index = usize::from(handle.0);
        self.0
            .get(index)
            .unwrap_or_else(|| &self.0[index % self.len()])
    }
}

impl<T> From<Vec<T>> for Catalog<T> {
    fn from(assets: Vec<T>) -> Self {
        Self(assets)
    }
}

impl<T> FromIterator<T> for Catalog<T> {
    fn from_iter<I: IntoIterator<Item = T>>(assets: I) -> Self {
        Self(assets.into_iter().collect())
    }
}

// By hand, as deriving these would ask the same of `T`.

impl<T> Copy for Handle<T> {}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Default for Handle<T> {
    fn default() -> Self {
        Self::FIRST
    }
}

impl<T> Eq for Handle<T> {}

impl<T> PartialEq for Handle<T> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<T> Ord for Handle<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<T> PartialOrd for Handle<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> Hash for Handle<T> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.hash(hasher);
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Handle({})", self.0)
    }
}
