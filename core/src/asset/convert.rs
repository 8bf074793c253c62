//! From TOML's syntax tree, which keeps numbers as text, to a [`Value`].

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{names, source::DECIMAL_POINT};
use crate::{
    Angle, Fx,
    state::{Field, Fields, Int, Layout, Value, Variant},
};

pub type Node<'a> = Spanned<DeValue<'a>>;

/// What is wrong, and at which byte of the text.
pub struct Mistake {
    pub at: usize,
    pub path: String,
    pub cause: String,
}

impl Mistake {
    fn new<T>(at: &Spanned<T>, cause: String) -> Self {
        let (at, path) = (at.span().start, String::new());
        Self { at, path, cause }
    }

    fn within(mut self, step: &str) -> Self {
        let dot = if self.path.is_empty() || self.path.starts_with('[') {
            ""
        } else {
            "."
        };
        self.path = format!("{step}{dot}{}", self.path);
        self
    }
}

fn expected(what: &str, node: &Node) -> Mistake {
    let found = match node.get_ref() {
        DeValue::Array(items) => format!("a list of {}", items.len()),
        other => match word(other) {
            Some(text) => format!("`{}`", text.chars().take(40).collect::<String>()),
            None => format!("a {}", other.type_str()),
        },
    };
    Mistake::new(node, format!("expected {what}, found {found}"))
}

/// A scalar as it was typed, with whole numbers in base ten.
fn word(value: &DeValue) -> Option<String> {
    match value {
        DeValue::String(text) => Some(text.trim().to_owned()),
        DeValue::Boolean(flag) => Some(flag.to_string()),
        DeValue::Float(number) => Some(number.as_str().to_owned()),
        DeValue::Integer(number) => Some(
            match i128::from_str_radix(number.as_str(), number.radix()) {
                Ok(number) => number.to_string(),
                Err(_) => number.to_string(),
            },
        ),
        _ => None,
    }
}

fn scalar(node: &Node, what: &str, read: impl Fn(&str) -> Option<Value>) -> Result<Value, Mistake> {
    (word(node.get_ref()).and_then(|text| read(&text))).ok_or_else(|| expected(what, node))
}

pub fn convert(layout: &Layout, node: &Node) -> Result<Value, Mistake> {
    match layout {
        Layout::Bool => scalar(node, "true or false", flag),
        Layout::Int(int) => whole(*int, node),
        Layout::Handle(_) => convert(layout.stored(), node),
        Layout::Notation(check) => {
            let text = word(node.get_ref()).ok_or_else(|| expected("text in quotes", node))?;
            check.0(&text).map_err(|cause| Mistake::new(node, cause))?;
            Ok(Value::String(text))
        }
        Layout::Fixed => scalar(
            node,
            "a number between -2147483648 and 2147483648",
            |text| text.parse().ok().map(Value::Fixed),
        ),
        Layout::Angle => scalar(node, "an angle in degrees", |text| {
            let degrees: Fx = text.trim_end_matches('°').parse().ok()?;
            Some(Value::Angle(Angle::from_degrees(degrees).to_bits()))
        }),
        Layout::Id => Err(Mistake::new(
            node,
            "an entity's id cannot be written down".into(),
        )),
        Layout::Char => (node.get_ref().as_str().and_then(|text| text.parse().ok()))
            .map(Value::Char)
            .ok_or_else(|| expected("one character in quotes", node)),
        Layout::String => (node.get_ref().as_str())
            .map(|text| Value::String(text.to_owned()))
            .ok_or_else(|| expected("text in quotes", node)),
        Layout::Option(inner) => match (convert(inner, node), node.get_ref().as_str()) {
            (Err(_), Some(text)) if names::alike(text, "none") => Ok(Value::Option(None)),
            (inner, _) => Ok(Value::Option(Some(Box::new(inner?)))),
        },
        Layout::List(item) => items(item, node).map(Value::List),
        Layout::Array(item, length) => match items(item, node)? {
            items if items.len() == *length as usize => Ok(Value::Array(items)),
            _ => Err(wrong_length(&format!("a list of {length}"), node)),
        },
        Layout::Set(item) => {
            let mut items = items(item, node)?;
            items.sort();
            items.dedup();
            Ok(Value::List(items))
        }
        Layout::Map(key, value) => map(key, value, node),
        Layout::Struct { name, fields } => Ok(Value::Struct(name.clone(), record(fields, node)?)),
        Layout::Enum { name, variants } => variant(name, variants, node),
    }
}

fn flag(text: &str) -> Option<Value> {
    match &*text.to_lowercase() {
        "true" | "yes" | "on" | "1" => Some(Value::Bool(true)),
        "false" | "no" | "off" | "0" => Some(Value::Bool(false)),
        _ => None,
    }
}

fn whole(int: Int, node: &Node) -> Result<Value, Mistake> {
    let (low, high) = int.range().into_inner();
    scalar(
        node,
        &format!("a whole number from {low} to {high}"),
        |text| Value::whole(int, text.strip_suffix(".0").unwrap_or(text).parse().ok()?),
    )
}

fn items(item: &Layout, node: &Node) -> Result<Vec<Value>, Mistake> {
    let nodes = (node.get_ref().as_array()).ok_or_else(|| expected("a list", node))?;
    (nodes.iter().enumerate())
        .map(|(index, node)| convert(item, node).map_err(|m| m.within(&format!("[{index}]"))))
        .collect()
}

/// A list of the wrong length. `[1,5, 2]` is three numbers, and may have been meant as two.
fn wrong_length(what: &str, node: &Node) -> Mistake {
    let mut mistake = expected(what, node);
    let is_split = |[a, b]: &[Node; 2]| {
        a.get_ref().is_integer() && b.get_ref().is_integer() && a.span().end + 1 == b.span().start
    };
    if (node.get_ref().as_array()).is_some_and(|nodes| nodes.array_windows().any(is_split)) {
        mistake.cause = format!("{}; {DECIMAL_POINT}", mistake.cause);
    }
    mistake
}

fn map(key: &Layout, value: &Layout, node: &Node) -> Result<Value, Mistake> {
    let table = node.get_ref().as_table();
    let mut pairs = std::collections::BTreeMap::new();
    for (name, node) in table.ok_or_else(|| expected("a table", node))? {
        let typed = Spanned::new(name.span(), DeValue::String(name.get_ref().clone()));
        let item = convert(value, node).map_err(|m| m.within(name.get_ref()))?;
        if pairs.insert(convert(key, &typed)?, item).is_some() {
            return Err(Mistake::new(name, format!("`{name}` is given twice")));
        }
    }
    Ok(Value::Map(pairs.into_iter().collect()))
}

fn record(fields: &[Field], node: &Node) -> Result<Fields, Mistake> {
    let named = |field: &Field, value| (field.name.clone(), value);
    match (fields, node.get_ref()) {
        ([only], value) if &*only.name == "0" || !value.is_table() => {
            Ok([named(only, convert(&only.layout, node)?)].into())
        }
        (_, DeValue::Table(table)) => by_name(fields, table, node),
        (_, DeValue::Array(nodes)) if nodes.len() == fields.len() => {
            (fields.iter().zip(nodes.iter()))
                .map(|(field, node)| Ok(named(field, convert_field(field, node)?)))
                .collect()
        }
        _ => {
            let names: Vec<&str> = fields.iter().map(|field| &*field.name).collect();
            Err(wrong_length(
                &format!("a table or a list of [{}]", names.join(", ")),
                node,
            ))
        }
    }
}

fn convert_field(field: &Field, node: &Node) -> Result<Value, Mistake> {
    convert(&field.layout, node).map_err(|mistake| mistake.within(&field.name))
}

fn by_name(fields: &[Field], table: &DeTable, node: &Node) -> Result<Fields, Mistake> {
    let known: Vec<&str> = fields.iter().map(|field| &*field.name).collect();
    let mut given = vec![None; fields.len()];
    for (key, node) in table {
        let index =
            names::find("key", key.get_ref(), &known).map_err(|cause| Mistake::new(key, cause))?;
        if let Some((twin, _)) = given[index].replace((key, node)) {
            let cause = format!("`{twin}` and `{key}` are the same key");
            return Err(Mistake::new(key, cause));
        }
    }
    let value = |field: &Field, given| match given {
        Some((_, node)) => convert_field(field, node),
        None => (field.default_value().or_else(|| left_out(&field.layout)))
            .ok_or_else(|| Mistake::new(node, format!("`{}` is missing", field.name))),
    };
    (fields.iter().zip(given))
        .map(|(field, given)| Ok((field.name.clone(), value(field, given)?)))
        .collect()
}

/// The value of a key that need not be given.
fn left_out(layout: &Layout) -> Option<Value> {
    match layout {
        Layout::Bool => Some(Value::Bool(false)),
        Layout::Option(_) => Some(Value::Option(None)),
        Layout::List(_) | Layout::Set(_) => Some(Value::List(Vec::new())),
        Layout::Map(..) => Some(Value::Map(Vec::new())),
        // A wrapper, such as a `Catalog`, is written as what it wraps.
        Layout::Struct { name, fields } => match &fields[..] {
            [only] if &*only.name == "0" => {
                let fields = [(only.name.clone(), left_out(&only.layout)?)];
                Some(Value::Struct(name.clone(), fields.into()))
            }
            _ => None,
        },
        _ => None,
    }
}

fn variant(of: &str, variants: &[Variant], node: &Node) -> Result<Value, Mistake> {
    let known: Vec<&str> = variants.iter().map(|variant| &*variant.name).collect();
    let only_entry = (node.get_ref().as_table())
        .filter(|table| table.len() == 1)
        .and_then(|table| table.iter().next());
    let (typed, content) = match (node.get_ref().as_str(), only_entry) {
        (Some(typed), _) => (typed, None),
        (_, Some((key, content))) => (&**key.get_ref(), Some(content)),
        _ => return Err(expected(&format!("one of {}", known.join(", ")), node)),
    };
    let index = names::find(of, typed, &known).map_err(|cause| Mistake::new(node, cause))?;
    let Variant { name, fields, .. } = &variants[index];
    let fields = match content {
        Some(content) => record(fields, content).map_err(|mistake| mistake.within(typed))?,
        None if fields.is_empty() => Fields::default(),
        None => {
            return Err(expected(
                &format!("`{{ {typed} = … }}` with its values"),
                node,
            ));
        }
    };
    Ok(Value::Variant(index as u32, name.clone(), fields))
}
