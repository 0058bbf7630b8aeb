use polyecs::prelude::*;

#[derive(Component, Resource)]
struct Score(u32);

fn main() {}
