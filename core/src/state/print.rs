//! A [`Value`] as text and as JSON.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use super::{Name, Value, value::is_positional};
use crate::{Angle, AnyId};

impl Display for Value {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(flag) => write!(f, "{flag}"),
            Self::Unsigned(_, number) => write!(f, "{number}"),
            Self::Signed(_, number) => write!(f, "{number}"),
            Self::Fixed(number) => write!(f, "{number}"),
            Self::Angle(bits) => write!(f, "{}", Angle::from_bits(*bits)),
            Self::Id(id) => write!(f, "{}", AnyId::from_bits(*id)),
            Self::Char(character) => write!(f, "{character:?}"),
            Self::String(text) => write!(f, "{text:?}"),
            Self::Option(None) => f.write_str("None"),
            Self::Option(Some(inner)) => write!(f, "Some({inner})"),
            Self::List(items) | Self::Array(items) => list(f, "[", folded(items), "]"),
            Self::Map(pairs) => list(f, "{", pairs.iter().map(|(k, v)| entry(k, v)), "}"),
            Self::Struct(name, fields) => match &**fields {
                [] if name.is_empty() => f.write_str("()"),
                [(_, inner)] if is_positional(fields) => write!(f, "{inner}"),
                [(_, x), (_, y)] if &**name == "Vec2" => write!(f, "({x}, {y})"),
                _ if matches!(&**name, "Vec3" | "Quat") => {
                    list(f, "(", fields.iter().map(|(_, part)| part), ")")
                }
                _ => named(f, name, fields),
            },
            Self::Variant(_, name, fields) => named(f, name, fields),
        }
    }
}

/// Long runs, as in a history of inputs, are written once and counted.
fn folded(items: &[Value]) -> impl Iterator<Item: Display> {
    items.chunk_by(Value::eq).map(|run| {
        fmt::from_fn(move |f| match run.len() {
            ..4 => list(f, "", run, ""),
            count => write!(f, "{} × {count}", run[0]),
        })
    })
}

fn entry(key: impl Display, value: impl Display) -> impl Display {
    fmt::from_fn(move |f| write!(f, "{key}: {value}"))
}

fn named(f: &mut Formatter<'_>, name: &str, fields: &[(Name, Value)]) -> fmt::Result {
    f.write_str(name)?;
    match fields {
        [] => Ok(()),
        _ if is_positional(fields) => list(f, "(", fields.iter().map(|(_, value)| value), ")"),
        _ => list(f, " { ", fields.iter().map(|(k, v)| entry(k, v)), " }"),
    }
}

fn list(
    f: &mut Formatter<'_>,
    open: &str,
    items: impl IntoIterator<Item: Display>,
    close: &str,
) -> fmt::Result {
    f.write_str(open)?;
    for (index, item) in items.into_iter().enumerate() {
        write!(f, "{}{item}", if index == 0 { "" } else { ", " })?;
    }
    f.write_str(close)
}

/// Fixed-point numbers and angles (in degrees) become numbers, unless a double cannot hold them
/// exactly: then they are decimal strings, so that unequal values never look equal.
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Bool(flag) => flag.serialize(out),
            Self::Unsigned(_, number) => number.serialize(out),
            Self::Signed(_, number) => number.serialize(out),
            Self::Fixed(number) if number.to_bits().unsigned_abs() < 1 << 53 => {
                number.to_f64().serialize(out)
            }
            Self::Angle(bits) => Angle::from_bits(*bits).to_degrees().to_f64().serialize(out),
            Self::Fixed(_) | Self::Id(_) => out.collect_str(self),
            Self::Char(character) => character.serialize(out),
            Self::String(text) => text.serialize(out),
            Self::Option(inner) => inner.serialize(out),
            Self::List(items) | Self::Array(items) => items.serialize(out),
            Self::Map(pairs) => out.collect_map(pairs.iter().map(|(key, value)| match key {
                Self::String(text) => (text.clone(), value),
                _ => (key.to_string(), value),
            })),
            Self::Struct(_, fields) => Record(fields).serialize(out),
            Self::Variant(_, name, fields) if fields.is_empty() => name.serialize(out),
            Self::Variant(_, name, fields) => out.collect_map([(name, Record(fields))]),
        }
    }
}

struct Record<'a>(&'a [(Name, Value)]);

impl Serialize for Record<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match (self.0, is_positional(self.0)) {
            ([(_, inner)], true) => inner.serialize(out),
            (fields, true) => out.collect_seq(fields.iter().map(|(_, value)| value)),
            (fields, false) => out.collect_map(fields.iter().map(|(name, value)| (name, value))),
        }
    }
}
