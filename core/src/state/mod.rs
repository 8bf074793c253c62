//! What a world is made of: values that can be copied, encoded, and read back by field name.
//!
//! `#[derive(State)]` is all that a game needs from here. The rest serves hand-written
//! implementations and tools.
//!
//! # The encoding
//!
//! | Type | Bytes |
//! |---|---|
//! | integers, `Fx`, `Angle`, ids, `char` | little-endian, at full width |
//! | `bool` | 0 or 1 |
//! | structs, tuples, arrays | their parts in order, and nothing else |
//! | enums, `Option` | the variant's position as a count, then its fields |
//! | lists, sets, maps, `String` | the length as a count, then the items; keys ascend |
//!
//! A count is a `u32` in the shortest LEB128. Each value has exactly one encoding, so equal bytes
//! mean equal states. The encoding is part of the replay format and of the protocol, and changes only
//! with their versions.

mod collections;
mod layout;
#[cfg(test)]
mod limit_tests;
mod memory;
mod paths;
mod print;
mod reader;
mod scalars;
mod settings;
#[cfg(test)]
mod tests;
mod value;

pub use instep_derive::State;
pub use layout::{EncodedDefault, Field, FormerNames, Int, Layout, Name, Unstored, Variant};
pub use memory::Memory;
pub use paths::FieldDifference;
pub(crate) use reader::Allowance;
pub use reader::{DecodeError, Reader, put_count};
pub use settings::set_field;
pub use value::{Fields, Value};

use crate::{AnyId, Place};

/// A value that can be part of a world. Derive it; every field takes part.
///
/// ```
/// use instep_core::{State, state};
///
/// #[derive(State)]
/// struct Ship {
///     name: String,
///     cargo: Vec<u16>,
/// }
///
/// let bytes = state::to_bytes(&Ship { name: "Tern".into(), cargo: vec![3] });
/// assert_eq!(state::from_bytes::<Ship>(&bytes).unwrap().cargo, [3]);
/// ```
///
/// What could differ between machines does not compile, even behind an alias:
///
/// ```compile_fail,E0277
/// type Real = f32;
///
/// #[derive(instep_core::State)]
/// struct Ship {
///     speed: Real,
/// }
/// ```
///
/// Nor does a type that contains itself:
///
/// ```compile_fail,E0391
/// #[derive(instep_core::State)]
/// struct Tree(Vec<Branch>);
///
/// #[derive(instep_core::State)]
/// struct Branch(Tree);
/// ```
#[doc(alias("serialize", "snapshot"))]
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be part of a game's state",
    label = "not `State`",
    note = "for a type of your own, add `#[derive(State)]`",
    note = "use `Fx` for floats, `u32` for `usize`, `BTreeMap` for `HashMap`, `Timer` for time, and an `Id` or a `Handle` for a pointer"
)]
pub trait State: Sized + Send + Sync + 'static {
    /// The type's bare name, such as `"Fighter"`.
    const NAME: &'static str;

    /// The names that it had before, by which a replay may know a kind of entity.
    #[doc(hidden)]
    const WAS: FormerNames = &[];

    /// Which short cuts the type's memory allows.
    #[doc(hidden)]
    const MEMORY: Memory<Self> = Memory::OPAQUE;

    /// How deeply other types nest in this one. It has no value for a type that contains itself,
    /// which therefore does not compile, and so decoding cannot overflow the stack.
    #[doc(hidden)]
    const DEPTH: u32 = 0;

    /// Describes the encoding, so that tools can read it without the type.
    fn layout() -> Layout;

    /// Returns an equal value.
    fn duplicate(&self) -> Self;

    /// Makes this value equal to `other`, keeping its allocations.
    fn copy_from(&mut self, other: &Self);

    /// Appends the value's one encoding.
    fn encode(&self, out: &mut Vec<u8>);

    /// Reads a value from bytes that may be hostile.
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError>;

    /// The position of an enum's variant; 0 for anything else.
    #[inline]
    fn variant(&self) -> u32 {
        0
    }

    /// Calls `visit` with every entity id inside.
    #[inline]
    fn visit_ids(&self, _visit: &mut dyn FnMut(AnyId)) {}

    /// The position of the first physics body inside, which marks that field `#[state(position)]`.
    #[inline]
    #[doc(hidden)]
    fn body_position(&self) -> Option<Place> {
        None
    }

    /// The items' encodings one after another, if that is how they already lie in memory.
    #[inline]
    #[doc(hidden)]
    fn plain_bytes(items: &[Self]) -> Option<&[u8]> {
        memory::plain_bytes(items)
    }

    /// Makes `into` equal to `from`, keeping its allocations.
    #[inline]
    #[doc(hidden)]
    fn copy_vec(into: &mut Vec<Self>, from: &[Self]) {
        if memory::copy_bitwise(into, from) {
            return;
        }
        into.truncate(from.len());
        let (kept, added) = from.split_at(into.len());
        for (item, source) in into.iter_mut().zip(kept) {
            item.copy_from(source);
        }
        into.extend(added.iter().map(Self::duplicate));
    }
}

/// Encodes a value.
pub fn to_bytes<T: State>(value: &T) -> Vec<u8> {
    let mut bytes = Vec::new();
    value.encode(&mut bytes);
    bytes
}

/// Decodes a value that fills `bytes` exactly.
pub fn from_bytes<T: State>(bytes: &[u8]) -> Result<T, DecodeError> {
    let mut input = Reader::new(bytes);
    let value = T::decode(&mut input)?;
    input.finish()?;
    Ok(value)
}

/// Appends the encodings of `items`, without their count.
#[inline]
pub(crate) fn encode_slice<T: State>(items: &[T], out: &mut Vec<u8>) {
    match T::plain_bytes(items) {
        Some(bytes) => out.extend_from_slice(bytes),
        None => items.iter().for_each(|item| item.encode(out)),
    }
}

/// The [`State::DEPTH`] of a type with parts of these depths.
#[doc(hidden)]
pub const fn depth_around(parts: &[u32]) -> u32 {
    let (mut deepest, mut index) = (0, 0);
    while index < parts.len() {
        if parts[index] > deepest {
            deepest = parts[index];
        }
        index += 1;
    }
    assert!(
        deepest < Layout::MAX_DEPTH / 2,
        "state may nest at most 32 types deep"
    );
    deepest + 1
}
