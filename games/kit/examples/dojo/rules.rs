//! The fight. Lengths are pixels of the art, and times are ticks.

use instep::fighting::{BoxKind, Command, CommandReader, FrameData, HitStop, Side, contact};
use instep::import::{Animation, Map, Pose, Shape, Sprite};
use instep::prelude::*;

pub const STAGE: &str = "stage.tmx";
pub const SEATS: [Seat; 2] = [Seat::new(0), Seat::new(1)];
pub const INTRO_TICKS: u32 = 60;
const HIT_STOP: HitStop = HitStop::new(4);
const GRAVITY: Fx = fx!(0.3);
/// The least distance between two fighters on the ground.
const GIRTH: Fx = fx!(18);

pub struct DojoGame;

impl Game for DojoGame {
    const NAME: &'static str = "dojo";
    const NETPLAY: Netplay = Netplay::new().with_seats(2).with_lag(Lag::Fixed(2));
    const FOLDER: Folder = asset::folder!("examples/dojo/assets");

    type Entities = (Referee, Fighter);
    type Input = Pad;
    type Cue = Cue;
    type Assets = Roster;
    type Settings = Settings;
    type Player = Choice;

    fn start(cx: &mut Hook<Self>) {
        cx.spawn(Referee::default());
    }

    fn joined(seat: Seat, cx: &mut Hook<Self>) {
        let character = cx
            .player(seat)
            .map_or(Handle::FIRST, |choice| choice.character);
        cx.spawn(Fighter {
            seat,
            character,
            at: cx.assets().starts[seat.index() % 2],
            rise: Fx::ZERO,
            facing: if seat == SEATS[0] {
                Side::Right
            } else {
                Side::Left
            },
            action: Action::Idle,
            ticks: 0,
            has_hit: false,
            hit_stop: HitStop::NONE,
            commands: CommandReader::default(),
            health: cx.assets().characters[character].numbers.health,
        });
    }

    /// Both move before either strikes, so that no seat has an edge.
    fn tick(phases: &mut Phases<Self>) {
        phases.run((Referee::judge, Fighter::act));
        phases.run(Fighter::strike);
    }

    fn bot(world: &World<Self>, seat: Seat, tick: Tick) -> Pad {
        let Some((own, rival)) = world
            .of_seat::<Fighter>(seat)
            .and_then(|(_, own)| Some((own, own.rival(world)?.1)))
        else {
            return Pad::NEUTRAL;
        };
        let way = rival.at - own.at;
        // A new plan four times a second.
        match Chance::new(world.seed() ^ u64::from(tick.get() / 15) << 8 ^ u64::from(seat.get()))
            .below(8)
        {
            0 => Pad::NEUTRAL.toward(-way),
            1 if way.x.abs() > fx!(50) => Pad::NEUTRAL.toward(way + Vec2::Y),
            _ if way.x.abs() > fx!(30) => Pad::NEUTRAL.toward(way.x.signum() * Vec2::X),
            plan => Pad::NEUTRAL.with_button(
                [Button::A, Button::B][plan as usize % 2],
                tick.get() % 15 == 1,
            ),
        }
    }
}

/// What a player brings from the character select.
#[derive(State, Clone, Copy, Default)]
pub struct Choice {
    pub character: Handle<Character>,
}

#[derive(State, Default)]
pub struct Settings {
    /// Nobody is knocked out.
    pub training: bool,
}

#[derive(State, Clone, Copy)]
pub enum Cue {
    Gong,
    Swing,
    Hit(Vec2),
    Block(Vec2),
}

/// All that the rules read from `assets/`. Pixels and sounds are not in it, so those may differ between players.
#[derive(State)]
pub struct Roster {
    pub characters: Catalog<Character>,
    /// Where feet may go.
    pub ring: Rect,
    starts: [Vec2; 2],
}

#[derive(State)]
pub struct Character {
    pub numbers: Numbers,
    pub sprite: String,
    /// In the order of [`Action::ALL`].
    animations: Vec<Animation>,
    /// The slices of each.
    frame_data: Vec<FrameData>,
}

/// A character's TOML file.
#[derive(State)]
pub struct Numbers {
    pub name: String,
    pub health: u16,
    speed: Fx,
    jump: Fx,
    punch: Attack,
    kick: Attack,
}

#[derive(State)]
struct Attack {
    command: Command,
    damage: u16,
}

impl Assets for Roster {
    fn read(files: &Files) -> Result<Self, AssetError> {
        let characters = files.matching("fighters/", ".toml").map(|path| {
            let sprite = format!("{}.aseprite", &path[..path.len() - ".toml".len()]);
            let art = Sprite::read(files, &sprite)?;
            let animations = Action::ALL
                .map(|action| art.animation(&format!("{action:?}"), DojoGame::TICK_RATE));
            let animations: Vec<_> = animations.into_iter().collect::<Result<_, _>>()?;
            let slices = |it: &Animation| {
                FrameData::from_slices(it.ticks(), |tick, name| it.at(tick).boxes(name))
            };
            Ok(Character {
                numbers: files.parse(path)?,
                frame_data: animations.iter().map(slices).collect(),
                animations,
                sprite,
            })
        });
        let characters: Catalog<_> = characters.collect::<Result<_, _>>()?;
        let map = Map::read(files, STAGE)?;
        let starts = Vec::from_iter(map.objects("start").map(|start| start.at));
        match (
            map.objects("ring").next().map(|it| &it.shape),
            starts.try_into(),
        ) {
            _ if characters.is_empty() => Err(AssetError::of_file(
                "fighters",
                "there is no character here",
            )),
            (Some(&Shape::Rect(ring)), Ok(starts)) => Ok(Self {
                characters,
                ring,
                starts,
            }),
            _ => Err(AssetError::of_file(
                STAGE,
                "it needs a rectangle called ring, and two points called start",
            )),
        }
    }
}

#[derive(State, Default)]
pub struct Referee {
    /// How long both players have been there.
    pub ticks: u32,
    /// Once the fight is over, who has won it, unless that is nobody.
    pub result: Option<Option<Seat>>,
}

impl Entity<DojoGame> for Referee {
    type Message = ();
}

impl Referee {
    fn judge(&mut self, cx: &mut Cx<DojoGame>) {
        if self.ticks == 0 && cx.all::<Fighter>().len() < 2 {
            return;
        }
        self.ticks = self.ticks.saturating_add(1);
        if self.ticks == INTRO_TICKS {
            cx.cue(Cue::Gong);
        }
        let mut standing = cx
            .all::<Fighter>()
            .filter(|(_, it)| it.health > 0)
            .map(|(_, it)| it.seat);
        if let (winner, None, None) = (standing.next(), standing.next(), self.result) {
            self.result = Some(winner);
            cx.cue(Cue::Gong);
        }
    }
}

/// What a fighter is doing. Each is a tag in its sprite.
#[derive(State, Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Idle,
    Walk,
    Jump,
    Punch,
    Kick,
    Block,
    Hurt,
    Down,
}

impl Action {
    const ALL: [Self; 8] = [
        Self::Idle,
        Self::Walk,
        Self::Jump,
        Self::Punch,
        Self::Kick,
        Self::Block,
        Self::Hurt,
        Self::Down,
    ];
}

#[derive(State)]
pub struct Fighter {
    pub seat: Seat,
    pub character: Handle<Character>,
    pub at: Vec2,
    rise: Fx,
    pub facing: Side,
    pub action: Action,
    /// How long it has been at that.
    ticks: u32,
    has_hit: bool,
    hit_stop: HitStop,
    commands: CommandReader,
    pub health: u16,
}

#[derive(State)]
pub struct Blow {
    damage: u16,
    at: Vec2,
}

impl Entity<DojoGame> for Fighter {
    type Message = Blow;

    fn receive(&mut self, blows: &[Blow], cx: &mut Cx<DojoGame>) {
        for blow in blows {
            self.hit_stop = HIT_STOP;
            let is_holding_back = cx.input(self.seat).direction().0 == -self.facing.sign();
            if is_holding_back && matches!(self.action, Action::Idle | Action::Walk | Action::Block)
            {
                self.begin(Action::Block);
                cx.cue(Cue::Block(blow.at));
                continue;
            }
            self.health = self.health.saturating_sub(blow.damage);
            if self.health == 0 && cx.settings().training {
                self.health = cx.assets().characters[self.character].numbers.health;
            }
            self.begin(if self.health == 0 {
                Action::Down
            } else {
                Action::Hurt
            });
            cx.cue(Cue::Hit(blow.at));
        }
    }

    fn position(&self) -> Option<Vec2> {
        Some(self.at)
    }

    fn seat(&self) -> Option<Seat> {
        Some(self.seat)
    }
}

impl Fighter {
    fn animation<'a>(&self, roster: &'a Roster) -> &'a Animation {
        &roster.characters[self.character].animations[self.action as usize]
    }

    pub fn pose<'a>(&self, roster: &'a Roster) -> &'a Pose {
        self.animation(roster).at(self.ticks)
    }

    /// Its boxes of one kind on this tick, on the stage.
    pub fn boxes(&self, kind: BoxKind, roster: &Roster) -> impl Iterator<Item = Rect> + Clone {
        let data = &roster.characters[self.character].frame_data[self.action as usize];
        let tick = self.animation(roster).tick_at(self.ticks);
        (data.boxes(kind, tick as u16 + 1)).map(|area| self.facing.place(area, self.at))
    }

    fn rival<'a>(&self, world: &'a World<DojoGame>) -> Option<(Id<Self>, &'a Self)> {
        world
            .all::<Self>()
            .find(|(_, other)| other.seat != self.seat)
    }

    fn begin(&mut self, action: Action) {
        (self.action, self.ticks, self.has_hit) = (action, 0, false);
    }

    fn act(&mut self, cx: &mut Cx<DojoGame>) {
        let (roster, pad) = (cx.assets(), cx.input(self.seat));
        let (numbers, ring) = (&roster.characters[self.character].numbers, roster.ring);
        self.commands.read(pad, self.hit_stop);
        if self.hit_stop.holds() {
            return;
        }
        let is_live = cx
            .single::<Referee>()
            .is_some_and(|(_, it)| it.result.is_none() && !(1..INTRO_TICKS).contains(&it.ticks));
        let (x, y) = if is_live { pad.direction() } else { (0, 0) };
        let (is_grounded, rival) = (
            self.at.y <= ring.min.y,
            self.rival(cx.world()).map(|(_, it)| it.at),
        );
        self.ticks = self.ticks.saturating_add(1);
        let is_free = match self.action {
            Action::Idle | Action::Walk | Action::Jump => true,
            Action::Down => false,
            _ => self.ticks >= self.animation(roster).ticks(),
        };
        if is_free {
            let toward_rival = rival
                .and_then(|it| Side::of(it.x - self.at.x))
                .unwrap_or(self.facing);
            if is_grounded {
                self.facing = toward_rival;
            }
            let attacks = [
                (Action::Punch, &numbers.punch),
                (Action::Kick, &numbers.kick),
            ];
            let commands = attacks.map(|(action, it)| ((action, it.command), &it.command));
            let next = match (x, y) {
                _ if is_live
                    && let Some((attack, command)) =
                        self.commands.choose(commands, toward_rival) =>
                {
                    self.commands.take(&command);
                    attack
                }
                _ if !is_grounded => Action::Jump,
                (_, 1) => {
                    self.rise = numbers.jump;
                    Action::Jump
                }
                (0, _) => Action::Idle,
                _ => Action::Walk,
            };
            if matches!(next, Action::Punch | Action::Kick) {
                self.begin(next);
                cx.cue(Cue::Swing);
            } else if next != self.action {
                self.begin(next);
            }
        }
        self.at.x += match self.action {
            Action::Hurt | Action::Block | Action::Down if self.ticks < 8 => {
                Fx::from_int(-self.facing.sign())
            }
            Action::Walk | Action::Jump => numbers.speed * x,
            _ => Fx::ZERO,
        };
        if let Some(gap) = rival
            .map(|rival| self.at - rival)
            .filter(|gap| gap.is_within(Vec2::ZERO, GIRTH))
        {
            let away = if gap.x == Fx::ZERO {
                Fx::from_int(-self.facing.sign())
            } else {
                gap.x.signum()
            };
            self.at.x += away * (GIRTH - gap.x.abs()) / 2;
        }
        self.at = (self.at + Vec2::Y * self.rise).clamp(ring.min, ring.max);
        self.rise = if self.at.y > ring.min.y {
            self.rise - GRAVITY
        } else {
            Fx::ZERO
        };
    }

    fn strike(&mut self, cx: &mut Cx<DojoGame>) {
        let (roster, Some((id, rival))) = (
            cx.assets(),
            self.rival(cx.world()).filter(|_| !self.has_hit),
        ) else {
            return;
        };
        if let Some(overlap) = contact(
            self.boxes(BoxKind::Hit, roster),
            rival.boxes(BoxKind::Hurt, roster),
        ) {
            let numbers = &roster.characters[self.character].numbers;
            let damage = if self.action == Action::Kick {
                numbers.kick.damage
            } else {
                numbers.punch.damage
            };
            (self.has_hit, self.hit_stop) = (true, HIT_STOP);
            cx.send(
                id,
                Blow {
                    damage,
                    at: overlap.center(),
                },
            );
        }
    }
}
