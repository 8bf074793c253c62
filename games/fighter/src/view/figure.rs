//! One fighter on screen: its eased pose, its ribbons, its shadow and the trail of its blows.

use instep::view::*;

use super::approach;
use super::ink::{Brush, INK, taper};
use super::looks::{Look, Palette};
use super::pose::{self, LEAD, Pose, REAR, Weapon};
use super::skeleton::Skeleton;
use crate::rules::{Character, Fight, Fighter, Move, Rank, Stage, Style};

const LINKS: usize = 9;

#[derive(Default)]
pub struct Figure {
    pose: Option<Pose>,
    place: Point,
    health: u16,
    /// How white it is from a hit, from 0 to 1.
    flash: f32,
    skeleton: Skeleton,
    ribbons: [[Point; LINKS]; 2],
}

impl Figure {
    pub fn animate(&mut self, id: Id<Fighter>, fighter: &Fighter, frame: &Frame<'_, Fight>) {
        let (look, roster) = (Look::of(fighter.character), frame.world.assets());
        let time = frame.time + f32::from(fighter.seat.get()) * 0.4;
        let goal = match Stage::of(frame.world) {
            Stage::Select => Pose::of_select(fighter, time),
            _ => Pose::of(fighter, roster, look.build.scale, time),
        };
        // Easing hides the seams between poses, but a blow must be where its boxes are.
        let is_exact = fighter.hit_stop.is_on()
            || (fighter.attack(roster))
                .is_some_and(|it| it.frames.active().contains(&fighter.frame));
        let share = if is_exact {
            1.0
        } else {
            approach(32.0, frame.dt)
        };
        let pose = self.pose.map_or(goal, |pose| pose.toward(goal, share));
        self.pose = Some(pose);

        let is_hit = fighter.is_reeling() && fighter.health < self.health;
        self.flash = if is_hit {
            0.85
        } else {
            self.flash * (1.0 - approach(45.0, frame.dt))
        };
        self.health = fighter.health;

        self.place = frame.at(id);
        if fighter.hit_stop.is_on() && fighter.frame == 1 && fighter.attack(roster).is_none() {
            self.place.x += if fighter.hit_stop.ticks().is_multiple_of(2) {
                2.5
            } else {
                -2.5
            };
        }
        let facing = fighter.facing.sign() as f32;
        self.skeleton = Skeleton::new(pose, look.build, self.place, facing);
        let anchors = (look.ribbons)(&self.skeleton, &look.first_palette());
        for (ribbon, (anchor, width, _)) in self.ribbons.iter_mut().zip(anchors) {
            flutter(ribbon, anchor, width, facing, time, frame.dt);
        }
    }

    pub fn draw_shadow(&self) {
        let nearness = 1.0 / (1.0 + self.place.y / 160.0);
        for size in [1.0, 0.75] {
            oval(
                point(self.place.x, -1.0),
                point(66.0, 9.0) * size * nearness,
                INK.with_alpha(0.3 * nearness),
            );
        }
    }

    pub fn draw(&self, fighter: &Fighter, frame: &Frame<'_, Fight>) {
        let (look, palette) = (
            Look::of(fighter.character),
            Palette::of(fighter, frame.world),
        );
        let attack = fighter.attack(frame.world.assets());
        if let Some(attack) = attack {
            self.draw_trail(fighter, attack, palette.energy);
        }
        let mut brush = Brush::new(look.build.scale, WHITE.with_alpha(self.flash));
        for (ribbon, (_, width, color)) in self
            .ribbons
            .iter()
            .zip((look.ribbons)(&self.skeleton, &palette))
        {
            let radius =
                |link: usize| width * (1.0 - (link as f32 / (LINKS - 1) as f32).powi(3) * 0.9);
            for link in 1..LINKS {
                brush.flesh(
                    ribbon[link - 1],
                    ribbon[link],
                    [radius(link - 1), radius(link)],
                    color,
                );
            }
            brush.ink();
        }
        look.draw(&mut brush, &self.skeleton, &palette);
        if let Some(attack) =
            attack.filter(|attack| attack.shot.is_some() && fighter.frame < attack.frames.startup())
        {
            let charge = f32::from(fighter.frame) / f32::from(attack.frames.startup());
            let hands = self.skeleton.arms[REAR].end.at(6.0, 0.0);
            glow(hands, 20.0 + 30.0 * charge, palette.energy);
            circle(hands, 10.0 * charge, WHITE);
        }
    }

    /// A crescent behind a swing, or streaks behind a thrust.
    fn draw_trail(&self, fighter: &Fighter, attack: &Move, energy: Color) {
        const FADE_FRAMES: f32 = 5.0;
        let active = attack.frames.active();
        let strength = 1.0 - f32::from(fighter.frame.saturating_sub(active.end - 1)) / FADE_FRAMES;
        if fighter.frame < active.start
            || strength <= 0.0
            || matches!(attack.style, Style::Cast | Style::Grab)
        {
            return;
        }
        let swing = pose::swing_of(attack, fighter.frame);
        let (facing, body) = (fighter.facing.sign() as f32, &self.skeleton);
        let (root, tip) = match swing.weapon {
            Weapon::Hand(hand) => (body.arms[hand].root, body.arms[hand].end.at(10.0, 0.0)),
            Weapon::BothHands => (body.arms[LEAD].root, body.arms[LEAD].end.at(12.0, 0.0)),
            Weapon::Foot(foot) => (body.legs[foot].root, body.legs[foot].end.at(16.0, 0.0)),
            Weapon::Shoulder => (
                body.head.origin - point(facing * 150.0, 30.0),
                body.head.at(30.0, -30.0),
            ),
        };
        if attack.rank >= Rank::Special {
            glow(tip, 70.0, energy.with_alpha(0.7 * strength));
        }
        if swing.arc == 0.0 {
            let spacing = if attack.rank == Rank::Light {
                7.0
            } else {
                13.0
            };
            draw_streaks(root, tip, spacing, energy.with_alpha(0.6 * strength));
        } else {
            draw_crescent(
                root,
                tip,
                swing.arc * facing,
                0.42,
                energy.with_alpha(0.75 * strength),
            );
            draw_crescent(
                root,
                tip,
                swing.arc * facing,
                0.12,
                WHITE.with_alpha(strength),
            );
        }
    }
}

/// Draws a character's head and shoulders into `area` of the screen.
pub fn draw_portrait(character: Handle<Character>, palette: &Palette, facing: f32, area: Area) {
    let look = Look::of(character);
    let skeleton = Skeleton::new(pose::STANCE, look.build, Point::ZERO, facing);
    gradient(
        area,
        mix_colors(palette.energy, INK, 0.75),
        mix_colors(palette.energy, INK, 0.15),
    );
    Camera::new(skeleton.head.at(1.0, -2.0), 54.0 * look.build.scale)
        .within(area)
        .draw(|| look.draw(&mut Brush::new(look.build.scale, BLANK), &skeleton, palette));
}

/// Lets a ribbon trail after its anchor and wave behind the fighter.
fn flutter(
    ribbon: &mut [Point; LINKS],
    anchor: Point,
    width: f32,
    facing: f32,
    time: f32,
    dt: f32,
) {
    let length = width * 1.9;
    let share = if ribbon[0].distance(anchor) > 100.0 {
        1.0
    } else {
        approach(26.0, dt)
    };
    ribbon[0] = anchor;
    for link in 1..LINKS {
        let wave = (time * 7.0 - link as f32 * 0.8 + width * 3.0).sin();
        let rest = ribbon[link - 1] + point(-facing, wave * 0.55 - 0.3).normalize() * length;
        let drifted = ribbon[link].lerp(rest, share);
        ribbon[link] = ribbon[link - 1] + (drifted - ribbon[link - 1]).normalize_or_zero() * length;
        ribbon[link].y = ribbon[link].y.max(2.0);
    }
}

fn draw_streaks(root: Point, tip: Point, spacing: f32, color: Color) {
    let across = (tip - root).normalize_or_zero().perp() * spacing;
    for lane in [-2.0_f32, -1.0, 1.0, 2.0] {
        let head = tip.lerp(root, 0.08 * lane * lane) + across * lane;
        taper(
            [head + (root - tip) * 0.8, head],
            [0.1, spacing * 0.16],
            color,
        );
    }
}

/// The path of `tip` about `root` over the last `sweep` radians, `depth` of the limb thick.
fn draw_crescent(root: Point, tip: Point, sweep: f32, depth: f32, color: Color) {
    const STEPS: u8 = 16;
    let edge = |step: u8| {
        let age = f32::from(step) / f32::from(STEPS);
        let spoke = Point::from_angle(-sweep * age).rotate(tip - root);
        (
            root + spoke,
            root + spoke * (1.0 - depth * (1.0 - age)),
            1.0 - age * age,
        )
    };
    for step in 0..STEPS {
        let ((outer, inner, strength), (next_outer, next_inner, _)) = (edge(step), edge(step + 1));
        polygon(
            [outer, next_outer, next_inner, inner],
            color.with_alpha(color.a * strength),
        );
    }
}
