//! The smallest game with bodies. Its assets are a [`Scene`], and its cues are the callbacks.

use std::sync::Arc;

use instep_core::{
    AnyId, Cx, Entity, Fx, Game, Hook, Pad, Phases, State, TickInput, TickOutput, Vec2, World,
    state,
};
use instep_physics::{Anchor, Body, Other, Physical, PhysicsPhase, Touch};

pub use crate::scenes::Scene;

impl Scene {
    pub fn start(self) -> Run {
        let world = World::new(1, (), Arc::new(self));
        Run {
            world,
            reports: Vec::new(),
        }
    }
}

#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Report {
    Touched {
        other: Other,
        point: Vec2,
        normal: Vec2,
        impulse: Fx,
    },
    Separated(Other),
}

#[derive(State)]
pub struct Thing {
    /// Its place in the scene's bodies.
    pub number: u16,
    pub body: Body,
}

impl Entity<Sandbox> for Thing {
    type Message = ();

    fn tick(&mut self, cx: &mut Cx<'_, Sandbox>) {
        let scene = cx.assets();
        if let Some(&thrust) = scene.thrusts.get(usize::from(self.number)) {
            self.body.push(thrust);
        }
        if scene.churn && cx.chance().one_in(150) {
            // The heir overlaps what this one touched, and some of it for certain.
            let mut body = scene.bodies[usize::from(self.number)].clone();
            (body.position, body.angle) = (self.body.position, cx.chance().angle());
            cx.spawn(Thing {
                number: self.number,
                body,
            });
            cx.despawn();
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.body.position)
    }
}

impl Physical<Sandbox> for Thing {
    fn body(&self) -> &Body {
        &self.body
    }

    fn body_mut(&mut self) -> &mut Body {
        &mut self.body
    }

    fn touched(&mut self, touch: Touch, cx: &mut Cx<'_, Sandbox>) {
        let Touch {
            other,
            point,
            normal,
            impulse,
            ..
        } = touch;
        cx.cue(Report::Touched {
            other,
            point,
            normal,
            impulse,
        });
    }

    fn separated(&mut self, other: Other, cx: &mut Cx<'_, Sandbox>) {
        cx.cue(Report::Separated(other));
    }
}

pub struct Sandbox;

impl Game for Sandbox {
    const NAME: &'static str = "sandbox";
    type Entities = (Thing,);
    type Input = Pad;
    type Cue = Report;
    type Assets = Scene;
    type Settings = ();
    type Player = ();

    fn start(cx: &mut Hook<'_, Self>) {
        let bodies = (0..).zip(cx.assets().bodies.clone());
        let ids = Vec::from_iter(bodies.map(|(number, body)| cx.spawn(Thing { number, body })));
        let true_id = |stand_in| {
            (0..)
                .zip(&ids)
                .find(|it| on(it.0, Vec2::ZERO).entity == stand_in)
        };
        for &id in &ids {
            cx.edit(id, |thing| {
                for joint in &mut thing.body.joints {
                    if let Some((_, id)) = true_id(joint.to.entity) {
                        joint.to.entity = Some(id.any());
                    }
                }
            });
        }
    }

    fn tick(phases: &mut Phases<'_, Self>) {
        let scene = phases.world().assets();
        let space = scene.space();
        if scene.churn || !scene.thrusts.is_empty() {
            phases.tick_all();
        }
        phases.physics::<(Thing,)>(&space);
    }
}

pub struct Run {
    pub world: World<Sandbox>,
    /// Each callback so far, with the entity that got it.
    pub reports: Vec<(AnyId, Report)>,
}

impl Run {
    pub fn ticks(&mut self, ticks: u32) -> &mut Self {
        for _ in 0..ticks {
            let mut output = TickOutput::default();
            self.world.step(&TickInput::default(), &mut output);
            let reports = output
                .cues
                .iter()
                .map(|cue| (cue.source, state::from_bytes(&cue.value).unwrap()));
            self.reports.extend(reports);
        }
        self
    }

    fn thing(&self, number: u16) -> (AnyId, &Thing) {
        let (id, thing) = self
            .world
            .all::<Thing>()
            .find(|(_, thing)| thing.number == number)
            .unwrap();
        (id.any(), thing)
    }

    pub fn id(&self, number: u16) -> AnyId {
        self.thing(number).0
    }

    pub fn body(&self, number: u16) -> &Body {
        &self.thing(number).1.body
    }

    pub fn bodies(&self) -> impl Iterator<Item = &Body> {
        self.world.all::<Thing>().map(|(_, thing)| &thing.body)
    }

    pub fn reports_of(&self, number: u16) -> Vec<Report> {
        let id = self.id(number);
        self.reports
            .iter()
            .filter(|report| report.0 == id)
            .map(|report| report.1)
            .collect()
    }
}

#[track_caller]
pub fn assert_near(value: Fx, expected: f64, tolerance: f64) {
    assert!(
        (value.to_f64() - expected).abs() <= tolerance,
        "{value} is not {expected} ± {tolerance}"
    );
}

/// A point of the scene's body with this number, which gets its id when the scene starts.
pub fn on(number: u16, point: Vec2) -> Anchor {
    let entity = state::from_bytes(&u64::from(number + 1).to_le_bytes()).ok();
    Anchor { entity, point }
}
