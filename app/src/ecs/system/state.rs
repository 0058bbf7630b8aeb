//! Parameters outside a system.

use std::any::type_name;

use super::{
    Lender, ReadOnlySystemParam, SystemMeta, SystemParam, SystemParamItem, SystemParamValidationError,
};
use crate::ecs::world::{FromWorld, World};

pub struct SystemState<P: SystemParam + 'static> {
    meta: SystemMeta,
    state: P::State,
}

impl<P: SystemParam> SystemState<P> {
    #[track_caller]
    pub fn new(world: &mut World) -> Self {
        let mut meta = SystemMeta::new(type_name::<P>(), world);
        let state = P::init_state(world, &mut meta);
        meta.check();
        Self { meta, state }
    }

    #[track_caller]
    pub fn get<'w, 's>(
        &'s mut self,
        world: &'w World,
    ) -> Result<SystemParamItem<'w, 's, P>, SystemParamValidationError>
    where
        P: ReadOnlySystemParam,
    {
        let window = self.meta.next_window(world);
        self.take(self.meta.shared_lender(world, window))
    }

    #[track_caller]
    pub fn get_mut<'w, 's>(
        &'s mut self,
        world: &'w mut World,
    ) -> Result<SystemParamItem<'w, 's, P>, SystemParamValidationError> {
        let window = self.meta.next_window(world);
        self.take(self.meta.lender(world, window))
    }

    fn take<'w, 's>(
        &'s mut self,
        mut lender: Lender<'w>,
    ) -> Result<SystemParamItem<'w, 's, P>, SystemParamValidationError> {
        let item = P::get_param(&mut self.state, &mut lender).ok_or(lender.failure)?;
        self.meta.note_run(lender.window);
        Ok(item)
    }

    pub fn apply(&mut self, world: &mut World) {
        P::queues(&mut self.state, &mut |queue| queue.apply(world));
    }
}

impl<P: SystemParam> FromWorld for SystemState<P> {
    fn from_world(world: &mut World) -> Self {
        Self::new(world)
    }
}

impl<P: SystemParam + 'static> SystemParam for &mut SystemState<P> {
    type State = SystemState<P>;
    type Item<'w, 's> = &'s mut SystemState<P>;

    fn init_state(world: &mut World, _: &mut SystemMeta) -> Self::State {
        SystemState::new(world)
    }

    fn get_param<'w, 's>(state: &'s mut Self::State, _: &mut Lender<'w>) -> Option<Self::Item<'w, 's>> {
        Some(state)
    }
}

impl<P: SystemParam + 'static> ReadOnlySystemParam for &mut SystemState<P> {}
