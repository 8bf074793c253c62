//! State read by its layout alone, for tools that do not have the type.

use super::{
    DecodeError, Field, Int, Layout, Name, Reader, State, collections::put_length, put_count,
    to_bytes,
};
use crate::Fx;

/// The fields of a struct or a variant, in order.
pub type Fields = Box<[(Name, Value)]>;

/// A [`State`] value of any type. It prints much as Rust would write it, and serialises to JSON.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Value {
    /// `bool`.
    Bool(bool),
    /// A whole number of an unsigned type.
    Unsigned(Int, u64),
    /// A whole number of a signed type.
    Signed(Int, i64),
    /// A fixed-point number.
    Fixed(Fx),
    /// The bits of an angle.
    Angle(u32),
    /// An entity's id.
    Id(u64),
    /// `char`.
    Char(char),
    /// `String`.
    String(String),
    /// `Option`.
    Option(Option<Box<Value>>),
    /// A list or a set.
    List(Vec<Value>),
    /// An array.
    Array(Vec<Value>),
    /// A map's keys and values.
    Map(Vec<(Value, Value)>),
    /// A struct or a tuple: its name and its fields.
    Struct(Name, Fields),
    /// A variant of an enum: its position, its name and its fields.
    Variant(u32, Name, Fields),
}

impl Value {
    /// Takes a typed value apart. Fails if it is past the limit of a [`Reader`], or for a hand-written
    /// `State` with a wrong layout.
    pub fn of<T: State>(value: &T) -> Result<Self, DecodeError> {
        Self::from_bytes(&T::layout(), &to_bytes(value))
    }

    /// Decodes a value that fills `bytes` exactly.
    pub fn from_bytes(layout: &Layout, bytes: &[u8]) -> Result<Self, DecodeError> {
        let mut input = Reader::new(bytes);
        let value = Self::decode(layout, &mut input)?;
        input.finish()?;
        Ok(value)
    }

    /// Reads one value. Both the layout and the bytes may be hostile.
    pub fn decode(layout: &Layout, input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Ok(match layout {
            Layout::Bool => Self::Bool(State::decode(input)?),
            Layout::Int(int) => decode_int(*int, input)?,
            Layout::Handle(_) | Layout::Notation(_) => Self::decode(layout.stored(), input)?,
            Layout::Fixed => Self::Fixed(Fx::from_bits(State::decode(input)?)),
            Layout::Angle => Self::Angle(State::decode(input)?),
            Layout::Id => Self::Id(State::decode(input)?),
            Layout::Char => Self::Char(State::decode(input)?),
            Layout::String => Self::String(State::decode(input)?),
            Layout::Option(inner) => Self::Option(match bool::decode(input)? {
                true => decode_items(inner, 1, input)?.pop().map(Box::new),
                false => None,
            }),
            Layout::List(item) | Layout::Set(item) => {
                Self::List(decode_items(item, input.count()?, input)?)
            }
            Layout::Array(item, length) => Self::Array(decode_items(item, *length, input)?),
            Layout::Map(key, value) => {
                let length = input.count()?;
                Self::Map(input.items(length, |input| {
                    Ok((Self::decode(key, input)?, Self::decode(value, input)?))
                })?)
            }
            Layout::Struct { name, fields } => {
                Self::Struct(name.clone(), decode_fields(fields, input)?)
            }
            Layout::Enum { variants, .. } => {
                let position = input.count()?;
                let variant = (variants.get(position as usize))
                    .ok_or(DecodeError::invalid("an enum has no such variant"))?;
                let fields = decode_fields(&variant.fields, input)?;
                Self::Variant(position, variant.name.clone(), fields)
            }
        })
    }

    /// Appends the bytes that the typed value would.
    pub fn encode(&self, out: &mut Vec<u8>) {
        match self {
            Self::Bool(flag) => flag.encode(out),
            Self::Unsigned(int, number) => out.extend(&number.to_le_bytes()[..int.size()]),
            Self::Signed(int, number) => out.extend(&number.to_le_bytes()[..int.size()]),
            Self::Fixed(number) => number.to_bits().encode(out),
            Self::Angle(bits) => bits.encode(out),
            Self::Id(id) => id.encode(out),
            Self::Char(character) => character.encode(out),
            Self::String(text) => text.encode(out),
            Self::Option(inner) => inner.is_some().encode(out),
            Self::List(items) => put_length(items.len(), out),
            Self::Map(pairs) => {
                put_length(pairs.len(), out);
                for (key, value) in pairs {
                    key.encode(out);
                    value.encode(out);
                }
                return;
            }
            Self::Variant(position, ..) => put_count(*position, out),
            Self::Array(_) | Self::Struct(..) => {}
        }
        self.children().for_each(|child| child.encode(out));
    }

    /// The value's encoding.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.encode(&mut bytes);
        bytes
    }

    /// The field of that name, in a struct or a variant.
    pub fn field(&self, name: &str) -> Option<&Self> {
        let (_, value) = self.fields().iter().find(|(own, _)| **own == *name)?;
        Some(value)
    }

    /// The fields of a struct or a variant; none for anything else.
    pub fn fields(&self) -> &[(Name, Self)] {
        match self {
            Self::Struct(_, fields) | Self::Variant(_, _, fields) => fields,
            _ => &[],
        }
    }

    fn children(&self) -> impl Iterator<Item = &Self> {
        let items = match self {
            Self::Option(Some(inner)) => std::slice::from_ref(&**inner),
            Self::List(items) | Self::Array(items) => items,
            _ => &[],
        };
        (items.iter()).chain(self.fields().iter().map(|(_, value)| value))
    }

    /// The whole number `number`, if `int` can hold it.
    #[doc(hidden)]
    pub fn whole(int: Int, number: i128) -> Option<Self> {
        let range = int.range();
        range.contains(&number).then(|| match range.start() {
            0 => Self::Unsigned(int, number as u64),
            _ => Self::Signed(int, number as i64),
        })
    }
}

fn decode_int(int: Int, input: &mut Reader<'_>) -> Result<Value, DecodeError> {
    let mut bytes = [0; 8];
    // Placed at the top, so that shifting it down extends the sign.
    bytes[8 - int.size()..].copy_from_slice(input.take(int.size())?);
    let shift = 64 - 8 * int.size();
    Ok(match int.range().start() {
        0 => Value::Unsigned(int, u64::from_le_bytes(bytes) >> shift),
        _ => Value::Signed(int, i64::from_le_bytes(bytes) >> shift),
    })
}

fn decode_items(
    item: &Layout,
    length: u32,
    input: &mut Reader<'_>,
) -> Result<Vec<Value>, DecodeError> {
    input.items(length, |input| Value::decode(item, input))
}

fn decode_fields(fields: &[Field], input: &mut Reader<'_>) -> Result<Fields, DecodeError> {
    input.reserve::<(Name, Value)>(fields.len())?;
    let decode = |field: &Field| Ok((field.name.clone(), Value::decode(&field.layout, input)?));
    fields.iter().map(decode).collect()
}

/// Whether these are the fields of a tuple or the like, which have positions for names.
pub(super) fn is_positional(fields: &[(Name, Value)]) -> bool {
    fields.first().is_some_and(|(name, _)| &**name == "0")
}
