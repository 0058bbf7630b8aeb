//! Systems that remember, in a group that is skipped at times, and whose last two may fail half way.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::{LazyLock, Mutex},
    time::{Duration, Instant},
};

use polyecs::{
    Removals,
    filter::{Added, Changed, Or, Without, Written},
    messages::Despawned,
    prelude::*,
};
use proptest::prelude::{Strategy, any, prop};

use super::{Edit, Fact, Kind, Model};
use crate::support::*;

#[derive(Resource, Clone, Copy, Debug)]
pub struct Run {
    is_open: bool,
    is_threaded: bool,
    /// The last two systems fail at a multiple of this.
    unlucky: i32,
}

pub fn run() -> impl Strategy<Value = Run> {
    (prop::bool::weighted(0.7), any::<bool>(), 2..20).prop_map(|(is_open, is_threaded, unlucky)| Run {
        is_open,
        is_threaded,
        unlucky,
    })
}

/// What each system has met, in order, by its name.
#[derive(Resource, Default)]
struct Met(Mutex<BTreeMap<&'static str, Vec<(Entity, i32)>>>);

impl Met {
    fn note(&self, system: &'static str, met: impl IntoIterator<Item = (Entity, i32)>) {
        self.0.lock().unwrap().entry(system).or_default().extend(met);
    }
}

/// Makes its stage worth threads.
#[system]
fn dawdle(#[resource] run: &Run) {
    let began = Instant::now();
    while run.is_threaded && began.elapsed() < Duration::from_micros(50) {}
}

#[system(filter(Changed<A>), without(Tag))]
fn changed(entity: Entity, a: &A, #[resource] met: &Met) {
    met.note("changed", [(entity, a.0)]);
}

#[system(filter(Written<A>), parallel)]
fn written(entity: Entity, a: &A, #[resource] met: &Met) {
    met.note("written", [(entity, a.0)]);
}

#[system]
fn added(new: &Query<(Entity, &A), Added<A>>, #[resource] met: &Met) {
    met.note("added", new.iter().map(|(entity, a)| (entity, a.0)));
}

#[system(foreign(Vec<u8>))]
fn either(
    matches: &Query<(Entity, &A), Or<(Changed<Vec<u8>>, (Added<Tag>, Without<Counted>))>>,
    #[resource] met: &Met,
) {
    met.note("either", matches.iter().map(|(entity, a)| (entity, a.0)));
}

#[system]
fn dropped(#[removed] values: &mut Removals<A>, #[resource] met: &Met) {
    met.note("dropped", values.read().map(|(entity, a)| (entity, a.0)));
}

#[system]
fn mourn(
    #[subscribe] all: &mut Mailbox<Despawned>,
    #[subscribe(recent)] recent: &mut Mailbox<Despawned>,
    #[resource] met: &Met,
) {
    met.note("all", all.read().map(|death| (death.entity, 0)));
    met.note("recent", recent.read().map(|death| (death.entity, 0)));
}

#[system(filter(Changed<A>), parallel)]
fn picky_loop(
    entity: Entity,
    a: &mut A,
    #[resource] met: &Met,
    #[resource] run: &Run,
    commands: &mut Commands,
) -> Result<(), String> {
    met.note("picky_loop", [(entity, a.0)]);
    commands.insert(entity, Tag);
    a.0 = if a.0 % run.unlucky == 0 { return Err("unlucky".to_owned()) } else { a.0 + 2 };
    Ok(())
}

#[system]
fn picky_query(
    news: &mut Query<(Entity, Mut<A>), Written<A>>,
    #[resource] met: &Met,
    #[resource] run: &Run,
) -> Result<(), String> {
    for (entity, mut a) in news {
        met.note("picky_query", [(entity, a.0)]);
        match a.0 % run.unlucky {
            0 => return Err("unlucky".to_owned()),
            1 => a.0 += 2,
            _ => {}
        }
    }
    Ok(())
}

pub fn schedule<B: Backend>() -> Schedule<B> {
    let readers = (
        ChangedSystem,
        DawdleSystem,
        WrittenSystem,
        AddedSystem,
        EitherSystem,
        DroppedSystem,
        DawdleSystem,
        MournSystem,
    );
    let mut schedule = Schedule::new();
    schedule.add_if(|run: &Run| run.is_open, (readers, PickyLoopSystem, PickyQuerySystem));
    schedule
}

/// What one filter should know.
#[derive(Default)]
struct Watch {
    /// The length of the log that it has been through.
    read: usize,
    news: BTreeSet<usize>,
    seen: BTreeMap<usize, i32>,
}

#[derive(Clone, Copy, PartialEq)]
enum Sense {
    Added,
    Written,
    Changed,
}

impl Watch {
    fn catch_up(&mut self, model: &Model, kind: Kind, sense: Sense) -> &mut BTreeSet<usize> {
        for &(place, fact) in &model.log[self.read..] {
            match fact {
                Fact::Gained(gained) if gained == kind => _ = self.news.insert(place),
                Fact::Lost(lost) if lost == kind => _ = self.news.remove(&place),
                Fact::WroteA if sense == Sense::Written => _ = self.news.insert(place),
                _ => {}
            }
        }
        let before = std::mem::take(&mut self.seen);
        self.skip(model, kind);
        let differing = self
            .seen
            .iter()
            .filter(|(place, value)| sense == Sense::Changed && before.get(place) != Some(value));
        self.news.extend(differing.map(|(place, _)| *place));
        &mut self.news
    }

    /// Takes all that has happened as known.
    fn skip(&mut self, model: &Model, kind: Kind) {
        let value = |row: super::Row| if kind == Kind::A { row.a } else { row.foreign.map(i32::from) };
        self.seen =
            model.rows.iter().enumerate().filter_map(|(place, row)| Some((place, value((*row)?)?))).collect();
        self.read = model.log.len();
    }
}

/// What the schedule should remember of one world.
#[derive(Default)]
pub struct Memory {
    watches: BTreeMap<&'static str, Watch>,
    /// The length of the log when the group last ran.
    read: usize,
    /// And at the end of the schedule's last two runs.
    ends: [usize; 2],
}

impl Memory {
    pub(super) fn check<B: Backend>(
        &mut self,
        schedule: &mut Schedule<B>,
        world: &mut World<B>,
        run: Run,
        handles: &[Entity],
        model: &mut Model,
    ) {
        static POOL: LazyLock<rayon::ThreadPool> =
            LazyLock::new(|| rayon::ThreadPoolBuilder::new().num_threads(3).build().unwrap());

        world.insert_resource(run);
        world.insert_resource(Met::default());
        let outcome =
            if run.is_threaded { POOL.install(|| schedule.run_parallel(world)) } else { schedule.run(world) };
        let mut met = world.remove_resource::<Met>().unwrap().0.into_inner().unwrap();
        let mut met_by = |system| -> Vec<_> {
            let place = |entity| handles.iter().position(|other| *other == entity).unwrap();
            met.remove(system).into_iter().flatten().map(|(entity, value)| (place(entity), value)).collect()
        };
        let is_ok = !run.is_open || {
            self.check_readers(&mut met_by, model);
            self.check_picky("picky_loop", &met_by("picky_loop"), run, model)
                && self.check_picky("picky_query", &met_by("picky_query"), run, model)
        };
        assert_eq!((outcome.is_ok(), met), (is_ok, BTreeMap::new()));
        self.ends = [self.ends[1], model.log.len()];
    }

    fn take_news(&mut self, name: &'static str, model: &Model, kind: Kind, sense: Sense) -> BTreeSet<usize> {
        std::mem::take(self.watches.entry(name).or_default().catch_up(model, kind, sense))
    }

    fn check_readers(&mut self, met_by: &mut impl FnMut(&'static str) -> Vec<(usize, i32)>, model: &Model) {
        let passing = |passes: &dyn Fn(&usize, super::Row) -> bool| -> Vec<_> {
            model
                .with_a()
                .into_iter()
                .filter(|(place, row, _)| passes(place, *row))
                .map(|(place, _, a)| (place, a))
                .collect()
        };
        for (name, sense) in
            [("changed", Sense::Changed), ("written", Sense::Written), ("added", Sense::Added)]
        {
            let news = self.take_news(name, model, Kind::A, sense);
            assert_eq!(
                sorted(met_by(name)),
                passing(&|place, row| news.contains(place) && !(row.tag && name == "changed")),
                "{name}"
            );
        }
        let foreign = self.take_news("foreign", model, Kind::Foreign, Sense::Changed);
        let tagged = self.take_news("tagged", model, Kind::Tag, Sense::Added);
        let either =
            passing(&|place, row| foreign.contains(place) || tagged.contains(place) && row.counted.is_none());
        assert_eq!(sorted(met_by("either")), either);

        let since = |first: usize, value: fn(Fact) -> Option<i32>| {
            model.log[first..].iter().filter_map(move |(place, fact)| Some((*place, value(*fact)?)))
        };
        let (mut dropped, mut expected) = (
            met_by("dropped"),
            Vec::from_iter(since(self.read, |fact| {
                if let Fact::DroppedA(value) = fact { Some(value) } else { None }
            })),
        );
        // Each entity's values keep their order.
        [&mut dropped, &mut expected].into_iter().for_each(|values| values.sort_by_key(|(place, _)| *place));
        assert_eq!(dropped, expected);
        for (name, first) in [("all", self.read), ("recent", self.read.max(self.ends[0]))] {
            assert_eq!(
                sorted(met_by(name)),
                sorted(since(first, |fact| (fact == Fact::Died).then_some(0))),
                "{name}"
            );
        }
        self.read = model.log.len();
    }

    /// Plays the system on the model, in the order in which the backend has visited. Says whether it has ended well.
    fn check_picky(&mut self, name: &'static str, met: &[(usize, i32)], run: Run, model: &mut Model) -> bool {
        let (watch, is_loop) = (self.watches.entry(name).or_default(), name == "picky_loop");
        let news = watch.catch_up(model, Kind::A, if is_loop { Sense::Changed } else { Sense::Written });
        let mut is_ok = true;
        for &(place, a) in met {
            assert!(is_ok && news.remove(&place) && model.rows[place].unwrap().a == Some(a), "{name}");
            is_ok = a % run.unlucky != 0;
            match a % run.unlucky {
                0 if is_loop => model.write(place, a),
                rest if is_loop || rest == 1 => model.write(place, a + 2),
                _ => {}
            }
        }
        assert!(!is_ok || news.is_empty(), "{name}");
        watch.skip(model, Kind::A);
        met.iter().filter(|_| is_loop).for_each(|(place, _)| _ = model.apply(Edit::InsertTag(*place)));
        is_ok
    }
}
