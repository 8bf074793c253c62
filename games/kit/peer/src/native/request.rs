//! The match that `play` is told to start.

use std::path::PathBuf;

use anyhow::Context;
use instep_core::{Rules, Seat, Tick};
use instep_replay::Replay;

use super::matches::journal;
use crate::{GameInfo, Link, Options, Place, Play, Record, Setup};

/// What `play` was told.
pub struct Request {
    /// The room, if any.
    pub link: Option<Link>,
    /// Its options.
    pub options: Options,
    /// A replay to race against.
    pub ghost: Option<PathBuf>,
    /// A replay to take over: from which tick, and in which seat.
    pub from: Option<(PathBuf, Option<Tick>, Option<Seat>)>,
    /// Where to record.
    pub record: Record,
}

impl Request {
    /// Finds what mistakes it can before a window opens.
    pub fn setup(self, info: &GameInfo, rules: &Rules) -> anyhow::Result<Setup> {
        let mut asked = Setup {
            is_asked: true,
            record: self.record,
            ..Setup::new(self.link.map_or(Place::Local, Place::Room), self.options)
        };
        if let Some((path, tick, seat)) = self.from {
            let opened = Replay::open(&path).map_err(Into::into).and_then(|replay| {
                let tick = tick.unwrap_or(replay.first_tick());
                asked.place = Setup::take_over(&replay, tick, seat).place;
                asked.open_early(rules)
            });
            opened.with_context(|| format!("cannot take over {}", path.display()))?;
        }
        if let Some(path) = self.ghost {
            let opened = Replay::open(&path).map_err(Into::into).and_then(|replay| {
                asked = asked.clone().with_ghost(&replay);
                asked.open_early(rules)
            });
            opened.with_context(|| format!("cannot race against {}", path.display()))?;
        }
        asked.check(info, rules)?;
        Ok(asked)
    }
}

impl Setup {
    /// Opens its replays now, and keeps them for the match.
    fn open_early(&self, rules: &Rules) -> anyhow::Result<()> {
        if let Place::TakenOver(local) = &self.place {
            local.ready.set(Some(local.open(rules, &self.options)?));
        }
        if let Some(ghost) = &self.ghost {
            ghost.ready.set(Some(ghost.open(rules, &self.options)?));
        }
        Ok(())
    }

    fn check(&self, info: &GameInfo, rules: &Rules) -> anyhow::Result<()> {
        journal(rules, &self.record)?;
        match self.place {
            Place::Local => {
                let ghost = self.ghost.as_ref().and_then(|it| it.ready.take());
                Play::local(info, rules.clone(), &self.options, ghost.as_ref(), ())?;
                (self.ghost.iter().zip(ghost)).for_each(|(it, ghost)| it.ready.set(Some(ghost)));
                Ok(())
            }
            Place::TakenOver(_) => Ok(()),
            _ => self.options.check_for_room(rules),
        }
    }
}
