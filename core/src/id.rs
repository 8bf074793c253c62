//! Entity ids, which derive from the parent, the tick and a count.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::State;
use crate::state::{DecodeError, Layout, Memory, Reader};

/// The top byte of an id is its kind's position plus 1. From the 128th kind on, twelve bits say it.
const NARROW_KINDS: usize = 127;
const SERIAL_MASK: u64 = u64::MAX >> 8;
const FIRST_WIDE: usize = 0x800;
const _: () = assert!(FIRST_WIDE + crate::world::MAX_KINDS - NARROW_KINDS <= 0x1000);

/// The id of an entity of any kind. The default names no entity.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct AnyId(u64);

impl AnyId {
    pub(crate) const fn new(kind: usize, serial: u64) -> Self {
        Self(match kind.checked_sub(NARROW_KINDS) {
            None => (kind as u64 + 1) << 56 | serial & SERIAL_MASK,
            Some(wide) => ((FIRST_WIDE + wide) as u64) << 52 | serial & SERIAL_MASK >> 4,
        })
    }

    /// The id with these bits, as stored states give them.
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    /// This id's bits.
    pub const fn to_bits(self) -> u64 {
        self.0
    }

    /// The position of the entity's kind in [`Game::Entities`](crate::Game::Entities).
    #[doc(hidden)]
    pub const fn kind(self) -> Option<usize> {
        match (self.0 >> 52) as usize {
            top @ ..FIRST_WIDE => (top >> 4).checked_sub(1),
            top => Some(top - FIRST_WIDE + NARROW_KINDS),
        }
    }

    /// This id once its kind has that position.
    #[doc(hidden)]
    pub const fn with_kind(self, kind: usize) -> Self {
        Self::new(kind, self.0)
    }

    /// This id as that of an `E`. If the entity is of another kind, the result finds nothing.
    pub const fn typed<E: ?Sized>(self) -> Id<E> {
        Id(self, PhantomData)
    }
}

impl fmt::Display for AnyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:014x}", self.0 & SERIAL_MASK)
    }
}

impl fmt::Debug for AnyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The id of an entity of kind `E`, or with the [trait](crate::Query) `E`. It can be kept in state: it
/// finds that entity for as long as it lives, and nothing afterwards. The default names no entity.
#[repr(transparent)]
pub struct Id<E: ?Sized>(AnyId, PhantomData<fn() -> *const E>);

impl<E: ?Sized> Id<E> {
    /// This id without its kind.
    pub const fn any(self) -> AnyId {
        self.0
    }
}

impl<E: ?Sized> From<Id<E>> for AnyId {
    fn from(id: Id<E>) -> Self {
        id.0
    }
}

// SAFETY: an `Id` is a transparent `u64`. The derive would ask `E` to be plain too, and without this
// no entity that keeps an id could be copied and hashed as bytes.
#[allow(unsafe_code)]
unsafe impl<E: ?Sized + 'static> bytemuck::NoUninit for Id<E> {}

// Written out, because deriving would ask the same of `E`.
impl<E: ?Sized> Clone for Id<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E: ?Sized> Copy for Id<E> {}

impl<E: ?Sized> Default for Id<E> {
    fn default() -> Self {
        AnyId::default().typed()
    }
}

impl<E: ?Sized> PartialEq for Id<E> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<E: ?Sized> Eq for Id<E> {}

impl<E: ?Sized> PartialOrd for Id<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E: ?Sized> Ord for Id<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<E: ?Sized> Hash for Id<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<E: ?Sized> fmt::Debug for Id<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

macro_rules! id_state {
    ($id:ty, $from_any:expr $(, $kind:ident)?) => {
        impl$(<$kind: ?Sized + 'static>)? State for $id {
            const NAME: &'static str = "Id";
            const MEMORY: Memory<Self> = Memory::plain();

            fn layout() -> Layout {
                Layout::Id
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
                AnyId::from(*self).0.encode(out);
            }

            #[inline]
            fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
                u64::decode(input).map(AnyId).map($from_any)
            }

            #[inline]
            fn visit_ids(&self, visit: &mut dyn FnMut(AnyId)) {
                visit(AnyId::from(*self));
            }
        }
    };
}

id_state!(AnyId, std::convert::identity);
id_state!(Id<E>, AnyId::typed, E);
