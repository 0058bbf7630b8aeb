//! Numbers a world's entities in the order of their spawns.

use std::any::TypeId;

use super::{Backend, Editor, Serials, World, public::REMOVALS_PER_TIDY};
use crate::{
    backend::{Batch, Given, Store, known_types},
    query::Order,
    types::{Entity, Error, Serial},
};

impl<B: Backend> World<B> {
    /// Gives each entity a [`Serial`]: those that are there in the library's order, and later ones in the order in which their
    /// spawns take effect. For a game that is the same on every backend, call it before the first spawn.
    ///
    /// An `ordered` system and [`Query::iter_ordered`](crate::Query::iter_ordered) go by serial, and so visit in the same
    /// order on every backend. So do [`entities`](Self::entities), [`clear`](Self::clear) and
    /// [`remove_all`](Self::remove_all). The entities that native code makes get theirs when polyecs
    /// [catches up](Self::catch_up), in the library's order.
    ///
    /// # Errors
    ///
    /// If the library has no room for the serials.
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
    ///     let guests = world.spawn_batch([Guest("fox"), Guest("hare"), Guest("owl")]);
    ///     world.despawn(guests[0]).unwrap();
    ///
    ///     Schedule::new().add(LineUpSystem).run(&mut world).unwrap();
    ///     assert_eq!(world.resource::<Line>().unwrap().0, ["hare", "owl"]);
    /// });
    /// ```
    pub fn enable_serials(&mut self) -> Result<(), Error> {
        self.keep_up();
        if self.own_serials().is_some() {
            return Ok(());
        }
        let (entities, order) = (self.entities(), self.tally.order().unwrap_or(Order::Library));
        if self.tally.serials.replace(Serials { order, ..Serials::starting_at(0) }).is_some() {
            // The systems have sorted by the hidden ones.
            self.tally.journal().revise();
        }
        self.edit(|world| world.give_serials(&entities))
    }

    /// Sets the order of every loop and query on this world that does not ask for its own. It is for finding out whether a
    /// game depends on order, without changing the game's code.
    ///
    /// A world without serials gets hidden ones, which are no part of a save or a checksum.
    ///
    /// # Errors
    ///
    /// If it is too late to number the entities in the order of their spawns: after the world's start-up, which ends when some
    /// system runs for the second time, after the first run on a loaded world, once thousands have been despawned, or once
    /// native code has spawned one.
    ///
    /// ```
    /// # use polyecs::{Order, prelude::*};
    /// # #[derive(Component)] struct Guest(&'static str);
    /// # polyecs::for_each_backend!(B => {
    /// let mut world = World::<B>::new();
    /// world.set_order(Order::Reversed).unwrap();
    /// world.spawn_batch([Guest("fox"), Guest("owl")]);
    /// assert!(world.query::<&Guest>().iter().map(|guest| guest.0).eq(["owl", "fox"]));
    /// # });
    /// ```
    pub fn set_order(&mut self, order: Order) -> Result<(), Error> {
        self.keep_up();
        if self.tally.serials.is_none() {
            let spawned = self.tally.spawned.iter().flatten().copied();
            let alive: Vec<_> = spawned.filter(|entity| self.contains(*entity)).collect();
            if alive.len() != self.len() {
                return Err(Error::SerialsTooLate);
            }
            self.editor().number_all(&alive);
        }
        self.reset_order(order);
        Ok(())
    }

    /// Ends the list of spawns if it is needed no more, or is mostly of the dead.
    #[cold]
    pub(super) fn tidy_spawned(&mut self) {
        let is_needed = self.tally.serials.is_none() && self.tally.journal().start_up.is_on();
        let most = self.tally.alive.saturating_add(REMOVALS_PER_TIDY).saturating_mul(2);
        self.tally.spawned.take_if(|spawned| !is_needed || spawned.len() > most);
    }

    fn reset_order(&mut self, order: Order) {
        if let Some(serials) = &mut self.tally.serials {
            serials.order = order;
        }
    }

    /// Has an order for the length of one call, which may put another world in this one's place.
    pub(crate) fn in_order(
        &mut self,
        order: Order,
        call: &mut dyn FnMut(&mut Self) -> Result<(), Error>,
    ) -> Result<(), Error> {
        struct Reset<'a, B: Backend>(&'a mut World<B>, Order);

        impl<B: Backend> Drop for Reset<'_, B> {
            fn drop(&mut self) {
                self.0.reset_order(self.1);
            }
        }

        let usual = self.tally.order().unwrap_or(Order::Library);
        self.set_order(order)?;
        call(Reset(self, usual).0)?;
        self.set_order(usual)
    }

    /// Those that the game has asked for.
    pub(crate) fn own_serials(&self) -> Option<Serials> {
        self.tally.serials.filter(|serials| !serials.is_hidden)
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

    /// Gives each the next serial, in a world that has them.
    pub(super) fn give_serials(&mut self, entities: &[Entity]) -> Result<(), Error> {
        for &entity in entities {
            let Some(serials) = &mut self.tally.serials else { break };
            match Given::one(serials.draw(), |serial| self.put(entity, serial)) {
                // A native hook has despawned it.
                Err(Error::NoSuchEntity(_)) => {}
                outcome => outcome?,
            }
        }
        Ok(())
    }

    /// Gives hidden serials to all the entities of a world that has had none. That is no news, so nobody is told.
    fn number_all(&mut self, entities: &[Entity]) {
        let serials = self.tally.serials.insert(Serials { is_hidden: true, ..Serials::starting_at(0) });
        known_types::meet(&S::component_type::<Serial>());
        for entity in entities {
            Given::one(serials.draw(), |serial| serial.insert(self.store, *entity));
        }
    }
}
