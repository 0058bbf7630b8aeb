//! The queries that need no single component, and the ways through one, each held to the model's rows.

use polyecs::prelude::*;

use super::{Model, Row};
use crate::support::*;

pub fn check<B: Backend>(world: &World<B>, handles: &[Entity], model: &Model) {
    let alive = || handles.iter().zip(&model.rows).filter_map(|(entity, row)| Some((*entity, (*row)?)));

    let any = world.query::<(Entity, AnyOf<(&A, &Counted)>, Has<Tag>)>();
    let plain = |(entity, (a, counted), tag): (Entity, (Option<&A>, Option<&Counted>), bool)| {
        (entity, a.map(|a| a.0), counted.map(|counted| counted.number), tag)
    };
    let expected = alive().filter(|(_, row)| row.a.is_some() || row.counted.is_some());
    let expected: Vec<_> = expected.map(|(entity, row)| (entity, row.a, row.counted, row.tag)).collect();
    assert_eq!(any.iter_many(handles).map(plain).collect::<Vec<_>>(), expected);
    assert_eq!((any.len(), sorted(any.iter().map(plain))), (expected.len(), sorted(expected)));

    let either = world.query_filtered::<Entity, Or<(With<Tag>, (With<Foreign<Vec<u8>>>, Without<A>))>>();
    let passes = |row: &Row| row.tag || row.foreign.is_some() && row.a.is_none();
    let expected = sorted(alive().filter(|(_, row)| passes(row)).map(|(entity, _)| entity));
    assert_eq!(sorted(&either), expected);
    let pairs = expected.iter().flat_map(|first| expected.iter().map(|second| vec![*first, *second]));
    assert_eq!(
        sorted(either.iter_combinations::<2>().map(sorted)),
        Vec::from_iter(pairs.filter(|it| it[0] < it[1]))
    );

    let lists = world.query::<&Children>();
    for (place, entity) in handles.iter().enumerate() {
        let (mut below, mut next) = (model.children(place), 0);
        while let Some(&child) = below.get(next) {
            below.extend(model.children(child));
            next += 1;
        }
        assert!(lists.iter_descendants(*entity).eq(below.into_iter().map(|place| handles[place])));
    }
}
