use polyecs::Component;

#[derive(Component)]
struct Seed;

#[derive(polyecs::Bundle)]
struct Twice(Seed, Seed);

#[derive(polyecs::Bundle)]
enum Choice {
    One(Seed),
}

#[derive(polyecs::Bundle)]
struct Plain {
    seed: Seed,
    weight: std::cell::Cell<f32>,
}

fn main() {}

// rustc prints the path of a name that two crates have. bevy has these, so they are doubled here.
pub mod namesakes {
    pub struct ChildOf;
    pub struct Children;
}
