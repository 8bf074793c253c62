//! The second phase: push boxes and corners.
//!
//! Each fighter works out where both belong and moves only itself. Every step is the same seen
//! from either side, so the two answers fit.

use instep::prelude::*;

use super::{Action, Fight, Fighter, Roster, Side};

/// How far from the middle a fighter can go.
pub const WALL: Fx = fx!(420);
/// A jump clears the rival above this height.
const PUSH_HEIGHT: Fx = fx!(105);
/// A cornered victim's push-back moves an attacker who is this near.
const RECOIL_RANGE: Fx = fx!(190);

impl Fighter {
    /// The box that the rival's may not overlap.
    pub fn push_box(&self, roster: &Roster) -> Option<Rect> {
        let girth = self.data(roster).girth;
        let rect = Rect::new(Vec2::new(-girth, Fx::ZERO), Vec2::new(girth, PUSH_HEIGHT));
        (self.action != Action::Tossed).then(|| rect.translated(self.position))
    }

    pub(super) fn make_room(&mut self, cx: &mut Cx<'_, Fight>) {
        let Some((_, rival)) = cx.others::<Self>().next() else {
            return;
        };
        let (mut mine, mut theirs) = (self.x_after_recoil(rival), rival.x_after_recoil(self));
        let roster = cx.assets();
        let gap = self.data(roster).girth + rival.data(roster).girth;
        let is_level = (self.position.y - rival.position.y).abs() < PUSH_HEIGHT;
        let are_solid = self.action != Action::Tossed && rival.action != Action::Tossed;
        if are_solid && is_level && (mine - theirs).abs() < gap {
            let away = self.way_out(rival, mine - theirs).sign();
            let middle = (mine + theirs) / 2;
            (mine, theirs) = (middle + gap / 2 * away, middle - gap / 2 * away);
            mine -= past_wall(mine) + past_wall(theirs);
        }
        self.position.x = mine;
    }

    /// Its place within the walls, after taking the push-back that a cornered `rival` cannot.
    fn x_after_recoil(&self, rival: &Self) -> Fx {
        let is_near = (self.position.x - rival.position.x).abs() < RECOIL_RANGE;
        let recoils = is_near && matches!(rival.action, Action::Stunned { .. });
        let recoil = if recoils {
            past_wall(rival.position.x)
        } else {
            Fx::ZERO
        };
        (self.position.x - recoil).clamp(-WALL, WALL)
    }

    /// The way to leave `rival`. From the very same spot each backs off, so that a jump into the
    /// corner does not steal it.
    fn way_out(&self, rival: &Self, lead: Fx) -> Side {
        let on_a_tie = if self.facing == rival.facing {
            Side::home_of(self.seat)
        } else {
            -self.facing
        };
        Side::of_sign(lead.signum().to_int()).unwrap_or(on_a_tie)
    }
}

fn past_wall(x: Fx) -> Fx {
    x - x.clamp(-WALL, WALL)
}
