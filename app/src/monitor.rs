//! Lets a tool, such as `polyecs-bench`, time each system and choose the order in which it visits its entities.

use std::{
    any::Any,
    mem,
    time::{Duration, Instant},
};

use polyecs::{Error, Order};

use crate::ecs::world::{World, or_panic};

/// Is told of every system that a schedule runs, and again when its commands are applied.
pub trait Monitor: Any + Send {
    /// The order for a system that is about to have its turn. With `None`, that stays as it is.
    fn order(&mut self, _system: &'static str) -> Option<Order> {
        None
    }

    /// Its turn is over. The world is mutable so that it can make queries.
    fn observe(&mut self, turn: Turn, world: &mut World);
}

/// One system's run, or the applying of its commands, with the observers that those set off.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Turn {
    /// The path of its function.
    pub system: &'static str,
    /// Without that of the schedules which it has run.
    pub time: Duration,
    /// Whether it takes `&mut World`.
    pub is_exclusive: bool,
}

pub(crate) struct Monitoring {
    monitor: Box<dyn Monitor>,
    order: Order,
    /// What the turns inside the current one have taken, the monitor's own work included.
    nested: Duration,
}

pub(crate) struct Begun {
    system: &'static str,
    start: Instant,
    /// Those of the turn around it.
    outer: (Order, Duration),
}

impl World {
    /// Takes the place of any other.
    pub fn set_monitor(&mut self, monitor: impl Monitor) {
        self.monitoring =
            Some(Monitoring { monitor: Box::new(monitor), order: Order::Library, nested: Duration::ZERO });
    }

    /// The monitor, if it is of this type.
    pub fn monitor<M: Monitor>(&self) -> Option<&M> {
        (&*self.monitoring.as_ref()?.monitor as &dyn Any).downcast_ref()
    }

    /// As [`monitor`](Self::monitor), mutably.
    pub fn monitor_mut<M: Monitor>(&mut self) -> Option<&mut M> {
        (&mut *self.monitoring.as_mut()?.monitor as &mut dyn Any).downcast_mut()
    }

    /// Sets the order in which every query goes through its entities, as [`polyecs::World::set_order`] does. With
    /// `Order::BySerial` that is the order of their spawns, on every backend.
    ///
    /// # Errors
    ///
    /// If the first call comes after the first frame.
    pub fn set_order(&mut self, order: Order) -> Result<(), Error> {
        self.store.set_order(order)?;
        self.monitoring.iter_mut().for_each(|it| it.order = order);
        Ok(())
    }

    pub(crate) fn begin_turn(&mut self, system: &'static str) -> Begun {
        let monitoring = self.monitoring.as_mut().expect("the caller has looked");
        let outer = (monitoring.order, mem::take(&mut monitoring.nested));
        if let Some(order) = monitoring.monitor.order(system) {
            or_panic(self.set_order(order));
        }
        Begun { system, start: Instant::now(), outer }
    }

    pub(crate) fn end_turn(
        &mut self,
        Begun { system, start, outer: (order, nested) }: Begun,
        is_exclusive: bool,
    ) {
        let elapsed = start.elapsed();
        if self.monitoring.as_ref().is_some_and(|it| it.order != order) {
            or_panic(self.set_order(order));
        }
        let Some(mut monitoring) = self.monitoring.take() else { return };
        monitoring
            .monitor
            .observe(Turn { system, time: elapsed.saturating_sub(monitoring.nested), is_exclusive }, self);
        self.monitoring = Some(Monitoring { nested: nested + start.elapsed(), ..monitoring });
    }
}
