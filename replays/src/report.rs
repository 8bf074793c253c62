//! A [`Parting`] in words.

use std::fmt::{self, Display, Formatter};

use instep_core::Tick;
use instep_core::state::Value;

use crate::{Cause, Message, Parting, Side};

/// How many lines of each list are shown.
pub(crate) const SHOWN: usize = 12;

impl Parting {
    /// This in words, with the two runs called `a` and `b`.
    pub fn report<'a>(&'a self, a: &'a str, b: &'a str) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            self.headline(f)?;
            self.fields(f, a, b)?;
            let inputs = (self.inputs.iter())
                .map(|held| format!("tick {}, seat {}: {}", held.tick, held.seat, held.input));
            section(f, "Inputs that led there:", inputs)?;
            list_messages(f, self.tick, &self.messages)?;
            if let Some(tick) = self.plays_differently {
                write!(
                    f,
                    "\n\nThis build does not play both as recorded: it misses a hash on tick {tick}. \
                     So only what they store was compared."
                )?;
            }
            match self.reproduced {
                Some(Side::A) => write!(f, "\n\nPlayed again here, the match goes as in {a}."),
                Some(Side::B) => write!(f, "\n\nPlayed again here, the match goes as in {b}."),
                None => Ok(()),
            }
        })
    }

    fn headline(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.last_agreed {
            _ if self.is_exact() || self.cause == Cause::Inputs => {
                write!(f, "The first difference is on tick {}.", self.tick)
            }
            Some(agreed) => write!(
                f,
                "The first difference is after tick {agreed}, and by tick {}.",
                self.tick
            ),
            None => write!(
                f,
                "They differ on tick {}, the first that can be compared.",
                self.tick
            ),
        }?;
        f.write_str(match self.cause {
            Cause::Rules => {
                " The rules parted first: the builds differ in game, version or fields."
            }
            Cause::Assets => " The assets parted first: the builds have different ones.",
            Cause::Start => " These are different matches: the seed or the settings differ.",
            Cause::Inputs => " The inputs parted first.",
            Cause::State => " The state parted first: inputs and assets are equal.",
        })
    }

    fn fields(&self, f: &mut Formatter<'_>, a: &str, b: &str) -> fmt::Result {
        let Some(tick) = self.differences_at else {
            return f.write_str("\n\nNo snapshot follows, so the fields cannot be named.");
        };
        let width = a.chars().count().max(b.chars().count());
        let show = |value: &Option<Value>| value.as_ref().map_or("absent".into(), by_field);
        let lines = self.differences.iter().map(|found| {
            let (ours, theirs) = (show(&found.a), show(&found.b));
            format!(
                "{}\n    {a:width$}  {ours}\n    {b:width$}  {theirs}",
                found.place()
            )
        });
        section(f, &format!("Fields that differ on tick {tick}:"), lines)
    }
}

/// A value on one line or, if that would be long, on a line for each field.
fn by_field(value: &Value) -> String {
    const LONGEST_LINE: usize = 100;
    let (whole, leaves) = (value.to_string(), value.leaves());
    if whole.len() <= LONGEST_LINE || leaves.len() < 2 {
        return whole;
    }
    let line = |(path, leaf): &(String, &Value)| format!("\n      {path} = {leaf}");
    let more = (leaves.len() > SHOWN).then(|| format!("\n      and {} more", leaves.len() - SHOWN));
    let lines = leaves.iter().take(SHOWN).map(line).chain(more);
    format!("present, with{}", String::from_iter(lines))
}

pub(crate) fn list_messages(
    f: &mut Formatter<'_>,
    tick: Tick,
    messages: &[Message],
) -> fmt::Result {
    let line = |sent: &Message| format!("{} to {}: {}", sent.from, sent.to, sent.message);
    section(
        f,
        &format!("Messages on tick {tick}:"),
        messages.iter().map(line),
    )
}

fn section(
    f: &mut Formatter<'_>,
    title: &str,
    lines: impl ExactSizeIterator<Item = String>,
) -> fmt::Result {
    let count = lines.len();
    if count > 0 {
        write!(f, "\n\n{title}")?;
    }
    lines
        .take(SHOWN)
        .try_for_each(|line| write!(f, "\n  {line}"))?;
    match count.saturating_sub(SHOWN) {
        0 => Ok(()),
        more => write!(f, "\n  and {more} more"),
    }
}

#[test]
fn a_long_value_is_listed_by_field() {
    let lines = by_field(&Value::of(&Vec::from_iter((7_u8..47).map(|it| (it, true)))).unwrap());
    let lines = Vec::from_iter(lines.lines().map(str::trim));
    assert_eq!(
        [lines[1], lines[2], lines[SHOWN + 1]],
        ["[0].0 = 7", "[0].1 = true", "and 68 more"]
    );
}
