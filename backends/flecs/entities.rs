//! Which flecs ids are users' entities, and keeping dead ones dead.
//!
//! flecs trusts every id that it is given, and keeps its components, modules and queries as
//! entities too. No id reaches it from here unless it is alive and a user's.

use std::{num::NonZeroU64, slice};

use flecs_ecs::{core::ecs_pair, sys};

use super::world::Raw;
use crate::types::Entity;

/// Generations have 16 bits. After this one, a slot would repeat its handles.
const LAST_GENERATION: u64 = 0xFFFF;

/// A user's entity that is alive.
#[derive(Clone, Copy)]
pub(super) struct Live<'w> {
    pub(super) world: Raw<'w>,
    pub(super) id: u64,
}

impl Live<'_> {
    /// Leaves it without components. Its children in flecs's own hierarchy go, as they would in a despawn.
    pub(super) fn clear(self) {
        let Self { world, id } = self;
        // SAFETY: the entity is alive at each call.
        unsafe {
            if !world.is_private() {
                sys::ecs_delete_with(world.ptr, ecs_pair(sys::EcsChildOf, id));
            }
            if sys::ecs_is_alive(world.ptr, id) {
                sys::ecs_clear(world.ptr, id);
            }
        }
    }

    pub(super) fn despawn(self) {
        let Self { world, id } = self;
        // SAFETY: the entity is alive. The worn slot is made alive only once it is free.
        unsafe {
            sys::ecs_delete(world.ptr, id);
            let slot = id & u64::from(u32::MAX);
            if id >> 32 >= LAST_GENERATION - 1 && sys::ecs_get_alive(world.ptr, slot) == 0 {
                // Retire the slot: occupy it for good, with something that counts as built in.
                let tombstone = LAST_GENERATION << 32 | slot;
                sys::ecs_make_alive(world.ptr, tombstone);
                sys::ecs_add_id(world.ptr, tombstone, ecs_pair(sys::EcsChildOf, sys::EcsFlecs));
            }
        }
    }
}

pub(super) fn handle(id: u64) -> Entity {
    Entity(NonZeroU64::new(id).expect("flecs makes no entity with the null id"))
}

impl<'w> Raw<'w> {
    #[inline]
    pub(super) fn new_entity(self) -> Entity {
        self.assert_room_for_entities(1);
        // SAFETY: the world is alive. The entity joins the root table, which no loop iterates.
        handle(unsafe { sys::ecs_new(self.ptr) })
    }

    /// Where an entity is stored, if it is alive.
    #[inline]
    pub(super) fn record(self, entity: Entity) -> Option<sys::ecs_record_t> {
        let id = entity.0.get();
        // SAFETY: the world is alive, the id is not null, and a live entity has a record.
        unsafe { sys::ecs_is_alive(self.ptr, id).then(|| *sys::ecs_record_find(self.ptr, id)) }
    }

    #[inline]
    pub(super) fn user(self, entity: Entity) -> Option<Live<'w>> {
        let id = entity.0.get();
        let is_user = self.is_plain(self.record(entity)?.table) || !self.is_built_in(id);
        is_user.then_some(Live { world: self, id })
    }

    /// Adds the entities that have a pair with this one as its target, and that flecs deletes with it.
    pub(super) fn add_dependents(self, entity: Entity, found: &mut Vec<Entity>) {
        if self.record(entity).is_none_or(|record| record.row & sys::EcsEntityIsTarget == 0) {
            return;
        }
        // SAFETY: the world is alive, the iterator runs to its end, and the first half of a pair in use is alive.
        unsafe {
            let (wanted, deletes) = (
                ecs_pair(sys::EcsWildcard, entity.0.get()),
                ecs_pair(sys::EcsOnDeleteTarget, sys::EcsDelete),
            );
            let takes_along = |id: &u64| {
                let relationship = || sys::ecs_get_alive(self.ptr, *id >> 32 & 0x0FFF_FFFF);
                sys::ecs_id_match(*id, wanted) && sys::ecs_has_id(self.ptr, relationship(), deletes)
            };
            let mut add = |wanted, is_taken: &dyn Fn(&[u64]) -> bool| {
                let mut iter = sys::ecs_each_id(self.ptr, wanted);
                while sys::ecs_each_next(&mut iter) {
                    if iter.count > 0 && is_taken(self.ids_of(iter.table)) {
                        found.extend_from_slice(slice::from_raw_parts(
                            iter.entities.cast(),
                            iter.count as usize,
                        ));
                    }
                }
            };
            // A wildcard does not find children.
            add(ecs_pair(sys::EcsChildOf, entity.0.get()), &|_| true);
            add(wanted, &|ids| ids.iter().any(takes_along));
        }
    }

    pub(super) fn count_users(self) -> usize {
        let mut built_in = 0;
        // Each table has one parent, which may be none.
        // SAFETY: the world is alive, and flecs never changes these two ids.
        for parent in [0, unsafe { sys::EcsWildcard }] {
            self.for_each_child_table(parent, |table, entities| {
                if self.describes_flecs(table) {
                    built_in += entities.len();
                } else if !self.is_plain(table) {
                    built_in += entities.iter().filter(|id| self.is_built_in(**id)).count();
                }
            });
        }
        self.alive().len() - built_in
    }

    pub(super) fn users(self) -> impl Iterator<Item = Entity> {
        self.alive().to_vec().into_iter().map(handle).filter(move |entity| self.user(*entity).is_some())
    }

    /// In a world that native code has not had, these hold all the users' entities.
    pub(super) fn for_each_plain_table(self, mut visit: impl FnMut(*mut sys::ecs_table_t, &[Entity])) {
        self.for_each_child_table(0, |table, ids| {
            if self.is_plain(table) {
                // SAFETY: a handle is an id, and none is null.
                visit(table, unsafe { slice::from_raw_parts(ids.as_ptr().cast(), ids.len()) });
            }
        });
    }

    /// Valid until an entity is made or deleted.
    fn alive(self) -> &'w [u64] {
        // SAFETY: the world is alive, and its list starts with the live ids.
        unsafe {
            let entities = sys::ecs_get_entities(self.ptr);
            slice::from_raw_parts(entities.ids, entities.alive_count as usize)
        }
    }

    /// Components, modules, queries, systems and observers, what belongs to them, and the scopes
    /// made for their paths. An entity in a user's module is still a user's.
    #[cold]
    fn is_built_in(self, id: u64) -> bool {
        // SAFETY: the world, the entity and its ancestors are alive.
        unsafe {
            if id < u64::from(sys::EcsFirstUserEntityId)
                || self.describes_flecs(sys::ecs_get_table(self.ptr, id))
            {
                return true;
            }
            let mut ancestor = sys::ecs_get_parent(self.ptr, id);
            while ancestor != 0 {
                let is_module = sys::ecs_owns_id(self.ptr, ancestor, sys::EcsModule);
                if ancestor == sys::EcsFlecs
                    || !is_module && self.describes_flecs(sys::ecs_get_table(self.ptr, ancestor))
                {
                    return true;
                }
                ancestor = sys::ecs_get_parent(self.ptr, ancestor);
            }
        }
        self.is_scope(id)
    }

    /// Whether the entity is no more than a segment in the path of a component.
    fn is_scope(self, id: u64) -> bool {
        // SAFETY: the world and the entity are alive.
        let only_a_name = unsafe {
            let table = sys::ecs_get_table(self.ptr, id);
            let has_parent = sys::ecs_table_has_flags(table, sys::EcsTableHasChildOf);
            let ids = (*sys::ecs_table_get_type(table)).count;
            sys::ecs_table_has_flags(table, sys::EcsTableHasName) && ids == 1 + i32::from(has_parent)
        };
        let mut leads_to_component = false;
        if only_a_name {
            self.for_each_child_table(id, |table, children| {
                leads_to_component |=
                    self.describes_flecs(table) || children.iter().any(|child| self.is_scope(*child));
            });
        }
        leads_to_component
    }

    fn describes_flecs(self, table: *mut sys::ecs_table_t) -> bool {
        // SAFETY: the world and the table are alive, and flecs never changes these ids.
        unsafe {
            let markers = [
                sys::FLECS_IDEcsComponentID_,
                sys::EcsModule,
                ecs_pair(sys::FLECS_IDEcsPolyID_, sys::EcsWildcard),
            ];
            markers.iter().any(|id| sys::ecs_table_has_id(self.ptr, table, *id))
        }
    }

    fn for_each_child_table(self, parent: u64, mut visit: impl FnMut(*mut sys::ecs_table_t, &[u64])) {
        // SAFETY: the world is alive, `visit` only reads it, and the iterator runs to its end.
        unsafe {
            let mut iter = sys::ecs_each_id(self.ptr, ecs_pair(sys::EcsChildOf, parent));
            while sys::ecs_each_next(&mut iter) {
                if iter.count > 0 {
                    visit(iter.table, slice::from_raw_parts(iter.entities, iter.count as usize));
                }
            }
        }
    }

    /// The components of one of this world's tables.
    #[inline]
    pub(super) fn ids_of(self, table: *mut sys::ecs_table_t) -> &'w [u64] {
        // SAFETY: callers pass a table that flecs has just given them, whose type has `count` ids.
        unsafe {
            let sys::ecs_type_t { array, count } = *sys::ecs_table_get_type(table);
            if count == 0 { &[] } else { slice::from_raw_parts(array, count as usize) }
        }
    }

    /// Whether the table holds users' entities for certain. Everything built in is a component or has a
    /// pair, such as a name or a parent. In a table's type, pairs sort last.
    #[inline]
    fn is_plain(self, table: *mut sys::ecs_table_t) -> bool {
        const PAIR_BIT: u64 = 1 << 63;
        !self.has_components(table) && self.ids_of(table).last().is_none_or(|id| id & PAIR_BIT == 0)
    }

    /// Whether a table holds flecs's own entities, given one that it has.
    #[inline]
    pub(super) fn is_built_in_table(self, table: *mut sys::ecs_table_t, sample: u64) -> bool {
        !self.is_plain(table) && self.is_built_in(sample)
    }

    /// Whether the table's entities are themselves components.
    #[inline]
    fn has_components(self, table: *mut sys::ecs_table_t) -> bool {
        // SAFETY: flecs never changes this id, which is the lowest.
        self.ids_of(table).first() == Some(&unsafe { sys::FLECS_IDEcsComponentID_ })
    }
}
