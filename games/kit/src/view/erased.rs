//! A view whose game is known only at run time, so that the window and the viewer compile once.

use std::cell::RefCell;

use instep_core::{AnyWorld, Button, Encoded, Pad, Seat, encode, state};
use instep_netcode::{CueEvent, CueStage, Picture};

use super::{CueId, Frame, Sound, View};

/// One-shot inputs past this many are dropped, so that a stalled match cannot pile them up.
const MAX_ACTS: usize = 64;

/// A [`Frame`] with its game erased.
#[derive(Clone, Copy)]
pub(crate) struct Scene<'a> {
    pub picture: Picture<'a>,
    pub ghost: Option<Picture<'a>>,
    pub seats: &'a [Seat],
    pub dt: f32,
    pub time: f32,
    pub boxes: bool,
    pub playing: bool,
    pub outbox: &'a Outbox,
}

/// What a view asks for while it draws.
#[derive(Default)]
pub(crate) struct Outbox {
    sounds: RefCell<Vec<(Sound, Option<u32>)>>,
    acts: RefCell<Vec<(Seat, Encoded)>>,
}

impl Outbox {
    pub fn play(&self, sound: Sound, voice: Option<u32>) {
        self.sounds.borrow_mut().push((sound, voice));
    }

    pub fn act(&self, seat: Seat, input: Encoded) {
        let mut acts = self.acts.borrow_mut();
        if acts.len() < MAX_ACTS {
            acts.push((seat, input));
        }
    }

    /// The sounds asked for since the last call; loops come with their voice.
    pub fn take_sounds(&self) -> Vec<(Sound, Option<u32>)> {
        self.sounds.take()
    }

    /// The oldest one-shot input of `seat`.
    pub fn take_act(&self, seat: Seat) -> Option<Encoded> {
        let mut acts = self.acts.borrow_mut();
        let oldest = acts.iter().position(|(actor, _)| *actor == seat)?;
        Some(acts.remove(oldest).1)
    }
}

pub(crate) trait AnyView {
    fn draw(&mut self, scene: Scene<'_>);
    fn cue(&mut self, event: &CueEvent, scene: Scene<'_>);
    fn input(&mut self, pad: Pad, seat: Seat, world: &dyn AnyWorld) -> Encoded;
    fn restored(&mut self, world: &dyn AnyWorld);
}

impl<V: View> AnyView for V {
    fn draw(&mut self, scene: Scene<'_>) {
        View::draw(self, &Frame::new(scene, V::JUMP));
    }

    fn cue(&mut self, event: &CueEvent, scene: Scene<'_>) {
        let Ok(cue) = state::from_bytes(&event.cue.value) else {
            return;
        };
        let frame = Frame::new(scene, V::JUMP);
        let id = CueId {
            serial: event.serial,
            source: event.cue.source,
        };
        match event.stage {
            CueStage::Predicted => View::cue(self, cue, id, &frame),
            CueStage::Confirmed => self.cue_confirmed(cue, id, &frame),
            CueStage::Cancelled => self.cue_cancelled(id),
        }
    }

    fn input(&mut self, pad: Pad, seat: Seat, world: &dyn AnyWorld) -> Encoded {
        encode(&View::input(self, pad, seat, world.typed()))
    }

    fn restored(&mut self, world: &dyn AnyWorld) {
        View::restored(self, world.typed());
    }
}

/// The constants of a [`View`], and a way to make one.
#[derive(Clone, Copy)]
pub(crate) struct ViewKind {
    pub help: &'static str,
    buttons: &'static [(Button, &'static str)],
    triggers: Option<[&'static str; 2]>,
    pub training: &'static [&'static str],
    pub make: fn(&dyn AnyWorld) -> Box<dyn AnyView>,
}

impl ViewKind {
    pub fn of<V: View>() -> Self {
        Self {
            help: V::HELP,
            buttons: V::BUTTONS,
            triggers: V::TRIGGERS,
            training: V::TRAINING,
            make: |world| Box::new(V::new(world.typed())),
        }
    }

    /// What to call a button, unless the game does not use it.
    pub fn button_name(&self, button: Button) -> Option<String> {
        let named = self.buttons.iter().find(|(named, _)| *named == button);
        let name = named.map(|(_, name)| (*name).to_owned());
        name.or_else(|| self.buttons.is_empty().then(|| format!("{button:?}")))
    }

    /// What to call the left and the right trigger, unless the game does not use them.
    pub fn trigger_names(&self) -> Option<[&'static str; 2]> {
        let unnamed = self.buttons.is_empty();
        self.triggers
            .or(unnamed.then_some(["Left trigger", "Right trigger"]))
    }
}
