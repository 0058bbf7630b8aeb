//! Hands the store to native code, and catches up with what that has done.

use std::{any::TypeId, mem};

use super::{Backend, Edited, Serials, World, luggage::Luggage, parking};
use crate::{
    backend::{Epoch, Layout, Listed, Store},
    journal::Event,
    types::{ChildOf, Children, Entity, Error, Serial, unwind::abort_on_panic},
};

impl<B: Backend> World<B> {
    /// Takes in what native code has done to the library's world. New entities get their serials, a native
    /// [`ChildOf`] takes effect, the descendants of the despawned go, and the [observers](crate::messages) are told.
    ///
    /// `borrow` and `from_native` do so at once. After `native_mut`, any call that takes `&mut self` does, so this is for
    /// reading the world first. It takes next to no time on a world without serials, parents or observers. On any other, it looks at
    /// every entity.
    ///
    /// # Errors
    ///
    /// If native code has closed a cycle of parents. One `ChildOf` of that has been removed. Unless this call reports
    /// it, the next run of a schedule does.
    pub fn catch_up(&mut self) -> Result<(), Error> {
        self.keep_up();
        self.luggage.as_mut().and_then(|luggage| luggage.fault.take()).map_or(Ok(()), Err)
    }

    /// As `catch_up`, which is left to report any error.
    #[inline(always)]
    pub(crate) fn keep_up(&mut self) {
        if self.is_behind {
            self.take_back();
        }
    }

    /// Hands the library's world to code that polyecs knows nothing about.
    #[allow(dead_code, reason = "a reference design has no native access")]
    #[inline]
    pub(crate) fn expose(&mut self) -> &mut B::__Store {
        self.leave();
        self.epoch = Epoch::next();
        &mut self.store
    }

    /// Leaves what the next `World` over this store needs, which may be this one.
    #[inline]
    pub(crate) fn leave(&mut self) {
        if self.is_behind {
            return;
        }
        if !self.is_shared {
            self.share();
        }
        let mut luggage = self.luggage.take().unwrap_or_else(|| Luggage::new(None));
        luggage.serials = self.tally.serials;
        luggage.has_lists |= mem::take(&mut self.tally.has_made_lists);
        if self.editor().is_observed() {
            (self.tally.hook.meet_observed)(&Edited::new(&self.store, &self.resources));
            luggage.census = Some(self.layouts());
        }
        self.tally.journal().leave_luggage(luggage);
        self.tally.forget_post();
        self.is_behind = true;
    }

    #[cold]
    fn share(&mut self) {
        (self.is_shared, self.tally.may_have_hierarchy) = (true, true);
        self.tally.journal().share();
        self.editor().record(None, Event::Sharing);
        self.store.share();
        self.store.journal(&mut self.resources, || self.tally.journal().clone());
    }

    fn layouts(&self) -> Vec<Layout> {
        parking::layouts(&self.store, self.tally.journal())
    }

    #[inline(never)]
    fn take_back(&mut self) {
        self.is_behind = false;
        let mut luggage = self.tally.journal().take_luggage().unwrap_or_else(|| self.first_luggage());
        self.tally.serials = luggage.serials;
        abort_on_panic(|| {
            if self.tally.journal().has_mailboxes() {
                self.editor().welcome_post();
            }
            if let Some(census) = luggage.census.take() {
                let now = self.layouts();
                self.editor().announce_differences(&census, &now);
            }
            if self.tally.serials.is_some() {
                self.number_newcomers();
            }
            let has_no_children =
                luggage.has_no_children.as_mut().is_some_and(|check| check(&mut self.store));
            if luggage.has_lists || !has_no_children {
                self.mend_hierarchy(&mut luggage);
            }
        });
        self.luggage = Some(luggage);
    }

    /// Entities that come with serials go on getting them.
    #[cold]
    fn first_luggage(&self) -> Box<Luggage<B::__Store>> {
        let has_serials = || !self.query::<&Serial>().is_empty();
        Luggage::new(self.tally.serials.or_else(|| has_serials().then(|| Serials::starting_at(0))))
    }

    #[cold]
    fn number_newcomers(&mut self) {
        let count =
            |(count, next): (usize, u64), serial: &Serial| (count + 1, next.max(serial.0.saturating_add(1)));
        let (numbered, next) = self.query::<&Serial>().iter().fold((0, 0), count);
        // Native code may have brought serials along from another world.
        self.tally.serials.iter_mut().for_each(|serials| serials.next = serials.next.max(next));
        if numbered != self.len() {
            let newcomers = entities(&self.layouts(), |types| !types.contains(&Some(TypeId::of::<Serial>())));
            // A library that has no room leaves them for the next time, and they come last meanwhile.
            _ = self.editor().give_serials(&newcomers);
        }
    }

    #[cold]
    fn mend_hierarchy(&mut self, luggage: &mut Luggage<B::__Store>) {
        let named =
            self.query::<(Entity, &ChildOf)>().into_iter().map(|(child, link)| pair(child, link.parent()));
        let named = named.fold(0, u64::wrapping_add);
        let lists = self.query::<(Entity, &Children)>();
        let listed =
            lists.iter().flat_map(|(parent, list)| list.iter().map(move |child| pair(*child, parent)));
        let (listed, has_lists) = (listed.fold(0, u64::wrapping_add), !lists.is_empty());
        drop(lists);
        if named != listed {
            let layouts = self.layouts();
            let [mut children, parents] = [TypeId::of::<ChildOf>(), TypeId::of::<Children>()]
                .map(|link| entities(&layouts, |types| types.contains(&Some(link))));
            self.tally.sort(&self.store, &mut children);
            let mut world = self.editor();
            luggage.fault = luggage.fault.take().or(world.cut_cycles(&children).err());
            world
                .relink(children.into_iter(), &parents)
                .into_iter()
                .for_each(|orphan| _ = world.despawn(orphan));
        }
        luggage.has_lists = has_lists;
        luggage.has_no_children = self.store.absence_check(B::__Store::component_type::<ChildOf>());
    }
}

fn entities(layouts: &[Layout], is_wanted: impl Fn(&[Option<TypeId>]) -> bool) -> Vec<Entity> {
    layouts
        .iter()
        .filter(|layout| is_wanted(&layout.types))
        .flat_map(|layout| &layout.entities)
        .copied()
        .collect()
}

/// A hash of one link. The two sides of the hierarchy agree if the sums of these do, which takes no lookup.
fn pair(child: Entity, parent: Entity) -> u64 {
    let mix = |bits: u64| {
        let product = u128::from(bits ^ 0x243f_6a88_85a3_08d3) * 0x9e37_79b9_7f4a_7c15;
        (product >> 64) as u64 ^ product as u64
    };
    mix(mix(mix(child.to_bits()) ^ parent.to_bits()))
}
