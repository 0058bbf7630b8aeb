use polyecs_app::prelude::*;

#[derive(Component)]
struct Health(u32);

fn heal(_: Query<Health>) {}

fn main() {}
