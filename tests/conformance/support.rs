use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Mutex},
};

use polyecs::prelude::*;

/// Makes a test of each function, which runs it once per enabled backend.
macro_rules! on_every_backend {
    ($(fn $name:ident<$backend:ident>() $body:block)*) => {$(
        #[test]
        fn $name() {
            fn case<$backend: polyecs::Backend>() {
                println!("on {}", $backend::NAME);
                $body
            }
            polyecs::for_each_backend!(B => case::<B>());
        }
    )*};
}

#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct A(pub i32);
#[derive(Component, Clone, Copy, Debug, PartialEq)]
pub struct C(pub i32);
#[derive(Component, Debug, PartialEq)]
pub struct Tag;
#[derive(Resource, Debug, Default, PartialEq)]
pub struct Total(pub i32);
#[derive(Resource, Default)]
pub struct Handles(pub Vec<Entity>);

/// Records the number of each `Counted` that is dropped.
#[derive(Clone, Default)]
pub struct Drops(Arc<Mutex<Vec<u32>>>);

impl Drops {
    pub fn make(&self, number: u32) -> Counted {
        Counted { number, drops: self.clone() }
    }

    /// The numbers dropped since the last call, sorted.
    pub fn take(&self) -> Vec<u32> {
        let mut numbers = std::mem::take(&mut *self.0.lock().unwrap());
        numbers.sort_unstable();
        numbers
    }
}

#[derive(Component)]
pub struct Counted {
    pub number: u32,
    drops: Drops,
}

impl Drop for Counted {
    fn drop(&mut self) {
        self.drops.0.lock().unwrap().push(self.number);
    }
}

pub fn run<B: Backend>(world: &mut World<B>, system: impl System) {
    Schedule::new().add(system).run(world).unwrap();
}

pub fn sorted<T: Ord>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.into_iter().collect();
    items.sort();
    items
}

pub fn values_of_a<B: Backend>(world: &World<B>) -> Vec<i32> {
    sorted(world.query::<&A>().iter().map(|a| a.0))
}

pub fn panic_message(action: impl FnOnce()) -> String {
    let payload = panic::catch_unwind(AssertUnwindSafe(action)).expect_err("should panic");
    let text = payload.downcast_ref::<String>().map(String::as_str);
    text.or(payload.downcast_ref::<&str>().copied()).unwrap().to_owned()
}

/// Runs a schedule, and gives the names that its observer has heard.
pub fn names_that_run<B: Backend>(schedule: &mut Schedule<B>, world: &mut World<B>) -> Vec<&'static str> {
    let mut names = Vec::new();
    let observer = &mut |timing: polyecs::Timing, _: &World<B>| names.push(timing.name);
    schedule.run_with(world, polyecs::Run { observer: Some(observer), ..Default::default() }).unwrap();
    names
}
