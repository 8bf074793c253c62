//! A move's boxes, frame by frame, and what follows from them.

use std::ops::Range;

use instep_core::{Rect, State};

/// No move lasts longer, so that sums of frames cannot overflow.
const MOST_FRAMES: u16 = 3600;

/// A run of a move's frames, which count from 1. In an asset it is `[first, last]`.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frames {
    /// The first.
    pub first: u16,
    /// The last.
    pub last: u16,
}

impl Frames {
    /// Whether `frame` is one of them.
    pub fn contains(self, frame: u16) -> bool {
        (self.first..=self.last).contains(&frame)
    }
}

/// What a box is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BoxKind {
    /// It strikes.
    Hit,
    /// It can be struck.
    Hurt,
    /// It keeps the rival out.
    Push,
    /// It grabs.
    Throw,
}

impl BoxKind {
    const NAMED: [(Self, &str); 4] = [
        (Self::Hit, "hit"),
        (Self::Hurt, "hurt"),
        (Self::Push, "push"),
        (Self::Throw, "throw"),
    ];
}

/// A box, and when it is there.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub struct FrameBox {
    /// Its frames.
    pub on: Frames,
    /// Where it is, for a fighter at the origin who faces right.
    pub area: Rect,
    /// Whether it begins a new hit, although the frame before it could hit too.
    pub again: bool,
}

/// Which part of a move a frame is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    /// Before the first frame that can hit or grab.
    Startup,
    /// From that to the last.
    Active,
    /// After the last.
    Recovery,
}

/// How long a move lasts, and its boxes on each frame. Frame 1 is the tick of the press.
///
/// ```
/// use instep_fighting::{BoxKind, FrameData};
///
/// let jab: FrameData = instep_core::asset::parse("jab.toml", "
///     total = 13
///     hit = [{ on = [4, 6], area = [[30, 104], [88, 140]] }]
/// ").unwrap();
/// assert_eq!((jab.startup(), jab.active(), jab.recovery()), (4, 4..7, 7));
/// assert_eq!(jab.boxes(BoxKind::Hit, 5).count(), 1);
/// assert_eq!(jab.advantage(11), 2);
/// ```
#[derive(State, Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameData {
    /// Its last frame.
    pub total: u16,
    /// The hit boxes.
    pub hit: Vec<FrameBox>,
    /// The hurt boxes.
    pub hurt: Vec<FrameBox>,
    /// The push boxes.
    pub push: Vec<FrameBox>,
    /// The throw boxes.
    pub throw: Vec<FrameBox>,
}

impl FrameData {
    /// That of an animation of so many ticks, from its slices `hit`, `hurt`, `push` and `throw`:
    /// `FrameData::from_slices(animation.ticks(), |tick, name| animation.at(tick).boxes(name))`.
    pub fn from_slices<'a>(ticks: u32, slices: impl Fn(u32, &str) -> &'a [Rect]) -> Self {
        let total = ticks.try_into().unwrap_or(u16::MAX).min(u16::MAX - 1);
        let [hit, hurt, push, throw] = BoxKind::NAMED.map(|(_, name)| {
            let (mut boxes, mut open) = (Vec::<FrameBox>::new(), 0);
            for frame in 1..=total {
                let areas = slices(u32::from(frame - 1), name);
                if boxes[open..].iter().map(|it| &it.area).eq(areas) {
                    boxes[open..].iter_mut().for_each(|it| it.on.last = frame);
                    continue;
                }
                let on = Frames {
                    first: frame,
                    last: frame,
                };
                open = boxes.len();
                boxes.extend(areas.iter().map(|&area| FrameBox {
                    on,
                    area,
                    again: false,
                }));
            }
            boxes
        });
        Self {
            total,
            hit,
            hurt,
            push,
            throw,
        }
    }

    fn list(&self, kind: BoxKind) -> &[FrameBox] {
        match kind {
            BoxKind::Hit => &self.hit,
            BoxKind::Hurt => &self.hurt,
            BoxKind::Push => &self.push,
            BoxKind::Throw => &self.throw,
        }
    }

    fn attacks(&self) -> impl Iterator<Item = &FrameBox> {
        self.hit.iter().chain(&self.throw)
    }

    /// The boxes of a kind on `frame`. [`Side::place`](crate::Side::place) puts them on the stage.
    pub fn boxes(&self, kind: BoxKind, frame: u16) -> impl Iterator<Item = Rect> + Clone + use<'_> {
        let there = self
            .list(kind)
            .iter()
            .filter(move |it| it.on.contains(frame));
        there.map(|it| it.area)
    }

    /// From the first frame that can hit or grab to the last; with none, the empty range after the move.
    pub fn active(&self) -> Range<u16> {
        let first = self.attacks().map(|it| it.on.first).min();
        let last = self.attacks().map(|it| it.on.last).max();
        let end = last.unwrap_or(self.total).saturating_add(1);
        first.unwrap_or(end)..end
    }

    /// Its first active frame, as players count start-up.
    pub fn startup(&self) -> u16 {
        self.active().start
    }

    /// How many frames follow the active ones.
    pub fn recovery(&self) -> u16 {
        self.total.saturating_sub(self.active().end - 1)
    }

    /// The part of the move that `frame` is in.
    pub fn phase(&self, frame: u16) -> Phase {
        match self.active() {
            active if frame < active.start => Phase::Startup,
            active if frame < active.end => Phase::Active,
            _ => Phase::Recovery,
        }
    }

    /// How many ticks sooner than the rival its fighter can act, if its last hit lands on the first
    /// frame that it can and causes this much stun.
    pub fn advantage(&self, stun: u16) -> i32 {
        let landed = self.hits().last().unwrap_or(self.total);
        i32::from(stun) - (i32::from(self.total) - i32::from(landed))
    }

    /// Whether a new hit begins on `frame`: after a gap, or [`again`](FrameBox::again). Each hit
    /// should land once.
    pub fn begins_hit(&self, frame: u16) -> bool {
        let follows_gap = || {
            !self
                .attacks()
                .any(|it| it.on.contains(frame.wrapping_sub(1)))
        };
        (self.attacks()).any(|it| it.on.first == frame && (it.again || follows_gap()))
    }

    /// The frames on which hits begin, in order.
    pub fn hits(&self) -> impl Iterator<Item = u16> {
        self.active().filter(|&frame| self.begins_hit(frame))
    }

    /// The key of its first mistake, such as `hit[1].on`, and what is wrong there.
    pub fn mistake(&self) -> Option<(String, String)> {
        if !(1..=MOST_FRAMES).contains(&self.total) {
            return Some((
                "total".into(),
                format!("must be from 1 to {MOST_FRAMES} frames"),
            ));
        }
        BoxKind::NAMED.into_iter().find_map(|(kind, name)| {
            self.list(kind)
                .iter()
                .enumerate()
                .find_map(|(at, FrameBox { on, area, .. })| {
                    let on = self.mistake_in(*on).map(|why| ("on", why));
                    let (key, why) =
                        on.or_else(|| Some(("area", Self::mistake_in_box(*area)?.to_owned())))?;
                    Some((format!("{name}[{at}].{key}"), why))
                })
        })
    }

    /// What is wrong with `frames`, unless they are some of this move's.
    pub fn mistake_in(&self, Frames { first, last }: Frames) -> Option<String> {
        (first == 0 || first > last || last > self.total).then(|| {
            format!(
                "frames are [first, last], from 1 to the move's {}",
                self.total
            )
        })
    }

    /// What is wrong with a box that has no inside.
    pub fn mistake_in_box(area: Rect) -> Option<&'static str> {
        (area.min.x >= area.max.x || area.min.y >= area.max.y).then_some(
            "a box is [[left, bottom], [right, top]], with left < right and bottom < top",
        )
    }
}

/// Frames in which a move can be cut short by another. `T` is how a game sorts its moves: by rank, say, or by name.
#[derive(State, Clone, Debug, PartialEq, Eq)]
pub struct Cancel<T> {
    /// The window.
    pub on: Frames,
    /// The moves that may follow.
    pub into: Vec<T>,
    /// Whether it is open to a move that has touched nobody.
    pub whiff: bool,
}

impl<T: PartialEq> Cancel<T> {
    /// Whether `next` may begin on `frame` of a move that has, or has not, made contact.
    pub fn allows(&self, next: &T, frame: u16, has_connected: bool) -> bool {
        self.on.contains(frame) && (has_connected || self.whiff) && self.into.contains(next)
    }
}
