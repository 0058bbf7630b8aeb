use polyecs::{
    Resources,
    native::legion::{self, EntityStore, IntoQuery},
};

use super::*;

#[test]
fn spawning_and_despawning_from_both_sides() {
    both_sides_stay_right::<Legion>(&Native {
        spawn_doomed: |world, count| world.native_mut().push((count, Doomed, 0_u128)).into(),
        despawn: |world, entity| assert!(world.native_mut().remove(entity.try_into().unwrap())),
        read: |world, entity| {
            world.native_mut().entry_ref(entity.try_into().unwrap()).ok()?.get_component().ok().copied()
        },
        replace: |world| *world.native_mut() = legion::World::default(),
    });
}

#[test]
fn a_schedule_runs_on_a_borrowed_world_whose_change_filter_sees_it() {
    let mut resources = Resources::new();
    resources.insert(Step(3));
    // legion's first version in a process is 0, which no filter sees as a change.
    legion::World::default().push((Doomed,));
    let mut native = legion::World::default();
    let entity = native.push((Count(0),));
    let mut changed = <&Count>::query().filter(legion::maybe_changed::<Count>());
    assert_eq!([changed.iter(&native).count(), changed.iter(&native).count()], [1, 0]);

    schedule_of::<Legion>(StepSystem).run_native(&mut native, &mut resources).unwrap();
    assert_eq!(changed.iter(&native).collect::<Vec<_>>(), [&Count(3)]);

    let adopted = World::<Legion>::from_native(native);
    assert_eq!(adopted.get(entity.into()), Some(&Count(3)));
    assert_eq!(adopted.into_native().len(), 1);
}

#[test]
fn a_shared_world_is_never_swapped_for_a_smaller_one() {
    let mut world = World::<Legion>::new();
    let id = world.native_mut().id();
    for _ in 0..5000 {
        let entity = world.spawn((Doomed,));
        world.despawn(entity).unwrap();
    }
    assert_eq!(world.native_mut().id(), id, "that would lose the host's subscribers and groups");
}

/// `pack` corrupts memory inside legion, so no test can call it.
#[test]
fn the_docs_warn_of_pack() {
    let page = include_str!("../../docs/backends.md");
    assert!(
        page.split("\n## ")
            .any(|part| part.starts_with("legion") && part.contains("Do not call legion's `pack`"))
    );
}
