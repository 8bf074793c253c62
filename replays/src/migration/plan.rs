//! Turning a value of one layout into one of another, by name.

use std::collections::BTreeMap;

use instep_core::AnyId;
use instep_core::state::{Field, FormerNames, Int, Layout, Name, Value, Variant};

/// What is done to each value of a type.
pub enum Plan {
    Keep,
    Id,
    Handle(Name),
    Int(Int, String),
    /// For the items of an option, a list or an array.
    Each(Box<Plan>),
    Set(Box<Plan>),
    Map(Box<Plan>, Box<Plan>),
    Struct(Record),
    /// For each old variant its new position, or the path of one that is gone.
    Enum(Vec<Result<(u32, Record), String>>),
    /// Into a struct with one unnamed field, and out of one.
    Wrap(Name, Box<Plan>),
    Unwrap(Box<Plan>),
}

pub struct Record {
    name: Name,
    fields: Vec<(Name, Source)>,
}

enum Source {
    Field(usize, Plan),
    Default(Value),
}

/// What values refer to by place.
#[derive(Default)]
pub struct Places {
    /// The new position of each kind of entity; with none listed, all stay.
    pub kinds: Vec<Option<usize>>,
    /// By type and index, where an asset has gone, or why that cannot be told.
    pub assets: BTreeMap<(Name, u16), Result<u16, String>>,
}

/// For each of `to`, its place in `from`. A former name counts only where the present one is not
/// found, and then before all else, so that a new field can take the name that another gave up.
pub fn pair(from: &[(&str, FormerNames)], to: &[(&str, FormerNames)]) -> Vec<Option<usize>> {
    let has = |side: &[(&str, FormerNames)], name| side.iter().any(|(own, _)| *own == name);
    let mut sources = vec![None; to.len()];
    let mut is_taken = vec![false; from.len()];
    for by_former_name in [true, false] {
        for (source, &(name, was)) in sources.iter_mut().zip(to).filter(|(it, _)| it.is_none()) {
            *source = (0..from.len()).find(|&at| {
                let (other, other_was) = from[at];
                !is_taken[at]
                    && match by_former_name {
                        true => {
                            was.contains(&other) && !has(from, name)
                                || other_was.contains(&name) && !has(to, other)
                        }
                        false => name == other,
                    }
            });
            source.iter().for_each(|&at| is_taken[at] = true);
        }
    }
    sources
}

/// Makes plans, and notes the first field that they have to leave out.
#[derive(Default)]
pub struct Planner {
    pub missing: Option<String>,
}

impl Planner {
    /// Fails for a field whose type has changed. `path` names the type in errors.
    pub fn plan(&mut self, from: &Layout, to: &Layout, path: &str) -> Result<Plan, String> {
        let mut inner = |from, to| self.plan(from, to, path).map(Box::new);
        Ok(match (from.stored(), to.stored()) {
            (Layout::Int(Int::U16), _) if let Layout::Handle(of) = to => Plan::Handle(of.clone()),
            (Layout::Int(_), Layout::Int(int)) => Plan::Int(*int, path.to_owned()),
            (Layout::Id, Layout::Id) => Plan::Id,
            (Layout::Option(from), Layout::Option(to)) | (Layout::List(from), Layout::List(to)) => {
                Plan::Each(inner(from, to)?)
            }
            (Layout::Array(from, old), Layout::Array(to, new)) if old == new => {
                Plan::Each(inner(from, to)?)
            }
            (Layout::Set(from), Layout::Set(to)) => Plan::Set(inner(from, to)?),
            (Layout::Map(old_key, from), Layout::Map(key, to)) => {
                Plan::Map(inner(old_key, key)?, inner(from, to)?)
            }
            (from, to) if let (None, Some((name, to))) = (wrapped(from), wrapped(to)) => {
                Plan::Wrap(name.clone(), inner(from, to)?)
            }
            (from, to) if let (Some((_, from)), None) = (wrapped(from), wrapped(to)) => {
                Plan::Unwrap(inner(from, to)?)
            }
            (Layout::Struct { fields: from, .. }, Layout::Struct { name, fields }) => {
                Plan::Struct(self.record(from, name, fields, path)?)
            }
            (Layout::Enum { variants: from, .. }, Layout::Enum { variants, .. }) => {
                self.variants(from, variants, path)?
            }
            (from, to) if from == to => Plan::Keep,
            _ => {
                return Err(format!(
                    "`{path}` has another type than it had; give the new one another name and a `#[state(default)]`"
                ));
            }
        })
    }

    fn record(
        &mut self,
        from: &[Field],
        name: &Name,
        to: &[Field],
        path: &str,
    ) -> Result<Record, String> {
        let [old, new] =
            [from, to].map(|side| Vec::from_iter(side.iter().map(|it| (&*it.name, it.was.0))));
        let mut fields = Vec::new();
        for (field, source) in to.iter().zip(pair(&old, &new)) {
            let path = format!("{path}.{}", field.name);
            let source = match (source, field.default_value()) {
                (Some(at), _) => {
                    Source::Field(at, self.plan(&from[at].layout, &field.layout, &path)?)
                }
                (None, Some(value)) => Source::Default(value),
                (None, None) => {
                    self.missing.get_or_insert(path);
                    continue;
                }
            };
            fields.push((field.name.clone(), source));
        }
        let name = name.clone();
        Ok(Record { name, fields })
    }

    fn variants(&mut self, from: &[Variant], to: &[Variant], path: &str) -> Result<Plan, String> {
        let [old, new] =
            [from, to].map(|side| Vec::from_iter(side.iter().map(|it| (&*it.name, it.was.0))));
        let mut plans = Vec::new();
        for (variant, target) in from.iter().zip(pair(&new, &old)) {
            let path = format!("{path}.{}", variant.name);
            plans.push(match target {
                Some(at) => Ok((
                    at as u32,
                    self.record(&variant.fields, &to[at].name, &to[at].fields, &path)?,
                )),
                None => Err(path),
            });
        }
        Ok(Plan::Enum(plans))
    }
}

/// The name and the content of a struct such as `Timer(u32)`.
fn wrapped(layout: &Layout) -> Option<(&Name, &Layout)> {
    match layout {
        Layout::Struct { name, fields } => match &fields[..] {
            [only] if &*only.name == "0" => Some((name, &only.layout)),
            _ => None,
        },
        _ => None,
    }
}

impl Plan {
    /// Converts a value that has the layout which this was planned from.
    pub fn apply(&self, value: &Value, places: &Places) -> Result<Value, String> {
        let each = |plan: &Self, items: &[Value]| -> Result<Vec<_>, String> {
            items.iter().map(|item| plan.apply(item, places)).collect()
        };
        let whole = |int, path, number| {
            Value::whole(int, number).ok_or_else(|| format!("`{path}` can no longer hold {number}"))
        };
        Ok(match (self, value) {
            (Self::Id, &Value::Id(bits)) => Value::Id(places.id(AnyId::from_bits(bits)).to_bits()),
            (Self::Handle(of), &Value::Unsigned(int, index)) => {
                match places.assets.get(&(of.clone(), index as u16)) {
                    Some(moved) => Value::Unsigned(int, moved.clone()?.into()),
                    None => value.clone(),
                }
            }
            (Self::Int(int, path), &Value::Unsigned(_, number)) => {
                whole(*int, path, number.into())?
            }
            (Self::Int(int, path), &Value::Signed(_, number)) => whole(*int, path, number.into())?,
            (Self::Each(plan), Value::Option(Some(item))) => {
                Value::Option(Some(Box::new(plan.apply(item, places)?)))
            }
            (Self::Each(plan), Value::List(items)) => Value::List(each(plan, items)?),
            (Self::Each(plan), Value::Array(items)) => Value::Array(each(plan, items)?),
            (Self::Set(plan), Value::List(items)) => {
                let mut new = each(plan, items)?;
                // Keys with an order of their own keep it.
                if items.is_sorted() {
                    new.sort();
                }
                Value::List(new)
            }
            (Self::Map(of_key, of_item), Value::Map(pairs)) => {
                let convert = |(key, item): &(Value, Value)| {
                    Ok((of_key.apply(key, places)?, of_item.apply(item, places)?))
                };
                let mut new = pairs
                    .iter()
                    .map(convert)
                    .collect::<Result<Vec<_>, String>>()?;
                if pairs.is_sorted() {
                    new.sort();
                }
                Value::Map(new)
            }
            (Self::Struct(record), _) => {
                Value::Struct(record.name.clone(), record.apply(value, places)?)
            }
            (Self::Enum(variants), Value::Variant(old, ..)) => match &variants[*old as usize] {
                Ok((new, record)) => {
                    Value::Variant(*new, record.name.clone(), record.apply(value, places)?)
                }
                Err(path) => {
                    return Err(format!(
                        "it has a `{path}`, and there is no such variant now; if it was renamed, give it a `#[state(was = …)]`"
                    ));
                }
            },
            (Self::Wrap(name, plan), _) => Value::Struct(
                name.clone(),
                [("0".into(), plan.apply(value, places)?)].into(),
            ),
            (Self::Unwrap(plan), _) => plan.apply(&value.fields()[0].1, places)?,
            _ => value.clone(),
        })
    }

    /// Converts an encoded value of the layout `from`.
    pub fn apply_to_bytes(
        &self,
        from: &Layout,
        bytes: &[u8],
        places: &Places,
    ) -> Result<Vec<u8>, String> {
        let value = Value::from_bytes(from, bytes).map_err(|error| error.to_string())?;
        Ok(self.apply(&value, places)?.to_bytes())
    }
}

impl Record {
    fn apply(&self, value: &Value, places: &Places) -> Result<Box<[(Name, Value)]>, String> {
        let convert = |(name, source): &(Name, Source)| {
            let value = match source {
                Source::Field(at, plan) => plan.apply(&value.fields()[*at].1, places)?,
                Source::Default(value) => value.clone(),
            };
            Ok((name.clone(), value))
        };
        self.fields.iter().map(convert).collect()
    }
}

impl Places {
    /// The id of an entity whose kind is gone names none.
    pub fn id(&self, id: AnyId) -> AnyId {
        match id.kind().and_then(|kind| self.kinds.get(kind)) {
            Some(Some(kind)) => id.with_kind(*kind),
            Some(None) => AnyId::default(),
            None => id,
        }
    }
}
