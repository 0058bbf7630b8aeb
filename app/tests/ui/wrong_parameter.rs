use polyecs_app::prelude::*;

#[derive(Component)]
struct Health(u32);

fn heal(_: Res<Time>, health: &mut Health) {
    health.0 += 1;
}

fn main() {
    App::new().add_systems(Update, heal);
}
