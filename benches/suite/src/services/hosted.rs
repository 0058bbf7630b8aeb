//! One system on a host's world of 1,024 archetypes, four of which match: `run_native` beside `run`.

use polyecs::{Resources, prelude::*};

use super::{Form, subject};
use crate::{cases::Case, subject::Subject, systems::CountSystem};

const RUN: &str = "run";

type Run<B> = fn(&mut Schedule<B>, &mut World<B>, &mut Resources) -> Result<(), polyecs::Error>;

fn counting<B: Backend>(run: Run<B>) -> Box<dyn Subject> {
    let (mut world, mut schedule, mut resources) = (World::<B>::new(), Schedule::new(), Resources::new());
    Case::FewMatches.set_up(&mut world);
    schedule.add(CountSystem);
    let step =
        move |world: &mut World<B>| run(&mut schedule, world, &mut resources).expect("it needs nothing");
    subject(world, step, |world, runs| Case::FewMatches.is_done(world, runs))
}

/// Reaching the library's world through `native_mut` is timed too, although a host would not need it.
#[allow(dead_code, reason = "a reference design has no host")]
fn pair<B: Backend>(run_native: Run<B>) -> [Form; 2] {
    let case = format!("hosted/{}", B::NAME).leak();
    let run: Run<B> = |schedule, world, _| schedule.run(world);
    [(RUN, (&[][..], None), run), ("run_native", (&[RUN][..], Some(2.0)), run_native)].map(
        |(name, against, run)| Form {
            case,
            name: name.to_owned(),
            against,
            make: Box::new(move || counting(run)),
        },
    )
}

pub fn forms() -> Vec<Form> {
    let pairs: Vec<[Form; 2]> = vec![
        #[cfg(feature = "hecs")]
        pair::<Hecs>(|schedule, world, resources| schedule.run_native(world.native_mut(), resources)),
        #[cfg(feature = "bevy")]
        pair::<Bevy>(|schedule, world, _| schedule.run_native(world.native_mut())),
        #[cfg(feature = "flecs")]
        // SAFETY: no other handle to the world is kept, and it is left as it was.
        pair::<Flecs>(|schedule, world, resources| unsafe {
            schedule.run_native(world.native_mut(), resources)
        }),
        #[cfg(feature = "legion")]
        pair::<Legion>(|schedule, world, resources| schedule.run_native(world.native_mut(), resources)),
        #[cfg(feature = "shipyard")]
        pair::<Shipyard>(|schedule, world, resources| schedule.run_native(world.native_mut(), resources)),
        #[cfg(feature = "specs")]
        pair::<Specs>(|schedule, world, resources| schedule.run_native(world.native_mut(), resources)),
    ];
    pairs.into_iter().flatten().collect()
}
