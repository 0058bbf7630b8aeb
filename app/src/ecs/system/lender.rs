//! What a system's parameters may take of the world, and the run in which they take it.

use std::any::type_name;

use bevy_utils::DebugName;
use polyecs::any::{Loan, Params};

use super::{RunSystemError, SystemParamValidationError, Traits};
use crate::ecs::{
    change_detection::{Tick, Window},
    schedule::FunctionSet,
    world::{Records, World},
};

/// All that some parameters need of a world.
pub struct SystemMeta {
    pub(super) name: &'static str,
    pub(super) params: Params,
    pub(super) needs: Needs,
    last_run: Tick,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Needs {
    /// Whether some parameter takes a query, a resource or handles.
    pub(super) parts: bool,
    pub(super) writes: bool,
    /// Whether one is `&World`.
    pub(super) reads_all: bool,
    /// The number that take `&mut World`, in whatever form.
    pub(super) wholes: u32,
    /// Whether that is for more than a `DeferredWorld` can do.
    pub(super) is_exclusive: bool,
    pub(super) has_deferred: bool,
}

impl SystemMeta {
    pub(crate) fn new(name: &'static str, world: &World) -> Self {
        Self {
            name,
            params: Params::new(name, &world.store),
            needs: Needs::default(),
            last_run: Tick::default(),
        }
    }

    pub fn name(&self) -> &'static str {
        self.name
    }

    pub(crate) fn needs_parts(&mut self) {
        self.needs.parts = true;
    }

    /// For adding a query or a resource, which polyecs checks against the others.
    pub(crate) fn params(&mut self, writes: bool) -> &mut Params {
        self.needs.parts = true;
        self.needs.writes |= writes;
        &mut self.params
    }

    /// The rest of the check for aliasing, once all the parameters are known.
    pub(super) fn check(&self) {
        let (Needs { parts, writes, reads_all, wholes, .. }, name) = (self.needs, self.name);
        assert!(
            wholes == 0 || (wholes == 1 && !parts && !reads_all),
            "error[B0002]: `{name}` takes `&mut World` or `DeferredWorld`, so its other parameters can only be its own, such as `Local`; get the rest from the world"
        );
        assert!(
            !(reads_all && writes),
            "`{name}` takes `&World`, so its other parameters cannot write; put both in a `ParamSet`"
        );
    }

    pub(super) fn traits(&self, function: FunctionSet) -> Traits {
        self.check();
        let Needs { has_deferred, is_exclusive, .. } = self.needs;
        Traits { has_deferred, is_exclusive, is_sync_point: false, functions: vec![function] }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn shared_parts<'w>(&self, world: &'w World, window: Window) -> Parts<'w> {
        Parts { records: &world.records, loan: world.store.lend_shared(&self.params), window }
    }

    #[inline]
    #[track_caller]
    pub(crate) fn exclusive_parts<'w>(&self, world: &'w mut World, window: Window) -> Parts<'w> {
        Parts { records: &world.records, loan: world.store.lend(&self.params), window }
    }

    #[inline]
    #[track_caller]
    pub(super) fn lender<'w>(&self, world: &'w mut World, window: Window) -> Lender<'w> {
        if self.needs.wholes > 0 {
            // It refuses another world.
            world.store.lend_shared(&self.params);
            Lender { whole: Some(world), ..Lender::new(None, window) }
        } else if self.needs.writes {
            Lender::new(Some(self.exclusive_parts(world, window)), window)
        } else {
            self.shared_lender(world, window)
        }
    }

    #[inline]
    #[track_caller]
    pub(super) fn shared_lender<'w>(&self, world: &'w World, window: Window) -> Lender<'w> {
        Lender { shared: Some(world), ..Lender::new(Some(self.shared_parts(world, window)), window) }
    }

    /// Gives the window of a run that starts now.
    #[inline]
    pub(super) fn next_window(&self, world: &World) -> Window {
        Window { last_run: self.last_run, this_run: world.records.next_tick() }
    }

    #[inline]
    pub(super) fn note_run(&mut self, window: Window) {
        self.last_run = window.this_run;
    }

    /// Starts one run of a system, which `end` or `abandon` ends.
    pub(super) fn begin<'w>(&self, world: &'w mut World) -> (Lender<'w>, Run) {
        let outer = world.records.last_change_tick;
        let window = if self.needs.is_exclusive {
            // Through the world, the system sees what is news since its own last run.
            world.records.last_change_tick = self.last_run;
            world.window()
        } else {
            self.next_window(world)
        };
        (self.lender(world, window), Run { window, outer })
    }

    pub(super) fn end(&mut self, world: &mut World, run: Run) {
        self.note_run(run.window);
        if self.needs.is_exclusive {
            world.flush();
            self.last_run = world.increment_change_tick();
            world.records.last_change_tick = run.outer;
        }
    }

    /// For a run that a parameter has kept from starting. The system misses no change by it.
    pub(super) fn abandon(&self, world: &mut World, run: Run, failure: Failure) -> RunSystemError {
        world.records.last_change_tick = run.outer;
        failure.into()
    }
}

#[derive(Clone, Copy)]
pub(super) struct Run {
    window: Window,
    /// The world's `last_change_tick` before it.
    outer: Tick,
}

/// The world, as queries and resources are taken from it.
#[derive(Clone, Copy)]
pub(crate) struct Parts<'w> {
    pub(crate) records: &'w Records,
    pub(crate) loan: Loan<'w>,
    pub(crate) window: Window,
}

/// What the parameters of one run are taken from.
pub struct Lender<'w> {
    pub(super) parts: Option<Parts<'w>>,
    pub(super) shared: Option<&'w World>,
    pub(super) whole: Option<&'w mut World>,
    pub(super) window: Window,
    /// Of the last parameter that has failed.
    pub(super) failure: Failure,
}

/// It is small, so that the parameters themselves can give an `Option`.
#[derive(Clone, Copy, Default)]
pub(super) struct Failure {
    pub(super) skips: bool,
    param: &'static str,
    field: &'static str,
    message: &'static str,
}

impl<'w> Lender<'w> {
    #[inline]
    pub(super) fn new(parts: Option<Parts<'w>>, window: Window) -> Self {
        Self { parts, shared: None, whole: None, window, failure: Failure::default() }
    }

    #[inline]
    pub(crate) fn parts(&self) -> Parts<'w> {
        self.parts.expect("the parameter has said that it needs them")
    }

    /// Says that the parameter `P` is missing, which is an error.
    #[inline]
    pub(crate) fn fail<P, T>(&mut self, message: &'static str) -> Option<T> {
        self.failure = Failure { skips: false, param: type_name::<P>(), field: "", message };
        None
    }

    /// Says that the system has nothing to do without the parameter `P`.
    #[inline]
    pub(crate) fn skip<P, T>(&mut self, message: &'static str) -> Option<T> {
        self.failure = Failure { skips: true, param: type_name::<P>(), field: "", message };
        None
    }

    /// Says that the last failure was that of a field.
    #[doc(hidden)]
    pub fn blame(&mut self, param: &'static str, field: &'static str, message: Option<&'static str>) {
        self.failure =
            Failure { param, field, message: message.unwrap_or(self.failure.message), ..self.failure };
    }
}

impl From<Failure> for SystemParamValidationError {
    fn from(Failure { skips, param, field, message }: Failure) -> Self {
        Self {
            skipped: skips,
            message: message.into(),
            param: DebugName::borrowed(param),
            field: field.into(),
        }
    }
}

impl From<Failure> for RunSystemError {
    fn from(failure: Failure) -> Self {
        let error = SystemParamValidationError::from(failure);
        if error.skipped { Self::Skipped(error) } else { Self::Failed(error.into()) }
    }
}
