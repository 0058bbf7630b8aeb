//! Generated filters, each held to a plain predicate on the model's rows. A filter is a type, so macros
//! make them: every way to join two leaves, and deeper shapes with each leaf either way round.

use std::collections::HashMap;

use polyecs::{
    filter::{Or, QueryFilter, With, Without},
    prelude::*,
};

use super::{Row, schedule_of};
use crate::support::*;

trait Predicate {
    fn holds(row: &Row) -> bool;
}

macro_rules! leaves {
    ($($component:ty: $row:ident => $has:expr;)*) => {$(
        impl Predicate for With<$component> {
            fn holds($row: &Row) -> bool { $has }
        }
        impl Predicate for Without<$component> {
            fn holds($row: &Row) -> bool { !$has }
        }
    )*};
}

leaves! {
    A: row => row.a.is_some();
    Counted: row => row.counted.is_some();
    Tag: row => row.tag;
}

macro_rules! joins {
    ($(($($part:ident)*))*) => {$(
        #[allow(unused_variables)]
        impl<$($part: Predicate),*> Predicate for ($($part,)*) {
            fn holds(row: &Row) -> bool { true $(&& $part::holds(row))* }
        }
        #[allow(unused_variables)]
        impl<$($part: Predicate),*> Predicate for Or<($($part,)*)> {
            fn holds(row: &Row) -> bool { false $(|| $part::holds(row))* }
        }
    )*};
}

joins!(() (F) (F G) (F G H));

/// Each entity that was found, with its `A`.
type Found = Vec<(Entity, Option<i32>)>;

#[derive(Resource, Default)]
struct Report {
    handles: Vec<Entity>,
    looped: Found,
    iterated: Found,
    looked_up: Found,
}

/// The loop requires a component through its data, and the query through its filter.
#[system(filter(F))]
#[allow(clippy::extra_unused_type_parameters, reason = "the filter uses it")]
fn in_a_loop<F: QueryFilter>(entity: Entity, a: &A, #[resource] report: &mut Report) {
    report.looped.push((entity, Some(a.0)));
}

#[system]
fn in_a_query<F: QueryFilter>(
    query: &Query<(Entity, Option<&A>), (With<Counted>, F)>,
    #[resource] report: &mut Report,
) {
    let plain = |(entity, a): (Entity, Option<&A>)| (entity, a.map(|a| a.0));
    report.iterated = query.iter().map(plain).collect();
    report.looked_up = report.handles.iter().filter_map(|entity| query.get(*entity)).map(plain).collect();
    assert_eq!(
        (query.is_empty(), query.single().is_ok()),
        (report.iterated.is_empty(), report.iterated.len() == 1)
    );
}

pub struct Check<B: Backend> {
    name: &'static str,
    holds: fn(&Row) -> bool,
    /// Made at the first use and then kept, so that its matches have to follow the edits.
    schedule: Option<Schedule<B>>,
    make_schedule: fn() -> Schedule<B>,
    in_the_world: fn(&World<B>, &[Entity]) -> [Found; 2],
}

impl<B: Backend> Check<B> {
    fn of<F: QueryFilter + Predicate + 'static>() -> Self {
        Self {
            name: std::any::type_name::<F>(),
            holds: F::holds,
            schedule: None,
            make_schedule: || {
                let mut schedule = schedule_of(InALoopSystem::<F>::default());
                schedule.add(InAQuerySystem::<F>::default());
                schedule
            },
            in_the_world: |world, handles| read(&world.query_filtered::<(Entity, &A), F>(), handles),
        }
    }

    pub fn check(&mut self, world: &mut World<B>, handles: &[Entity], rows: &[Option<Row>]) {
        world.insert_resource(Report { handles: handles.to_vec(), ..Report::default() });
        self.schedule.get_or_insert_with(self.make_schedule).run(world).unwrap();
        let report = world.remove_resource::<Report>().unwrap();
        let [iterated, looked_up] = (self.in_the_world)(world, handles);

        let expected = |has_required: fn(&Row) -> bool| -> HashMap<_, _> {
            let alive = handles.iter().zip(rows).filter_map(|(entity, row)| Some((*entity, (*row)?)));
            alive
                .filter(|(_, row)| has_required(row) && (self.holds)(row))
                .map(|(entity, row)| (entity, row.a))
                .collect()
        };
        let (with_a, with_counted) = (expected(|row| row.a.is_some()), expected(|row| row.counted.is_some()));
        for (way, found, expected) in [
            ("loop", report.looped, &with_a),
            ("the world's iteration", iterated, &with_a),
            ("the world's lookup", looked_up, &with_a),
            ("a system's iteration", report.iterated, &with_counted),
            ("a system's lookup", report.looked_up, &with_counted),
        ] {
            assert_eq!(found.len(), expected.len(), "{way} of {}", self.name);
            assert_eq!(HashMap::from_iter(found), *expected, "{way} of {}", self.name);
        }
    }
}

fn read<F: QueryFilter>(query: &Query<(Entity, &A), F>, handles: &[Entity]) -> [Found; 2] {
    let plain = |(entity, a): (Entity, &A)| (entity, Some(a.0));
    [
        query.iter().map(plain).collect(),
        handles.iter().filter_map(|entity| query.get(*entity)).map(plain).collect(),
    ]
}

pub fn all<B: Backend>() -> Vec<Check<B>> {
    let mut checks = vec![Check::of::<()>(), Check::of::<Or<()>>()];
    macro_rules! generate {
        ($($first:ident $second:ident,)*) => {$(
            checks.extend([
                Check::of::<($first<Tag>, $second<Counted>)>(),
                Check::of::<Or<($first<Tag>, $second<Counted>)>>(),
                Check::of::<($second<A>, Or<(($first<Tag>, $second<Counted>), Or<($first<Counted>,)>, Without<A>)>)>(),
            ]);
        )*};
    }
    generate!(With With, With Without, Without With, Without Without,);
    checks
}
