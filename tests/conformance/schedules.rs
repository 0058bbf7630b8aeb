use polyecs::{Error, prelude::*};

use crate::support::*;

#[system]
fn count_runs(#[state] runs: &mut i32, #[resource] total: &mut Total) {
    *runs += 1;
    total.0 = 10 * total.0 + *runs;
}

#[system]
fn nine(#[resource] total: &mut Total) {
    total.0 = 10 * total.0 + 9;
}

on_every_backend! {
    fn systems_can_be_switched_and_replaced_between_runs<B>() {
        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        let mut digits = |schedule: &mut Schedule<B>| {
            world.insert_resource(Total(0));
            schedule.run(&mut world).unwrap();
            world.resource::<Total>().unwrap().0
        };
        schedule.add(CountRunsSystem).add(NineSystem).add(CountRunsSystem);
        assert_eq!(digits(&mut schedule), 191);

        schedule.set_enabled(CountRunsSystem, false).unwrap();
        assert_eq!(digits(&mut schedule), 9);
        schedule.set_enabled(CountRunsSystem, true).unwrap();
        assert_eq!(digits(&mut schedule), 292, "it kept its state");

        schedule.replace(NineSystem, CountRunsSystem).unwrap();
        assert_eq!(digits(&mut schedule), 313);
        let error = schedule.set_enabled(NineSystem, false).unwrap_err();
        assert!(matches!(error, Error::NoSuchSystem { system: "nine", .. }));
        assert_eq!(schedule.replace(NineSystem, CountRunsSystem), Err(error));
    }
}
