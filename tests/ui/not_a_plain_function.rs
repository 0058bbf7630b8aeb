use polyecs::prelude::*;

#[derive(Component)]
struct Health(f32);

#[system]
async fn asynchronous(_: &Health) {}

#[system]
fn returns(health: &Health) -> f32 {
    health.0
}

#[system]
unsafe fn not_safe(_: &Health) {}

#[system]
fn anonymous(_: &impl Sized) {}

impl Health {
    #[system]
    fn method(&mut self) {}
}

#[system]
struct NotAFunction;

fn main() {}
