//! Everything that has to name all backends, made from the list in `mod.rs`.

/// What a report can say of a backend, also of one that is not enabled.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct BackendInfo {
    /// That of its cargo feature.
    pub name: &'static str,
    /// How it stores components, in a few words.
    pub storage: &'static str,
    /// Whether it is a design of polyecs's own, and no real library.
    pub is_reference: bool,
}

/// The list starts with a `$`, which lets this macro define others.
macro_rules! backends {
    ($d:tt $($feature:literal $folder:ident $type:ident $keep:ident $design:literal $($library:ident $version:literal)?;)*) => {
        /// All the backends of this release, enabled or not.
        pub const BACKENDS: &[BackendInfo] =
            &[$(BackendInfo { name: $feature, storage: $design, is_reference: <[&str]>::is_empty(&[$($version)?]) }),*];

        /// The backend of a `Query` or of `Commands`, whose types do not name one.
        #[derive(Clone, Copy)]
        pub enum BackendId {
            $(#[cfg(feature = $feature)] $type,)*
        }

        /// Evaluates `$body` with `$S` as the store of a [`BackendId`].
        ///
        /// With `type $B`, that is the backend itself.
        macro_rules! dispatch {
            ($d backend:expr, type $d B:ident => $d body:expr) => {
                match $d backend {
                    $(
                        #[cfg(feature = $feature)]
                        $d crate::backends::BackendId::$type => {
                            type $d B = $d crate::backends::$folder::$type;
                            $d body
                        }
                    )*
                }
            };
            ($d backend:expr, $d S:ident => $d body:expr) => {
                match $d backend {
                    $(
                        #[cfg(feature = $feature)]
                        $d crate::backends::BackendId::$type => {
                            type $d S = $d crate::backends::$folder::Native;
                            $d body
                        }
                    )*
                }
            };
        }

        $(
            #[cfg(feature = $feature)]
            const _: () = {
                use crate::backend::{ComponentType, Description, Listed, Named, uses::QUERY};

                impl crate::world::Seal for $folder::$type {}

                impl crate::world::Backend for $folder::$type {
                    const NAME: &'static str = $feature;
                    const VERSION: &'static str = [$($version,)? env!("CARGO_PKG_VERSION")][0];
                    type __Store = $folder::Native;
                }

                impl Named for $folder::Native {
                    const ID: BackendId = BackendId::$type;
                    const NAME: &'static str = $feature;
                }

                impl Listed for $folder::Native {
                    #[inline(always)]
                    fn component_type<T: NativeComponent>() -> ComponentType<Self> {
                        const { ComponentType::of_ours::<T, QUERY>() }
                    }

                    #[inline(always)]
                    fn describe_for<T: NativeComponent, const USE: u8>() -> &'static Description<Self> {
                        const { &Description::of_ours::<T, USE>().requiring::<T>() }
                    }

                    #[inline(always)]
                    fn describe_wrapper<W: NativeComponent, const USE: u8>() -> &'static Description<Self> {
                        const { &Description::of_wrapper::<W, USE>() }
                    }
                }
            };
        )*

        pub mod public {
            $(#[cfg(feature = $feature)] pub use super::$folder::$type;)*
        }

        pub mod libraries {
            $(#[cfg(feature = $feature)] #[allow(unused_imports)] pub use {$(::$library)?};)*
        }

        /// For the macros' output. It holds every backend's code inside a macro that keeps or
        /// discards it, so the features that count are those of this very build of polyecs.
        pub mod generated {
            $(
                #[cfg(feature = $feature)]
                pub use super::$folder::generated as $folder;

                #[cfg(feature = $feature)]
                #[doc(hidden)]
                #[macro_export]
                macro_rules! $keep {
                    ($d($d code:tt)*) => { $d($d code)* };
                }

                #[cfg(not(feature = $feature))]
                #[doc(hidden)]
                #[macro_export]
                macro_rules! $keep {
                    ($d($d code:tt)*) => {};
                }

                pub use $keep;
            )*
        }

        /// Runs an expression once per enabled backend, with a name for the backend's type.
        ///
        /// ```
        /// # use polyecs::prelude::*;
        /// polyecs::for_each_backend!(B => {
        ///     let world = World::<B>::new();
        ///     println!("{} starts with {} entities", B::NAME, world.len());
        /// });
        /// ```
        #[macro_export]
        macro_rules! for_each_backend {
            ($d B:ident => $d body:expr $d(,)?) => {{
                $(
                    $d crate::__private::$keep! {{
                        type $d B = $d crate::$type;
                        let _ = <$d B as $d crate::Backend>::NAME;
                        $d body;
                    }}
                )*
            }};
        }

        /// What each library asks of the types that it stores: nothing, while it is not enabled.
        #[allow(dead_code)]
        pub(crate) mod bounds {
            pub trait Anything {}
            impl<T> Anything for T {}

            $(
                pub mod $folder {
                    #[cfg(feature = $feature)]
                    pub use crate::backends::$folder::bounds::*;
                    #[cfg(not(feature = $feature))]
                    pub use super::{Anything as Bundle, Anything as Component, Anything as Resource};
                }
            )*
        }

        /// A component of polyecs and of every enabled library.
        pub trait NativeComponent: crate::types::Component $(+ bounds::$folder::Component)* {}
        impl<T: crate::types::Component $(+ bounds::$folder::Component)*> NativeComponent for T {}

        /// A resource of every enabled library.
        pub trait NativeResource: Sized + Send + Sync + 'static $(+ bounds::$folder::Resource)* {}
        impl<T: Send + Sync + 'static $(+ bounds::$folder::Resource)*> NativeResource for T {}

        /// A bundle of every enabled library.
        pub trait NativeBundle: crate::backend::Tuple $(+ bounds::$folder::Bundle)* {}
        impl<T: crate::backend::Tuple $(+ bounds::$folder::Bundle)*> NativeBundle for T {}
    };
}
