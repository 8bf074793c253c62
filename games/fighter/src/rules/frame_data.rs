//! Characters and their moves. Boxes are given for a fighter at the origin who faces right.

use std::ops::Range;

use instep::prelude::*;

use super::BUTTONS;

/// Every character.
#[derive(State)]
pub struct Roster {
    /// In the order of the select screen.
    pub characters: Catalog<Character>,
}

impl Assets for Roster {
    fn read(files: &Files) -> Result<Self, AssetError> {
        let own = ["characters/kestrel.toml", "characters/basalt.toml"];
        let paths = files.matching_after(&own, "characters/", ".toml");
        let characters = paths
            .into_iter()
            .map(|path| Character::parse(path, files.get(path)?));
        Ok(Self {
            characters: characters.collect::<Result<_, _>>()?,
        })
    }
}

/// One character's file.
#[derive(State, Debug)]
pub struct Character {
    /// Shown on the bars.
    pub name: String,
    /// A line for the select screen.
    pub motto: String,
    /// Health at the start of a round.
    pub health: u16,
    /// Speed when walking forward.
    pub walk: Fx,
    /// Speed when walking back.
    pub back_walk: Fx,
    /// Velocity at the start of a forward jump.
    pub jump: Vec2,
    /// Forward, forward.
    pub dash: Dash,
    /// Back, back.
    pub back_dash: Dash,
    /// Half the width of the push box.
    pub girth: Fx,
    /// Where the body can be hit.
    pub hurt: HurtBoxes,
    /// Everything that a button can do.
    pub moves: Catalog<Move>,
}

/// A burst of speed that fades to nothing.
#[derive(State, Clone, Copy, Debug)]
pub struct Dash {
    /// The speed on its first tick.
    pub speed: Fx,
    /// How long it lasts.
    pub ticks: u16,
}

/// The body's hurt box in each stance.
#[derive(State, Debug)]
pub struct HurtBoxes {
    /// Upright.
    pub stand: Rect,
    /// Crouching.
    pub crouch: Rect,
    /// Off the floor.
    pub air: Rect,
}

/// An attack. Its frames count from 1, on the tick of the press.
#[derive(State, Debug)]
pub struct Move {
    /// Shown in training.
    pub name: String,
    /// The button that asks for it.
    pub button: Button,
    /// What the stick must do as well.
    pub stick: Option<Stick>,
    /// Whether it is done in a jump, and not on the floor.
    pub air: bool,
    /// What it cancels into.
    pub rank: Rank,
    /// Whether it also cancels into moves of its own rank.
    pub chains: bool,
    /// How the view animates it.
    pub style: Style,
    /// Its first active frame.
    pub startup: u16,
    /// How many frames can hit.
    pub active: u16,
    /// How many frames follow those.
    pub recovery: u16,
    /// It hits anew after this many active frames.
    pub repeat: Option<u16>,
    /// Nothing can hit it up to and including this frame.
    pub invincible: Option<u16>,
    /// How it moves the fighter.
    pub lunge: Option<Lunge>,
    /// The hit box flies off at this speed, as a projectile.
    pub shot: Option<Fx>,
    /// The hit box.
    pub hit: Rect,
    /// The outstretched limb, which can be hit from the first active frame on.
    pub hurt: Option<Rect>,
    /// How it is defended.
    pub guard: Guard,
    /// Health taken by each hit, before scaling.
    pub damage: u16,
    /// How long both freeze on contact.
    pub hit_stop: u8,
    /// How long a victim cannot act after that.
    pub hit_stun: u16,
    /// How long a blocker cannot act after that.
    pub block_stun: u16,
    /// The speed at which the victim slides away.
    pub push: Fx,
    /// The velocity with which its last hit knocks the victim off their feet.
    pub launch: Option<Vec2>,
}

/// What the stick does for a move. Of the moves that fit a press, the one latest here is chosen.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stick {
    /// Held toward the rival.
    Forward,
    /// Held down. The fighter crouches during the move.
    Down,
    /// Rolled from down to forward.
    QuarterCircle,
}

/// A move that has made contact cancels into any of a higher rank.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Quick and weak.
    Light,
    /// Slow and strong.
    Heavy,
    /// Takes a little health even when blocked.
    Special,
    /// Costs a full meter.
    Super,
}

/// How a move is defended.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// Block it standing or crouching.
    Mid,
    /// Block it standing.
    High,
    /// Block it crouching.
    Low,
    /// It cannot be blocked: jump, strike first, or break it.
    Throw,
}

/// The animation of a move. The limb that strikes reaches for the hit box.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Jab,
    Straight,
    Uppercut,
    Smash,
    Kick,
    Roundhouse,
    Sweep,
    Charge,
    Flurry,
    Cast,
    Grab,
}

/// A velocity that a move gives its fighter. On the floor it holds while the move is active.
#[derive(State, Clone, Copy, Debug)]
pub struct Lunge {
    /// The frame on which it starts.
    pub frame: u16,
    /// Forward and up.
    pub velocity: Vec2,
}

/// No part of a move lasts longer, so that sums of frames cannot overflow.
const MOST_FRAMES: u16 = 600;

impl Move {
    /// The frames that can hit.
    pub fn active_frames(&self) -> Range<u16> {
        self.startup..self.startup + self.active
    }

    /// Its last frame.
    pub fn total(&self) -> u16 {
        self.startup - 1 + self.active + self.recovery
    }

    /// How many ticks sooner than the rival its fighter can act, if its first active frame causes
    /// this much stun.
    pub fn advantage(&self, stun: u16) -> i32 {
        i32::from(stun) - i32::from(self.total() - self.startup)
    }

    fn mistake(&self) -> Option<(&'static str, &'static str)> {
        let is_long = |frames| !(1..=MOST_FRAMES).contains(&frames);
        let lunges_late = |lunge: Lunge| {
            lunge.frame == 0 || lunge.frame >= self.startup.saturating_add(self.active)
        };
        let is_throw = self.guard == Guard::Throw;
        first_mistake([
            (self.name.trim().is_empty(), "name", NAMED),
            (
                !BUTTONS.contains(&self.button),
                "button",
                "must be a, b, c or d",
            ),
            (is_long(self.startup), "startup", FRAMES),
            (is_long(self.active), "active", FRAMES),
            (is_long(self.recovery), "recovery", FRAMES),
            (self.repeat.is_some_and(is_long), "repeat", FRAMES),
            (!is_box(self.hit), "hit", CORNERS),
            (!self.hurt.is_none_or(is_box), "hurt", CORNERS),
            (
                self.lunge.is_some_and(lunges_late),
                "lunge",
                "its frame must be from 1 to the last active frame",
            ),
            (
                self.shot.is_some_and(|speed| speed <= Fx::ZERO),
                "shot",
                "a shot's speed must be above 0",
            ),
            (
                self.launch.is_some_and(|launch| launch.y <= Fx::ZERO),
                "launch",
                UPWARD,
            ),
            (
                is_throw && self.launch.is_none(),
                "guard",
                "a throw needs a `launch`",
            ),
            (
                is_throw && (self.air || self.shot.is_some()),
                "guard",
                "a throw cannot be a shot or an air move",
            ),
        ])
    }

    fn command(&self) -> (Button, Option<Stick>, bool) {
        (self.button, self.stick, self.air)
    }
}

const NAMED: &str = "must not be empty";
const FRAMES: &str = "must be from 1 to 600 frames";
const CORNERS: &str = "a box is [[left, bottom], [right, top]], with left < right and bottom < top";
const UPWARD: &str = "its second number, the upward speed, must be above 0";

fn is_box(rect: Rect) -> bool {
    rect.min.x < rect.max.x && rect.min.y < rect.max.y
}

fn first_mistake<const N: usize>(
    checks: [(bool, &'static str, &'static str); N],
) -> Option<(&'static str, &'static str)> {
    checks
        .into_iter()
        .find_map(|(is_wrong, key, why)| is_wrong.then_some((key, why)))
}

impl Character {
    /// Reads and checks the `contents` of a character's `file`.
    ///
    /// # Errors
    /// The first mistake, with its line.
    pub fn parse(file: &str, contents: impl AsRef<[u8]>) -> Result<Self, AssetError> {
        let contents = contents.as_ref();
        let character: Self = asset::parse(file, contents)?;
        if let Some((key, why)) = character.mistake() {
            return Err(AssetError::at(file, contents, key, why));
        }
        for (handle, attack) in character.moves.iter() {
            let path = |key| format!("moves[{}].{key}", handle.index());
            if let Some((key, why)) = attack.mistake() {
                return Err(AssetError::at(file, contents, &path(key), why));
            }
            let first = character
                .moves
                .find(|other| other.command() == attack.command());
            if let Some(twin) = first.filter(|&first| first != handle) {
                let why = format!("{:?} already has this input", character.moves[twin].name);
                return Err(AssetError::at(file, contents, &path("button"), why));
            }
        }
        Ok(character)
    }

    fn mistake(&self) -> Option<(&'static str, &'static str)> {
        first_mistake([
            (self.name.trim().is_empty(), "name", NAMED),
            (self.health == 0, "health", "must be above 0"),
            (self.girth <= Fx::ZERO, "girth", "must be above 0"),
            (self.jump.y <= Fx::ZERO, "jump", UPWARD),
            (
                !(1..=MOST_FRAMES).contains(&self.dash.ticks),
                "dash.ticks",
                FRAMES,
            ),
            (
                !(1..=MOST_FRAMES).contains(&self.back_dash.ticks),
                "back_dash.ticks",
                FRAMES,
            ),
            (!is_box(self.hurt.stand), "hurt.stand", CORNERS),
            (!is_box(self.hurt.crouch), "hurt.crouch", CORNERS),
            (!is_box(self.hurt.air), "hurt.air", CORNERS),
            (
                self.moves.is_empty(),
                "moves",
                "a character needs at least one move",
            ),
        ])
    }
}
