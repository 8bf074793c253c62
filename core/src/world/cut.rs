//! Taking the part of a world that is near some players: to predict it, or to send it first.

use super::staging::StepBuffers;
use crate::{AnyWorld, Fx, Game, Place, Seat, Vec2, World};

/// About how many entities a later part of a [`NearestFirst`] snapshot holds.
const PART_ENTITIES: usize = 1024;

impl<G: Game> World<G> {
    /// Makes this a culled copy of `whole`: what belongs to `seats`, what is within `radius` of
    /// that, what is everywhere and, frozen, what all those refer to. If nothing of `seats` has a
    /// position, it is a whole copy.
    #[doc(hidden)]
    pub fn cut_from(&mut self, whole: &Self, seats: &[Seat], radius: Fx) {
        let mut buffers = self.take_buffers();
        whole.find_centres(seats, &mut buffers.centres);
        if buffers.centres.is_empty() {
            self.clone_from(whole);
        } else {
            whole.pick(radius, &mut buffers);
            self.copy_picks_from(whole, &mut buffers);
        }
        self.buffers = Some(buffers);
    }

    fn find_centres(&self, seats: &[Seat], centres: &mut Vec<Place>) {
        centres.clear();
        for table in self.tables.iter() {
            table.visit_seated(seats, &mut |row| centres.extend(table.rows().place(row)));
        }
    }

    fn pick(&self, radius: Fx, buffers: &mut StepBuffers) {
        let StepBuffers {
            picks,
            centres,
            references,
            ..
        } = buffers;
        for (table, pick) in self.tables.iter().zip(&mut *picks) {
            pick.live.clear();
            pick.frozen.clear();
            table.pick_near(centres, radius, &mut pick.live);
            (table.rows()).visit_ids(&pick.live, &mut |id| references.push(id));
        }
        for id in references.drain(..) {
            if let Some(kind) = id.kind()
                && let Some(row) = self.tables.get(kind).and_then(|table| table.row_of(id))
            {
                picks[kind].frozen.push(row as u32);
            }
        }
    }

    fn copy_picks_from(&mut self, whole: &Self, buffers: &mut StepBuffers) {
        self.copy_head_from(whole);
        let sources = whole.tables.iter().zip(&buffers.picks);
        for (table, (source, pick)) in self.tables.iter_mut().zip(sources) {
            table.copy_pick_from(source, pick, &mut buffers.scratch.shape);
        }
    }

    pub(super) fn nearest_first(&self, seats: &[Seat], radius: Fx) -> NearestFirst {
        let mut buffers = self.new_buffers();
        self.find_centres(seats, &mut buffers.centres);
        self.pick(radius, &mut buffers);
        let mut near = self.without_entities();
        near.copy_picks_from(self, &mut buffers);
        let mut near_snapshot = Vec::new();
        near.write_snapshot(&mut near_snapshot);

        // Rings that double in width are order enough, and need no sort that would cost a frame.
        let centre = buffers
            .centres
            .first()
            .copied()
            .unwrap_or(Vec2::ZERO.into());
        let mut rings = vec![Vec::new(); u64::BITS as usize + 1];
        for (kind, (table, near)) in (0..).zip(self.tables.iter().zip(&near.tables)) {
            let mut picked = near.ids().iter().peekable();
            for (row, id) in (0..).zip(table.ids()) {
                if picked.next_if_eq(&id).is_none() {
                    let at = table.rows().place(row as usize).unwrap_or(centre);
                    rings[ring(at, centre)].push(Row { kind, row });
                }
            }
        }
        NearestFirst {
            near_snapshot,
            world: Box::new(self.clone()),
            rest: rings.concat(),
        }
    }

    pub(super) fn write_part(&self, part: &[Row], out: &mut Vec<u8>) {
        for (kind, table) in (0..).zip(self.tables.iter()) {
            let rows: Vec<u32> = part
                .iter()
                .filter(|at| at.kind == kind)
                .map(|at| at.row)
                .collect();
            table.encode_rows(&rows, out);
        }
    }
}

fn ring(at: Place, centre: Place) -> usize {
    let apart = |a: Fx, b: Fx| a.to_bits().abs_diff(b.to_bits());
    let across = apart(at.ground.x, centre.ground.x) | apart(at.ground.y, centre.ground.y);
    let up = at.height.zip(centre.height).map_or(0, |(a, b)| apart(a, b));
    (u64::BITS - (across | up).leading_zeros()) as usize
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Row {
    kind: u16,
    row: u32,
}

/// A snapshot in parts. The first is a snapshot of what is near some players, and can be played
/// on; the others hold the rest, outward, and are encoded only when asked for.
pub struct NearestFirst {
    near_snapshot: Vec<u8>,
    world: Box<dyn AnyWorld>,
    rest: Vec<Row>,
}

impl NearestFirst {
    /// How many parts there are, the first included.
    pub fn part_count(&self) -> usize {
        1 + self.rest.len().div_ceil(PART_ENTITIES)
    }

    /// Appends a part to `out`. Part 0 is for [`Rules::restore`](crate::Rules::restore), and the
    /// others for [`AnyWorld::append_part`].
    pub fn write_part(&self, part: usize, out: &mut Vec<u8>) {
        match part.checked_sub(1) {
            None => out.extend_from_slice(&self.near_snapshot),
            Some(later) => {
                self.world.write_rows(
                    self.rest.chunks(PART_ENTITIES).nth(later).unwrap_or(&[]),
                    out,
                );
            }
        }
    }
}
