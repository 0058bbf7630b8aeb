//! A game on `polyecs-app` as a workload.

use std::{cell::RefCell, collections::HashMap, time::Duration};

use polyecs::{Backend, Order, Schedule};
use polyecs_app::{
    app::App,
    ecs::world::World,
    monitor::{Monitor, Turn},
    time::TimeUpdateStrategy,
};
use scoped_tls_hkt::scoped_thread_local;

use crate::{
    Baseline, Checksum, Failure, Setup, Stats, Workload,
    game::{Game, Plan, State},
    order::{Imposer, OUTSIDE},
};

/// A bevy game's logic, which plays the same on every backend. [`AsWorkload`] makes a [`Workload`] of it.
pub trait AppWorkload: 'static {
    /// As [`Workload::NAME`].
    const NAME: &'static str;
    /// As [`Workload::SIZE`].
    const SIZE: u64;
    /// As [`Workload::WARMUP`].
    const WARMUP: u64 = 1800;
    /// As [`Workload::TICKS`].
    const TICKS: u64 = 3600;
    /// As [`Workload::BASELINES`], such as the same game on bevy itself.
    const BASELINES: &'static [&'static str] = &[];
    /// How far the game's clock goes in each frame, whatever the real one does.
    const STEP: Duration = Duration::from_micros(15_625);

    /// Adds the game's plugins to a new app. The result must depend on `self` and `setup` only.
    fn build(&self, setup: &Setup, app: &mut App);

    /// Is called before each frame, counted from 0, such as to press a key.
    fn input(&self, _frame: u64, _world: &mut World) {}

    /// As [`Workload::checksum`]. It may make queries, and must change nothing.
    fn checksum(&self, world: &mut World, checksum: &mut Checksum);

    /// As [`Workload::baseline`]. [`Engine`] makes one of another engine's app.
    ///
    /// # Errors
    ///
    /// If the game cannot start.
    fn baseline(&self, name: &str, _setup: &Setup) -> Result<Box<dyn Baseline>, Failure> {
        Err(Failure::no_baseline(name))
    }
}

/// For [`main`](crate::main). Of the harness's options, such a game has all but `--threads` and `--rollback`.
#[derive(Debug)]
pub struct AsWorkload<W>(pub W);

impl<W: AppWorkload> Workload for AsWorkload<W> {
    const NAME: &'static str = W::NAME;
    const SIZE: u64 = W::SIZE;
    const WARMUP: u64 = W::WARMUP;
    const TICKS: u64 = W::TICKS;
    const BASELINES: &'static [&'static str] = W::BASELINES;

    fn set_up<B: Backend>(
        &self,
        _: &Setup,
        _: &mut polyecs::World<B>,
        _: &mut Schedule<B>,
    ) -> Result<(), Failure> {
        Err(Failure::other("an app has a world of its own, and fills no other"))
    }

    fn baseline(&self, name: &str, setup: &Setup) -> Result<Box<dyn Baseline>, Failure> {
        self.0.baseline(name, setup)
    }

    fn __start<B: Backend>(&self, plan: &Plan) -> Option<Result<Box<dyn Game + '_>, Failure>> {
        Some(start(&self.0, App::on::<B>(), B::VERSION, plan))
    }
}

fn start<'a, W: AppWorkload>(
    workload: &'a W,
    mut app: App,
    version: &'static str,
    plan: &Plan,
) -> Result<Box<dyn Game + 'a>, Failure> {
    if plan.threads > 1 {
        return Err(Failure::input("an app runs on one thread, so `--threads` cannot be more than 1"));
    }
    let (world, imposer) = (app.world_mut(), plan.orders.clone().map(Imposer::new));
    if imposer.is_some() {
        world.set_monitor(Watcher { imposer, ..Watcher::default() });
        order_outside(world)?;
    } else if let Some(seed) = plan.shuffle.filter(|_| world.backend() == crate::game::SHUFFLER) {
        world.set_order(Order::Shuffled(seed as u32))?;
    }
    workload.build(&plan.setup, &mut app);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(W::STEP)).finish();
    app.cleanup();
    Ok(Box::new(Playing { workload, app: RefCell::new(app), frame: 0, version }))
}

fn order_outside(world: &mut World) -> Result<(), polyecs::Error> {
    let order = world.monitor_mut::<Watcher>().and_then(|watcher| watcher.order(OUTSIDE));
    order.map_or(Ok(()), |order| world.set_order(order))
}

#[derive(Default)]
struct Watcher {
    imposer: Option<Imposer>,
    profile: Option<Vec<(&'static str, Duration)>>,
    calls: Vec<(&'static str, bool)>,
    names: HashMap<&'static str, &'static str>,
}

impl Watcher {
    /// `--ordered` takes a list with commas, which a generic system has in its path.
    fn name(&mut self, system: &'static str) -> &'static str {
        self.names
            .entry(system)
            .or_insert_with(|| if system.contains(',') { system.replace(", ", ";").leak() } else { system })
    }
}

// A probe borrows the workload, and a monitor has no lifetime for that.
scoped_thread_local!(static mut PROBE: for<'a> &'a mut (dyn FnMut(&'static str, &mut World) + 'a));

impl Monitor for Watcher {
    fn order(&mut self, system: &'static str) -> Option<Order> {
        let name = self.name(system);
        Some(self.imposer.as_mut()?.order_of(name))
    }

    fn observe(&mut self, turn: Turn, world: &mut World) {
        let name = self.name(turn.system);
        if self.imposer.is_some() && self.calls.iter().all(|(known, _)| *known != name) {
            self.calls.push((name, turn.is_exclusive));
        }
        if let Some(profile) = &mut self.profile {
            // The app's own systems, such as those of time and states, are one row.
            let name = if name.starts_with("polyecs_app::") { "polyecs_app" } else { name };
            match profile.iter_mut().find(|(known, _)| *known == name) {
                Some((_, time)) => *time += turn.time,
                None => profile.push((name, turn.time)),
            }
        }
        if PROBE.is_set() {
            PROBE.with(|probe| probe(name, world));
        }
    }
}

struct Playing<'a, W> {
    workload: &'a W,
    /// A query needs the world mutably.
    app: RefCell<App>,
    frame: u64,
    version: &'static str,
}

impl<W> Playing<'_, W> {
    fn watcher(&mut self) -> &mut Watcher {
        let world = self.app.get_mut().world_mut();
        if world.monitor::<Watcher>().is_none() {
            world.set_monitor(Watcher::default());
        }
        world.monitor_mut().expect("it has just been set")
    }

    fn watched<T: Default>(&self, read: impl FnOnce(&Watcher) -> T) -> T {
        self.app.borrow().world().monitor().map(read).unwrap_or_default()
    }
}

struct Glimpse<'a, W>(&'a W, RefCell<&'a mut World>);

impl<W: AppWorkload> State for Glimpse<'_, W> {
    fn checksum(&self) -> Result<Checksum, Failure> {
        let mut checksum = Checksum::new();
        self.0.checksum(&mut self.1.borrow_mut(), &mut checksum);
        Ok(checksum)
    }
}

impl<W: AppWorkload> State for Playing<'_, W> {
    fn checksum(&self) -> Result<Checksum, Failure> {
        Glimpse(self.workload, RefCell::new(self.app.borrow_mut().world_mut())).checksum()
    }
}

impl<W: AppWorkload> Game for Playing<'_, W> {
    fn tick(&mut self) -> Result<(), Failure> {
        let app = self.app.get_mut();
        order_outside(app.world_mut())?;
        self.workload.input(self.frame, app.world_mut());
        if PROBE.is_set() {
            PROBE.with(|probe| probe(OUTSIDE, app.world_mut()));
        }
        app.update();
        self.frame += 1;
        Ok(())
    }

    fn entities(&self) -> u64 {
        self.app.borrow().world().entity_count().into()
    }

    fn stats(&self) -> Stats {
        vec![("entities", self.entities())]
    }

    fn tick_watched(&mut self, watch: &mut dyn FnMut(&'static str, &dyn State)) -> Result<(), Failure> {
        let workload = self.workload;
        self.watcher();
        PROBE.set(&mut |name, world: &mut World| watch(name, &Glimpse(workload, RefCell::new(world))), || {
            self.tick()
        })
    }

    fn rehearse(&mut self, _: u64) -> Result<(), Failure> {
        Err(Failure::input("an app has no rollback, so it cannot take `--rollback`"))
    }

    fn version(&self) -> &'static str {
        self.version
    }

    fn start_profile(&mut self) {
        self.watcher().profile = Some(Vec::new());
    }

    fn profile(&self) -> Vec<(&'static str, Duration)> {
        self.watched(|watcher| watcher.profile.clone().unwrap_or_default())
    }

    fn calls(&self) -> Vec<(&'static str, bool)> {
        self.watched(|watcher| watcher.calls.clone())
    }
}

/// A [`Baseline`] made of another engine's app, such as bevy's own, and the three things to do with that.
pub struct Engine<A> {
    app: RefCell<A>,
    frame: u64,
    update: fn(&mut A, u64),
    checksum: fn(&mut A, &mut Checksum),
    entities: fn(&mut A) -> u64,
}

impl<A> Engine<A> {
    /// `update` is given the number of the frame, for the input. The app has to be on the workload's [step](AppWorkload::STEP).
    pub fn new(
        app: A,
        update: fn(&mut A, u64),
        checksum: fn(&mut A, &mut Checksum),
        entities: fn(&mut A) -> u64,
    ) -> Self {
        Self { app: RefCell::new(app), frame: 0, update, checksum, entities }
    }
}

impl<A> Baseline for Engine<A> {
    fn tick(&mut self) -> Result<(), Failure> {
        (self.update)(self.app.get_mut(), self.frame);
        self.frame += 1;
        Ok(())
    }

    fn checksum(&self, checksum: &mut Checksum) {
        (self.checksum)(&mut self.app.borrow_mut(), checksum);
    }

    fn entities(&self) -> u64 {
        (self.entities)(&mut self.app.borrow_mut())
    }
}
