//! Loops, a lookup, commands and a message, on each backend that is enabled.

#![allow(dead_code, reason = "there may be no backend")]

use polyecs::prelude::*;

#[derive(Component)]
struct Height(f32);
#[derive(Component)]
struct Falling(f32);
#[derive(Component)]
struct Watches(Entity);
#[derive(Message, Clone, Debug)]
struct Lost;

#[system]
fn fall(entity: Entity, height: &mut Height, falling: &Falling, commands: &mut Commands) {
    height.0 -= falling.0;
    if height.0 <= 0.0 {
        commands.despawn(entity);
    }
}

#[system]
fn watch(watches: &Watches, heights: &Query<&Height>, #[resource] post: &Post) {
    if heights.get(watches.0).is_none() {
        post.publish(Lost);
    }
}

fn play_on<B: Backend>() {
    let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
    let drops = world.spawn_batch((1..=100_u8).map(|height| (Height(height.into()), Falling(0.5))));
    world.spawn((Watches(drops[3]),));
    let lost = world.subscribe(Lost::pattern());
    schedule.add((FallSystem, WatchSystem));
    (0..20).for_each(|_| schedule.run(&mut world).unwrap());

    // Ten have landed, and the fourth did in the eighth run.
    let total: f32 = world.query::<&Height>().iter().map(|height| height.0).sum();
    assert_eq!((world.len(), total, lost.len()), (91, 4095.0, 13));
}

/// Gives the number of backends, and traps if one is wrong.
// SAFETY: nothing else that is linked here has this name.
#[unsafe(no_mangle)]
pub extern "C" fn play() -> u32 {
    #[allow(unused_mut, reason = "there may be no backend")]
    let mut played = 0;
    polyecs::for_each_backend!(B => {
        play_on::<B>();
        played += 1;
    });
    played
}

#[test]
fn it_plays_on_this_processor_too() {
    polyecs::for_each_backend!(B => play_on::<B>());
}
