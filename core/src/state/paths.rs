//! The parts of a [`Value`] by path, such as `body.position.x` or `items[2]`.

use std::collections::BTreeMap;

use serde::Serialize;

use super::{Name, Value, value::is_positional};
use crate::Fx;

/// One place where two values differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FieldDifference {
    /// Its path; empty if the values differ as a whole.
    pub field: String,
    /// What the first value has there, if anything.
    pub a: Option<Value>,
    /// What the second value has there, if anything.
    pub b: Option<Value>,
}

/// The path of a field. The only field of a newtype goes by the path of the whole.
fn field_path(path: &str, name: &str, is_newtype: bool) -> String {
    match (path, is_newtype) {
        (_, true) => path.to_owned(),
        ("", _) => name.to_owned(),
        _ => format!("{path}.{name}"),
    }
}

fn is_newtype(fields: &[(Name, Value)]) -> bool {
    fields.len() == 1 && is_positional(fields)
}

impl Value {
    /// The innermost places at which two values differ. Fields are matched by name, so the two may
    /// come from different builds.
    pub fn diff(&self, other: &Self) -> Vec<FieldDifference> {
        let mut found = Vec::new();
        compare(String::new(), Some(self), Some(other), &mut found);
        found
    }

    /// Every innermost part with its path, in order. An enum's variant counts as one.
    pub fn leaves(&self) -> Vec<(String, &Self)> {
        let mut leaves = Vec::new();
        let mut pending = vec![(String::new(), self)];
        while let Some((path, value)) = pending.pop() {
            let parts = value.parts(&path);
            if parts.is_empty() || matches!(value, Self::Variant(..)) {
                leaves.push((path, value));
            } else {
                pending.extend(parts.into_iter().rev());
            }
        }
        leaves
    }

    fn parts(&self, path: &str) -> Vec<(String, &Self)> {
        match self {
            Self::Option(Some(inner)) => vec![(path.to_owned(), inner)],
            Self::List(items) | Self::Array(items) => (items.iter().enumerate())
                .map(|(index, item)| (format!("{path}[{index}]"), item))
                .collect(),
            Self::Map(pairs) => (pairs.iter())
                .map(|(key, value)| (format!("{path}[{key}]"), value))
                .collect(),
            _ => (self.fields().iter())
                .map(|(name, value)| (field_path(path, name, is_newtype(self.fields())), value))
                .collect(),
        }
    }

    /// Whether the two are told apart by their parts, and not as a whole.
    fn is_comparable(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Variant(a, ..), Self::Variant(b, ..)) => a == b,
            (Self::Option(Some(_)), Self::Option(Some(_)))
            | (Self::List(_), Self::List(_))
            | (Self::Array(_), Self::Array(_))
            | (Self::Map(_), Self::Map(_))
            | (Self::Struct(..), Self::Struct(..)) => true,
            _ => false,
        }
    }

    /// Alters one number or flag as little as possible, and returns its path. `pick` chooses which.
    ///
    /// This plants a desync for a test. It prefers fixed-point numbers, as a whole number may be an
    /// index, and leaves alone lists, which may be sets.
    pub fn nudge(&mut self, pick: u64) -> Option<String> {
        let mut numbers = Vec::new();
        self.collect_numbers(String::new(), &mut numbers);
        let is_fixed = |(_, value): &(String, &mut Self)| matches!(value, Self::Fixed(_));
        if numbers.iter().any(is_fixed) {
            numbers.retain(is_fixed);
        }
        let index = pick.checked_rem(numbers.len() as u64)?;
        let (path, value) = numbers.swap_remove(index as usize);
        match value {
            Self::Bool(flag) => *flag ^= true,
            Self::Unsigned(_, number) => *number ^= 1,
            Self::Signed(_, number) => *number ^= 1,
            Self::Angle(bits) => *bits ^= 1 << 20,
            // Large enough that rounding in the next tick does not erase it.
            Self::Fixed(number) => *number = Fx::from_bits(number.to_bits() ^ 1 << 24),
            _ => unreachable!("only numbers and flags were collected"),
        }
        Some(path)
    }

    fn collect_numbers<'a>(&'a mut self, path: String, found: &mut Vec<(String, &'a mut Self)>) {
        match self {
            Self::Bool(_)
            | Self::Unsigned(..)
            | Self::Signed(..)
            | Self::Fixed(_)
            | Self::Angle(_) => {
                found.push((path, self));
            }
            Self::Option(Some(inner)) => inner.collect_numbers(path, found),
            Self::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    item.collect_numbers(format!("{path}[{index}]"), found);
                }
            }
            Self::Struct(_, fields) | Self::Variant(_, _, fields) => {
                let is_newtype = is_newtype(fields);
                for (name, value) in fields {
                    value.collect_numbers(field_path(&path, name, is_newtype), found);
                }
            }
            _ => {}
        }
    }
}

fn compare(field: String, a: Option<&Value>, b: Option<&Value>, found: &mut Vec<FieldDifference>) {
    match (a, b) {
        _ if a == b => {}
        (Some(a), Some(b)) if a.is_comparable(b) => {
            let mut others: BTreeMap<_, _> = b.parts(&field).into_iter().collect();
            for (path, part) in a.parts(&field) {
                let other = others.remove(&path);
                compare(path, Some(part), other, found);
            }
            for (path, other) in b.parts(&field) {
                if others.contains_key(&path) {
                    compare(path, None, Some(other), found);
                }
            }
        }
        _ => found.push(FieldDifference {
            field,
            a: a.cloned(),
            b: b.cloned(),
        }),
    }
}
