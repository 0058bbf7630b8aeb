use ecs::prelude::*;

#[derive(Component)]
struct Built(bool);

#[system]
fn build(built: &mut Built) {
    built.0 = true;
}

fn main() {
    let mut world = World::<Legion>::new();
    let entity = world.spawn((Built(false),));
    Schedule::new().add(BuildSystem).run(&mut world).unwrap();
    assert!(world.get::<Built>(entity).unwrap().0);
    println!("cargo::rerun-if-changed=build.rs");
}
