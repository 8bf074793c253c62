//! The forest. It looks the same from all four corners, so no seat has an edge.

use instep::prelude::*;

use super::Forts;

const TREES: usize = 500;
const CLEARING: Fx = fx!(2.5);
const YARD: Fx = fx!(7);

/// A square of the map, one unit wide.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tile {
    /// The column, from the west.
    pub x: i8,
    /// The row, from the south.
    pub y: i8,
}

impl Tile {
    /// The tile of the map that is nearest to `point`.
    pub fn at(point: Vec2) -> Self {
        let line = |at: Fx| at.to_int().clamp(0, Terrain::SIZE - 1) as i8;
        Self {
            x: line(point.x),
            y: line(point.y),
        }
    }

    /// Its middle.
    pub fn centre(self) -> Vec2 {
        Vec2::from_ints(self.x.into(), self.y.into()) + Vec2::splat(Fx::HALF)
    }

    pub(super) fn offset(self, right: i8, up: i8) -> Self {
        Self {
            x: self.x.saturating_add(right),
            y: self.y.saturating_add(up),
        }
    }

    fn is_on_map(self) -> bool {
        [self.x, self.y]
            .iter()
            .all(|&line| (0..Terrain::SIZE).contains(&i32::from(line)))
    }
}

/// Where nobody can walk.
#[derive(State, Clone, Debug)]
pub struct Terrain {
    /// A bit for each tree, row by row.
    trees: [u64; Self::SIZE as usize],
}

impl Entity<Forts> for Terrain {
    type Message = ();

    fn resting(&self) -> bool {
        true
    }
}

/// `point`, turned about the middle of the map by no, one, two and three quarters.
fn fourfold(point: Vec2) -> [Vec2; 4] {
    let middle = Vec2::splat(Fx::from_int(Terrain::SIZE / 2));
    let arm = point - middle;
    [arm, arm.perp(), -arm, -arm.perp()].map(|arm| middle + arm)
}

impl Terrain {
    /// Tiles along each side.
    pub const SIZE: i32 = 64;
    /// The first two seats face each other across the map.
    const CORNERS: [usize; 4] = [0, 2, 1, 3];

    /// The middle of the fort of `seat`, which covers three tiles by three.
    pub fn fort_site(seat: Seat) -> Vec2 {
        fourfold(Vec2::splat(fx!(8.5)))[Self::CORNERS[seat.index() % 4]]
    }

    /// Where the soldiers of `seat` muster and bring relics.
    pub fn gate(seat: Seat) -> Tile {
        Tile::at(fourfold(Vec2::splat(fx!(11.5)))[Self::CORNERS[seat.index() % 4]])
    }

    /// Where the ten relics lie at first.
    pub fn relic_sites() -> impl Iterator<Item = Vec2> {
        let middle = [Vec2::from_ints(31, 33), Vec2::from_ints(33, 31)];
        [Vec2::from_ints(32, 8), Vec2::from_ints(23, 23)]
            .into_iter()
            .flat_map(fourfold)
            .chain(middle)
    }

    pub(super) fn bare() -> Self {
        Self {
            trees: [0; Self::SIZE as usize],
        }
    }

    /// Grows forests until one leaves a way to every relic.
    pub(super) fn generate(chance: &mut Chance) -> Self {
        loop {
            let mut terrain = Self::bare();
            while terrain.trees().count() < TREES {
                terrain.plant_grove(chance);
            }
            let gate = Self::gate(Seat::new(0));
            if Self::relic_sites()
                .map(Tile::at)
                .all(|site| terrain.route(gate, site).last() == Some(&site))
            {
                return terrain;
            }
        }
    }

    fn plant_grove(&mut self, chance: &mut Chance) {
        let mut tile = Tile {
            x: chance.int(0..Self::SIZE) as i8,
            y: chance.int(0..Self::SIZE) as i8,
        };
        for _ in 0..chance.int(1..36) {
            let at = tile.centre();
            let in_the_way = Self::relic_sites().any(|site| site.is_within(at, CLEARING))
                || (0..4).any(|seat| Self::fort_site(Seat::new(seat)).is_within(at, YARD));
            if tile.is_on_map() && !in_the_way && self.trees().count() < TREES {
                fourfold(at)
                    .into_iter()
                    .for_each(|at| self.plant(Tile::at(at)));
            }
            tile = tile.offset(chance.int(-1..2) as i8, chance.int(-1..2) as i8);
        }
    }

    pub(super) fn plant(&mut self, tile: Tile) {
        self.trees[tile.y as usize] |= 1 << tile.x;
    }

    /// Every tree, row by row from the south.
    pub fn trees(&self) -> impl Iterator<Item = Tile> {
        (0..).zip(self.trees).flat_map(|(y, mut row)| {
            std::iter::from_fn(move || {
                let x = (row != 0).then(|| row.trailing_zeros())?;
                row &= row - 1;
                Some(Tile { x: x as i8, y })
            })
        })
    }

    /// Whether a soldier can stand on `tile`.
    pub fn is_open(&self, tile: Tile) -> bool {
        let by_a_fort = |line: i8| matches!(line, 7..=9 | 54..=56);
        tile.is_on_map()
            && self.trees[tile.y as usize] & 1 << tile.x == 0
            && !(by_a_fort(tile.x) && by_a_fort(tile.y))
    }

    /// Whether a soldier can stand on `point`.
    pub(super) fn is_open_at(&self, point: Vec2) -> bool {
        let map = Rect::new(Vec2::ZERO, Vec2::from_ints(Self::SIZE, Self::SIZE));
        map.contains(point) && self.is_open(Tile::at(point))
    }
}
