//! The minimap, the standings and the result.

use instep::view::macroquad::shapes::draw_poly;
use instep::view::*;

use super::GOLD;
use super::figures::draw_chalice;
use super::land::{GRASS, PINE};
use crate::rules::{ARMY, Fort, Forts, Referee, Relic, Round, Soldier, Terrain};

pub(super) const MINIMAP: Area = Area::new(WIDTH - 212.0, HEIGHT - 212.0, 192.0, 192.0);
const PANEL: Color = Color::new(0.1, 0.08, 0.06, 0.8);

pub(super) fn minimap_camera() -> Camera {
    let size = Terrain::SIZE as f32;
    Camera::new(Point::splat(size / 2.0), size).within(MINIMAP)
}

pub(super) fn draw(frame: &Frame<Forts>, terrain: &Terrain, visible: Area) {
    rounded(
        Area::new(
            MINIMAP.x - 6.0,
            MINIMAP.y - 6.0,
            MINIMAP.w + 12.0,
            MINIMAP.h + 12.0,
        ),
        8.0,
        PANEL,
    );
    fill(MINIMAP, mix_colors(GRASS, BLACK, 0.25));
    minimap_camera().draw(|| draw_minimap(frame.world, terrain, visible));
    let Some((_, referee)) = frame.confirmed.single::<Referee>() else {
        return;
    };
    draw_standings(frame, referee);
    if let Round::Won(winner) = referee.round {
        let words = winner.map_or("A draw".into(), |seat| format!("{} wins", frame.name(seat)));
        fill(Area::new(0.0, 200.0, WIDTH, 130.0), PANEL);
        text(words, 64.0)
            .centered()
            .color(winner.map_or(WHITE, seat_color))
            .draw(point(CENTER.x, 265.0));
    }
}

fn draw_minimap(world: &World<Forts>, terrain: &Terrain, visible: Area) {
    let square = |at: Vec2, size: i32, color| {
        fill(
            Rect::centered(at, Vec2::from_ints(size, size)).area(),
            color,
        )
    };
    terrain
        .trees()
        .for_each(|tile| square(tile.centre(), 1, mix_colors(PINE, BLACK, 0.3)));
    for (_, fort) in world.all::<Fort>() {
        square(fort.at(), 5, BLACK);
        square(
            fort.at(),
            4,
            if fort.stands() {
                seat_color(fort.seat)
            } else {
                GRAY
            },
        );
    }
    for (_, soldier) in world.all::<Soldier>() {
        circle(soldier.at.point(), 0.8, seat_color(soldier.seat));
    }
    for (_, relic) in world.all::<Relic>() {
        let at = relic.at.point();
        [(1.5, BLACK), (1.1, GOLD)]
            .into_iter()
            .for_each(|(size, color)| draw_poly(at.x, at.y, 4, size, 0.0, color));
    }
    outline(visible, 0.4, WHITE);
}

fn draw_standings(frame: &Frame<Forts>, referee: &Referee) {
    let world = frame.confirmed;
    rounded(
        Area::new(
            16.0,
            16.0,
            240.0,
            46.0 + 42.0 * world.seats().count() as f32,
        ),
        10.0,
        PANEL,
    );
    let seconds = referee.clock.remaining().div_ceil(Forts::TICK_RATE);
    let clock = format!("{}:{:02}", seconds / 60, seconds % 60);
    let (label, clock) = match referee.round {
        Round::Practice => ("PRACTICE UNTIL A RIVAL JOINS", String::new()),
        Round::Fought => ("MOST RELICS WINS", clock),
        Round::Won(_) => ("NEXT ROUND", clock),
    };
    text(label, 13.0)
        .color(WHITE.with_alpha(0.6))
        .draw(point(30.0, 37.0));
    text(clock, 18.0).right().draw(point(242.0, 37.0));
    for (row, seat) in world.seats().enumerate() {
        let (y, color) = (68.0 + 42.0 * row as f32, seat_color(seat));
        if frame.seats.contains(&seat) {
            rounded(
                Area::new(22.0, y - 14.0, 228.0, 40.0),
                7.0,
                WHITE.with_alpha(0.12),
            );
        }
        text(frame.name(seat), 16.0)
            .color(color)
            .draw(point(30.0, y));
        let living = Soldier::army(seat, world).count();
        for rank in 0..ARMY {
            circle(
                point(34.0 + 11.0 * rank as f32, y + 17.0),
                3.5,
                color.with_alpha(if rank < living { 1.0 } else { 0.2 }),
            );
        }
        draw_chalice(point(205.0, y + 17.0), -28.0, GOLD);
        text(Relic::held_by(seat, world).to_string(), 24.0)
            .right()
            .draw(point(242.0, y + 6.0));
    }
}
