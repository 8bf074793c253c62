//! The walls: how they are generated, and what they stop.

use instep::prelude::*;

use super::Maze;

/// One of a cell's four sides.
#[derive(State, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    East,
    North,
    West,
    South,
}

impl Side {
    /// All four, anticlockwise.
    pub const ALL: [Self; 4] = [Self::East, Self::North, Self::West, Self::South];

    /// The side across the cell.
    pub fn opposite(self) -> Self {
        Self::ALL[(self as usize + 2) % 4]
    }

    /// The heading that leads out through this side.
    pub fn heading(self) -> Angle {
        Angle::QUARTER * self as i32
    }

    fn bit(self) -> u8 {
        1 << self as u8
    }
}

/// A square of the labyrinth, one unit wide.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    /// The column, from the west.
    pub x: i32,
    /// The row, from the south.
    pub y: i32,
}

impl Cell {
    /// The cell that holds `point`.
    pub fn at(point: Vec2) -> Self {
        Self {
            x: point.x.floor().to_int(),
            y: point.y.floor().to_int(),
        }
    }

    /// Its middle.
    pub fn centre(self) -> Vec2 {
        Vec2::from_ints(self.x, self.y) + Vec2::splat(Fx::HALF)
    }

    /// The cell beyond `side`.
    pub fn beyond(self, side: Side) -> Self {
        let (right, up) = [(1, 0), (0, 1), (-1, 0), (0, -1)][side as usize];
        Self {
            x: self.x + right,
            y: self.y + up,
        }
    }
}

/// A side of a cell, as seen from inside that cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wall {
    /// There is none.
    Open,
    /// It stops everything, both ways.
    Solid,
    /// Runners, bolts and sight pass out through it, but not back.
    WayOut,
    /// The back of a [`Wall::WayOut`].
    NoEntry,
}

/// The walls. Every cell can be reached from every other without a one-way wall.
#[derive(State, Clone, Debug)]
pub struct Labyrinth {
    size: u8,
    /// For each cell, row by row, a bit for each side that it can be left by.
    exits: Vec<u8>,
}

impl Entity<Maze> for Labyrinth {
    type Message = ();

    fn resting(&self) -> bool {
        true
    }
}

impl Labyrinth {
    /// A labyrinth with no way out of any cell.
    pub(super) fn walled(size: u8) -> Self {
        Self {
            size,
            exits: vec![0; usize::from(size).pow(2)],
        }
    }

    pub(super) fn generate(size: u8, chance: &mut Chance) -> Self {
        let mut labyrinth = Self::walled(size);
        labyrinth.dig_passages(chance);
        let cells = u32::from(size).pow(2);
        for _ in 0..cells / 64 {
            labyrinth.dig_hall(labyrinth.any_cell(chance));
        }
        // Loops give the hunted a way out, and one-way walls give the hunter an ambush.
        for breach in 0..cells * 3 / 4 {
            let (cell, side) = (
                labyrinth.any_cell(chance),
                Side::ALL[chance.below(4) as usize],
            );
            if labyrinth.contains(cell.beyond(side)) && labyrinth.wall(cell, side) == Wall::Solid {
                match breach % 3 {
                    0 => labyrinth.open_one_way(cell, side),
                    _ => labyrinth.open(cell, side),
                }
            }
        }
        labyrinth
    }

    /// A depth-first walk that visits every cell.
    fn dig_passages(&mut self, chance: &mut Chance) {
        let mut trail = vec![self.any_cell(chance)];
        while let Some(&cell) = trail.last() {
            let mut sides = Side::ALL;
            chance.shuffle(&mut sides);
            let undug = |cell| self.index(cell).is_some_and(|at| self.exits[at] == 0);
            match sides.into_iter().find(|&side| undug(cell.beyond(side))) {
                Some(side) => {
                    self.open(cell, side);
                    trail.push(cell.beyond(side));
                }
                None => drop(trail.pop()),
            }
        }
    }

    fn dig_hall(&mut self, middle: Cell) {
        let hall = || {
            (-1..=1).flat_map(|x| {
                (-1..=1).map(move |y| Cell {
                    x: middle.x + x,
                    y: middle.y + y,
                })
            })
        };
        for cell in hall() {
            for side in [Side::East, Side::North] {
                let next = cell.beyond(side);
                if self.contains(cell) && self.contains(next) && hall().any(|other| other == next) {
                    self.open(cell, side);
                }
            }
        }
    }

    pub(super) fn open(&mut self, cell: Cell, side: Side) {
        self.open_one_way(cell, side);
        self.open_one_way(cell.beyond(side), side.opposite());
    }

    pub(super) fn open_one_way(&mut self, cell: Cell, side: Side) {
        if let Some(at) = self.index(cell) {
            self.exits[at] |= side.bit();
        }
    }

    pub(super) fn any_cell(&self, chance: &mut Chance) -> Cell {
        Cell {
            x: chance.int(0..self.size()),
            y: chance.int(0..self.size()),
        }
    }

    /// Cells along each side.
    pub fn size(&self) -> i32 {
        self.size.into()
    }

    /// Every cell.
    pub fn cells(&self) -> impl Iterator<Item = Cell> + use<> {
        let size = self.size();
        (0..size).flat_map(move |y| (0..size).map(move |x| Cell { x, y }))
    }

    /// Whether `cell` is inside the outer wall.
    pub fn contains(&self, cell: Cell) -> bool {
        self.index(cell).is_some()
    }

    fn index(&self, Cell { x, y }: Cell) -> Option<usize> {
        let inside = 0..self.size();
        let index =
            (inside.contains(&x) && inside.contains(&y)).then(|| (y * self.size() + x) as usize);
        index.filter(|&index| index < self.exits.len())
    }

    /// Whether `cell` can be left by `side`.
    pub fn lets_out(&self, cell: Cell, side: Side) -> bool {
        self.index(cell)
            .is_some_and(|at| self.exits[at] & side.bit() != 0)
    }

    /// What stands on `side` of `cell`.
    pub fn wall(&self, cell: Cell, side: Side) -> Wall {
        match (
            self.lets_out(cell, side),
            self.lets_out(cell.beyond(side), side.opposite()),
        ) {
            (true, true) => Wall::Open,
            (true, false) => Wall::WayOut,
            (false, true) => Wall::NoEntry,
            (false, false) => Wall::Solid,
        }
    }

    /// Whether a pillar stands at the south-west corner of `cell`, as one does wherever a wall ends.
    pub fn has_pillar(&self, cell: Cell) -> bool {
        let across = cell.beyond(Side::West).beyond(Side::South);
        let walls = [
            (cell, Side::West),
            (cell, Side::South),
            (across, Side::East),
            (across, Side::North),
        ];
        walls
            .into_iter()
            .any(|(cell, side)| self.wall(cell, side) != Wall::Open)
    }

    /// Where a disc at `from` ends up when it tries to move by `step`, sliding along the walls and
    /// round the pillars. The step is shorter than the radius.
    pub(super) fn slide(&self, from: Vec2, step: Vec2, radius: Fx) -> Vec2 {
        let mut to = from + step;
        let pillar = Vec2::new(to.x.round(), to.y.round());
        if to.is_within(pillar, radius) && self.has_pillar(Cell::at(pillar)) {
            to = pillar + (to - pillar).normalize_or_zero() * radius;
        }
        let cell = Cell::at(from);
        let (offset, start) = (to - cell.centre(), from - cell.centre());
        // A runner that has just come through a one-way wall is closer than its radius, and may stay so.
        let room = |side, now: Fx| {
            if self.lets_out(cell, side) {
                Fx::ONE
            } else {
                now.max(Fx::HALF - radius)
            }
        };
        let least = -Vec2::new(room(Side::West, -start.x), room(Side::South, -start.y));
        let most = Vec2::new(room(Side::East, start.x), room(Side::North, start.y));
        cell.centre() + offset.clamp(least, most)
    }

    /// The first wall that stops a straight line from `from` to `to`, as the side that it was
    /// about to leave a cell by.
    pub fn first_wall(&self, from: Vec2, to: Vec2) -> Option<Side> {
        let (mut cell, last, line) = (Cell::at(from), Cell::at(to), (to - from).abs());
        let across = if to.x > from.x {
            Side::East
        } else {
            Side::West
        };
        let along = if to.y > from.y {
            Side::North
        } else {
            Side::South
        };
        while cell != last {
            let edge = |cell: i32, far: bool| Fx::from_int(cell + i32::from(far));
            let corner = Vec2::new(
                edge(cell.x, across == Side::East),
                edge(cell.y, along == Side::North),
            );
            let gap = (corner - from).abs();
            let sideways =
                cell.y == last.y || (cell.x != last.x && gap.x * line.y < gap.y * line.x);
            let side = if sideways { across } else { along };
            if !self.lets_out(cell, side) {
                return Some(side);
            }
            cell = cell.beyond(side);
        }
        None
    }
}
