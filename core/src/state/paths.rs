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

/// A layout or a key from a file could make a path of megabytes, once for each value below it.
const LONGEST_PATH: usize = 200;

/// The way from a value to one of its parts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Step<'a> {
    /// To the only part of an option or a newtype, which goes by the path of the whole.
    Inward,
    Field(&'a str),
    Index(usize),
    Key(&'a Value),
}

impl<'a> Step<'a> {
    fn to_field(name: &'a str, is_newtype: bool) -> Self {
        if is_newtype {
            Self::Inward
        } else {
            Self::Field(name)
        }
    }

    fn after(self, path: &str) -> String {
        let path = match self {
            Self::Inward => return path.to_owned(),
            Self::Field(name) if path.is_empty() => name.to_owned(),
            Self::Field(name) => format!("{path}.{name}"),
            Self::Index(index) => format!("{path}[{index}]"),
            Self::Key(key) => format!("{path}[{key}]"),
        };
        match path.len() <= LONGEST_PATH {
            true => path,
            false => format!("{}…", &path[..path.floor_char_boundary(LONGEST_PATH)]),
        }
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
            let parts = value.parts();
            if parts.is_empty() || matches!(value, Self::Variant(..)) {
                leaves.push((path, value));
            } else {
                let parts = parts.into_iter().rev();
                pending.extend(parts.map(|(step, part)| (step.after(&path), part)));
            }
        }
        leaves
    }

    /// The parts directly in a value whose own path is `path`, each with its path.
    #[doc(hidden)]
    pub fn parts_at(&self, path: &str) -> Vec<(String, &Self)> {
        let parts = self.unwrapped().parts().into_iter();
        parts.map(|(step, part)| (step.after(path), part)).collect()
    }

    /// The part with this path, such as `body.position.x` or `items[2]`.
    pub fn at(&self, path: &str) -> Option<&Self> {
        let (mut walked, mut value) = (String::new(), self);
        while walked != path {
            let leads_there = |(own, _): &(String, _)| {
                let rest = path.strip_prefix(own.as_str());
                rest.is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
            };
            (walked, value) = value.parts_at(&walked).into_iter().find(leads_there)?;
        }
        Some(value)
    }

    /// What is inside any options and newtypes.
    fn unwrapped(&self) -> &Self {
        match self {
            Self::Option(Some(inner)) => inner.unwrapped(),
            _ if is_newtype(self.fields()) => self.fields()[0].1.unwrapped(),
            _ => self,
        }
    }

    /// It as a number to plot: an angle in degrees, a flag as 0 or 1, a variant as its position.
    #[doc(hidden)]
    pub fn number(&self) -> Option<f64> {
        Some(match self.unwrapped() {
            Self::Bool(flag) => u8::from(*flag).into(),
            Self::Unsigned(_, number) => *number as f64,
            Self::Signed(_, number) => *number as f64,
            Self::Fixed(number) => number.to_bits() as f64 / 2_f64.powi(32),
            Self::Angle(bits) => f64::from(*bits) * 360.0 / 2_f64.powi(32),
            Self::Variant(position, ..) => (*position).into(),
            _ => return None,
        })
    }

    /// Itself if it is text, or its field `name`, unless that is blank.
    #[doc(hidden)]
    pub fn name(&self) -> Option<&str> {
        let own = self.unwrapped();
        match own.field("name").unwrap_or(own) {
            Self::String(name) => Some(name.trim()).filter(|name| !name.is_empty()),
            _ => None,
        }
    }

    fn parts(&self) -> Vec<(Step<'_>, &Self)> {
        match self {
            Self::Option(Some(inner)) => vec![(Step::Inward, inner)],
            Self::List(items) | Self::Array(items) => (0..).map(Step::Index).zip(items).collect(),
            Self::Map(pairs) => (pairs.iter())
                .map(|(key, value)| (Step::Key(key), value))
                .collect(),
            _ => (self.fields().iter())
                .map(|(name, value)| (Step::to_field(name, is_newtype(self.fields())), value))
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
    pub(crate) fn nudge(&mut self, pick: u64) -> Option<String> {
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
                    item.collect_numbers(Step::Index(index).after(&path), found);
                }
            }
            Self::Struct(_, fields) | Self::Variant(_, _, fields) => {
                let is_newtype = is_newtype(fields);
                for (name, value) in fields {
                    value.collect_numbers(Step::to_field(name, is_newtype).after(&path), found);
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
            let theirs = b.parts();
            let mut others: BTreeMap<_, _> = theirs.iter().copied().collect();
            for (step, part) in a.parts() {
                compare(step.after(&field), Some(part), others.remove(&step), found);
            }
            for (step, other) in theirs {
                if others.contains_key(&step) {
                    compare(step.after(&field), None, Some(other), found);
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

#[test]
fn every_path_leads_to_its_part() {
    let value = Value::of(&(vec![Some((1_u8, 2_u8)); 12], Some((Fx::HALF,)))).unwrap();
    for (path, leaf) in value.leaves() {
        assert_eq!(value.at(&path).unwrap().number(), leaf.number(), "{path}");
    }
    let numbers = ["0[11].1", "1", "0[12]", "0"].map(|path| value.at(path)?.number());
    assert_eq!(numbers, [Some(2.0), Some(0.5), None, None]);
}
