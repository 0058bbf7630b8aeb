//! What a fused pass asks of one system, or of a tuple of them.

use crate::{
    backend::Store,
    system::param::{Context, Phase},
};

/// An entity's table and row, in the numbering that all views share.
pub type Rank = (usize, usize);

/// In cache a row gains little. A pass pays only with so many rows for each stretch.
pub(super) const ROWS_PER_STRETCH: usize = 512;

/// One system or several, for a fused pass.
///
/// # Safety
///
/// - On `Phase::Declare`, it must name all that it can read or write. The access of one system may alias that of another.
/// - A pass must lend to one system at a time, and reach no entity that a declared selection does not match.
pub unsafe trait Kernel<S: Store>: Send + 'static {
    /// One run.
    type Pass<'w>: Pass;

    /// As for a parameter.
    fn handle(&mut self, phase: &mut Phase<'_, S>);

    /// `None` if the systems had better run one after another. Nothing has been written then.
    ///
    /// # Safety
    ///
    /// The context must meet the conditions of `Param::fetch`, for each system by itself.
    unsafe fn begin<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Pass<'w>>;
}

/// One run of a kernel.
pub trait Pass {
    /// Shows how many rows each system has left, and in how many stretches.
    fn sizes(&self, visit: &mut impl FnMut(usize, usize));

    /// Shows the first rank and the length of what each system has next.
    fn upcoming(&self, visit: &mut impl FnMut(Rank, usize));

    /// Each system whose next rows start at this rank takes so many, which it has.
    fn take(&mut self, rank: Rank, len: usize);

    /// Calls each of those systems, in order, for some of the rows that it took.
    ///
    /// # Safety
    ///
    /// The range must be within them. With `is_wide`, the processor must be able to run the wide copy of a loop.
    unsafe fn call(&self, is_wide: bool, first: usize, len: usize);
}

macro_rules! impl_kernels {
    ($($type:ident $value:ident,)*) => {
        #[allow(unused, clippy::unused_unit)]
        // SAFETY: it declares what all its parts do, and calls them in turn.
        unsafe impl<S: Store, $($type: Kernel<S>),*> Kernel<S> for ($($type,)*) {
            type Pass<'w> = ($($type::Pass<'w>,)*);

            fn handle(&mut self, phase: &mut Phase<'_, S>) {
                let ($($value,)*) = self;
                $($value.handle(phase);)*
            }

            unsafe fn begin<'w>(&'w mut self, context: &'w Context<'w, S>) -> Option<Self::Pass<'w>> {
                let ($($value,)*) = self;
                // SAFETY: the caller promises the same for each part.
                unsafe { Some(($($value.begin(context)?,)*)) }
            }
        }

        #[allow(unused)]
        impl<$($type: Pass),*> Pass for ($($type,)*) {
            fn sizes(&self, visit: &mut impl FnMut(usize, usize)) {
                let ($($value,)*) = self;
                $($value.sizes(visit);)*
            }

            #[inline]
            fn upcoming(&self, visit: &mut impl FnMut(Rank, usize)) {
                let ($($value,)*) = self;
                $($value.upcoming(visit);)*
            }

            #[inline]
            fn take(&mut self, rank: Rank, len: usize) {
                let ($($value,)*) = self;
                $($value.take(rank, len);)*
            }

            #[inline(always)]
            unsafe fn call(&self, is_wide: bool, first: usize, len: usize) {
                let ($($value,)*) = self;
                // SAFETY: the caller promises the same for each part.
                $(unsafe { $value.call(is_wide, first, len) };)*
            }
        }
    };
}

for_tuples_to_15!(impl_kernels);
