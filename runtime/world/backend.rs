use crate::query::Queryable;

/// An ECS library that systems can run on. Each cargo feature of polyecs adds one.
///
/// `B: Backend` is the only bound that generic code needs. The trait is sealed.
///
/// ```
/// # use polyecs::prelude::*;
/// fn describe<B: Backend>() -> String {
///     format!("{} {}", B::NAME, B::VERSION)
/// }
/// polyecs::for_each_backend!(B => println!("{}", describe::<B>()));
/// ```
pub trait Backend: Seal + Sized + 'static {
    /// The name of the backend's cargo feature.
    const NAME: &'static str;
    /// The version of the library behind it, without the patch number if a program can choose that, or for a reference design that of polyecs.
    const VERSION: &'static str;

    /// The contract is a bound on this type. As a supertrait, its methods would come with every
    /// `B: Backend`, although it cannot be named.
    #[doc(hidden)]
    type __Store: Queryable;
}

pub trait Seal {}
