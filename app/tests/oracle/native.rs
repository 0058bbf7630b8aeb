//! What bevy has no word on: a `#[system]` in an app.

use bevy::prelude::*;

#[derive(Component)]
struct Height(u32);
#[derive(Component)]
struct Felled;
#[derive(Resource, Default)]
struct Seen(Vec<u32>);

#[polyecs::system(foreign(Height, Felled), without(Felled))]
fn grow(height: &mut Height) {
    height.0 += 1;
}

#[polyecs::system(foreign(Felled), with(Felled))]
fn fell(entity: polyecs::Entity, commands: &mut polyecs::Commands) {
    commands.despawn(entity);
}

fn watch(trees: Query<&Height, Changed<Height>>, mut seen: ResMut<Seen>) {
    seen.0 = trees.iter().map(|height| height.0).collect();
}

#[test]
fn the_app_sees_what_a_native_system_has_written() {
    polyecs::for_each_backend!(B => {
        let mut app = App::on::<B>();
        app.init_resource::<Seen>().add_systems(Update, (bevy::system(GrowSystem), watch).chain());
        app.world_mut().spawn(Height(0));
        app.world_mut().spawn((Height(50), Felled));
        app.update();
        app.update();
        assert_eq!(app.world().resource::<Seen>().0, [2]);
    });
}

#[test]
#[should_panic = "takes polyecs's `Commands`"]
fn edits_that_observers_would_miss_are_refused() {
    App::new().add_systems(Update, bevy::system(FellSystem)).update();
}
