use std::{
    alloc::{GlobalAlloc, Layout, System as SystemAllocator},
    cell::Cell,
};

use polyecs::{
    filter::{Or, With},
    prelude::*,
};

use crate::support::*;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
    static HELD: Cell<isize> = const { Cell::new(0) };
    static MOST: Cell<isize> = const { Cell::new(0) };
    static LARGEST: Cell<usize> = const { Cell::new(0) };
}

pub fn count_allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

/// The bytes that this thread has allocated and not freed.
pub fn held_bytes() -> isize {
    HELD.get()
}

#[cfg(feature = "serde")]
pub fn largest_allocation<T>(work: impl FnOnce() -> T) -> (T, usize) {
    LARGEST.set(0);
    (work(), LARGEST.get())
}

/// The most bytes that `work` held at once.
#[cfg(feature = "serde")]
pub fn most_bytes<T>(work: impl FnOnce() -> T) -> (T, usize) {
    let before = HELD.get();
    MOST.set(before);
    (work(), MOST.get().abs_diff(before))
}

struct Counting;

// SAFETY: it passes everything on. The default `realloc` goes through `alloc`.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        HELD.set(HELD.get() + layout.size() as isize);
        MOST.set(MOST.get().max(HELD.get()));
        LARGEST.set(LARGEST.get().max(layout.size()));
        // SAFETY: as the caller promises.
        unsafe { SystemAllocator.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size() as isize);
        // SAFETY: as the caller promises.
        unsafe { SystemAllocator.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Its commands leave every entity where it is, so the library has no reason to allocate either.
#[system(without(Tag))]
fn everything(
    entity: Entity,
    a: &mut A,
    others: &mut Query<(Entity, &mut C), Or<(With<A>, With<Tag>)>>,
    #[resource] total: &mut Total,
    #[state] runs: &mut i32,
    commands: &mut Commands,
) {
    *runs += 1;
    a.0 += others.get_mut(entity).map_or(0, |(_, c)| c.0);
    total.0 += others.iter().count() as i32;
    commands.insert(entity, C(*runs));
    commands.remove::<Tag>(entity);
}

on_every_backend! {
    fn a_steady_run_allocates_nothing<B>() {
        let mut world = World::<B>::new();
        world.insert_resource(Total(0));
        world.spawn_batch((0..50).map(|n| (A(n), C(0))));
        world.spawn((C(0), Tag));
        let mut schedule = Schedule::new();
        schedule.add(EverythingSystem);

        let allocations = [(); 4].map(|()| count_allocations(|| schedule.run(&mut world).unwrap()));
        assert!(allocations[0] > 0);
        assert_eq!(allocations[2..], [0, 0]);
    }
}
