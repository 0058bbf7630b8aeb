//! Each way to write a component, and what it does to the model.

use polyecs::{filter::Without, prelude::*};

use super::{Model, Row, schedule_of};
use crate::support::*;

pub struct Writer<B: Backend> {
    schedule: Schedule<B>,
    /// Given a row with its `A`, and whether it is the target: the value that counts as written, if one does.
    effect: fn(Row, i32, bool) -> Option<i32>,
}

#[derive(Resource)]
struct Target(Entity);

#[system(without(Tag), parallel)]
fn grow(entity: Entity, a: &mut A, counted: &Query<&Counted>) {
    a.0 += counted.get(entity).map_or(0, |counted| counted.number as i32);
}

#[system(parallel)]
fn make_even(mut a: Mut<A>) {
    if a.0 % 2 == 1 {
        a.0 += 1;
    }
}

#[system(with(Counted))]
fn reset(a: Option<Mut<A>>) {
    a.into_iter().for_each(|mut a| a.0 = 1);
}

#[system]
fn touch(all: &mut Query<&mut A>, #[resource] target: &Target) {
    all.get_mut(target.0);
}

#[system]
fn halve(all: &mut Query<&mut A, Without<Tag>>) {
    for a in all {
        a.0 /= 2;
    }
}

#[system]
fn cap(all: &mut Query<Mut<A>>, #[resource] target: &Target) {
    all.get_mut(target.0);
    all.iter_mut().filter(|a| a.0 > 7).for_each(|mut a| a.0 = 7);
}

fn exclusive<B: Backend>(write: fn(&mut World<B>)) -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule.add_exclusive(write);
    schedule
}

pub fn all<B: Backend>() -> Vec<Writer<B>> {
    let writer = |schedule, effect| Writer { schedule, effect };
    let bump = |world: &mut World<B>| {
        let target = world.resource::<Target>().unwrap().0;
        world.get_mut::<A>(target).into_iter().for_each(|a| a.0 += 1);
    };
    vec![
        writer(schedule_of(GrowSystem), |row, a, _| {
            (!row.tag).then_some(a + row.counted.unwrap_or(0) as i32)
        }),
        writer(schedule_of(MakeEvenSystem), |_, a, _| (a % 2 == 1).then_some(a + 1)),
        writer(schedule_of(ResetSystem), |row, _, _| row.counted.map(|_| 1)),
        writer(schedule_of(TouchSystem), |_, a, is_target| is_target.then_some(a)),
        writer(schedule_of(HalveSystem), |row, a, _| (!row.tag).then_some(a / 2)),
        writer(schedule_of(CapSystem), |_, a, _| (a > 7).then_some(7)),
        writer(exclusive(bump), |_, a, is_target| is_target.then_some(a + 1)),
        writer(
            exclusive(|world| world.query_mut::<(&Tag, &mut A)>().for_each_mut(|(_, a)| a.0 %= 3)),
            |row, a, _| row.tag.then_some(a % 3),
        ),
    ]
}

impl<B: Backend> Writer<B> {
    pub(super) fn play(&mut self, world: &mut World<B>, handle: Entity, model: &mut Model, target: usize) {
        world.insert_resource(Target(handle));
        self.schedule.run(world).unwrap();
        for (place, row, a) in model.with_a() {
            (self.effect)(row, a, place == target).into_iter().for_each(|value| model.write(place, value));
        }
    }
}
