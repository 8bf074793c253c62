//! The projectile: a move's hit box that has left its fighter.

use instep::prelude::*;

use super::{Blow, Character, Cue, Fight, Fighter, Message, Move, Roster, Side, Stage, WALL};

/// How far past the wall a shot flies before it is gone.
const OFFSTAGE: Fx = fx!(60);

/// A projectile. Each fighter has at most one.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shot {
    /// Whose it is.
    pub owner: Seat,
    /// The character whose move it is.
    pub character: Handle<Character>,
    attack: Handle<Move>,
    /// What the move's hit box is measured from.
    pub origin: Vec2,
    /// The way it flies.
    pub toward: Side,
}

impl Entity<Fight> for Shot {
    type Message = ();

    fn position(&self) -> Option<Vec2> {
        Some(self.origin)
    }
}

impl Shot {
    pub(super) fn cast_by(fighter: &Fighter, attack: Handle<Move>) -> Self {
        Self {
            owner: fighter.seat,
            character: fighter.character,
            attack,
            origin: fighter.position,
            toward: fighter.facing,
        }
    }

    fn attack<'a>(&self, roster: &'a Roster) -> &'a Move {
        &roster.characters[self.character].moves[self.attack]
    }

    /// The box with which it hits.
    pub fn hit_box(&self, roster: &Roster) -> Rect {
        self.toward.place(self.attack(roster).reach(), self.origin)
    }

    pub(super) fn fly(&mut self, cx: &mut Cx<'_, Fight>) {
        if !cx
            .all::<Fighter>()
            .any(|(_, fighter)| fighter.is_flashing(cx.assets()))
        {
            self.origin.x += self.attack(cx.assets()).shot.unwrap_or_default() * self.toward.sign();
        }
    }

    pub(super) fn strike(&mut self, cx: &mut Cx<'_, Fight>) {
        let roster = cx.assets();
        let hit_box = self.hit_box(roster);
        if self.origin.x.abs() > WALL + OFFSTAGE || !Stage::of(cx).is_live() {
            return cx.despawn();
        }
        if cx
            .others::<Self>()
            .any(|(_, other)| other.owner != self.owner && other.hit_box(roster).overlaps(hit_box))
        {
            cx.cue(Cue::Clash(hit_box.center()));
            return cx.despawn();
        }
        if let Some((id, rival)) = cx
            .all::<Fighter>()
            .find(|(_, fighter)| fighter.seat != self.owner)
            && let Some(at) = rival.struck_at([hit_box], cx)
        {
            let Self {
                character,
                attack,
                toward,
                ..
            } = *self;
            cx.send(
                id,
                Message::Blow(Blow {
                    character,
                    attack,
                    at,
                    toward,
                    is_last: true,
                }),
            );
            cx.despawn();
        }
    }
}
