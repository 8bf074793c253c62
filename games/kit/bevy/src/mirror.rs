//! The predicted world as Bevy entities. Only what has changed since the last frame is touched.

use std::collections::{BTreeMap, HashMap};
use std::hash::{BuildHasherDefault, Hasher};
use std::ops::Deref;

use bevy_ecs::prelude::*;
use bevy_math::{Quat, Vec3};
use bevy_transform::components::Transform;
use instep::net::Picture;
use instep::{AnyId, Game, Id, Seat, State, Tick};

/// A spawn that a rollback moves by up to this many ticks has another id, and is still the same entity.
const SLIP_TICKS: u32 = 3;
/// Past so many pairs in a frame, spawns that have moved are not looked for.
const MOST_PAIRS: usize = 10_000;

/// An instep entity as the predicted world has it. It dereferences to the entity, and cannot be changed.
#[derive(Component, Debug)]
#[require(Transform)]
pub struct Mirror<E: State> {
    id: Id<E>,
    state: E,
}

impl<E: State> Mirror<E> {
    /// Its id in the rules, which a rollback may change for one that was only just spawned.
    pub fn id(&self) -> Id<E> {
        self.id
    }
}

impl<E: State> Deref for Mirror<E> {
    type Target = E;

    fn deref(&self) -> &E {
        &self.state
    }
}

/// Marks a mirror whose entity is not in the predicted world, and may yet come back: its removal is not
/// confirmed, or it is outside the interest radius. It keeps its last state, and all that the game has
/// attached. Hide or fade it, or leave it be.
#[derive(Component, Debug)]
pub struct Absent;

/// Which Bevy entity mirrors which of instep's.
#[derive(Resource, Debug, Default)]
pub struct Mirrors(HashMap<AnyId, Entity, BuildHasherDefault<IdHasher>>);

impl Mirrors {
    /// The mirror of the entity with this id.
    pub fn get(&self, id: AnyId) -> Option<Entity> {
        self.0.get(&id).copied()
    }
}

/// Ids are hashes already, but for their kind in the top byte.
#[derive(Default)]
struct IdHasher(u64);

impl Hasher for IdHasher {
    fn finish(&self) -> u64 {
        self.0.wrapping_mul(0x9e37_79b9_7f4a_7c15)
    }

    fn write(&mut self, bytes: &[u8]) {
        bytes.iter().for_each(|&byte| self.write_u64(byte.into()));
    }

    fn write_u64(&mut self, bits: u64) {
        self.0 = self.0.rotate_left(8) ^ bits;
    }
}

pub struct Kinds<G: Game> {
    kinds: Vec<Box<dyn AnyKind<G>>>,
    jump: f32,
    /// What the mirrors are of, and the confirmed tick of that frame.
    last: Option<(instep::World<G>, Tick)>,
}

/// What all kinds are mirrored from in a frame.
pub struct Frame<'a, G: Game> {
    picture: Picture<'a>,
    last: Option<&'a (instep::World<G>, Tick)>,
    jump: f32,
}

impl<G: Game> Kinds<G> {
    pub fn new(kinds: Vec<Box<dyn AnyKind<G>>>, jump: f32) -> Self {
        Self {
            kinds,
            jump,
            last: None,
        }
    }

    pub fn update(
        &mut self,
        world: &mut World,
        mirrors: &mut Mirrors,
        picture: Option<Picture<'_>>,
    ) {
        let is_other_match = |(last, _): &mut (instep::World<G>, Tick)| {
            picture.is_none_or(|it| it.current.seed() != last.seed())
        };
        if self.last.take_if(is_other_match).is_some() {
            self.kinds.iter_mut().for_each(|kind| kind.forget());
            (mirrors.0.drain()).for_each(|(_, entity)| _ = world.try_despawn(entity));
        }
        let Some(picture) = picture else { return };
        let (last, jump) = (self.last.as_ref(), self.jump);
        for kind in &mut self.kinds {
            kind.update(
                world,
                mirrors,
                &Frame {
                    picture,
                    last,
                    jump,
                },
            );
        }
        let (current, confirmed) = (picture.current.typed::<G>(), picture.confirmed.tick());
        match &mut self.last {
            Some((last, tick)) => {
                last.clone_from(current);
                *tick = confirmed;
            }
            None => self.last = Some((current.clone(), confirmed)),
        }
    }
}

pub trait AnyKind<G: Game> {
    fn update(&mut self, world: &mut World, mirrors: &mut Mirrors, frame: &Frame<'_, G>);
    fn forget(&mut self);
}

/// Where an entity is.
#[derive(Clone, Copy, PartialEq)]
struct Pose {
    at: Vec3,
    has_height: bool,
    rotation: Option<Quat>,
}

/// A transform that differs from frame to frame, also while no tick passes.
struct Glide {
    id: AnyId,
    entity: Entity,
    from: Pose,
    to: Pose,
}

/// An entity that is [`Absent`].
struct Gone {
    since: Tick,
    /// Whose it was and where, if a rollback has undone its spawn.
    undone: Option<(Option<Seat>, Vec3)>,
}

pub struct Kind<E: State> {
    rotation: Option<fn(&E) -> Quat>,
    query: QueryState<(&'static mut Mirror<E>, &'static mut Transform)>,
    /// In order of id.
    glides: Vec<Glide>,
    spare: Vec<Glide>,
    gone: BTreeMap<Id<E>, Gone>,
    /// When each entity appeared, until that tick is confirmed.
    unconfirmed: BTreeMap<Id<E>, Tick>,
}

impl<E: State> Kind<E> {
    pub fn new(world: &mut World, rotation: Option<fn(&E) -> Quat>) -> Self {
        let (glides, spare, gone, unconfirmed) = Default::default();
        let query = world.query();
        Self {
            rotation,
            query,
            glides,
            spare,
            gone,
            unconfirmed,
        }
    }
}

impl<G: Game, E: instep::Entity<G>> AnyKind<G> for Kind<E> {
    fn update(&mut self, world: &mut World, mirrors: &mut Mirrors, frame: &Frame<'_, G>) {
        let (appeared, vanished) = self.follow(world, mirrors, frame);
        for (id, was) in vanished {
            self.mark_absent(world, mirrors, frame, id, was);
        }
        self.adopt(mirrors, &appeared);
        for (id, is) in appeared {
            self.appear(world, mirrors, frame, id, is);
        }
        self.settle(world, mirrors, frame);
    }

    fn forget(&mut self) {
        (self.glides, self.gone, self.unconfirmed) = Default::default();
    }
}

type Mirrored<'w, 's, E> = Query<'w, 's, (&'static mut Mirror<E>, &'static mut Transform)>;
type Listed<'a, E> = Vec<(Id<E>, &'a E)>;

impl<E: State> Kind<E> {
    /// Brings those that stay up to date, and gives those that have come and those that have gone.
    fn follow<'a, G: Game>(
        &mut self,
        world: &mut World,
        mirrors: &Mirrors,
        frame: &Frame<'a, G>,
    ) -> (Listed<'a, E>, Listed<'a, E>)
    where
        E: instep::Entity<G>,
    {
        let (current, previous) = (
            frame.picture.current.typed::<G>(),
            frame.picture.previous.typed::<G>(),
        );
        let Some((last, _)) = frame.last else {
            return (current.all::<E>().collect(), Vec::new());
        };
        let (mut appeared, mut vanished) = (Vec::new(), Vec::new());
        let (rotation, mut query) = (self.rotation, self.query.query_mut(world));
        std::mem::swap(&mut self.glides, &mut self.spare);
        self.glides.clear();
        let (glides, mut earlier) = (&mut self.glides, &self.spare[..]);
        let has_ticked = current.tick() != last.tick();
        let is_next_tick = last.tick() == previous.tick() && has_ticked;
        let glide_on = |glide: &Glide, query: &mut Mirrored<'_, '_, E>| {
            let from = if has_ticked { glide.to } else { glide.from };
            let (glide, (_, mut transform)) =
                (Glide { from, ..*glide }, query.get_mut(glide.entity).ok()?);
            glide.write(&mut transform, frame).then_some(glide)
        };
        // Listed first, so that the cache misses of one entity overlap with those of the next.
        let mut changes = Vec::with_capacity(earlier.len() + 16);
        current.visit_changes::<E>(last, |id, was, is| changes.push((id, was, is)));
        for (id, was, is) in changes {
            // What changes mostly did so before, and its glide saves looking it up.
            let mut known = None;
            while let [glide, rest @ ..] = earlier
                && glide.id <= id.any()
            {
                match glide.id == id.any() {
                    true => known = Some(glide.entity),
                    false => glides.extend(glide_on(glide, &mut query)),
                }
                earlier = rest;
            }
            match (was, is, known.or_else(|| mirrors.get(id.any()))) {
                (Some(was), Some(is), Some(entity)) => {
                    let Ok((mut mirror, mut transform)) = query.get_mut(entity) else {
                        continue;
                    };
                    mirror.state.copy_from(is);
                    // Unless a rollback has moved it, the last frame's state is that of the tick before.
                    let was = match is_next_tick && frame.picture.easing3(id.any()) == [0.0; 3] {
                        true => was,
                        false => previous.get(id).unwrap_or(is),
                    };
                    if let Some(glide) = Glide::new(id, entity, [was, is], rotation)
                        && glide.write(&mut transform, frame)
                    {
                        glides.push(glide);
                    }
                }
                (_, Some(is), _) => appeared.push((id, is)),
                (was, None, _) => vanished.extend(was.map(|was| (id, was))),
            }
        }
        glides.extend(earlier.iter().filter_map(|it| glide_on(it, &mut query)));
        (appeared, vanished)
    }

    fn mark_absent<G: Game>(
        &mut self,
        world: &mut World,
        mirrors: &Mirrors,
        frame: &Frame<'_, G>,
        id: Id<E>,
        was: &E,
    ) where
        E: instep::Entity<G>,
    {
        let previous = frame.picture.previous.typed::<G>();
        let was_there_then = frame
            .last
            .is_some_and(|(last, _)| last.tick() >= previous.tick());
        let is_undone =
            self.unconfirmed.remove(&id).is_some() && was_there_then && previous.get(id).is_none();
        let undone = is_undone.then(|| (was.seat(), place(was)));
        let since = frame.picture.current.tick();
        self.gone.insert(id, Gone { since, undone });
        if let Some(Ok(mut entity)) = mirrors.get(id.any()).map(|it| world.get_entity_mut(it)) {
            entity.insert(Absent);
        }
    }

    /// Gives the mirror of each undone spawn to the nearest newcomer of its seat.
    fn adopt<G: Game>(&mut self, mirrors: &mut Mirrors, appeared: &[(Id<E>, &E)])
    where
        E: instep::Entity<G>,
    {
        if appeared.is_empty() || appeared.len() * self.gone.len() > MOST_PAIRS {
            return;
        }
        self.gone.retain(|old, gone| {
            let is_back = appeared.iter().any(|(id, _)| id == old);
            let Some((seat, at)) = gone.undone.filter(|_| !is_back) else {
                return true;
            };
            let newcomers = appeared
                .iter()
                .filter(|(id, it)| it.seat() == seat && mirrors.get(id.any()).is_none());
            let distance = |it: &E| place(it).distance_squared(at);
            let heir = newcomers.min_by(|a, b| distance(a.1).total_cmp(&distance(b.1)));
            if let Some((id, _)) = heir
                && let Some(entity) = mirrors.0.remove(&old.any())
            {
                mirrors.0.insert(id.any(), entity);
            }
            heir.is_none()
        });
    }

    fn appear<G: Game>(
        &mut self,
        world: &mut World,
        mirrors: &mut Mirrors,
        frame: &Frame<'_, G>,
        id: Id<E>,
        is: &E,
    ) where
        E: instep::Entity<G>,
    {
        let Picture {
            current,
            previous,
            confirmed,
            ..
        } = frame.picture;
        self.gone.remove(&id);
        if confirmed.typed::<G>().get(id).is_none() {
            self.unconfirmed.insert(id, current.tick());
        }
        let known = mirrors
            .get(id.any())
            .filter(|it| world.get_entity(*it).is_ok());
        let mut entity = match known {
            Some(entity) => world.entity_mut(entity),
            None => world.spawn_empty(),
        };
        mirrors.0.insert(id.any(), entity.id());
        let mut transform = entity.get::<Transform>().copied().unwrap_or_default();
        let was = previous.typed::<G>().get(id).unwrap_or(is);
        if let Some(glide) = Glide::new(id, entity.id(), [was, is], self.rotation)
            && glide.write(&mut transform, frame)
        {
            self.glides.push(glide);
        }
        let state = is.duplicate();
        entity
            .remove::<Absent>()
            .insert((Mirror { id, state }, transform));
    }

    /// Despawns the mirrors of those that are gone for certain.
    fn settle<G: Game>(&mut self, world: &mut World, mirrors: &mut Mirrors, frame: &Frame<'_, G>)
    where
        E: instep::Entity<G>,
    {
        if !self.glides.is_sorted_by_key(|it| it.id) {
            self.glides.sort_unstable_by_key(|it| it.id);
        }
        let (now, confirmed) = (
            frame.picture.current.tick(),
            frame.picture.confirmed.typed::<G>(),
        );
        self.unconfirmed.retain(|_, born| *born > confirmed.tick());
        self.gone.retain(|id, gone| {
            // A match that has gone back in time will not come to that tick again for long.
            gone.since = gone.since.min(now);
            gone.undone.take_if(|_| now.since(gone.since) > SLIP_TICKS);
            let may_return = gone.undone.is_some()
                || confirmed.tick() < gone.since
                || confirmed.get(*id).is_some();
            if !may_return && let Some(entity) = mirrors.0.remove(&id.any()) {
                _ = world.try_despawn(entity);
            }
            may_return
        });
    }
}

fn place<G: Game, E: instep::Entity<G>>(entity: &E) -> Vec3 {
    Pose::of(entity, None).map_or(Vec3::ZERO, |pose| pose.at)
}

impl Pose {
    #[inline]
    fn of<G: Game, E: instep::Entity<G>>(
        entity: &E,
        rotation: Option<fn(&E) -> Quat>,
    ) -> Option<Self> {
        let in_space = entity.position3();
        let at = in_space.or_else(|| Some(entity.position()?.extend(instep::Fx::ZERO)))?;
        Some(Self {
            at: crate::vec3(at),
            has_height: in_space.is_some(),
            rotation: rotation.map(|of| of(entity)),
        })
    }
}

impl Glide {
    /// None for an entity that has no position.
    #[inline]
    fn new<G: Game, E: instep::Entity<G>>(
        id: Id<E>,
        entity: Entity,
        [was, is]: [&E; 2],
        rotation: Option<fn(&E) -> Quat>,
    ) -> Option<Self> {
        let (id, to) = (id.any(), Pose::of(is, rotation)?);
        let from = Pose::of(was, rotation).unwrap_or(to);
        Some(Self {
            id,
            entity,
            from,
            to,
        })
    }

    /// Tells whether a later frame may have another transform.
    #[inline(always)]
    fn write<G: Game>(&self, transform: &mut Transform, frame: &Frame<'_, G>) -> bool {
        let Self { from, to, .. } = *self;
        let unless_jumped = |step: Vec3| match step.length_squared() > frame.jump * frame.jump {
            true => Vec3::ZERO,
            false => step,
        };
        let (blend, easing) = (
            frame.picture.blend,
            Vec3::from(frame.picture.easing3(self.id)),
        );
        let at = to.at + unless_jumped(from.at - to.at) * (1.0 - blend) + unless_jumped(easing);
        transform.translation = if to.has_height {
            at
        } else {
            at.with_z(transform.translation.z)
        };
        if let Some((from, to)) = from.rotation.zip(to.rotation) {
            transform.rotation = from.lerp(to, blend);
        }
        from != to || easing != Vec3::ZERO
    }
}
