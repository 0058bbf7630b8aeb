/// Calls a macro for each length of tuple up to that of the list. Each part has two names of types, and one of a value.
macro_rules! for_tuples {
    ($callback:ident) => {
        for_tuples!($callback:);
    };
    ($callback:ident: $($more:tt)*) => {
        for_tuples!(@ $callback [] P0 M0 p0 P1 M1 p1 P2 M2 p2 P3 M3 p3 P4 M4 p4 P5 M5 p5 P6 M6 p6 P7 M7 p7 P8 M8 p8
            P9 M9 p9 P10 M10 p10 P11 M11 p11 P12 M12 p12 P13 M13 p13 P14 M14 p14 $($more)*);
    };
    (@ $callback:ident [$($done:tt)*]) => {
        $callback!($($done)*);
    };
    (@ $callback:ident [$($done:tt)*] $type:ident $other:ident $value:ident $($rest:ident)*) => {
        $callback!($($done)*);
        for_tuples!(@ $callback [$($done)* $type $other $value,] $($rest)*);
    };
}

/// Makes components of types of bevy's that have no hooks and require nothing.
macro_rules! plain_components {
    ($($type:ty),*) => {$(
        impl $crate::ecs::component::Component for $type {
            type Mutability = $crate::ecs::component::Mutable;
        }
    )*};
}

/// Makes resources of types of bevy's, each after any generics in brackets.
macro_rules! plain_resources {
    ($([$($generics:tt)*] $type:ty),*) => {$(
        impl<$($generics)*> $crate::ecs::resource::Resource for $type {
            type Mutability = $crate::ecs::component::Mutable;
        }
    )*};
}
