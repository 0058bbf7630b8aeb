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
