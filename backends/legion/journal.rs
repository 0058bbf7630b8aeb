//! A legion world has no resources, but it owns its subscribers. One that hears of nothing tells when the world goes.

use std::sync::Arc;

use legion::{
    World,
    query::{FilterResult, LayoutFilter},
    storage::ComponentTypeId,
    world::{Event, EventSender, WorldId},
};

use crate::{backends::journals::Journals, journal::Journal};

static JOURNALS: Journals<WorldId> = Journals::new();

pub(super) fn of(world: &mut World, make: impl FnOnce() -> Arc<Journal>) -> Arc<Journal> {
    JOURNALS.of(world.id(), || {
        world.subscribe(Sentry(world.id()), NoArchetype);
        make()
    })
}

struct Sentry(WorldId);

impl EventSender for Sentry {
    fn send(&self, _: Event) -> bool {
        true
    }
}

impl Drop for Sentry {
    fn drop(&mut self) {
        JOURNALS.end(self.0);
    }
}

struct NoArchetype;

impl LayoutFilter for NoArchetype {
    fn matches_layout(&self, _: &[ComponentTypeId]) -> FilterResult {
        FilterResult::Match(false)
    }
}
