//! Sprites: frames, the tags that name runs of them, and slices as boxes.

mod aseprite;
mod sheet;

use std::collections::BTreeMap;

use instep_core::{AssetError, Files, Fx, Rect, State, Vec2, asset};

use crate::pixels::{self, Pixels};

/// The slice that says where a sprite stands.
const ORIGIN: &str = "origin";
const MOST_FRAMES: usize = 4096;
const MOST_MEGAPIXELS: u64 = 128;
const MOST_NAMES: usize = 1024;

/// The timing and the boxes of an Aseprite file, of a sheet's JSON, or of a plain PNG.
///
/// Keep the [`Animation`]s that the rules need. They hold no pixels, so a skin that changes only
/// those plays against the original.
#[derive(Clone, Debug)]
pub struct Sprite {
    path: String,
    size: [u32; 2],
    /// Of each frame.
    milliseconds: Vec<u16>,
    tags: Vec<Tag>,
    slices: Vec<Slice>,
}

#[derive(Clone, Debug)]
struct Tag {
    name: String,
    first: u16,
    last: u16,
    is_reversed: bool,
    is_ping_pong: bool,
    /// How many times it runs through its frames; 0 for ever.
    repeats: u16,
}

#[derive(Clone, Debug)]
struct Slice {
    name: String,
    keys: Vec<Key>,
}

/// Where a slice is from a frame on, in pixels from the top left.
#[derive(Clone, Copy, Debug)]
struct Key {
    frame: u32,
    corner: [i32; 2],
    size: [u32; 2],
    pivot: Option<[i32; 2]>,
}

/// A run of frames, timed in ticks.
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Animation {
    /// Each with the tick that it ends before.
    poses: Vec<(u32, Pose)>,
    is_loop: bool,
}

/// One frame of an [`Animation`].
#[derive(State, Clone, Debug, PartialEq, Eq)]
#[state(crate = instep_core)]
pub struct Pose {
    /// Its number in the sprite, from 0, for the view to draw.
    pub frame: u16,
    boxes: BTreeMap<String, Vec<Rect>>,
}

/// A sprite with its pixels.
pub struct SpriteArt {
    /// All but those.
    pub sprite: Sprite,
    /// One image for each frame.
    pub frames: Vec<Pixels>,
}

impl SpriteArt {
    /// As [`Sprite::read`].
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let sprite = Sprite::read(files, path)?;
        let frames = match &*crate::extension(path) {
            "png" => vec![Pixels::read(files, path)?],
            "json" => sheet::frames(files, path)?,
            _ => aseprite::frames(&files.get(path)?).map_err(|cause| sprite.error(cause))?,
        };
        Ok(Self { sprite, frames })
    }
}

impl Sprite {
    /// Reads a `.aseprite` or `.ase` file, the `.json` that Aseprite exports with a sheet, or a `.png`.
    pub fn read(files: &Files, path: &str) -> Result<Self, AssetError> {
        let bytes = files.get(path)?;
        let failed = |cause| AssetError::of_file(path, cause);
        let sprite = match &*crate::extension(path) {
            "aseprite" | "ase" => aseprite::sprite(path, &bytes).map_err(failed)?,
            "json" => sheet::sprite(path, &bytes)?,
            "png" => Self {
                path: path.to_owned(),
                size: pixels::png_size(path, &bytes)?,
                milliseconds: vec![100],
                tags: Vec::new(),
                slices: Vec::new(),
            },
            _ => {
                return Err(failed(
                    "a sprite's name ends in .aseprite, .ase, .json or .png".into(),
                ));
            }
        };
        sprite.check().map_err(failed)?;
        Ok(sprite)
    }

    fn check(&self) -> Result<(), String> {
        check_extent(self.size, self.frames())?;
        if self.tags.len().max(self.slices.len()) > MOST_NAMES {
            return Err(format!(
                "a sprite has at most {MOST_NAMES} tags, and as many slices"
            ));
        }
        let is_outside =
            |tag: &&Tag| tag.first > tag.last || usize::from(tag.last) >= self.frames();
        if let Some(tag) = self.tags.iter().find(is_outside) {
            return Err(format!(
                "the tag `{}` names frames that are not there",
                tag.name
            ));
        }
        let is_far = |key: &Key| {
            let places = key.corner.into_iter().chain(key.pivot.unwrap_or_default());
            places
                .map(i32::unsigned_abs)
                .chain(key.size)
                .any(|it| it > 1 << 20)
        };
        match self
            .slices
            .iter()
            .find(|slice| slice.keys.iter().any(is_far))
        {
            Some(slice) => Err(format!(
                "the slice `{}` is far outside the image",
                slice.name
            )),
            None => Ok(()),
        }
    }

    fn error(&self, cause: String) -> AssetError {
        AssetError::of_file(&self.path, cause)
    }

    /// How many frames it has.
    pub fn frames(&self) -> usize {
        self.milliseconds.len()
    }

    /// The width and height of a frame.
    pub fn size(&self) -> Vec2 {
        Vec2::from_ints(self.size[0] as i32, self.size[1] as i32)
    }

    /// The names of its tags.
    pub fn tags(&self) -> impl Iterator<Item = &str> {
        self.tags.iter().map(|tag| tag.name.as_str())
    }

    /// The names of its slices, but for the origin.
    pub fn slices(&self) -> impl Iterator<Item = &str> {
        let names = self.slices.iter().map(|slice| slice.name.as_str());
        names.filter(|name| family(name) != ORIGIN)
    }

    /// The frames of a tag in its direction, or all of them for `""`. Each lasts the nearest whole
    /// number of ticks, and at least one.
    pub fn animation(&self, tag: &str, tick_rate: u32) -> Result<Animation, AssetError> {
        let (frames, is_loop) = match tag {
            "" => (Vec::from_iter(0..self.frames() as u16), true),
            _ => {
                let names = Vec::from_iter(self.tags());
                let at = asset::find_name("tag", tag, &names).map_err(|cause| self.error(cause))?;
                if names[at + 1..].contains(&names[at]) {
                    return Err(self.error(format!("two tags are called `{tag}`; rename one")));
                }
                (self.tags[at].frames(), self.tags[at].repeats == 0)
            }
        };
        if frames.len() > MOST_FRAMES {
            return Err(self.error(format!(
                "with its repeats, the tag `{tag}` is over {MOST_FRAMES} frames long"
            )));
        }
        let mut end = 0_u32;
        let timed = |frame: u16| {
            let thousandths =
                u32::from(self.milliseconds[usize::from(frame)]) * tick_rate.min(1000);
            end += ((thousandths + 500) / 1000).max(1);
            (end, self.pose(frame))
        };
        let poses = frames.into_iter().map(timed).collect();
        Ok(Animation { poses, is_loop })
    }

    /// Where a frame stands, in pixels from its top left: at the pivot of the slice `origin`, or the
    /// middle of that slice's lower edge, or of the image's.
    #[doc(hidden)]
    pub fn origin(&self, frame: u16) -> Vec2 {
        let origins = self.slices.iter().filter(|it| family(&it.name) == ORIGIN);
        let key = origins.filter_map(|slice| slice.key(frame)).next();
        let (corner, size) = key.map_or(([0, 0], self.size), |key| (key.corner, key.size));
        let within = match key.and_then(|key| key.pivot) {
            Some([x, y]) => Vec2::from_ints(x, y),
            None => Vec2::new(Fx::ratio(size[0] as i32, 2), Fx::from_int(size[1] as i32)),
        };
        Vec2::from_ints(corner[0], corner[1]) + within
    }

    fn pose(&self, frame: u16) -> Pose {
        let (origin, mut boxes) = (self.origin(frame), BTreeMap::<_, Vec<_>>::new());
        let place = |x, y| Vec2::new(Fx::from_int(x) - origin.x, origin.y - Fx::from_int(y));
        for slice in self.slices.iter().filter(|it| family(&it.name) != ORIGIN) {
            if let Some(Key {
                corner: [x, y],
                size: [width, height],
                ..
            }) = slice.key(frame)
            {
                let area = Rect::new(place(x, y), place(x + width as i32, y + height as i32));
                boxes.entry(family(&slice.name)).or_default().push(area);
            }
        }
        Pose { frame, boxes }
    }
}

fn check_extent(size: [u32; 2], frames: usize) -> Result<(), String> {
    let [width, height] = pixels::checked_size(size)?;
    if !(1..=MOST_FRAMES).contains(&frames) {
        Err(format!(
            "a sprite has 1 to {MOST_FRAMES} frames, and this has {frames}"
        ))
    } else if u64::from(width * height) * frames as u64 > MOST_MEGAPIXELS << 20 {
        Err(format!(
            "its frames have more than {MOST_MEGAPIXELS} million pixels in all"
        ))
    } else {
        Ok(())
    }
}

/// A slice's name with no number after it, in lower case.
fn family(name: &str) -> String {
    let is_numbering = |letter: char| letter.is_ascii_digit() || " -_".contains(letter);
    name.trim().trim_end_matches(is_numbering).to_lowercase()
}

impl Tag {
    fn frames(&self) -> Vec<u16> {
        let mut pass = Vec::from_iter(self.first..=self.last);
        if self.is_reversed {
            pass.reverse();
        }
        // A frame at which it turns is shown once.
        let turns = self.is_ping_pong && pass.len() > 1;
        let passes = if turns && self.repeats == 0 {
            2
        } else {
            self.repeats
        };
        let mut frames = pass.clone();
        for _ in (1..passes).take(MOST_FRAMES / pass.len() * 2 + 1) {
            if turns {
                pass.reverse();
            }
            frames.extend(&pass[usize::from(turns)..]);
        }
        frames.truncate(frames.len() - usize::from(turns && self.repeats == 0));
        frames
    }
}

impl Slice {
    /// An empty key takes the slice away.
    fn key(&self, frame: u16) -> Option<Key> {
        let earlier = self.keys.iter().filter(|key| key.frame <= u32::from(frame));
        let key = earlier.max_by_key(|key| key.frame);
        key.filter(|key| !key.size.contains(&0)).copied()
    }
}

impl Animation {
    /// How long it takes to run once.
    pub fn ticks(&self) -> u32 {
        self.poses.last().map_or(0, |(end, _)| *end)
    }

    /// What shows so many ticks after its start. It loops, unless its tag has a count of repeats:
    /// then it stays on its last frame.
    pub fn at(&self, ticks: u32) -> &Pose {
        let tick = self.tick_at(ticks);
        &self.poses[self.poses.partition_point(|(end, _)| *end <= tick)].1
    }

    /// The tick of its first run that [shows](Self::at) then.
    pub fn tick_at(&self, ticks: u32) -> u32 {
        match self.is_loop {
            true => ticks % self.ticks(),
            false => ticks.min(self.ticks() - 1),
        }
    }
}

impl Pose {
    /// The slices called `name`, with or without a number after it, as `hurt` and `Hurt 2` are. They
    /// are in pixels from the sprite's origin, with y up.
    pub fn boxes(&self, name: &str) -> &[Rect] {
        let found = (self.boxes.iter()).find(|(own, _)| own.eq_ignore_ascii_case(name));
        found.map_or(&[], |(_, boxes)| boxes)
    }

    /// Every box, with the name that finds it.
    pub fn all_boxes(&self) -> impl Iterator<Item = (&str, Rect)> {
        (self.boxes.iter()).flat_map(|(name, boxes)| boxes.iter().map(move |it| (&**name, *it)))
    }
}
