//! `State` for scalars and tuples.

use std::marker::PhantomData;

use super::{DecodeError, Int, Layout, Memory, Reader, State, depth_around};
use crate::{Angle, AnyId, Fx};

macro_rules! scalar {
    ($type:ident as $bits:ident, $layout:expr, $from_bits:expr) => {
        scalar!($type as $bits, $layout, $from_bits, $bits::from);
    };
    ($type:ident as $bits:ident, $layout:expr, $from_bits:expr, $to_bits:expr) => {
        impl State for $type {
            const NAME: &'static str = stringify!($type);
            const MEMORY: Memory<Self> = Memory::plain();

            fn layout() -> Layout {
                $layout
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
                out.extend_from_slice(&$to_bits(*self).to_le_bytes());
            }

            #[inline]
            fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
                $from_bits($bits::from_le_bytes(input.array()?))
            }
        }
    };
}

scalar!(u8 as u8, Layout::Int(Int::U8), Ok);
scalar!(u16 as u16, Layout::Int(Int::U16), Ok);
scalar!(u32 as u32, Layout::Int(Int::U32), Ok);
scalar!(u64 as u64, Layout::Int(Int::U64), Ok);
scalar!(i8 as i8, Layout::Int(Int::I8), Ok);
scalar!(i16 as i16, Layout::Int(Int::I16), Ok);
scalar!(i32 as i32, Layout::Int(Int::I32), Ok);
scalar!(i64 as i64, Layout::Int(Int::I64), Ok);
scalar!(bool as u8, Layout::Bool, bool_from_bits);
scalar!(char as u32, Layout::Char, char_from_bits);
scalar!(
    Fx as i64,
    Layout::Fixed,
    |bits| Ok(Fx::from_bits(bits)),
    Fx::to_bits
);
scalar!(
    Angle as u32,
    Layout::Angle,
    |bits| Ok(Angle::from_bits(bits)),
    Angle::to_bits
);

#[inline]
fn bool_from_bits(bits: u8) -> Result<bool, DecodeError> {
    bool::try_from(bits).map_err(|_| DecodeError::invalid("a flag is neither 0 nor 1"))
}

#[inline]
fn char_from_bits(bits: u32) -> Result<char, DecodeError> {
    char::from_u32(bits).ok_or(DecodeError::invalid("a character is not Unicode"))
}

macro_rules! nothing {
    ($name:literal, [$($generics:tt)*] $type:ty, $value:expr) => {
        impl<$($generics)*> State for $type {
            const NAME: &'static str = $name;
            const MEMORY: Memory<Self> = Memory::plain();

            fn layout() -> Layout {
                Layout::of_struct("", [])
            }

            #[inline]
            fn duplicate(&self) -> Self {
                $value
            }

            #[inline]
            fn copy_from(&mut self, _: &Self) {}

            #[inline]
            fn encode(&self, _: &mut Vec<u8>) {}

            #[inline]
            fn decode(_: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok($value)
            }
        }
    };
}

nothing!("()", [](), ());
nothing!("PhantomData", [T: Send + Sync + 'static] PhantomData<T>, PhantomData);

macro_rules! tuple {
    ($($part:ident $index:tt),+) => {
        impl<$($part: State),+> State for ($($part,)+) {
            const NAME: &'static str = "tuple";
            const DEPTH: u32 = depth_around(&[$($part::DEPTH),+]);
            // SAFETY: these are all the fields, in order, at their offsets.
            #[allow(unsafe_code)]
            const MEMORY: Memory<Self> = unsafe {
                Memory::of_parts(&[$($part::MEMORY.part(std::mem::offset_of!(Self, $index))),+], true)
            };

            fn layout() -> Layout {
                Layout::of_struct("", [$((stringify!($index), $part::layout())),+])
            }

            #[inline]
            fn duplicate(&self) -> Self {
                ($(self.$index.duplicate(),)+)
            }

            #[inline]
            fn copy_from(&mut self, other: &Self) {
                $(self.$index.copy_from(&other.$index);)+
            }

            #[inline]
            fn encode(&self, out: &mut Vec<u8>) {
                $(self.$index.encode(out);)+
            }

            #[inline]
            fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
                Ok(($($part::decode(input)?,)+))
            }

            #[inline]
            fn visit_ids(&self, visit: &mut dyn FnMut(AnyId)) {
                $(self.$index.visit_ids(visit);)+
            }

            #[inline]
            fn body_position(&self) -> Option<crate::Place> {
                None$(.or_else(|| self.$index.body_position()))+
            }
        }
    };
}

tuple!(A 0);
tuple!(A 0, B 1);
tuple!(A 0, B 1, C 2);
tuple!(A 0, B 1, C 2, D 3);
tuple!(A 0, B 1, C 2, D 3, E 4);
tuple!(A 0, B 1, C 2, D 3, E 4, F 5);
