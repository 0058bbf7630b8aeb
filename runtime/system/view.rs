//! The `Query` parameter.

use super::param::{Context, Param};
use crate::{
    Backend, Error, Query, QueryData,
    query::{Columns, Fetch, StoredIn, Term, View, terms_of},
};

pub struct ViewParam<B: Backend, C: Columns> {
    register: fn(&mut B::NativeWorld),
    view: Option<B::View<C>>,
}

/// `&Query<Q>` or `&mut Query<Q>`.
///
/// `C` is a parameter of its own, so that after a wrong `Q` it is unknown rather than wrong again.
pub fn view<B: Backend, Q: QueryData<Columns = C>, C: Columns>() -> ViewParam<B, C> {
    ViewParam { register: Q::__register::<B>, view: None }
}

/// As [`view`], in a system limited by `backends(..)`, where `Q` may hold the library's own types.
pub fn native_view<B: Backend, Q: Fetch<Columns = C>, C: StoredIn<B>>() -> ViewParam<B, C> {
    ViewParam { register: C::register, view: None }
}

// SAFETY: the item reaches the columns `C` and nothing else.
unsafe impl<B: Backend, C: Columns> Param<B> for ViewParam<B, C> {
    type Item<'w> = Lender<'w, B, C>;

    fn terms(&self, terms: &mut Vec<Term>) {
        C::visit(terms);
    }

    fn bind(&mut self, world: &mut B::NativeWorld) -> Result<(), Error> {
        (self.register)(world);
        self.view = Some(View::new(B::exclusive(world), &terms_of::<C>())?);
        Ok(())
    }

    #[inline]
    unsafe fn fetch<'w>(&'w mut self, context: &Context<'w, B>) -> Result<Self::Item<'w>, Error> {
        // SAFETY: `bind` made the view for this world, and the item keeps it from moving.
        unsafe {
            let view = self.view.as_mut().unwrap_unchecked();
            view.refresh(context.cell);
            Ok(Lender(view))
        }
    }
}

/// Makes a `Query` for each call of the function, so that the optimiser sees its backend there.
pub struct Lender<'w, B: Backend, C: Columns>(&'w B::View<C>);

impl<B: Backend, C: Columns> Lender<'_, B, C> {
    #[inline(always)]
    pub fn lend<Q>(&mut self) -> Query<'_, Q>
    where
        C: ColumnsOf<Q>,
    {
        C::lend(self)
    }
}

/// `Q: Fetch<Columns = Self>`, turned round so that it is not checked while `Self` is unknown.
pub trait ColumnsOf<Q>: Columns {
    fn lend<'a, B: Backend>(lender: &'a mut Lender<'_, B, Self>) -> Query<'a, Q>;
}

impl<Q: Fetch> ColumnsOf<Q> for Q::Columns {
    #[inline(always)]
    fn lend<'a, B: Backend>(lender: &'a mut Lender<'_, B, Self>) -> Query<'a, Q> {
        // SAFETY: the view is refreshed, and the exclusive borrow allows one query at a time.
        unsafe { Query::borrowing::<B>(lender.0) }
    }
}
