//! Selecting soldiers and giving them orders. An order takes effect only after the local lag, so it
//! is acknowledged here, on the frame that it is given.

use std::collections::BTreeSet;

use instep::view::macroquad::shapes::draw_ellipse_lines;
use instep::view::*;

use super::{GOLD, hud};
use crate::rules::{Aim, Badge, Command, Fort, Forts, Keeper, Relic, Soldier, Tile, nearest};

/// A press that moves less than this on the screen is a click.
const CLICK: f32 = 8.0;
const PICK: Fx = fx!(0.9);
const RECEIPT_SECONDS: f32 = 0.7;
const SELECTED: Sound = Sound::triangle(520.0, 0.06).volume(0.4);
const ORDERED: Sound = Sound::triangle(390.0, 0.12).sweep_to(590.0).volume(0.5);

/// The sign that an order was given.
struct Receipt {
    soldiers: Vec<Badge>,
    at: Point,
    color: Color,
    time: f32,
}

#[derive(Default)]
pub(super) struct Orders {
    selected: BTreeSet<Badge>,
    /// Where on the map the left button went down.
    anchor: Option<Point>,
    receipt: Option<Receipt>,
}

impl Orders {
    pub fn update(&mut self, frame: &Frame<Forts>, camera: Camera) {
        let Some(seat) = frame.seat().filter(|_| frame.playing) else {
            return;
        };
        self.selected
            .retain(|&badge| Soldier::wearing(badge, frame.world).is_some());
        let on_minimap = hud::MINIMAP.contains(mouse());
        let pointer = camera.to_world(mouse());
        if is_mouse_button_pressed(MouseButton::Right) {
            self.give(
                frame,
                seat,
                if on_minimap {
                    hud::minimap_camera().to_world(mouse())
                } else {
                    pointer
                },
            );
        }
        if is_mouse_button_pressed(MouseButton::Left) && !on_minimap {
            self.anchor = Some(pointer);
        }
        let Some(anchor) = self
            .anchor
            .take_if(|_| !is_mouse_button_down(MouseButton::Left))
        else {
            return;
        };
        let army = Soldier::army(seat, frame.world);
        if anchor.distance(pointer) * camera.scale() > CLICK {
            let area = Rect::new(on_map(anchor), on_map(pointer)).grown(fx!(0.4));
            self.select(
                frame,
                army.filter(|(_, soldier)| area.contains(soldier.at))
                    .map(|(_, soldier)| soldier.badge),
            );
        } else if let Some((_, soldier)) = picked(pointer, army) {
            self.select(frame, [soldier.badge]);
        } else {
            self.give(frame, seat, pointer);
        }
    }

    fn select(&mut self, frame: &Frame<Forts>, badges: impl IntoIterator<Item = Badge>) {
        if !is_key_down(KeyCode::LeftShift) && !is_key_down(KeyCode::RightShift) {
            self.selected.clear();
        }
        self.selected.extend(badges);
        if !self.selected.is_empty() {
            frame.play(SELECTED);
        }
    }

    fn give(&mut self, frame: &Frame<Forts>, seat: Seat, pointer: Point) {
        if self.selected.is_empty() {
            return;
        }
        let (aim, at) = aim_at(pointer, seat, frame.world);
        let soldiers: Vec<_> = self.selected.iter().copied().collect();
        let color = match aim {
            Aim::Go(_) => WHITE,
            Aim::Fetch(_) => GOLD,
            Aim::Attack(_) | Aim::Raze(_) => Color::from_hex(0xff4030),
        };
        self.receipt = Some(Receipt {
            soldiers: soldiers.clone(),
            at: at.point(),
            color,
            time: frame.time,
        });
        frame.play(ORDERED);
        frame.act(seat, Command::Order { soldiers, aim });
    }

    /// Draws rings under the selected soldiers, and the receipt of the last order.
    pub fn draw_marks(&self, frame: &Frame<Forts>) {
        let place =
            |badge: &Badge| Soldier::wearing(*badge, frame.world).map(|(id, _)| frame.at(id));
        for at in self.selected.iter().filter_map(place) {
            draw_ellipse_lines(at.x, at.y, 0.46, 0.28, 0.0, 0.07, WHITE);
        }
        let Some(Receipt {
            soldiers,
            at,
            color,
            time,
        }) = &self.receipt
        else {
            return;
        };
        let left = 1.0 - (frame.time - time) / RECEIPT_SECONDS;
        if left > 0.0 {
            soldiers
                .iter()
                .filter_map(place)
                .for_each(|from| line(from, *at, 0.05, color.with_alpha(left * 0.45)));
            ring(
                *at,
                0.3 + left * left * 0.8,
                0.12,
                color.with_alpha(left.sqrt()),
            );
            circle(*at, 0.14, color.with_alpha(left.sqrt()));
        }
    }

    pub fn draw_box(&self, camera: Camera) {
        if let Some(anchor) = self.anchor.map(|anchor| camera.to_screen(anchor)) {
            let (corner, size) = (anchor.min(mouse()), (anchor - mouse()).abs());
            let area = Area::new(corner.x, corner.y, size.x, size.y);
            fill(area, WHITE.with_alpha(0.12));
            outline(area, 1.5, WHITE);
        }
    }
}

/// Floats may shape an order: only the order itself reaches the rules.
fn on_map(at: Point) -> Vec2 {
    Vec2::from_ints((at.x * 64.0) as i32, (at.y * 64.0) as i32) / 64
}

/// The one of `things` that is under the pointer, allowing for their being drawn upright.
fn picked<'a, E: Entity<Forts>>(
    pointer: Point,
    things: impl Iterator<Item = (Id<E>, &'a E)>,
) -> Option<(Id<E>, &'a E)> {
    let foot = on_map(pointer - point(0.0, 0.4));
    nearest(foot, things)
        .filter(|(_, thing)| thing.position().is_some_and(|at| at.is_within(foot, PICK)))
}

/// What a click at `pointer` asks for, and where that is.
fn aim_at(pointer: Point, seat: Seat, world: &World<Forts>) -> (Aim, Vec2) {
    let besieged = |fort: &&Fort| {
        fort.seat != seat
            && fort.stands()
            && fort
                .at()
                .is_within(on_map(pointer - Point::Y * 0.5), Fort::RADIUS)
    };
    if let Some((_, foe)) = picked(
        pointer,
        world
            .all::<Soldier>()
            .filter(|(_, soldier)| soldier.seat != seat),
    ) {
        (Aim::Attack(foe.badge), foe.at)
    } else if let Some((id, relic)) = picked(
        pointer,
        world
            .all::<Relic>()
            .filter(|(_, relic)| relic.keeper != Keeper::Fort(seat)),
    ) {
        (Aim::Fetch(id), relic.at)
    } else if let Some(fort) = world.all::<Fort>().map(|(_, fort)| fort).find(besieged) {
        (Aim::Raze(fort.seat), fort.at())
    } else {
        let tile = Tile::at(on_map(pointer));
        (Aim::Go(tile), tile.centre())
    }
}
