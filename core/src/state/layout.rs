//! The description of an encoding, which travels in replays.

use std::{cell::Cell, fmt, ops::Deref, sync::Arc};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de::Error};

use super::Value;

/// The shape and the field names of a [`State`](super::State) type.
// Replays store these variants by position: add new ones at the end, with a new replay format.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(remote = "Self")]
#[non_exhaustive]
pub enum Layout {
    /// `bool`.
    Bool,
    /// A whole number.
    Int(Int),
    /// A fixed-point number: an `i64` with 32 bits after the point.
    Fixed,
    /// A `u32` in which a full turn is 2³².
    Angle,
    /// An entity's id: a `u64`.
    Id,
    /// `char`.
    Char,
    /// `String`.
    String,
    /// `Option`.
    Option(Box<Layout>),
    /// `Vec` or `VecDeque`.
    List(Box<Layout>),
    /// An array of this length.
    Array(Box<Layout>, u32),
    /// `BTreeSet`.
    Set(Box<Layout>),
    /// `BTreeMap`, by its key and value.
    Map(Box<Layout>, Box<Layout>),
    /// A struct, a tuple or `()`.
    Struct {
        /// The type's name; empty for a tuple.
        name: Name,
        /// Its fields in order.
        fields: Vec<Field>,
    },
    /// An enum.
    Enum {
        /// The type's name.
        name: Name,
        /// Its variants in order.
        variants: Vec<Variant>,
    },
    /// A `Handle` of the type with this name. It is stored as a `u16`.
    #[doc(hidden)]
    #[serde(skip)]
    Handle(Name),
    /// Text that this function checks, such as a command. It is stored as a `String`.
    #[doc(hidden)]
    #[serde(skip)]
    Notation(Unstored<TextCheck>),
}

type TextCheck = fn(&str) -> Result<(), String>;

/// What a build knows of its own types, and no file holds. All are equal.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default)]
pub struct Unstored<T>(pub T);

impl<T> PartialEq for Unstored<T> {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

impl<T> Eq for Unstored<T> {}

impl<T> std::hash::Hash for Unstored<T> {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

/// What `#[state(was = "…")]` gave.
#[doc(hidden)]
pub type FormerNames = &'static [&'static str];
/// Encodes what `#[state(default)]` gave.
#[doc(hidden)]
pub type EncodedDefault = Option<fn() -> Vec<u8>>;

/// A field of a struct or of a variant.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Field {
    /// Its name, or its position if it has none.
    pub name: Name,
    /// Its type.
    pub layout: Layout,
    #[doc(hidden)]
    #[serde(skip)]
    pub was: Unstored<FormerNames>,
    #[serde(skip)]
    default: Unstored<EncodedDefault>,
}

impl Field {
    /// Its value where a file has none, if the derive gave it one.
    #[doc(hidden)]
    pub fn default_value(&self) -> Option<Value> {
        Value::from_bytes(&self.layout, &self.default.0?()).ok()
    }
}

/// A variant of an enum.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Variant {
    /// Its name.
    pub name: Name,
    /// Its fields in order.
    pub fields: Vec<Field>,
    #[doc(hidden)]
    #[serde(skip)]
    pub was: Unstored<FormerNames>,
}

/// The integer types, named as in Rust.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs, reason = "the names say it")]
#[non_exhaustive]
pub enum Int {
    U8,
    U16,
    U32,
    U64,
    I8,
    I16,
    I32,
    I64,
}

impl Int {
    /// The size in bytes.
    pub(crate) const fn size(self) -> usize {
        1 << (self as usize % 4)
    }

    /// The values that it can hold.
    pub(crate) const fn range(self) -> std::ops::RangeInclusive<i128> {
        let values = 1_i128 << (8 * self.size());
        match self {
            Self::U8 | Self::U16 | Self::U32 | Self::U64 => 0..=values - 1,
            _ => -values / 2..=values / 2 - 1,
        }
    }
}

impl Layout {
    /// How deeply a layout that is read from outside may nest.
    pub(super) const MAX_DEPTH: u32 = 64;

    /// The layout of a struct with these fields.
    pub fn of_struct(name: &str, fields: impl IntoIterator<Item = (&'static str, Layout)>) -> Self {
        let Variant { name, fields, .. } = Variant::new(name, fields);
        Self::Struct { name, fields }
    }

    /// The layout of an enum with these variants.
    pub fn of_enum(name: &str, variants: Vec<Variant>) -> Self {
        Self::Enum {
            name: name.into(),
            variants,
        }
    }

    /// Adds the derive's options of a variant, or of a field; a struct counts as variant 0.
    #[doc(hidden)]
    pub fn with_options(
        mut self,
        (variant, field): (usize, Option<usize>),
        was: FormerNames,
        default: EncodedDefault,
    ) -> Self {
        let field = match (&mut self, field) {
            (Self::Struct { fields, .. }, Some(field)) => &mut fields[field],
            (Self::Enum { variants, .. }, Some(field)) => &mut variants[variant].fields[field],
            (Self::Enum { variants, .. }, None) => {
                variants[variant].was.0 = was;
                return self;
            }
            _ => return self,
        };
        (field.was.0, field.default.0) = (was, default);
        self
    }

    /// This layout as a file holds it, at the top level.
    #[doc(hidden)]
    pub fn stored(&self) -> &Self {
        match self {
            Self::Handle(_) => &Self::Int(Int::U16),
            Self::Notation(_) => &Self::String,
            other => other,
        }
    }
}

impl Variant {
    /// A variant with these fields.
    pub fn new(name: &str, fields: impl IntoIterator<Item = (&'static str, Layout)>) -> Self {
        let field = |(name, layout): (&str, Layout)| Field {
            name: name.into(),
            layout,
            was: Unstored::default(),
            default: Unstored::default(),
        };
        Self {
            name: name.into(),
            fields: fields.into_iter().map(field).collect(),
            was: Unstored::default(),
        }
    }
}

impl Serialize for Layout {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::serialize(self.stored(), serializer)
    }
}

impl<'de> Deserialize<'de> for Layout {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // serde has no way to hand a depth down, and a hostile file would overflow the stack.
        thread_local!(static DEPTH: Cell<u32> = const { Cell::new(0) });
        let depth = DEPTH.get();
        if depth >= Self::MAX_DEPTH {
            return Err(D::Error::custom("a layout nests too deeply"));
        }
        DEPTH.set(depth + 1);
        let layout = Self::deserialize(deserializer);
        DEPTH.set(depth);
        layout
    }
}

/// The name of a type, variant or field. Cloning it is cheap.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Name(Arc<str>);

impl From<&str> for Name {
    fn from(name: &str) -> Self {
        Self(name.into())
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

impl Serialize for Name {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self)
    }
}

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // Names from a file end up on a terminal, once for every value.
        let name = String::deserialize(deserializer)?;
        if name.len() > 255 || name.contains(char::is_control) {
            return Err(D::Error::custom("a name in a layout is not an identifier"));
        }
        Ok(Self(name.into()))
    }
}
