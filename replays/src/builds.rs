//! Whether this build can play a replay and, if its fields differ, where.

use instep_core::state::{Field, Layout};
use instep_core::{GameLayout, Mismatch, Rules};

use crate::{Replay, ReplayError};

impl Replay {
    pub(crate) fn expect_build(&self, rules: &Rules) -> Result<(), ReplayError> {
        rules.identity().check(self.identity()).map_err(|mismatch| {
            let field = match mismatch {
                Mismatch::Layout => first_change(&parts(rules.layout()), &parts(self.layout())),
                _ => None,
            };
            ReplayError::OtherBuild { mismatch, field }
        })
    }
}

type Named<'a> = (&'a str, &'a Layout);

fn parts(game: &GameLayout) -> Vec<Named<'_>> {
    let kinds = game.kinds.iter().map(|kind| (&*kind.name, &kind.entity));
    let rest = [
        ("Input", &game.input),
        ("Player", &game.player),
        ("Settings", &game.settings),
    ];
    rest.into_iter().chain(kinds).collect()
}

fn fields(fields: &[Field]) -> Vec<Named<'_>> {
    fields
        .iter()
        .map(|field| (&*field.name, &field.layout))
        .collect()
}

/// The path of the first field that one side lacks, or has with another type.
fn first_change(ours: &[Named<'_>], theirs: &[Named<'_>]) -> Option<String> {
    let at = (0..ours.len().max(theirs.len())).find(|&at| ours.get(at) != theirs.get(at))?;
    let longer = if ours.len() < theirs.len() {
        theirs
    } else {
        ours
    };
    let inner = match (ours.get(at), theirs.get(at)) {
        (
            Some((name, Layout::Struct { fields: a, .. })),
            Some((other, Layout::Struct { fields: b, .. })),
        ) if name == other => first_change(&fields(a), &fields(b)),
        _ => None,
    };
    let name = longer[at].0.escape_debug();
    Some(inner.map_or_else(|| name.to_string(), |inner| format!("{name}.{inner}")))
}

#[test]
fn the_field_that_changed_is_named() {
    let ship = |fields: &[(&'static str, Layout)]| Layout::of_struct("Ship", fields.to_vec());
    let (at, hot) = (("at", Layout::Fixed), ("hot", Layout::Bool));
    let old = ship(&[at.clone(), hot.clone()]);
    for (new, expected) in [
        (old.clone(), None),
        (
            ship(&[at.clone(), ("fuel", Layout::Fixed), hot.clone()]),
            Some("Ship.fuel"),
        ),
        (ship(&[hot]), Some("Ship.at")),
        (ship(&[at, ("hot", Layout::Char)]), Some("Ship.hot")),
    ] {
        assert_eq!(
            first_change(&[("Ship", &new)], &[("Ship", &old)]).as_deref(),
            expected
        );
    }
}
