//! One form of one case, ready to be timed.

use std::{
    hint::black_box,
    rc::Rc,
    time::{Duration, Instant},
};

use polyecs::prelude::*;

use crate::{
    baselines::Baselines,
    cases::{Case, SHORT},
    systems::{InvertInParallelSystem, MovementInParallelSystem, SeekFilteredSystem},
};

pub const GENERATED: &str = "generated";
pub const PARALLEL: &str = "parallel";
pub const FILTERED: &str = "filtered";
/// As the library's README writes it. A form with any other name is a candidate for the tuned one.
pub const IDIOMATIC: &str = "idiomatic";

/// One run. Every form is called through one of these, so all pay for the same indirect call.
pub type Step<W> = Box<dyn FnMut(&mut W)>;

pub trait Subject {
    /// The time of this many runs, without any set-up.
    fn run(&mut self, runs: u64) -> Duration;
    /// Panics unless all runs so far did their work.
    fn check(&self);
}

pub struct Entry {
    pub case: Case,
    pub library: &'static str,
    pub form: &'static str,
    pub make: Box<dyn Fn() -> Box<dyn Subject>>,
}

pub fn time<W>(step: &mut Step<W>, world: &mut W, runs: u64) -> Duration {
    let step = black_box(step);
    let start = Instant::now();
    (0..runs).for_each(|_| step(world));
    start.elapsed()
}

pub type MakeStep<W> = Box<dyn Fn(&mut W, Vec<Entity>) -> Step<W>>;

/// `W` is what the step works on: the world, or the library's own inside it.
struct Form<B: Backend, W> {
    case: Case,
    reach: fn(&mut World<B>) -> &mut W,
    make_step: MakeStep<W>,
}

struct Prepared<B: Backend, W: 'static> {
    form: Rc<Form<B, W>>,
    /// Dropped before the world, as flecs's queries must be.
    step: Step<W>,
    world: World<B>,
    runs: u64,
}

impl<B: Backend, W> Prepared<B, W> {
    fn new(form: Rc<Form<B, W>>) -> Self {
        let mut world = World::new();
        let entities = form.case.set_up(&mut world);
        let step = (form.make_step)((form.reach)(&mut world), entities);
        Self { form, step, world, runs: 0 }
    }

    fn time(&mut self, runs: u64) -> Duration {
        self.runs += runs;
        time(&mut self.step, (self.form.reach)(&mut self.world), runs)
    }
}

impl<B: Backend, W> Subject for Prepared<B, W> {
    fn run(&mut self, runs: u64) -> Duration {
        if !self.form.case.needs_fresh_world() {
            return self.time(runs);
        }
        let fresh_run = |_| {
            *self = Self::new(self.form.clone());
            self.time(1)
        };
        (0..runs).map(fresh_run).sum()
    }

    fn check(&self) {
        assert!(
            self.form.case.is_done(&self.world, self.runs),
            "{} on {} went wrong",
            self.form.case.name(),
            B::NAME
        );
    }
}

fn entry<B: Backend, W: 'static>(name: &'static str, form: Form<B, W>) -> Entry {
    let form = Rc::new(form);
    Entry {
        case: form.case,
        library: B::NAME,
        form: name,
        make: Box::new(move || Box::new(Prepared::new(form.clone()))),
    }
}

fn running<B: Backend>(system: impl System + Copy) -> MakeStep<World<B>> {
    Box::new(move |_, _| {
        let mut schedule = Schedule::new();
        schedule.add(system);
        Box::new(move |world| schedule.run(world).unwrap())
    })
}

pub fn entries<B: Baselines>(case: Case) -> Vec<Entry> {
    let by_hand = B::forms(case);
    if by_hand.is_empty() {
        return Vec::new();
    }
    let ours = |name, make_step| entry::<B, World<B>>(name, Form { case, reach: |world| world, make_step });
    let mut entries = vec![ours(GENERATED, Box::new(move |_, entities| case.generated(entities)))];
    match case {
        Case::Invert => entries.push(ours(PARALLEL, running(InvertInParallelSystem))),
        Case::Iterate(SHORT) => entries.push(ours(PARALLEL, running(MovementInParallelSystem))),
        Case::Lookup => entries.push(ours(FILTERED, running(SeekFilteredSystem))),
        _ => {}
    }
    entries.extend(
        by_hand.into_iter().map(|(name, make_step)| entry(name, Form { case, reach: B::native, make_step })),
    );
    entries
}
