//! Parameters that may alias each other, and so are taken in turns.

use std::mem;

use polyecs::any::{Params, SetKey, SetLoan};

use super::{
    Lender, Parts, ReadOnlySystemParam, SystemMeta, SystemParam, SystemParamItem, SystemParamValidationError,
};
use crate::ecs::{
    change_detection::Window,
    world::{CommandQueue, Records, World, or_panic},
};

pub struct ParamSet<'w, 's, T: SystemParam> {
    states: &'s mut T::State,
    source: Source<'w, 's>,
}

/// What a system keeps of a set's members.
#[doc(hidden)]
pub enum Members {
    Parts(SetKey),
    /// One of them needs more than parts, so the set takes the whole world.
    Whole(Vec<SystemMeta>),
}

enum Source<'w, 's> {
    Parts { set: SetLoan<'w, 's>, records: &'w Records, shared: Option<&'w World>, window: Window },
    Whole { world: &'w mut World, metas: &'s [SystemMeta], window: Window },
}

impl Members {
    fn new(mut metas: Vec<SystemMeta>, world: &World, outer: &mut SystemMeta) -> Self {
        metas.iter().for_each(SystemMeta::check);
        let any = |needs: fn(&SystemMeta) -> bool| metas.iter().any(needs);
        let (writes, reads_all) = (any(|it| it.needs.writes), any(|it| it.needs.reads_all));
        outer.needs.has_deferred |= any(|it| it.needs.has_deferred);
        outer.needs.is_exclusive |= any(|it| it.needs.is_exclusive);
        if any(|it| it.needs.wholes > 0) || (writes && reads_all) {
            outer.needs.wholes += 1;
            return Self::Whole(metas);
        }
        outer.needs.reads_all |= reads_all;
        let members =
            metas.iter_mut().map(|it| mem::replace(&mut it.params, Params::new(it.name, &world.store)));
        Self::Parts(or_panic(outer.params(writes).add_set(members.collect(), &world.store)))
    }

    fn source<'w>(&self, lender: &mut Lender<'w>) -> Source<'w, '_> {
        match self {
            Self::Parts(key) => {
                let Parts { records, loan, window } = lender.parts();
                Source::Parts { set: loan.set(key), records, shared: lender.shared, window }
            }
            Self::Whole(metas) => Source::Whole {
                world: lender.whole.take().expect("the set has asked for it"),
                metas,
                window: lender.window,
            },
        }
    }
}

impl Source<'_, '_> {
    fn lender(&mut self, member: usize) -> Lender<'_> {
        match self {
            Self::Parts { set, records, shared, window } => {
                let parts = Parts { records, loan: set.member(member), window: *window };
                Lender { shared: *shared, ..Lender::new(Some(parts), *window) }
            }
            Self::Whole { world, metas, window } => metas[member].lender(world, *window),
        }
    }
}

macro_rules! impl_set {
    ([$($done:tt)*]) => {};
    ([$($type:ident $get:ident $place:tt)*] $next:ident $get_next:ident $next_place:tt $($rest:tt)*) => {
        impl_set!(@ $($type $get $place)* $next $get_next $next_place);
        impl_set!([$($type $get $place)* $next $get_next $next_place] $($rest)*);
    };
    (@ $($type:ident $get:ident $place:tt)*) => {
        impl<$($type: SystemParam),*> SystemParam for ParamSet<'_, '_, ($($type,)*)> {
            type State = (Members, ($($type::State,)*));
            type Item<'w, 's> = ParamSet<'w, 's, ($($type,)*)>;

            fn init_state(world: &mut World, meta: &mut SystemMeta) -> Self::State {
                let mut metas = Vec::from([$($place),*].map(|_: usize| SystemMeta::new(meta.name, world)));
                let states = ($($type::init_state(world, &mut metas[$place]),)*);
                (Members::new(metas, world, meta), states)
            }

            /// A member that is missing fails the whole set.
            fn get_param<'w, 's>((members, states): &'s mut Self::State, lender: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
                let mut source = members.source(lender);
                $(
                    let mut trial = source.lender($place);
                    if $type::get_param(&mut states.$place, &mut trial).is_none() {
                        lender.failure = trial.failure;
                        return None;
                    }
                )*
                Some(ParamSet { states, source })
            }

            fn queues((_, states): &mut Self::State, visit: &mut dyn FnMut(&mut CommandQueue)) {
                <($($type,)*)>::queues(states, visit);
            }
        }

        impl<$($type: ReadOnlySystemParam),*> ReadOnlySystemParam for ParamSet<'_, '_, ($($type,)*)> {}

        impl<$($type: SystemParam),*> ParamSet<'_, '_, ($($type,)*)> {$(
            #[track_caller]
            pub fn $get(&mut self) -> SystemParamItem<'_, '_, $type> {
                let mut lender = self.source.lender($place);
                let item = $type::get_param(&mut self.states.$place, &mut lender);
                or_panic(item.ok_or_else(|| SystemParamValidationError::from(lender.failure)))
            }
        )*}
    };
}

impl_set!([] P0 p0 0 P1 p1 1 P2 p2 2 P3 p3 3 P4 p4 4 P5 p5 5 P6 p6 6 P7 p7 7);
