/// Calls `$each!(A a, B b, ..)` once for every tuple length from 0 to 15.
macro_rules! for_tuples_to_15 {
    ($each:ident) => {
        for_tuples_to_15!(@ $each [] A a, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l, M m, N n, O o, P p,);
    };
    (@ $each:ident [$($done:tt)*] $type:ident $value:ident, $($rest:tt)*) => {
        $each!($($done)*);
        for_tuples_to_15!(@ $each [$($done)* $type $value,] $($rest)*);
    };
    (@ $each:ident [$($done:tt)*]) => {
        $each!($($done)*);
    };
}

/// As `for_tuples_to_15`, with room for an `Entity` beside 15 components.
macro_rules! for_tuples_to_16 {
    ($each:ident) => {
        for_tuples_to_15!($each);
        $each!(A a, C c, D d, E e, F f, G g, H h, I i, J j, K k, L l, M m, N n, O o, P p, R r,);
    };
}
