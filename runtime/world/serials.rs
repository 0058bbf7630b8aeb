//! Numbers a world's entities in the order of their spawns.

use std::{any::TypeId, cell::Cell};

use super::{Backend, Editor, World};
use crate::{
    backend::{Batch, Store, known_types},
    query::{Order, sort_key},
    types::{Entity, Error, Serial},
};

thread_local! {
    static IMPOSED: Cell<Option<Order>> = const { Cell::new(None) };
}

/// For `polyecs-bench`, which orders a game without changing its code.
///
/// While this thread has an order, each world that it makes has serials. In a world with serials, that order is then the
/// one of every loop and query which has not asked for its own.
pub fn impose_order(order: Option<Order>) {
    IMPOSED.set(order);
}

#[derive(Clone, Copy)]
pub(crate) struct Serials {
    pub(crate) next: u64,
    /// If so, the game has not asked for them, and they are no part of its state.
    pub(crate) is_imposed: bool,
}

impl Serials {
    /// Those of a new world.
    pub(super) fn imposed() -> Option<Self> {
        IMPOSED.get().map(|_| Self { next: 0, is_imposed: true })
    }

    /// Of a loop or a query that asks for none.
    pub(crate) fn order(self) -> Order {
        IMPOSED.get().unwrap_or(Order::Native)
    }

    #[inline]
    pub(super) fn draw(&mut self) -> Serial {
        self.next += 1;
        Serial(self.next - 1)
    }
}

impl<B: Backend> World<B> {
    /// Gives each entity that is spawned from now on a [`Serial`], in the order in which the spawns take effect.
    ///
    /// An `ordered` system and [`Query::iter_ordered`](crate::Query::iter_ordered) go by serial, and so visit in the same
    /// order on every backend. So do [`entities`](Self::entities), [`clear`](Self::clear) and
    /// [`remove_all`](Self::remove_all). An entity that native code makes has no serial, and comes last.
    ///
    /// # Errors
    ///
    /// If the world has entities, unless it has serials already.
    ///
    /// ```
    /// # use polyecs::prelude::*;
    /// #[derive(Component)]
    /// struct Guest(&'static str);
    /// #[derive(Resource)]
    /// struct Line(Vec<&'static str>);
    ///
    /// #[system(ordered)]
    /// fn line_up(guest: &Guest, #[resource] line: &mut Line) {
    ///     line.0.push(guest.0);
    /// }
    ///
    /// polyecs::for_each_backend!(B => {
    ///     let mut world = World::<B>::new();
    ///     world.enable_serials().unwrap();
    ///     world.insert_resource(Line(Vec::new()));
    ///     let guests = world.spawn_batch([(Guest("fox"),), (Guest("hare"),), (Guest("owl"),)]);
    ///     world.despawn(guests[0]).unwrap();
    ///
    ///     Schedule::new().add(LineUpSystem).run(&mut world).unwrap();
    ///     assert_eq!(world.resource::<Line>().unwrap().0, ["hare", "owl"]);
    /// });
    /// ```
    pub fn enable_serials(&mut self) -> Result<(), Error> {
        if self.own_serials().is_none() {
            if !self.is_empty() {
                return Err(Error::SerialsTooLate);
            }
            self.tally.serials = Some(Serials { next: 0, is_imposed: false });
        }
        Ok(())
    }

    /// Those that the game has asked for.
    pub(crate) fn own_serials(&self) -> Option<Serials> {
        self.tally.serials.filter(|serials| !serials.is_imposed)
    }
}

/// Sorts a list of entities that is in the library's order, if the world has serials.
pub(super) fn sort<S: Store>(store: &S, serials: Option<Serials>, entities: &mut [Entity]) {
    let order = serials.map(|serials| if serials.is_imposed { serials.order() } else { Order::BySerial });
    if let Some(order) = order.filter(|order| *order != Order::Native) {
        // SAFETY: the store is borrowed.
        entities.sort_by_cached_key(|entity| unsafe { sort_key::<S>(store.shared(), *entity) });
        order.disturb(entities);
    }
}

impl<S: Store> Editor<'_, S> {
    /// Gives the entities of a batch their serials, if the world has any.
    pub(super) fn number(&mut self, batch: &mut Batch<S>) {
        if let Some(serials) = &mut self.tally.serials {
            known_types::meet(&S::component_type::<Serial>());
            batch.remove(TypeId::of::<Serial>());
            batch.push((0..batch.len()).map(|_| serials.draw()).collect());
        }
    }

    /// Gives serials to entities that were restored without them. That is no news, so no hook is told.
    #[cfg(feature = "serde")]
    pub(crate) fn number_restored(&mut self, entities: &[Entity], is_imposed: bool) {
        let serials = self.tally.serials.insert(Serials { next: 0, is_imposed });
        known_types::meet(&S::component_type::<Serial>());
        for entity in entities {
            let mut serial = std::mem::ManuallyDrop::new(serials.draw());
            // SAFETY: there is one value, and it is not used again.
            unsafe { crate::backend::Values::one(&mut serial).insert(0, self.store, *entity) };
        }
    }
}
