//! Tells one hecs world from another. hecs keeps a world's id to itself, but its `PreparedQuery` looks at the
//! archetypes again whenever that id differs or there are more of them.

use std::{any::TypeId, cell::Cell};

use hecs::{Access, Archetype, EntityMeta, Fetch, PreparedQuery, Query, World};

use crate::backend::WorldCheck;

thread_local! {
    static HAS_LOOKED: Cell<bool> = const { Cell::new(false) };
}

/// A query that matches nothing, and notes that it was asked.
#[derive(Clone)]
struct Tripwire;

// SAFETY: it reaches no component.
unsafe impl Fetch for Tripwire {
    type State = ();

    fn prepare(_: &Archetype) -> Option<()> {
        HAS_LOOKED.set(true);
        None
    }

    fn access(_: &Archetype) -> Option<Access> {
        None
    }

    fn dangling() -> Self {
        Self
    }

    fn execute(_: &Archetype, (): ()) -> Self {
        Self
    }

    fn borrow(_: &Archetype, (): ()) {}
    fn release(_: &Archetype, (): ()) {}
    fn for_each_borrow(_: impl FnMut(TypeId, bool)) {}
}

impl Query for Tripwire {
    type Item<'a> = ();
    type Fetch = Self;

    unsafe fn get<'a>(_: &[EntityMeta], _: &Self, _: usize) -> Self::Item<'a> {}
}

/// Every world has an archetype, that of no components, so each change of world trips the wire.
pub(super) fn world_check(world: &mut World) -> WorldCheck<World> {
    let mut query = PreparedQuery::<Tripwire>::new();
    let mut is_unchanged = move |world: &mut World| {
        HAS_LOOKED.set(false);
        _ = query.query_mut(world);
        !HAS_LOOKED.get()
    };
    is_unchanged(world);
    Box::new(is_unchanged)
}
