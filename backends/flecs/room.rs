//! flecs counts the bytes of an array in an `i32`, and writes out of bounds when that overflows. It makes room
//! for a power of two of rows, in a table's columns and in its lists of entities alike.

use flecs_ecs::sys;

use super::{FlecsWorld, world::Raw};
use crate::{backend::ComponentType, types::Error};

/// The most rows that an array of values of this size can have.
#[inline(always)]
const fn most_rows(size: usize) -> usize {
    match i32::MAX as usize / if size == 0 { 1 } else { size } {
        // An array has room for two at least.
        0 | 1 => 0,
        rows => 1 << rows.ilog2(),
    }
}

const MOST_ENTITIES: usize = most_rows(size_of::<u64>());

impl Raw<'_> {
    #[inline]
    fn alive_count(self) -> usize {
        // SAFETY: the world is alive.
        unsafe { sys::ecs_get_entities(self.ptr) }.alive_count as usize
    }

    #[inline]
    pub(super) fn assert_room_for_entities(self, more: usize) {
        assert!(
            self.alive_count().saturating_add(more) <= MOST_ENTITIES,
            "the flecs backend holds at most {MOST_ENTITIES} entities"
        );
    }
}

/// All the values of a type have to fit one column, so that no move between tables can overfill one.
#[inline(always)]
pub(super) fn check(store: &FlecsWorld, ty: &ComponentType<FlecsWorld>, more: usize) -> Result<(), Error> {
    let most = most_rows(ty.size);
    if most >= MOST_ENTITIES || store.raw().alive_count().saturating_add(more) <= most {
        return Ok(());
    }
    check_by_count(store, *ty, more)
}

#[cold]
fn check_by_count(store: &FlecsWorld, ty: ComponentType<FlecsWorld>, more: usize) -> Result<(), Error> {
    // SAFETY: the world and the component are alive.
    let held = store.known_id(&ty.key).map_or(0, |id| unsafe { sys::ecs_count_id(store.raw().ptr, id) });
    if (held as usize).saturating_add(more) <= most_rows(ty.size) {
        return Ok(());
    }
    Err(ty.unsupported("its values would need a column of 2 GiB or more; put the data in a `Box`"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Component, Flecs, World, backend::Store};

    #[derive(Component)]
    struct Tile(#[expect(dead_code, reason = "only its size counts")] [u8; 1024]);

    #[test]
    fn the_limit_is_the_last_power_of_two_whose_bytes_fit() {
        assert_eq!([8, 1023, 1024, 1 << 29, 1 << 30].map(most_rows), [1 << 27, 1 << 21, 1 << 20, 2, 0]);
    }

    #[test]
    fn the_values_in_all_tables_count_and_other_entities_do_not() {
        let mut world = World::<Flecs>::new();
        let parent = world.spawn((Tile([0; 1024]),));
        world.spawn((Tile([0; 1024]), crate::types::ChildOf::new(parent)));
        world.spawn_batch([(); 10]);
        let has_room = |more| world.store.check_room(&ComponentType::of::<Tile>(), more).is_ok();
        assert_eq!([(1 << 20) - 2, (1 << 20) - 1, usize::MAX].map(has_room), [true, false, false]);
    }
}
