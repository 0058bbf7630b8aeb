use polyecs::{SystemParam, prelude::*};

#[derive(Component)]
struct Heat(u32);

#[derive(SystemParam)]
struct PerEntity<'a> {
    heat: &'a Heat,
}

#[derive(SystemParam)]
enum Choice {
    One,
}

#[derive(SystemParam)]
struct Borrowed<'a> {
    heats: Query<'a, &'a Heat>,
}

#[derive(SystemParam)]
struct Clash<'a> {
    read: Query<'a, &'static Heat>,
    write: Query<'a, &'static mut Heat>,
}

fn main() {}
