//! Copying and encoding whole slices at once, for the types whose memory allows it.
//!
//! Every tick copies and hashes every entity, so this is the hottest loop outside the rules. The
//! derive proves what is allowed from field offsets, and a game never has to ask for it.
//!
//! Measured on 10,000 small entities, encoding in one piece is about five times as fast as by
//! field, and copying is 1.7 times as fast once they hold enums.
#![allow(unsafe_code)]

use std::marker::PhantomData;

use super::State;

/// What [`State`] may do with the memory of a `T`. It changes speed and never a result.
#[doc(hidden)]
pub struct Memory<T> {
    /// A copy of the bits is an equal, independent value.
    bitwise: bool,
    /// Every byte is initialised, and together they are the encoding.
    plain: bool,
    of: PhantomData<fn(T) -> T>,
}

impl<T> Memory<T> {
    /// No short cuts.
    pub const OPAQUE: Self = Self::new(false, false);

    const fn new(bitwise: bool, plain: bool) -> Self {
        Self {
            bitwise: bitwise && !std::mem::needs_drop::<T>(),
            plain: plain && cfg!(target_endian = "little"),
            of: PhantomData,
        }
    }

    /// For a type that is copied bit by bit, but encoded field by field.
    pub const fn copied() -> Self
    where
        T: Copy,
    {
        Self::new(true, false)
    }

    /// For a type whose little-endian memory is its encoding.
    pub const fn plain() -> Self
    where
        T: bytemuck::NoUninit,
    {
        Self::new(true, true)
    }

    /// For a type made of parts, each given by [`Memory::part`].
    ///
    /// # Safety
    ///
    /// `parts` lists every field of `T` in the order of the encoding. Offsets are given for a
    /// struct, and then they are the true ones.
    #[doc(hidden)]
    pub const unsafe fn of_parts(parts: &[Part], is_struct: bool) -> Self {
        let (mut bitwise, mut plain) = (true, is_struct);
        let (mut end, mut index) = (0, 0);
        while index < parts.len() {
            let part = &parts[index];
            bitwise &= part.bitwise;
            plain &= part.plain && (part.size == 0 || part.offset == end);
            end += part.size;
            index += 1;
        }
        Self::new(bitwise, plain && end == size_of::<T>())
    }

    /// Describes a `T` that lies at `offset` in another type.
    #[doc(hidden)]
    pub const fn part(self, offset: usize) -> Part {
        Part {
            bitwise: self.bitwise,
            plain: self.plain,
            offset,
            size: size_of::<T>(),
        }
    }

    pub(super) const fn array<const N: usize>(self) -> Memory<[T; N]> {
        Memory::new(self.bitwise, self.plain)
    }

    pub(super) const fn option(self) -> Memory<Option<T>> {
        Memory::new(self.bitwise, false)
    }
}

/// One field, as [`Memory::of_parts`] needs it.
#[doc(hidden)]
pub struct Part {
    bitwise: bool,
    plain: bool,
    offset: usize,
    size: usize,
}

#[inline]
pub(super) fn plain_bytes<T: State>(items: &[T]) -> Option<&[u8]> {
    // SAFETY: `plain` holds only for `NoUninit` types and for those tiled by them without a gap.
    T::MEMORY
        .plain
        .then(|| unsafe { std::slice::from_raw_parts(items.as_ptr().cast(), size_of_val(items)) })
}

/// Makes `into` equal to `from` with one `memcpy`, or returns `false`.
#[inline]
pub(super) fn copy_bitwise<T: State>(into: &mut Vec<T>, from: &[T]) -> bool {
    if !T::MEMORY.bitwise {
        return false;
    }
    into.clear();
    into.reserve(from.len());
    // SAFETY: there is room, the slices cannot overlap, and `bitwise` holds only for types without
    // a destructor whose fields are all `Copy`, or in turn made of such fields.
    unsafe {
        std::ptr::copy_nonoverlapping(from.as_ptr(), into.as_mut_ptr(), from.len());
        into.set_len(from.len());
    }
    true
}
