//! Entity ids, which derive from the parent, the tick and a count.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

use crate::State;
use crate::state::{DecodeError, Layout, Memory, Reader};

const KIND_SHIFT: u32 = 56;
const SERIAL_MASK: u64 = (1 << KIND_SHIFT) - 1;

/// The id of an entity of any kind. The default names no entity.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(transparent)]
pub struct AnyId(u64);

impl AnyId {
    pub(crate) const fn new(kind: usize, serial: u64) -> Self {
        Self((kind as u64 + 1) << KIND_SHIFT | serial & SERIAL_MASK)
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
        ((self.0 >> KIND_SHIFT) as usize).checked_sub(1)
    }

    /// This id as that of an `E`. If the entity is of another kind, the result finds nothing.
    pub const fn typed<E>(self) -> Id<E> {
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

/// The id of an entity of kind `E`. It can be kept in state: it finds that entity for as long as
/// it lives, and nothing afterwards. The default names no entity.
#[repr(transparent)]
pub struct Id<E>(AnyId, PhantomData<fn() -> E>);

impl<E> Id<E> {
    /// This id without its kind.
    pub const fn any(self) -> AnyId {
        self.0
    }
}

impl<E> From<Id<E>> for AnyId {
    fn from(id: Id<E>) -> Self {
        id.0
    }
}

// SAFETY: an `Id` is a transparent `u64`. The derive would ask `E` to be plain too, and without this
// no entity that keeps an id could be copied and hashed as bytes.
#[allow(unsafe_code)]
unsafe impl<E: 'static> bytemuck::NoUninit for Id<E> {}

// Written out, because deriving would ask the same of `E`.
impl<E> Clone for Id<E> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<E> Copy for Id<E> {}

impl<E> Default for Id<E> {
    fn default() -> Self {
        AnyId::default().typed()
    }
}

impl<E> PartialEq for Id<E> {
    fn eq(&self, other: &Self) -> bool {
        self.0 == other.0
    }
}

impl<E> Eq for Id<E> {}

impl<E> PartialOrd for Id<E> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<E> Ord for Id<E> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.cmp(&other.0)
    }
}

impl<E> Hash for Id<E> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl<E> fmt::Debug for Id<E> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.0, f)
    }
}

macro_rules! id_state {
    ($id:ty, $from_any:expr $(, $kind:ident)?) => {
        impl$(<$kind: 'static>)? State for $id {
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
