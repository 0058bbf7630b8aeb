//! Makes systems of functions and closures.
//!
//! The arity alone chooses the implementation, and the parameters are checked afterwards. So the compiler names a wrong
//! parameter, where it would otherwise say only that the function is no system.

use std::{any::type_name, marker::PhantomData};

use super::{
    In, InMut, InRef, IntoResult, IntoSystem, ReadOnlySystem, ReadOnlySystemParam, RunSystemError, System,
    SystemInput, SystemMeta, SystemParam, SystemParamItem, Traits,
};
use crate::ecs::{
    event::EventPattern,
    observer::On,
    schedule::FunctionSet,
    world::{CommandQueue, World},
};

/// What can stand first among a function's parameters: any parameter, or the system's input.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a parameter of a system",
    label = "this system has such a parameter",
    note = "components are taken through a `Query`, and resources as `Res<T>` or `ResMut<T>`, all by value",
    note = "a struct of parameters needs `#[derive(SystemParam)]`"
)]
pub trait FirstParam {
    type In: SystemInput + 'static;
    type Param: SystemParam;
    type Argument<'w, 's, 'i>;

    fn argument<'w, 's, 'i>(
        input: <Self::In as SystemInput>::Inner<'i>,
        item: SystemParamItem<'w, 's, Self::Param>,
    ) -> Self::Argument<'w, 's, 'i>;
}

#[diagnostic::do_not_recommend]
impl<P: SystemParam> FirstParam for P {
    type In = ();
    type Param = P;
    type Argument<'w, 's, 'i> = P::Item<'w, 's>;

    #[inline(always)]
    fn argument<'w, 's, 'i>(
        (): <() as SystemInput>::Inner<'i>,
        item: P::Item<'w, 's>,
    ) -> Self::Argument<'w, 's, 'i> {
        item
    }
}

macro_rules! impl_input {
    ($([$($generics:tt)*] $written:ty => $input:ty;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> FirstParam for $written {
            type In = $input;
            type Param = ();
            type Argument<'w, 's, 'i> = <$input as SystemInput>::Param<'i>;

            #[inline(always)]
            fn argument<'w, 's, 'i>(
                input: <$input as SystemInput>::Inner<'i>,
                (): SystemParamItem<'w, 's, ()>,
            ) -> Self::Argument<'w, 's, 'i> {
                <$input>::wrap(input)
            }
        }
    )*};
}

impl_input! {
    [T: 'static] In<T> => In<T>;
    [T: ?Sized + 'static] InRef<'_, T> => InRef<'static, T>;
    [T: ?Sized + 'static] InMut<'_, T> => InMut<'static, T>;
    [E: EventPattern] On<'_, '_, E> => On<'static, 'static, E>;
}

/// A function with the parameters and the result of `M`. As a trait of its own, it keeps the compiler from learning the
/// parameters before it has chosen.
pub trait Shape<M> {}

/// Parameters with which `F`, returning `R`, is a system from `In` to `Out`.
pub trait Signature<F, R, In: SystemInput, Out>: 'static {
    type Param: SystemParam;

    fn call(
        function: &mut F,
        input: In::Inner<'_>,
        items: SystemParamItem<'_, '_, Self::Param>,
    ) -> Result<Out, RunSystemError>;
}

impl<F: FnMut() -> R, R: IntoResult<Out>, Out> Signature<F, R, (), Out> for () {
    type Param = ();

    fn call(function: &mut F, (): (), (): ()) -> Result<Out, RunSystemError> {
        function().into_result()
    }
}

macro_rules! impl_function {
    ($($type:ident $_other:ident $value:ident,)*) => {
        impl<F: FnMut($($type),*) -> R, R, $($type),*> Shape<fn($($type),*) -> R> for F {}

        impl<F, R, In, Out, $($type),*> IntoSystem<In, Out, fn($($type),*) -> R> for F
        where
            ($($type,)*): Signature<F, R, In, Out>,
            F: Shape<fn($($type),*) -> R> + Send + Sync + 'static,
            R: 'static,
            In: SystemInput + 'static,
            Out: 'static,
        {
            type System = FunctionSystem<F, ($($type,)*), R, In, Out>;

            fn into_system(function: Self) -> Self::System {
                FunctionSystem { function, kept: None, _types: PhantomData }
            }
        }

        impl_signature!($($type $value)*);
    };
}

/// Calls `F`, which has the parameters `P`. It is implemented for the system's input, so that the compiler tries it only
/// once it knows the first of those.
pub trait Call<F, P, R>: SystemInput {
    type All: SystemParam;

    fn call(function: &mut F, input: Self::Inner<'_>, items: SystemParamItem<'_, '_, Self::All>) -> R;
}

macro_rules! impl_signature {
    () => {};
    ($first:ident $_value:ident $($type:ident $value:ident)*) => {
        impl<F, R, In: SystemInput, $first: FirstParam<In = In>, $($type: SystemParam),*> Call<F, ($first, $($type,)*), R> for In
        where
            F: for<'w, 's, 'i> FnMut($first::Argument<'w, 's, 'i>, $($type::Item<'w, 's>),*) -> R,
        {
            type All = ($first::Param, $($type,)*);

            #[inline(always)]
            fn call(function: &mut F, input: In::Inner<'_>, (first, $($value,)*): SystemParamItem<'_, '_, Self::All>) -> R {
                function($first::argument(input, first), $($value),*)
            }
        }

        impl<F, R: IntoResult<Out>, Out, $first: FirstParam + 'static, $($type: SystemParam + 'static),*>
            Signature<F, R, $first::In, Out> for ($first, $($type,)*)
        where
            $first::In: Call<F, Self, R>,
        {
            type Param = <$first::In as Call<F, Self, R>>::All;

            #[inline(always)]
            fn call(
                function: &mut F,
                input: <$first::In as SystemInput>::Inner<'_>,
                items: SystemParamItem<'_, '_, Self::Param>,
            ) -> Result<Out, RunSystemError> {
                <$first::In>::call(function, input, items).into_result()
            }
        }
    };
}

for_tuples!(impl_function: P15 M15 p15);

pub struct FunctionSystem<F, P: Signature<F, R, In, Out>, R, In: SystemInput, Out> {
    function: F,
    kept: Option<(SystemMeta, <P::Param as SystemParam>::State)>,
    _types: PhantomData<fn(P, R, In) -> Out>,
}

/// The copy has met no world.
impl<F: Clone, P: Signature<F, R, In, Out>, R, In: SystemInput, Out> Clone
    for FunctionSystem<F, P, R, In, Out>
{
    fn clone(&self) -> Self {
        Self { function: self.function.clone(), kept: None, _types: PhantomData }
    }
}

impl<F, P, R, In, Out> System for FunctionSystem<F, P, R, In, Out>
where
    F: Send + Sync + 'static,
    P: Signature<F, R, In, Out>,
    R: 'static,
    In: SystemInput + 'static,
    Out: 'static,
{
    type In = In;
    type Out = Out;

    fn name(&self) -> &'static str {
        type_name::<F>()
    }

    fn initialize(&mut self, world: &mut World) -> Traits {
        match &self.kept {
            Some((meta, _)) => meta.traits(FunctionSet::of::<F>()),
            None => {
                let mut meta = SystemMeta::new(type_name::<F>(), world);
                let state = P::Param::init_state(world, &mut meta);
                let traits = meta.traits(FunctionSet::of::<F>());
                self.kept = Some((meta, state));
                traits
            }
        }
    }

    fn run_without_applying_deferred(
        &mut self,
        input: In::Inner<'_>,
        world: &mut World,
    ) -> Result<Out, RunSystemError> {
        let Some((meta, state)) = &mut self.kept else { uninitialized(type_name::<F>()) };
        let (mut lender, run) = meta.begin(world);
        let outcome = match P::Param::get_param(state, &mut lender) {
            Some(items) => Ok(P::call(&mut self.function, input, items)),
            None => Err(lender.failure),
        };
        match outcome {
            Ok(out) => {
                meta.end(world, run);
                out
            }
            Err(failure) => Err(meta.abandon(world, run, failure)),
        }
    }

    fn queues(&mut self, visit: &mut dyn FnMut(&mut CommandQueue)) {
        if let Some((_, state)) = &mut self.kept {
            P::Param::queues(state, visit);
        }
    }
}

#[cold]
fn uninitialized(name: &str) -> ! {
    panic!("the system `{name}` is run before its `initialize`")
}

impl<F, P, R, In, Out> ReadOnlySystem for FunctionSystem<F, P, R, In, Out>
where
    Self: System,
    P: Signature<F, R, In, Out, Param: ReadOnlySystemParam>,
    In: SystemInput,
{
}
