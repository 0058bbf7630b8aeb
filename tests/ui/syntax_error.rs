use polyecs::prelude::*;

#[derive(Component)]
struct Heat(u32);

#[system]
fn cool(heat: &mut Heat, #[state] runs: &mut u32) {
    *runs += 1
    heat.0 -= 1;
}

fn add<B: Backend>(schedule: &mut Schedule<B>) {
    schedule.add(CoolSystem);
}

fn main() {}
