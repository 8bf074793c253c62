//! What practice adds: boxes, frame data and advantage, and word of the wait for a rival.

use instep::fighting::{BoxKind, InputHistory, Phase};
use instep::view::*;

use super::bars::{AMBER, CREAM};
use super::ink::INK;
use super::{fighters, input_log, outward_of, side};
use crate::rules::{Action, Fight, Fighter, Move, SEATS, Shot};

const HIT: Color = Color::from_hex(0xff3355);
const HURT: Color = Color::from_hex(0x3fe08a);
const RECOVERY: Color = Color::from_hex(0x4a9dff);

pub fn draw_boxes(world: &World<Fight>) {
    let roster = world.assets();
    let draw = |rect: Rect, color: Color| {
        fill(rect.area(), color.with_alpha(0.18));
        outline(rect.area(), 1.0, color);
    };
    let kinds = [
        (BoxKind::Push, CREAM),
        (BoxKind::Hurt, HURT),
        (BoxKind::Hit, HIT),
        (BoxKind::Throw, AMBER),
    ];
    for (kind, color) in kinds {
        (fighters(world).flat_map(|(_, it)| it.boxes(kind, roster))).for_each(|it| draw(it, color));
    }
    (world.all::<Shot>()).for_each(|(_, shot)| draw(shot.hit_box(roster), HIT));
}

/// One side's latest move, and the advantage that it gave.
#[derive(Clone, Copy)]
struct Note {
    attack: Handle<Move>,
    advantage: Option<i32>,
}

#[derive(Default)]
pub struct Coach {
    notes: [Option<Note>; 2],
    inputs: [InputHistory; 2],
}

impl Coach {
    pub fn draw(&mut self, frame: &Frame<'_, Fight>) {
        let [Some((_, left)), Some((_, right))] =
            SEATS.map(|seat| frame.world.of_seat::<Fighter>(seat))
        else {
            return;
        };
        if frame.world.settings().training {
            for (fighter, rival) in [(left, right), (right, left)] {
                self.watch(fighter, rival, frame.world);
                self.draw_note(fighter, frame.world);
                let inputs = &mut self.inputs[side(fighter.seat)];
                inputs.read(frame.world.input(fighter.seat), frame.world.tick());
                input_log::draw(inputs, [16.0, WIDTH - 140.0][side(fighter.seat)]);
            }
        } else {
            let dots = ".".repeat(frame.time as usize % 4);
            let waiting = text("WAITING FOR A RIVAL", 30.0).width();
            text(format!("WAITING FOR A RIVAL{dots}"), 30.0)
                .color(AMBER)
                .outlined()
                .draw(point(CENTER.x - waiting / 2.0, 640.0));
            text("Send them the link, and warm up on the dummy", 18.0)
                .color(CREAM)
                .centered()
                .outlined()
                .draw(point(CENTER.x, 674.0));
        }
    }

    fn watch(&mut self, fighter: &Fighter, rival: &Fighter, world: &World<Fight>) {
        let Action::Attack(attack) = fighter.action else {
            return;
        };
        let busy = |fighter: &Fighter| {
            fighter
                .busy_for(fighter.data(world.assets()))
                .map(i32::from)
        };
        let note = &mut self.notes[side(fighter.seat)];
        let earlier = note
            .filter(|note| note.attack == attack && fighter.frame > 2)
            .and_then(|note| note.advantage);
        let has_connected = matches!(rival.action, Action::Stunned { .. })
            && rival.hit_stop.is_on()
            && !fighter.is_airborne();
        let now = busy(rival)
            .zip(busy(fighter))
            .filter(|_| has_connected)
            .map(|(theirs, mine)| theirs - mine);
        *note = Some(Note {
            attack,
            advantage: now.or(earlier),
        });
    }

    fn draw_note(&self, fighter: &Fighter, world: &World<Fight>) {
        let Some(note) = self.notes[side(fighter.seat)] else {
            return;
        };
        let attack = &fighter.data(world.assets()).moves[note.attack];
        let panel = Area::new(
            CENTER.x + outward_of(fighter.seat) * 250.0 - 190.0,
            118.0,
            380.0,
            114.0,
        );
        let at = |x, y| panel.point() + point(x, y);
        rounded(panel, 8.0, INK.with_alpha(0.75));
        text(format!("{}  {}", attack.name, attack.command), 20.0)
            .color(AMBER)
            .draw(at(14.0, 20.0));
        if let Some(advantage) = note.advantage {
            let color = if advantage < 0 { HIT } else { HURT };
            text(format!("now {advantage:+}"), 20.0)
                .color(color)
                .right()
                .draw(at(366.0, 20.0));
        }
        let Move { frames, damage, .. } = attack;
        let (startup, active, recovery) =
            (frames.startup(), frames.active().len(), frames.recovery());
        let figures =
            format!("start-up {startup}   active {active}   recovery {recovery}   damage {damage}");
        text(figures, 15.0).color(CREAM).draw(at(14.0, 47.0));
        text(advantages(attack), 15.0)
            .color(CREAM)
            .draw(at(14.0, 69.0));

        let width = (352.0 / f32::from(frames.total)).min(12.0);
        for frame in 1..=frames.total {
            let color = match frames.phase(frame) {
                _ if fighter.action == Action::Attack(note.attack) && frame == fighter.frame => {
                    WHITE
                }
                Phase::Startup => HURT,
                Phase::Active => HIT,
                Phase::Recovery => RECOVERY,
            };
            let corner = at(14.0 + f32::from(frame - 1) * width, 86.0);
            fill(Area::new(corner.x, corner.y, width * 0.8, 16.0), color);
        }
    }
}

fn advantages(attack: &Move) -> String {
    let after = |stun| format!("{:+}", attack.advantage(stun));
    let on_hit = attack
        .launch
        .map_or_else(|| after(attack.hit_stun), |_| "knocks down".into());
    match attack.is_throw() {
        true => format!("on hit {on_hit}   cannot be blocked"),
        false => format!("on hit {on_hit}   on block {}", after(attack.block_stun)),
    }
}
