//! Where a patch has moved the assets that handles refer to.

use std::collections::BTreeMap;

use instep_core::state::{Name, Value};

/// By type and old index, where an asset is now, or why that cannot be told.
type Moves = BTreeMap<(Name, u16), Result<u16, String>>;

/// Compares two values of one layout. An asset is known by its field `name`, or else by all of it;
/// one that is not found so has been changed where it is.
pub fn moves(old: &Value, new: &Value) -> Moves {
    let mut moves = Moves::new();
    compare(old, new, &mut moves);
    moves
}

fn compare(old: &Value, new: &Value, moves: &mut Moves) {
    match (old, new) {
        (Value::Struct(name, _), _)
            if &**name == "Catalog"
                && let (Some(Value::List(old)), Some(Value::List(new))) =
                    (old.field("0"), new.field("0")) =>
        {
            compare_catalogs(old, new, moves);
        }
        (Value::List(old), Value::List(new)) | (Value::Array(old), Value::Array(new)) => {
            (old.iter().zip(new)).for_each(|(old, new)| compare(old, new, moves));
        }
        (Value::Option(Some(old)), Value::Option(Some(new))) => compare(old, new, moves),
        _ => (old.fields().iter().zip(new.fields()))
            .for_each(|((_, old), (_, new))| compare(old, new, moves)),
    }
}

/// The first `name` in an asset or in its parts, but not in its lists.
fn name_of(asset: &Value) -> Option<&Value> {
    (asset.field("name")).or_else(|| asset.fields().iter().find_map(|(_, part)| name_of(part)))
}

fn compare_catalogs(old: &[Value], new: &[Value], moves: &mut Moves) {
    let [old_keys, new_keys] =
        [old, new].map(|side| Vec::from_iter(side.iter().map(|it| name_of(it).unwrap_or(it))));
    let [old_places, new_places] =
        [&old_keys, &new_keys].map(|keys| BTreeMap::from_iter(keys.iter().zip(0_usize..)));
    for ((asset, key), index) in old.iter().zip(&old_keys).zip(0..=u16::MAX) {
        let Value::Struct(of, _) = asset else {
            return;
        };
        let here = new_keys.get(usize::from(index));
        let place = match new_places.get(key) {
            Some(&found) if here != Some(key) => Some(found),
            None if here.is_none_or(|other| old_places.contains_key(other)) => None,
            _ => Some(index.into()),
        };
        let called = || {
            name_of(asset).map_or_else(|| format!("{of} {index}"), |name| format!("{of} {name}"))
        };
        let moved = (place.map(|place| place as u16))
            .ok_or_else(|| format!("it uses the {}, which the assets no longer have", called()));
        // A handle does not say which catalog of its type it is for.
        let known = moves
            .entry((of.clone(), index))
            .or_insert_with(|| moved.clone());
        if *known != moved {
            *known = Err(format!(
                "it may use the {}, and the lists of those have changed in different ways; add new ones at the end",
                called()
            ));
        }
        if let Some(place) = place {
            compare(asset, &new[place], moves);
        }
    }
}
