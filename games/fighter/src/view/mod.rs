//! Everything seen and heard, all made in code.
//!
//! | Module | Holds |
//! |---|---|
//! | `pose`, `skeleton` | from a fighter's state and frame data to joints |
//! | `figure`, `looks`, `ink` | from joints to a drawn character |
//! | `scenery` | the terrace and the mountains |
//! | `effects`, `sounds` | what cues turn into |
//! | `bars`, `menus`, `training`, `input_log` | what is drawn over the fight |
//! | `knockout` | the last blow again, slowed |
//! | `screens` | the title, options and rooms, around the fights |

mod bars;
mod effects;
mod figure;
mod ink;
mod input_log;
mod knockout;
mod looks;
mod menus;
mod pose;
mod scenery;
mod screens;
mod skeleton;
mod sounds;
mod training;

use instep::view::*;

use self::bars::Bars;
use self::effects::Effects;
use self::figure::Figure;
use self::knockout::Knockout;
use self::menus::Announcer;
use self::training::Coach;
use crate::rules::{Cue, Fight, Fighter, SEATS, Stage, WALL, home_of};

/// The fighter's view.
pub struct FightView {
    figures: [Figure; 2],
    focus: Point,
    height: f32,
    /// How far the scenery is darkened, from 0 to 1.
    gloom: f32,
    drawn_tick: Tick,
    effects: Effects,
    bars: Bars,
    announcer: Announcer,
    knockout: Knockout,
    coach: Coach,
}

impl View for FightView {
    type Game = Fight;

    const TITLE: &'static str = "Fighter";
    const ABOUT: &'static str = "A duel with frame data, cancels, throws and supers.";
    const HELP: &'static str = "\
Hold back to block: crouching for lows, standing for overheads
Tap twice to dash
Forward + Heavy: overhead
Throw also breaks a throw
Down, down-forward, forward + Light or Heavy: shot
The same with Special, on a full meter: super";
    const BUTTONS: &'static [(Button, &'static str)] = &[
        (Button::A, "Light"),
        (Button::B, "Heavy"),
        (Button::C, "Throw"),
        (Button::D, "Special"),
        (Button::Select, "Fighters"),
    ];
    const TRAINING: &'static [&'static str] = &["training=true"];
    const JUMP: f32 = 60.0;
    const REPLAY_SECONDS: u32 = 4;

    fn new(world: &World<Fight>) -> Self {
        let (focus, height) = framing(world);
        Self {
            figures: Default::default(),
            focus,
            height,
            gloom: 0.0,
            drawn_tick: world.tick(),
            effects: Effects::default(),
            bars: Bars::default(),
            announcer: Announcer::default(),
            knockout: Knockout::default(),
            coach: Coach::default(),
        }
    }

    fn draw(&mut self, frame: &Frame<'_, Fight>) {
        let replayed = knockout::replayed(frame);
        let shown = replayed.as_ref().unwrap_or(frame);
        let camera = self.follow(shown);
        camera.draw(|| self.draw_world(camera, shown));
        replayed.inspect(|_| knockout::draw_label());
        match Stage::of(frame.world) {
            Stage::Select => menus::draw_select(frame),
            stage => {
                self.bars.draw(frame);
                if stage == Stage::Practice {
                    self.coach.draw(frame);
                }
            }
        }
        menus::draw_result(frame);
        self.announcer.draw(frame.dt);
    }

    fn result(&self, frame: &Frame<'_, Fight>) -> Option<String> {
        let Stage::Result(winner) = Stage::of(frame.confirmed) else {
            return None;
        };
        Some(format!("{} takes the match", frame.name(winner)))
    }

    fn cue(&mut self, cue: Cue, id: CueId, frame: &Frame<'_, Fight>) {
        self.effects.add(cue, id);
        sounds::of_action(cue)
            .iter()
            .for_each(|&sound| frame.play(sound));
    }

    fn cue_confirmed(&mut self, cue: Cue, _: CueId, frame: &Frame<'_, Fight>) {
        self.announcer.hear(cue, frame.confirmed);
        self.knockout.hear(cue, frame);
        sounds::of_announcement(cue)
            .iter()
            .for_each(|&sound| frame.play(sound));
    }

    fn cue_replayed(&mut self, cue: Cue, id: CueId, frame: &Frame<'_, Fight>) {
        self.cue(cue, id, frame);
    }

    fn cue_cancelled(&mut self, id: CueId) {
        self.effects.cancel(id);
    }
}

impl FightView {
    fn follow(&mut self, frame: &Frame<'_, Fight>) -> Camera {
        let (focus, height) = framing(frame.world);
        let share = approach(8.0, frame.dt);
        self.focus = self.focus.lerp(focus, share);
        self.height += (height - self.height) * share;
        Camera::new(self.focus + self.effects.shake(frame.dt), self.height)
    }

    fn draw_world(&mut self, camera: Camera, frame: &Frame<'_, Fight>) {
        let roster = frame.world.assets();
        let is_flashing = fighters(frame.world).any(|(_, fighter)| fighter.is_flashing(roster));
        let gloom = match Stage::of(frame.world) {
            _ if is_flashing => 0.8,
            Stage::Select => 0.2,
            _ => 0.0,
        };
        self.gloom += (gloom - self.gloom) * approach(12.0, frame.dt);
        scenery::draw(camera.visible(), frame.time);
        if self.gloom > 0.01 {
            fill(camera.visible(), ink::INK.with_alpha(self.gloom));
        }

        for (id, fighter) in fighters(frame.world) {
            let figure = &mut self.figures[side(fighter.seat)];
            figure.animate(id, fighter, frame);
            figure.draw_shadow();
            effects::draw_aura(id, fighter, frame);
        }
        // Whoever attacks is in front.
        for attacking in [false, true] {
            for (_, fighter) in fighters(frame.world) {
                if fighter.attack(roster).is_some() == attacking {
                    self.figures[side(fighter.seat)].draw(fighter, frame);
                }
            }
        }
        effects::draw_shots(frame);
        // Sparks also burn down as a paused game is stepped.
        let stepped = frame.world.tick().since(self.drawn_tick) as f32 / Fight::TICK_RATE as f32;
        self.effects
            .draw(if frame.dt > 0.0 { frame.dt } else { stepped });
        self.drawn_tick = frame.world.tick();
        scenery::draw_petals(camera.visible(), frame.time);
        if frame.boxes && Stage::of(frame.world) != Stage::Select {
            training::draw_boxes(frame.world);
        }
    }
}

/// Where the camera wants to look, and how much height it wants to show.
fn framing(world: &World<Fight>) -> (Point, f32) {
    const MARGIN: f32 = 130.0;
    let place = |seat| {
        world
            .of_seat::<Fighter>(seat)
            .map_or(Point::ZERO, |(_, it)| it.position.point())
    };
    let [a, b] = SEATS.map(place);
    let reach = WALL.to_f32() + MARGIN;
    let across = (a.x - b.x).abs() + 330.0;
    let upward = (a.y.max(b.y) + 190.0) / 0.78 * WIDTH / HEIGHT;
    let width = across.max(upward).clamp(600.0, 2.0 * reach);
    let (height, slack) = (width * HEIGHT / WIDTH, reach - width / 2.0);
    (
        point(a.x.midpoint(b.x).clamp(-slack, slack), height * 0.36),
        height,
    )
}

/// The fighters in order of seat.
fn fighters(world: &World<Fight>) -> impl Iterator<Item = (Id<Fighter>, &Fighter)> {
    SEATS.into_iter().filter_map(|seat| world.of_seat(seat))
}

/// A seat's index in what the view keeps for each side.
fn side(seat: Seat) -> usize {
    usize::from(seat != SEATS[0])
}

/// −1 or 1: the way from the middle of the screen to the half that belongs to `seat`.
fn outward_of(seat: Seat) -> f32 {
    home_of(seat).sign() as f32
}

/// Whether `seat` is played by the only player at this screen.
fn is_you(seat: Seat, frame: &Frame<'_, Fight>) -> bool {
    frame.playing && frame.seats == [seat]
}

/// The share of the way to its goal that something covers in `dt`. While time stands still it is
/// all of it, so that a single step in training shows just what that tick holds.
fn approach(rate: f32, dt: f32) -> f32 {
    if dt > 0.0 {
        1.0 - (-rate * dt).exp()
    } else {
        1.0
    }
}

/// A number from 0 to 1 that looks random and is always the same for `index`.
fn scatter(index: i32, salt: u32) -> f32 {
    Chance::new(u64::from(index as u32) << 32 | u64::from(salt)).below(4096) as f32 / 4096.0
}
