use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

#[system]
fn without_a_reference(_: &Query<Health>) {}

mod own {
    #[derive(polyecs::Component)]
    pub struct Query<T>(T);
}

#[system]
fn namesake(_: &own::Query<u8>) {}

fn main() {}

// rustc shortens a name that is unique. With this it never is, whether or not bevy is on.
struct QueryData;
