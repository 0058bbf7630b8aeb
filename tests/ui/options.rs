use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);
#[derive(Component)]
struct Armour(f32);

#[system(withuot(Health))]
fn misspelt() {}

#[system(backends(bevy_ecs))]
fn unknown_backend() {}

#[system(with = Health)]
fn wrong_form() {}

#[system(name = First, name = Second)]
fn twice() {}

#[system(parallel)]
fn parallel_with_a_writing_query(_: Entity, _: &Health, _: &mut Query<&mut Armour>) {}

#[derive(Component)]
#[polyecs(krate = polyecs)]
struct OnADerive;

fn main() {}
