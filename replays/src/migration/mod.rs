//! Worlds, inputs and assets of an earlier build, by name.
//!
//! A replay's hashes are of its own layout. So its worlds are converted forward to be played, and
//! what this build computes is converted back to be compared.

mod catalogs;
mod plan;

use instep_core::state::{Layout, Value};
use instep_core::{AnyWorld, Dump, Edition, GameLayout, Rules, SeatChange, TickInput};

use self::plan::{Places, Plan, Planner, pair};
use crate::ReplayError;
use crate::assets::Encoded;

/// From the layout of a file to that of this build, and back.
pub struct Migration {
    old: GameLayout,
    forward: Conversion,
    back: Conversion,
    input: Plan,
    player: Plan,
    /// The first thing that the file's hashes cover and this build does not compute.
    pub gone: Option<String>,
    /// The first kind of entity that has another position now.
    pub moved: Option<String>,
}

/// Of a whole world.
struct Conversion {
    head: Plan,
    /// For each kind that comes out: its name, and the kind that it is made of.
    kinds: Vec<(String, Option<(usize, Plan)>)>,
    places: Places,
    /// How many inputs a taken seat keeps, and what fills up that list.
    inputs: Option<(usize, Value)>,
}

impl Migration {
    /// `history` is the `INPUT_HISTORY` of the build that had the layout `old`.
    pub fn new(old: &GameLayout, history: u32, rules: &Rules) -> Result<Self, String> {
        let (new, mut planner) = (rules.layout(), Planner::default());
        let (input, player) = (
            planner.plan(&old.input, &new.input, "Input")?,
            planner.plan(&old.player, &new.player, "Player")?,
        );
        let mut forward = Conversion::new(old, new, &mut planner)?;
        expect_whole(&planner)?;
        let mut back = Conversion::new(new, old, &mut planner)?;
        let neutral =
            Value::from_bytes(&new.input, rules.neutral_input()).map_err(|it| it.to_string())?;
        let kept = |history: u32| Some((history as usize + 1, neutral.clone()));
        forward.inputs = kept(rules.input_history());
        back.inputs = kept(rules.input_history().min(history));

        let kinds = old.kinds.iter().zip(&forward.places.kinds).enumerate();
        let gone_kind =
            (kinds.clone()).find_map(|(_, (kind, to))| to.is_none().then(|| kind.name.clone()));
        let moved = (kinds.clone())
            .find_map(|(at, (kind, to))| to.filter(|to| *to != at).map(|_| kind.name.clone()));
        let gone = (planner
            .missing
            .or(gone_kind)
            .map(|path| format!("`{path}`")))
        .or_else(|| (history > rules.input_history()).then(|| "a longer `INPUT_HISTORY`".into()));
        Ok(Self {
            old: old.clone(),
            forward,
            back,
            input,
            player,
            gone,
            moved,
        })
    }

    /// A world of the file, as this build has it.
    pub fn forward(&self, world: Dump) -> Result<Dump, String> {
        self.forward.apply(world)
    }

    /// A world of this build as the file has it, without what is [`gone`](Self::gone).
    pub fn back(&self, world: Dump) -> Result<Dump, String> {
        self.back.apply(world)
    }

    /// What cannot be converted is left out, and so is neutral. If that matters, a hash is missed.
    pub fn input(&self, old: &TickInput) -> TickInput {
        let convert = |plan: &Plan, layout, bytes: &[u8]| {
            (plan.apply_to_bytes(layout, bytes, &self.forward.places)).unwrap_or_default()
        };
        let mut new = TickInput::default();
        for (seat, mut change) in old.changes().iter().cloned() {
            if let SeatChange::Joined { player, .. } = &mut change {
                *player = convert(&self.player, &self.old.player, player);
            }
            new.push_change(seat, change);
        }
        for (seat, bytes) in old.inputs() {
            new.set_input(seat, &convert(&self.input, &self.old.input, bytes));
        }
        new
    }
}

fn expect_whole(planner: &Planner) -> Result<(), String> {
    planner.missing.as_ref().map_or(Ok(()), |path| {
        Err(format!(
            "it has no `{path}`; give that field a `#[state(default)]`, or if it was renamed a `#[state(was = …)]`"
        ))
    })
}

impl Conversion {
    fn new(from: &GameLayout, to: &GameLayout, planner: &mut Planner) -> Result<Self, String> {
        let [old, new] = [from, to]
            .map(|side| Vec::from_iter(side.kinds.iter().map(|it| (&*it.name, it.was.0))));
        let (mut kinds, mut places) = (Vec::new(), Places::default());
        places.kinds.resize(old.len(), None);
        for (kind, source) in to.kinds.iter().zip(pair(&old, &new)) {
            let plan = source.map(|at| {
                places.kinds[at] = Some(kinds.len());
                (planner.plan(&from.kinds[at].entity, &kind.entity, &kind.name))
                    .map(|plan| (at, plan))
            });
            kinds.push((kind.name.clone(), plan.transpose()?));
        }
        let head = planner.plan(&from.head, &to.head, "World")?;
        Ok(Self {
            head,
            kinds,
            places,
            inputs: None,
        })
    }

    fn apply(&self, world: Dump) -> Result<Dump, String> {
        let (head, mut old_kinds) = world.into_parts();
        let mut head = self.head.apply(&head, &self.places)?;
        if let Some((count, neutral)) = &self.inputs {
            input_lists(&mut head).for_each(|list| list.resize(*count, neutral.clone()));
        }
        let convert = |(name, source): &(String, Option<(usize, Plan)>)| {
            let Some((at, plan)) = source else {
                return Ok(Vec::new());
            };
            let (mut entities, name) = (
                std::mem::take(&mut old_kinds[*at]),
                instep_core::state::Name::from(&**name),
            );
            for entity in &mut entities {
                (entity.kind, entity.id) = (name.clone(), self.places.id(entity.id));
                entity.value = plan.apply(&entity.value, &self.places)?;
            }
            Ok(entities)
        };
        let kinds = self
            .kinds
            .iter()
            .map(convert)
            .collect::<Result<_, String>>()?;
        Ok(Dump::from_parts(head, kinds))
    }
}

/// The recent inputs of each taken seat.
fn input_lists(head: &mut Value) -> impl Iterator<Item = &mut Vec<Value>> {
    fn list<'a>(value: &'a mut Value, name: &str) -> Option<&'a mut Vec<Value>> {
        let Value::Struct(_, fields) = value else {
            return None;
        };
        fields.iter_mut().find_map(|(own, value)| match value {
            Value::List(items) if **own == *name => Some(items),
            _ => None,
        })
    }
    let seats = list(head, "seats").into_iter().flatten();
    (seats.filter_map(|seat| list(seat, "inputs"))).filter(|inputs| !inputs.is_empty())
}

/// Whether a file would hold the two alike.
pub fn is_same(a: &Layout, b: &Layout) -> bool {
    postcard::to_stdvec(a) == postcard::to_stdvec(b)
}

/// Earlier assets, encoded as this build has their type.
pub fn assets(old: Encoded, rules: &Rules) -> Result<Vec<u8>, String> {
    let (new, mut planner) = (rules.assets_layout(), Planner::default());
    if is_same(&old.layout, &new) {
        return Ok(old.value);
    }
    let plan = planner.plan(&old.layout, &new, "Assets")?;
    expect_whole(&planner)?;
    plan.apply_to_bytes(&old.layout, &old.value, &Places::default())
}

/// `world`, which came out of a replay, under the present rules and with each handle on the asset that it meant.
pub fn bring_up_to_date(
    world: &dyn AnyWorld,
    rules: &Rules,
) -> Result<Box<dyn AnyWorld>, ReplayError> {
    let former = rules.followed_by(world);
    if former.identity() == rules.identity() {
        let mut world = world.duplicate();
        world.set_edition(Edition::LATEST);
        return Ok(world);
    }
    let (layout, unreadable) = (rules.layout(), ReplayError::Unreadable);
    let [old, new] =
        [&former, rules].map(|it| Value::from_bytes(&it.assets_layout(), &it.encoded_assets()));
    let mut conversion = Conversion::new(layout, layout, &mut Planner::default())
        .map_err(ReplayError::OtherFields)?;
    conversion.places.assets =
        catalogs::moves(&old.map_err(unreadable)?, &new.map_err(unreadable)?);
    let dump = Dump::read(layout, &world.snapshot()).map_err(unreadable)?;
    let restore = || {
        let dump = conversion.apply(dump)?;
        let settings = dump.head().field("settings").map(Value::to_bytes);
        (rules.check_settings(&settings.unwrap_or_default())).map_err(|it| it.to_string())?;
        rules
            .restore(&dump.to_snapshot())
            .map_err(|it| it.to_string())
    };
    crate::contained(restore)
        .flatten()
        .map_err(ReplayError::CannotResume)
}
