use std::any::{TypeId, type_name};

use super::{Columns, Visitor};

/// One use of a type by a system or a query.
#[derive(Clone, Copy)]
pub struct Term {
    pub id: TypeId,
    pub name: &'static str,
    pub access: Access,
    pub optional: bool,
    /// The alignment that the library has to honour.
    pub align: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// Only asks whether the component is there.
    Filter,
}

impl Term {
    pub(crate) fn component<T: 'static>(access: Access) -> Self {
        Self { align: align_of::<T>(), ..Self::singleton::<T>(access) }
    }

    /// A value that is not stored in a column.
    pub(crate) fn singleton<T: 'static>(access: Access) -> Self {
        Self { id: TypeId::of::<T>(), name: type_name::<T>(), access, optional: false, align: 1 }
    }
}

impl Visitor for Vec<Term> {
    fn visit<T: Send + Sync + 'static>(&mut self, access: Access, optional: bool) {
        self.push(Term { optional, ..Term::component::<T>(access) });
    }
}

pub(crate) fn terms_of<C: Columns>() -> Vec<Term> {
    let mut terms = Vec::with_capacity(C::TERMS);
    C::visit(&mut terms);
    terms
}

/// A term that is written while another reads or writes the same type.
pub(crate) fn find_alias(terms: &[Term]) -> Option<&Term> {
    terms.iter().find(|written| {
        let uses = terms.iter().filter(|term| term.id == written.id && term.access != Access::Filter);
        written.access == Access::Write && uses.count() > 1
    })
}
