use polyecs::prelude::*;

#[derive(Component)]
struct Heat(u32);

#[system]
fn not_a_param(#[param] _: &Heat) {}

#[derive(Component)]
#[require(Heat)]
struct NoDefault;

fn main() {}
