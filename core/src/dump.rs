//! A snapshot read by its layout alone, to show and compare worlds of any game or build.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::state::{self, DecodeError, FieldDifference, Name, Reader, Value};
use crate::{AnyId, GameLayout, Presence, Seat, State, WorldHash};

/// A whole world, by entity and field.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dump {
    head: Value,
    kinds: Vec<Vec<DumpedEntity>>,
}

/// One entity of a [`Dump`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DumpedEntity {
    /// The name of its kind.
    pub kind: Name,
    /// Its id.
    pub id: AnyId,
    /// Its fields.
    pub value: Value,
}

impl DumpedEntity {
    /// Its kind and id, such as `Fighter#5b1f0c2e97a4d3`.
    pub fn name(&self) -> String {
        format!("{}{}", self.kind, self.id)
    }

    /// Whose it is, if it has a field that is a [`Seat`].
    pub fn seat(&self) -> Option<Seat> {
        seat_in(&self.value)
    }
}

/// One field in which two worlds differ.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Difference {
    /// The [name](DumpedEntity::name) of the entity, or `World` for the seed, settings and seats.
    pub entity: String,
    /// Whose entity it is, if it has a field that is a [`Seat`].
    pub seat: Option<Seat>,
    /// The path of the field; empty if only one world has the entity.
    pub field: String,
    /// The value in the first world, if it has one.
    pub a: Option<Value>,
    /// The value in the second world, if it has one.
    pub b: Option<Value>,
}

impl Difference {
    /// The entity and field in words, such as `Fighter#5b1f0c2e97a4d3.health (seat 1)`.
    pub fn place(&self) -> String {
        let dot = if self.field.is_empty() { "" } else { "." };
        let seat = self.seat.map(|seat| format!(" (seat {seat})"));
        format!(
            "{}{dot}{}{}",
            self.entity,
            self.field,
            seat.unwrap_or_default()
        )
    }

    /// The differences between two values that belong to `entity`.
    #[doc(hidden)]
    pub fn between(entity: &str, a: Option<&Value>, b: Option<&Value>) -> Vec<Self> {
        let seat = a.or(b).and_then(seat_in);
        let new = |field, a, b| Self {
            entity: entity.to_owned(),
            seat,
            field,
            a,
            b,
        };
        match (a, b) {
            (Some(a), Some(b)) => (a.diff(b).into_iter())
                .map(|FieldDifference { field, a, b }| new(field, a, b))
                .collect(),
            (None, None) => Vec::new(),
            _ => vec![new(String::new(), a.cloned(), b.cloned())],
        }
    }
}

fn seat_in(entity: &Value) -> Option<Seat> {
    entity.fields().iter().find_map(|(_, field)| match field {
        Value::Struct(name, _) if &**name == Seat::NAME => {
            state::from_bytes(&field.to_bytes()).ok()
        }
        _ => None,
    })
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |value: &Option<Value>| value.as_ref().map_or("absent".into(), Value::to_string);
        write!(
            f,
            "{}: {} against {}",
            self.place(),
            show(&self.a),
            show(&self.b)
        )
    }
}

impl Dump {
    /// Reads a snapshot. Both it and the layout may be hostile.
    #[doc(hidden)]
    pub fn read(layout: &GameLayout, snapshot: &[u8]) -> Result<Self, DecodeError> {
        let mut input = Reader::new(snapshot);
        let head = Value::decode(&layout.head, &mut input)?;
        let mut kinds = Vec::new();
        for kind in &layout.kinds {
            let count = u32::decode(&mut input)? as usize;
            let (ids, _) = input
                .take(count.saturating_mul(size_of::<AnyId>()))?
                .as_chunks();
            input.reserve::<DumpedEntity>(count)?;
            let name = Name::from(&*kind.name);
            let entities = ids.iter().map(|id| {
                Ok(DumpedEntity {
                    kind: name.clone(),
                    id: AnyId::from_bits(u64::from_le_bytes(*id)),
                    value: Value::decode(&kind.entity, &mut input)?,
                })
            });
            kinds.push(entities.collect::<Result<_, _>>()?);
        }
        input.finish()?;
        Ok(Self { head, kinds })
    }

    /// The snapshot of this world.
    #[doc(hidden)]
    pub fn to_snapshot(&self) -> Vec<u8> {
        let mut out = self.head.to_bytes();
        for entities in &self.kinds {
            (entities.len() as u32).encode(&mut out);
            entities
                .iter()
                .for_each(|entity| entity.id.encode(&mut out));
            entities
                .iter()
                .for_each(|entity| entity.value.encode(&mut out));
        }
        out
    }

    /// The [hash](crate::World::hash) of this world.
    #[doc(hidden)]
    pub fn hash(&self) -> WorldHash {
        let kinds = self.kinds.iter().filter(|entities| !entities.is_empty());
        WorldHash::from_bits(
            kinds.fold(xxh3_64(&self.head.to_bytes()), |hash, entities| {
                let (mut ids, mut values) = (Vec::new(), Vec::new());
                for entity in entities {
                    entity.id.encode(&mut ids);
                    entity.value.encode(&mut values);
                }
                xxh3_64_with_seed(&values, xxh3_64_with_seed(&ids, hash))
            }),
        )
    }

    /// The head, and the entities of each kind.
    #[doc(hidden)]
    pub fn into_parts(self) -> (Value, Vec<Vec<DumpedEntity>>) {
        (self.head, self.kinds)
    }

    #[doc(hidden)]
    pub fn from_parts(head: Value, kinds: Vec<Vec<DumpedEntity>>) -> Self {
        Self { head, kinds }
    }

    /// What is not an entity: the fields `tick`, `seed`, `settings` and `seats`.
    pub fn head(&self) -> &Value {
        &self.head
    }

    /// Every entity, by kind and then by id.
    pub fn entities(&self) -> impl Iterator<Item = &DumpedEntity> {
        self.kinds.iter().flatten()
    }

    /// The seats that are taken, by players present or away.
    pub fn seats(&self) -> impl Iterator<Item = Seat> {
        let slots = match self.head.field("seats") {
            Some(Value::List(slots)) => &slots[..],
            _ => &[],
        };
        let presence = |slot: &Value| state::from_bytes(&slot.field("presence")?.to_bytes()).ok();
        ((0..=u8::MAX).map(Seat::new).zip(slots))
            .filter(move |(_, slot)| presence(slot).is_some_and(|p: Presence| p != Presence::Empty))
            .map(|(seat, _)| seat)
    }

    /// The [`Game::Player`](crate::Game::Player) of whoever has `seat`.
    pub fn player(&self, seat: Seat) -> Option<&Value> {
        self.head.at(&format!("seats[{}].player", seat.index()))
    }

    /// Every field in which the two differ; those of entities first.
    pub fn diff(&self, other: &Self) -> Vec<Difference> {
        let mut pairs = BTreeMap::<_, [Option<&DumpedEntity>; 2]>::new();
        for (side, dump) in [self, other].into_iter().enumerate() {
            for entity in dump.entities() {
                pairs.entry((&entity.kind, entity.id)).or_default()[side] = Some(entity);
            }
        }
        let mut found = Vec::new();
        for ((kind, id), pair) in pairs {
            let [a, b] = pair.map(|entity| entity.map(|entity| &entity.value));
            if a != b {
                found.extend(Difference::between(&format!("{kind}{id}"), a, b));
            }
        }
        found.extend(Difference::between(
            "World",
            Some(&self.head),
            Some(&other.head),
        ));
        found
    }

    /// Alters one field of one entity, chosen by `pick`, and returns the names of both. This plants
    /// a desync for a test.
    #[doc(hidden)]
    pub fn nudge(&mut self, pick: u64) -> Option<(String, String)> {
        let mut entities: Vec<_> = self.kinds.iter_mut().flatten().collect();
        let count = entities.len() as u64;
        entities.rotate_left(pick.checked_rem(count)? as usize);
        entities.into_iter().find_map(|entity| {
            let field = entity.value.nudge(pick / count)?;
            Some((entity.name(), field))
        })
    }
}
