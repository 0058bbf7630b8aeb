//! Systems that remember: `Added`, `Changed` and `#[subscribe]`, in a group that is skipped at times.

use polyecs::{
    Error,
    filter::{Added, Changed, Or, Without},
    messages::Despawned,
    prelude::*,
};

use super::Row;
use crate::support::*;

#[derive(Resource)]
struct IsOpen(bool);

/// What each reader has met.
#[derive(Resource, Default)]
struct Met([Vec<Entity>; 4]);

#[system(filter(Changed<A>), without(Tag))]
fn changed(entity: Entity, #[resource] met: &mut Met) {
    met.0[0].push(entity);
}

#[system(foreign(Vec<u8>))]
fn either(
    matches: &Query<(Entity, &A), Or<(Changed<Vec<u8>>, (Added<Tag>, Without<Counted>))>>,
    #[resource] met: Option<&mut Met>,
) -> Result<(), &'static str> {
    met.ok_or("no resource")?.0[1].extend(matches.iter().map(|(entity, _)| entity));
    Ok(())
}

#[system]
fn mourn<const PLACE: usize>(#[subscribe] deaths: &mut Mailbox<Despawned>, #[resource] met: &mut Met) {
    met.0[PLACE].extend(deaths.read().map(|death| death.entity));
}

pub struct Readers<B: Backend> {
    schedule: Schedule<B>,
    /// As they were when the group last ran.
    rows: Vec<Option<Row>>,
}

impl<B: Backend> Readers<B> {
    pub fn new(world: &mut World<B>) -> Self {
        let mut schedule = Schedule::new();
        let group = (ChangedSystem, EitherSystem, MournSystem::<2>::default(), MournSystem::<3>::default());
        schedule
            .add_exclusive(|world| world.insert_resource(Met::default()))
            .add_if(|is_open: &IsOpen| is_open.0, group);
        schedule.prepare(world);
        Self { schedule, rows: Vec::new() }
    }

    pub fn check(&mut self, world: &mut World<B>, is_open: bool, handles: &[Entity], rows: &[Option<Row>]) {
        world.insert_resource(IsOpen(is_open));
        assert_eq!(self.schedule.run(world), Ok::<_, Error>(()));
        let place = |entity| handles.iter().position(|other| *other == entity).unwrap();
        let met =
            world.remove_resource::<Met>().unwrap().0.map(|entities| sorted(entities.into_iter().map(place)));
        if !is_open {
            return assert!(met.iter().all(Vec::is_empty));
        }

        let old = std::mem::replace(&mut self.rows, rows.to_vec());
        let passing = |passes: &dyn Fn(Row, Row) -> bool| -> Vec<usize> {
            let before = |place: usize| old.get(place).copied().flatten().unwrap_or_default();
            (0..rows.len())
                .filter(|place| {
                    rows[*place].is_some_and(|now| now.a.is_some() && passes(before(*place), now))
                })
                .collect()
        };
        let dead: Vec<_> = (0..rows.len())
            .filter(|place| rows[*place].is_none() && old.get(*place).is_none_or(Option::is_some))
            .collect();
        let either = |before: Row, now: Row| {
            now.foreign.is_some() && now.foreign != before.foreign
                || now.tag && !before.tag && now.counted.is_none()
        };
        assert_eq!(
            met,
            [passing(&|before, now| now.a != before.a && !now.tag), passing(&either), dead.clone(), dead]
        );
    }
}
