//! A whole benchmark program: `cargo run --release --example particles -- compare`.

use polyecs::prelude::*;
use polyecs_bench::{Checksum, Failure, Setup, Workload};

#[derive(Component)]
struct Height(f32);
#[derive(Component)]
struct Speed(f32);
#[derive(Resource)]
struct Dt(f32);

#[system]
fn fall(height: &mut Height, speed: &mut Speed, #[resource] dt: &Dt) {
    speed.0 -= 9.81 * dt.0;
    height.0 += speed.0 * dt.0;
}

#[system]
fn relaunch(entity: Entity, height: &Height, speed: &Speed, commands: &mut Commands) {
    if height.0 < 0.0 {
        commands.despawn(entity);
        commands.spawn((Height(0.0), Speed(-speed.0)));
    }
}

struct Particles;

impl Workload for Particles {
    const NAME: &str = "particles";
    const SIZE: u64 = 10_000;

    fn set_up<B: Backend>(
        &self,
        setup: &Setup,
        world: &mut World<B>,
        schedule: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        world.insert_resource(Dt(1.0 / 60.0));
        world.spawn_batch((0..setup.size).map(|n| (Height(((n ^ setup.seed) % 100) as f32), Speed(0.0))));
        schedule.add(FallSystem).add(RelaunchSystem);
        Ok(())
    }

    fn checksum<B: Backend>(&self, world: &World<B>, checksum: &mut Checksum) {
        for (height, speed) in &world.query::<(&Height, &Speed)>() {
            checksum.add((height.0.to_bits(), speed.0.to_bits()));
        }
    }
}

fn main() -> std::process::ExitCode {
    polyecs_bench::main(Particles)
}
