//! Systems that share one pass over the data.

use std::{
    any::TypeId,
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

use super::{Occasion, Runner, Systems, entry::Entry};
use crate::{
    journal::SystemId,
    system::fuse::{Fused, Kernel},
    types::Error,
    world::{Backend, Editor},
};

/// After a pass has found the data unsuited, so many runs go by before it looks again.
const RUNS_OF_REST: u32 = 256;

/// A system that [`Schedule::add_fused`](crate::Schedule::add_fused) takes, or a tuple of up to 15 of these. It has only
/// per-entity parameters and `#[resource] &R`, and returns nothing. Only `#[system]` implements it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a system that can be fused",
    label = "not a system, or a tuple of systems",
    note = "`#[system] fn movement` defines `MovementSystem`; add that, not the function"
)]
pub trait Fusable: Systems {
    #[doc(hidden)]
    fn __kernel<B: Backend>() -> impl Kernel<B::__Store> {}
}

macro_rules! impl_fusable {
    ($($type:ident $value:ident,)*) => {
        #[allow(clippy::unused_unit)]
        impl<$($type: Fusable),*> Fusable for ($($type,)*) {
            fn __kernel<B: Backend>() -> impl Kernel<B::__Store> {
                ($($type::__kernel::<B>(),)*)
            }
        }
    };
}

for_tuples_to_15!(impl_fusable);

/// Traits that nothing implements. A system that cannot be fused asks for one, and so the compiler gives the reason.
pub mod obstacles {
    macro_rules! obstacles {
        ($($name:ident $message:tt)*) => {$(
            #[doc = $message]
            #[diagnostic::on_unimplemented(
                message = $message,
                label = "cannot be fused",
                note = "a fused system takes only per-entity parameters and `#[resource] &R`; pass this one to `add`"
            )]
            pub trait $name {}
        )*};
    }

    obstacles! {
        HasLoop "`{Self}` cannot be fused, as it runs once and has no loop"
        TakesNoCommands "`{Self}` cannot be fused, as its commands must apply before the next system starts"
        TakesNoQuery "`{Self}` cannot be fused, as its `Query` would see entities that other systems are half through"
        TakesNoParam "`{Self}` cannot be fused, as it takes a `#[param]`"
        WritesNoResource "`{Self}` cannot be fused, as it writes a resource"
        KeepsNoState "`{Self}` cannot be fused, as it has a `#[state]`, a `#[scratch]`, a `#[subscribe]` or a `#[removed]`"
        ReturnsNothing "`{Self}` cannot be fused, as its error must stop the next system before that starts"
        SuitsAllBackends "`{Self}` cannot be fused, as it is limited by `backends(..)`"
    }
}

pub(super) struct Fusion<B: Backend> {
    /// Those of the members, between plus signs.
    pub(super) name: &'static str,
    pub(super) members: Vec<Entry<B>>,
    /// `None` once a member has been replaced.
    pub(super) pass: Option<Runner<B::__Store>>,
    rest: u32,
}

impl<B: Backend> Fusion<B> {
    pub(super) fn new<S: Fusable>(members: Vec<Entry<B>>) -> Self {
        let name = joined_name(&members);
        let system = SystemId { ty: TypeId::of::<Self>(), name, type_name: name };
        let pass = Runner::with_body(system, false, Some(Box::new(Fused(S::__kernel::<B>()))));
        Self { name, members, pass: Some(pass), rest: 0 }
    }

    pub(super) fn dissolve(&mut self) {
        (self.name, self.pass) = (joined_name(&self.members), None);
    }

    /// A member that makes the others wait until it has been through all its entities, and why.
    pub(super) fn obstacle(&self) -> Option<(&'static str, &'static str)> {
        let reason = |Entry { runner, is_enabled, .. }: &Entry<B>| match () {
            () if !is_enabled => Some("is off"),
            () if runner.is_ordered => Some("is ordered"),
            () if runner.access.publishes => Some("takes `Post`"),
            () if !runner.access.watched.is_empty() => Some("watches for changes"),
            () => None,
        };
        let found = self.members.iter().find_map(|entry| Some((entry.runner.name(), reason(entry)?)));
        found.or(self.pass.is_none().then_some(("a system", "was replaced")))
    }

    pub(super) fn run(
        &mut self,
        occasion: Occasion,
        world: &mut Editor<'_, B::__Store>,
    ) -> Result<(), Error> {
        if self.rest > 0 {
            self.rest -= 1;
        } else if self.obstacle().is_none()
            && self.pass.as_mut().is_some_and(|pass| pass.try_run(occasion, world))
        {
            self.members.iter().for_each(|entry| world.tally.journal().start_up.note_run(entry.id));
            return Ok(());
        } else {
            self.rest = RUNS_OF_REST;
        }
        // This also gives any error its system, after the effects of those before it.
        self.members
            .iter_mut()
            .filter(|entry| entry.is_enabled)
            .try_for_each(|entry| entry.run(occasion, world))
    }
}

/// Each such name is leaked once.
fn joined_name<B: Backend>(members: &[Entry<B>]) -> &'static str {
    static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    let name = members.iter().map(|entry| entry.runner.name()).collect::<Vec<_>>().join("+");
    let mut names = NAMES.lock().unwrap_or_else(PoisonError::into_inner);
    let name = names.get(&*name).copied().unwrap_or_else(|| name.leak());
    names.insert(name);
    name
}
