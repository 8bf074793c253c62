//! The view: a forest from above, commanded with the mouse.

mod figures;
mod hud;
mod land;
mod orders;
mod scroll;

use instep::view::*;

use self::orders::Orders;
use self::scroll::Scroll;
use crate::rules::{
    Command, Cue, Fort, Forts, Keeper, Referee, Relic, Round, SEATS, Soldier, Terrain,
};

const GOLD: Color = Color::from_hex(0xffd24a);
const SHADOW: Color = Color::new(0.05, 0.14, 0.08, 0.3);
const ARROW_SECONDS: f32 = 0.25;

const BLOW: Sound = Sound::square(1900.0, 0.06).sweep_to(1300.0).volume(0.15);
const ARROW: Sound = Sound::noise(6000.0, 0.14).sweep_to(1500.0).volume(0.2);
const FALLEN: Sound = Sound::saw(200.0, 0.3).sweep_to(70.0).volume(0.3);
const LIFTED: Sound = Sound::triangle(660.0, 0.18).sweep_to(990.0).volume(0.5);
const ENSHRINED: Sound = Sound::triangle(523.0, 0.5).volume(0.4);
const RAZED: Sound = Sound::noise(500.0, 1.4).sweep_to(50.0);
const HORN: Sound = Sound::saw(196.0, 1.0).attack(0.15).volume(0.25);

struct Arrow {
    from: Point,
    to: Point,
    time: f32,
}

/// Shows a match of [`Forts`].
#[derive(Default)]
pub struct FortsView {
    scroll: Scroll,
    orders: Orders,
    arrows: Vec<Arrow>,
    dust: Particles,
}

impl View for FortsView {
    type Game = Forts;

    const TITLE: &'static str = "Forts";
    const ABOUT: &'static str =
        "Lead ten soldiers through a forest, and carry most of the relics home.";
    const HELP: &'static str = "\
Drag or click: select soldiers (Shift adds)
Click the ground, a relic or an enemy: give an order
Arrows, middle button, minimap: scroll; wheel: zoom
Gather, Charge and Retreat command the whole army
Hold Follow to watch the army; with a direction, to march it";
    const BUTTONS: &'static [(Button, &'static str)] = &[
        (Button::A, "Gather"),
        (Button::B, "Charge"),
        (Button::C, "Retreat"),
        (Button::D, "Follow"),
    ];
    const JUMP: f32 = 1.5;

    fn new(_: &World<Forts>) -> Self {
        Self::default()
    }

    fn draw(&mut self, frame: &Frame<Forts>) {
        let Some((_, terrain)) = frame.world.single::<Terrain>() else {
            return;
        };
        let camera = self.scroll.update(frame);
        self.orders.update(frame, camera);
        camera.draw(|| {
            land::draw_ground(camera.visible());
            self.orders.draw_marks(frame);
            draw_standing(frame, terrain, camera.visible());
            self.draw_arrows(frame.time);
            self.dust.draw(frame.dt);
        });
        self.orders.draw_box(camera);
        hud::draw(frame, terrain, camera.visible());
    }

    fn result(&self, frame: &Frame<'_, Forts>) -> Option<String> {
        match frame.confirmed.single::<Referee>()?.1.round {
            Round::Won(Some(seat)) => Some(format!("{} wins the round", frame.name(seat))),
            Round::Won(None) => Some("The round is a draw".into()),
            _ => None,
        }
    }

    fn cue(&mut self, cue: Cue, _: CueId, frame: &Frame<Forts>) {
        let chest = |at: Vec2| at.point() + point(0.0, 0.45);
        let (at, sound, burst) = match cue {
            Cue::Blow { at } => (
                at,
                BLOW,
                Burst::new(chest(at), 0.7, WHITE).count(6).seconds(0.25),
            ),
            Cue::Arrow { from, to } => {
                self.arrows.push(Arrow {
                    from: chest(from),
                    to: chest(to),
                    time: frame.time,
                });
                (from, ARROW, Burst::new(chest(from), 0.3, WHITE).count(2))
            }
            Cue::Fallen { at, seat } => (
                at,
                FALLEN,
                Burst::new(chest(at), 1.2, seat_color(seat))
                    .size(0.1)
                    .seconds(0.8),
            ),
            Cue::Lifted { at, .. } => (at, LIFTED, Burst::new(chest(at), 1.2, GOLD)),
            Cue::Enshrined { at, seat } => {
                let third = if frame.seats.contains(&seat) {
                    1.26
                } else {
                    0.84
                };
                frame.play(ENSHRINED);
                frame.play(ENSHRINED.pitch(third).after(0.12));
                return self.dust.add(
                    Burst::new(chest(at), 2.5, GOLD)
                        .count(40)
                        .size(0.09)
                        .seconds(1.2),
                );
            }
            Cue::Razed { at, .. } => {
                frame.play(RAZED);
                return self.dust.add(
                    Burst::new(chest(at), 5.0, LIGHTGRAY)
                        .count(120)
                        .size(0.3)
                        .seconds(2.0),
                );
            }
            Cue::Horn => {
                return [HORN, HORN.pitch(1.5).after(0.3)]
                    .into_iter()
                    .for_each(|note| frame.play(note));
            }
        };
        frame.play_from(sound, at.point() - self.scroll.centre(), 28.0);
        self.dust.add(burst);
    }

    fn input(&mut self, pad: Pad, _: Seat, _: &World<Forts>) -> Command {
        if pad.down(Button::D) {
            self.scroll.follow_army();
            return Command::from_pad(pad);
        }
        self.scroll.steer(pad.stick().point());
        Command::from_pad(pad.with_stick(0, 0))
    }
}

impl FortsView {
    fn draw_arrows(&mut self, now: f32) {
        self.arrows.retain(|arrow| now - arrow.time < ARROW_SECONDS);
        for Arrow { from, to, time } in &self.arrows {
            let place = |share: f32| from.lerp(*to, share) + Point::Y * share * (1.0 - share) * 2.4;
            let share = (now - time) / ARROW_SECONDS;
            line(
                place(share - 0.14),
                place(share),
                0.06,
                Color::from_hex(0xfff3d6),
            );
            circle(place(share), 0.07, DARKGRAY);
        }
    }
}

/// What stands on the ground, and so hides what is north of it.
enum Standing<'a> {
    Tree,
    Fort(Seat),
    Soldier(Id<Soldier>, &'a Soldier),
    Relic(Keeper),
}

fn draw_standing(frame: &Frame<Forts>, terrain: &Terrain, visible: Area) {
    let trees = terrain
        .trees()
        .map(|tile| (tile.centre().point(), Standing::Tree));
    let forts = (0..SEATS)
        .map(Seat::new)
        .map(|seat| (Terrain::fort_site(seat).point(), Standing::Fort(seat)));
    let soldiers = frame
        .world
        .all()
        .map(|(id, soldier)| (frame.at(id), Standing::Soldier(id, soldier)));
    let relics = frame
        .world
        .all::<Relic>()
        .map(|(id, relic)| match relic.keeper {
            Keeper::Soldier(bearer) if frame.world.get(bearer).is_some() => {
                (frame.at(bearer), Standing::Relic(relic.keeper))
            }
            _ => (frame.at(id), Standing::Relic(relic.keeper)),
        });
    let margin = Area::new(
        visible.x - 3.0,
        visible.y - 5.0,
        visible.w + 6.0,
        visible.h + 8.0,
    );
    let mut things: Vec<_> = trees
        .chain(forts)
        .chain(soldiers)
        .chain(relics)
        .filter(|(at, _)| margin.contains(*at))
        .collect();
    things.sort_by(|a, b| b.0.y.total_cmp(&a.0.y));
    for (at, thing) in things {
        match thing {
            Standing::Tree => land::draw_tree(at, frame.time),
            Standing::Fort(seat) => land::draw_fort(
                at,
                frame.world.of_seat::<Fort>(seat).map(|(_, fort)| fort),
                frame.time,
            ),
            Standing::Soldier(id, soldier) => figures::draw_soldier(frame, id, soldier),
            Standing::Relic(keeper) => figures::draw_relic(at, keeper, frame.time),
        }
    }
}

/// A circle on the ground, seen from above and aside.
fn flat_circle(at: Point, radius: f32, color: Color) {
    oval(at, point(radius, radius * 0.55), color);
}

fn health_bar(middle: Point, width: f32, share: f32, color: Color) {
    let bar = Area::new(middle.x - width / 2.0, middle.y, width, 0.1 + width * 0.03);
    fill(
        Area::new(bar.x - 0.03, bar.y - 0.03, bar.w + 0.06, bar.h + 0.06),
        BLACK.with_alpha(0.65),
    );
    fill(
        Area {
            w: width * share,
            ..bar
        },
        color,
    );
}
