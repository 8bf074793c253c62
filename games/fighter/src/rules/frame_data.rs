//! Characters and their moves. Boxes are given for a fighter at the origin who faces right.

use instep::fighting::{Cancel, Command, FrameData, Frames, HitStop, Leniency};
use instep::prelude::*;

use super::BUTTONS;

/// Every character.
#[derive(State)]
pub struct Roster {
    /// In the order of the select screen.
    pub characters: Catalog<Character>,
    /// How exactly commands must be done.
    pub leniency: Leniency,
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
            leniency: files.parse("commands.toml")?,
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
    /// Toward the rival.
    pub dash: Dash,
    /// Away from the rival.
    pub back_dash: Dash,
    /// The push box, unless a move has one.
    pub push: Rect,
    /// Where the body can be hit.
    pub hurt: HurtBoxes,
    /// Everything that a button can do.
    pub moves: Catalog<Move>,
}

/// A burst of speed that fades to nothing.
#[derive(State, Clone, Copy, Debug)]
pub struct Dash {
    /// What asks for it.
    pub command: Command,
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
    /// What asks for it. With the stick down, the fighter crouches during the move.
    pub command: Command,
    /// Whether it is done in a jump, and not on the floor.
    pub air: bool,
    /// How big a move it is.
    pub rank: Rank,
    /// How the view animates it.
    pub style: Style,
    /// Its length and boxes. Hurt boxes add to the body's.
    pub frames: FrameData,
    /// When other moves can cut it short. A throw never can.
    pub cancels: Vec<Cancel<Rank>>,
    /// When nothing can hit it.
    pub invincible: Option<Frames>,
    /// How it moves the fighter.
    pub lunge: Option<Lunge>,
    /// The hit box flies off at this speed, as a projectile.
    pub shot: Option<Fx>,
    /// How it is blocked, unless it is a throw.
    #[state(default = Guard::Mid)]
    pub guard: Guard,
    /// Health taken by each hit, before scaling.
    pub damage: u16,
    /// How long both freeze on contact.
    pub hit_stop: HitStop,
    /// How long a victim cannot act after that.
    #[state(default)]
    pub hit_stun: u16,
    /// How long a blocker cannot act after that.
    #[state(default)]
    pub block_stun: u16,
    /// The speed at which the victim slides away.
    #[state(default)]
    pub push: Fx,
    /// The velocity with which its last hit knocks the victim off their feet.
    pub launch: Option<Vec2>,
}

/// How big a move is.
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

/// How a move is blocked.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Guard {
    /// Block it standing or crouching.
    Mid,
    /// Block it standing.
    High,
    /// Block it crouching.
    Low,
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

/// A key, and what is wrong there.
type Mistake = (String, String);

const NAMED: &str = "must not be empty";
const UPWARD: &str = "its second number, the upward speed, must be above 0";

fn first_mistake<const N: usize>(checks: [(bool, &str, &str); N]) -> Option<Mistake> {
    (checks.into_iter()).find_map(|(is_wrong, key, why)| is_wrong.then(|| (key.into(), why.into())))
}

impl Move {
    /// Whether it grabs. That cannot be blocked: jump, strike first, or break it.
    pub fn is_throw(&self) -> bool {
        !self.frames.throw.is_empty()
    }

    /// Its first box that hits or grabs.
    pub fn reach(&self) -> Rect {
        let first = self.frames.hit.iter().chain(&self.frames.throw).next();
        first.map(|it| it.area).unwrap_or_default()
    }

    /// How many ticks sooner than the rival its fighter can act, after it has caused this much stun at close range.
    pub fn advantage(&self, stun: u16) -> i32 {
        // A shot's victim freezes, and its caster does not.
        let frozen = self.shot.map_or(0, |_| self.hit_stop.ticks());
        self.frames.advantage(stun) + i32::from(frozen)
    }

    fn mistake(&self) -> Option<Mistake> {
        let Self { frames, launch, .. } = self;
        if let Some((key, why)) = frames.mistake() {
            return Some((format!("frames.{key}"), why));
        }
        let cancels = self.cancels.iter().map(|it| ("cancels", it.on));
        let mut windows = cancels.chain(self.invincible.map(|it| ("invincible", it)));
        let lunges_late = |lunge: Lunge| !(1..frames.active().end).contains(&lunge.frame);
        first_mistake([
            (self.name.trim().is_empty(), "name", NAMED),
            (
                self.command.buttons().any(|it| !BUTTONS.contains(&it)),
                "command",
                "its buttons are A to D",
            ),
            (
                frames.hit.is_empty() != self.is_throw(),
                "frames",
                "a move has either hit or throw boxes",
            ),
            (
                self.lunge.is_some_and(lunges_late),
                "lunge",
                "its frame must be from 1 to the last active frame",
            ),
            (
                self.shot.is_some_and(|it| it <= Fx::ZERO),
                "shot",
                "must be above 0",
            ),
            (launch.is_some_and(|it| it.y <= Fx::ZERO), "launch", UPWARD),
            (
                self.is_throw() && (launch.is_none() || self.air || self.shot.is_some()),
                "frames.throw",
                "a throw needs a `launch`, and cannot be a shot or an air move",
            ),
        ])
        .or_else(|| windows.find_map(|(key, on)| Some((key.into(), frames.mistake_in(on)?))))
    }
}

impl Character {
    /// Reads and checks the `contents` of a character's `file`.
    ///
    /// # Errors
    /// The first mistake, with its line.
    pub fn parse(file: &str, contents: impl AsRef<[u8]>) -> Result<Self, AssetError> {
        let character: Self = asset::parse(file, &contents)?;
        match character.mistake() {
            Some((key, why)) => Err(AssetError::at(file, contents, &key, why)),
            None => Ok(character),
        }
    }

    fn mistake(&self) -> Option<Mistake> {
        let HurtBoxes { stand, crouch, air } = self.hurt;
        let boxes = [
            ("push", self.push),
            ("hurt.stand", stand),
            ("hurt.crouch", crouch),
            ("hurt.air", air),
        ];
        let of_box =
            |(key, area): (&str, _)| Some((key.into(), FrameData::mistake_in_box(area)?.into()));
        let of_move = |(handle, attack): (Handle<Move>, &Move)| {
            let first =
                (self.moves).find(|it| (it.command, it.air) == (attack.command, attack.air))?;
            let twin = || format!("{:?} already has this command", self.moves[first].name);
            let (key, why) = (attack.mistake())
                .or_else(|| (first != handle).then(|| ("command".into(), twin())))?;
            Some((format!("moves[{}].{key}", handle.index()), why))
        };
        first_mistake([
            (self.name.trim().is_empty(), "name", NAMED),
            (self.health == 0, "health", "must be above 0"),
            (self.jump.y <= Fx::ZERO, "jump", UPWARD),
            (self.dash.ticks == 0, "dash.ticks", "must be above 0"),
            (
                self.back_dash.ticks == 0,
                "back_dash.ticks",
                "must be above 0",
            ),
            (
                self.moves.is_empty(),
                "moves",
                "a character needs at least one move",
            ),
        ])
        .or_else(|| boxes.into_iter().find_map(of_box))
        .or_else(|| self.moves.iter().find_map(of_move))
    }
}
