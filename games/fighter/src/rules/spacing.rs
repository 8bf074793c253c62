//! The second phase: push boxes and corners.
//!
//! Each fighter works out where both belong and moves only itself. Every step is the same seen
//! from either side, so the two answers fit.

use instep::fighting::{BoxKind, push_apart};
use instep::prelude::*;

use super::{Action, Fight, Fighter, home_of};

/// How far from the middle a fighter can go.
pub const WALL: Fx = fx!(420);
/// A cornered victim's push-back moves an attacker who is this near.
const RECOIL_RANGE: Fx = fx!(190);

impl Fighter {
    pub(super) fn make_room(&mut self, cx: &mut Cx<'_, Fight>) {
        let Some((_, rival)) = cx.others::<Self>().next() else {
            return;
        };
        let [(mut mine, own_box), (theirs, their_box)] =
            [(&*self, rival), (rival, self)].map(|(one, other)| {
                let x = one.x_after_recoil(other);
                let push_box = one.boxes(BoxKind::Push, cx.assets()).next();
                (
                    x,
                    push_box.map(|it| it.translated(Vec2::X * (x - one.position.x))),
                )
            });
        // From the very same spot each backs off, so that a jump into the corner does not steal it.
        let on_a_tie = if self.facing == rival.facing {
            home_of(self.seat)
        } else {
            -self.facing
        };
        if let Some([own_way, their_way]) = own_box
            .zip(their_box)
            .and_then(|(a, b)| push_apart(a, b, on_a_tie))
        {
            mine += own_way - past_wall(mine + own_way) - past_wall(theirs + their_way);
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
}

fn past_wall(x: Fx) -> Fx {
    x - x.clamp(-WALL, WALL)
}
