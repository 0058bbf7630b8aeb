//! Builds the new world. If anything goes wrong it is dropped, so nobody sees half of one.

use std::{
    cell::{Cell, OnceCell, RefCell},
    collections::HashMap,
    mem,
    rc::Rc,
};

use super::{
    Schema, SnapshotError,
    codec::Insert,
    links::{Handles, Links},
};
use crate::{
    backend::{Batch, Store},
    messages::Post,
    query::filter::With,
    types::{ChildOf, Children, Entity, Error, Serial, unwind::abort_on_panic},
    world::{Backend, Serials, World},
};

pub(super) struct Loader<B: Backend> {
    world: RefCell<World<B>>,
    /// The handles of the entities with the first numbers, which need no map.
    leading: Vec<Entity>,
    /// How many of them have been spawned.
    spawned: Cell<usize>,
    /// Those of other numbers, and whether they have been spawned. The numbers are the file's, so
    /// this has std's hasher.
    others: RefCell<HashMap<u64, (Entity, bool)>>,
    /// Why the library has not taken some of the entities.
    refusal: OnceCell<Error>,
}

impl<B: Backend> Loader<B> {
    /// `fill` must spawn the entities with the numbers below `leading`.
    pub(super) fn run(
        schema: &Schema<B>,
        leading: usize,
        fill: impl FnOnce(&Self) -> Result<(), SnapshotError>,
    ) -> Result<World<B>, SnapshotError> {
        let mut world = World::<B>::new();
        // The game that was saved has had its start-up.
        world.tally.journal().start_up.end();
        let leading = world.store.reserve_many(leading);
        let loader = Rc::new(Self {
            world: RefCell::new(world),
            leading,
            spawned: Cell::new(0),
            others: RefCell::default(),
            refusal: OnceCell::new(),
        });
        Links::Loading(loader.clone()).during(|| fill(&loader))?;

        let Self { world, leading: mut live, others, refusal, .. } =
            Rc::into_inner(loader).expect("the links are gone");
        if let Some(error) = refusal.into_inner() {
            return Err(SnapshotError::Refused(error));
        }
        let (mut world, mut others) = (world.into_inner(), Vec::from_iter(others.into_inner()));
        others.sort_unstable_by_key(|(number, _)| *number);
        for (_, (entity, is_spawned)) in others {
            match is_spawned {
                true => live.push(entity),
                // SAFETY: the handle was reserved in this world, and never spawned.
                false => unsafe { world.editor().release(entity) },
            }
        }
        settle_serials(&mut world, live, schema.adds_serials)?;
        let children: Vec<_> = world.query_filtered::<Entity, With<ChildOf>>().iter().collect();
        let parents: Vec<_> = world.query_filtered::<Entity, With<Children>>().iter().collect();
        abort_on_panic(|| world.editor().relink(&children, &parents));
        Ok(world)
    }

    /// Spawns the next of the leading entities.
    pub(super) fn spawn_leading(&self, batch: Batch<B::__Store>) {
        let first = self.spawned.replace(self.spawned.get() + batch.len());
        // SAFETY: the count has moved past these handles.
        unsafe { self.spawn(&self.leading[first..self.spawned.get()], batch) };
    }

    /// Spawns entities that are not leading ones. The error is a number that has been spawned before.
    pub(super) fn spawn_others(
        &self,
        numbers: impl Iterator<Item = u64>,
        batch: Batch<B::__Store>,
    ) -> Result<(), u64> {
        let claim = |number| {
            self.with_other(
                number,
                |entity, spawned| if mem::replace(spawned, true) { Err(number) } else { Ok(entity) },
            )
        };
        let entities = numbers.map(claim).collect::<Result<Vec<_>, _>>()?;
        // SAFETY: each handle is claimed once.
        unsafe { self.spawn(&entities, batch) };
        Ok(())
    }

    /// # Safety
    ///
    /// The handles must be this loader's, and must differ from each other and from all spawned so far.
    unsafe fn spawn(&self, entities: &[Entity], batch: Batch<B::__Store>) {
        // SAFETY: as the caller promises. Nothing else edits the new world's entities.
        let outcome = abort_on_panic(|| unsafe { self.world.borrow_mut().editor().restore(entities, batch) });
        _ = outcome.map_err(|error| self.refusal.set(error));
    }

    fn with_other<T>(&self, number: u64, visit: impl FnOnce(Entity, &mut bool) -> T) -> T {
        let reserve = || (self.world.borrow_mut().store.reserve_many(1)[0], false);
        let mut others = self.others.borrow_mut();
        let (entity, spawned) = others.entry(number).or_insert_with(reserve);
        visit(*entity, spawned)
    }

    pub(super) fn insert(&self, resource: Insert<B>) {
        resource(&mut self.world.borrow_mut());
    }
}

/// Checks the serials of a snapshot, which someone may have edited, or gives them to one that has none.
fn settle_serials<B: Backend>(
    world: &mut World<B>,
    live: Vec<Entity>,
    adds: bool,
) -> Result<(), SnapshotError> {
    /// Leaves more numbers than can ever be drawn.
    const HIGHEST: u64 = u64::MAX / 2;

    let mut serials: Vec<_> = world.query::<&Serial>().iter().map(|serial| serial.get()).collect();
    serials.sort_unstable();
    if let Some([serial, _]) = serials.array_windows().find(|[a, b]| a == b) {
        return Err(SnapshotError::damaged(format_args!("two entities have the serial {serial}")));
    }
    let after_last = serials.last().map(|last| last.saturating_add(1));
    match world.own_serials().map(|serials| serials.next).max(after_last) {
        Some(HIGHEST..) => return Err(SnapshotError::damaged(format_args!("its serials reach {HIGHEST}"))),
        Some(next) => world.tally.serials = Some(Serials::starting_at(next)),
        None if adds => world.editor().number_all(&live, false),
        None => world.tally.spawned = Some(live),
    }
    Ok(())
}

impl<B: Backend> Handles for Loader<B> {
    fn entity(&self, number: u64) -> Entity {
        let leading = usize::try_from(number).ok().and_then(|number| self.leading.get(number));
        leading.copied().unwrap_or_else(|| self.with_other(number, |entity, _| entity))
    }

    fn post(&self) -> Post {
        self.world.borrow_mut().post().clone()
    }
}
