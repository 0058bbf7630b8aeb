//! Names that generated code might trip over.

/// Nothing in scope, and the usual names taken by something else.
#[no_implicit_prelude]
#[allow(dead_code, non_camel_case_types)]
pub mod bare {
    struct Option;
    struct Result;
    struct Ok;
    struct Err;
    struct Some;
    struct None;
    struct Box;
    struct Default;
    struct Send;
    struct From;
    struct bool;
    struct str;
    struct u64;
    mod core {}
    mod std {}
    mod polyecs {}
    mod hecs {}

    /// A component.
    #[derive(::polyecs::Component, ::core::fmt::Debug)]
    pub struct Tag<T>(pub T);

    /// A resource.
    #[derive(::polyecs::Resource, ::core::fmt::Debug)]
    pub struct Setting;

    /// One of each parameter.
    #[::polyecs::system(without(Tag<u8>))]
    pub fn everything(
        entity: ::polyecs::Entity,
        count: &mut crate::Count,
        _: ::core::option::Option<&mut Tag<u16>>,
        steps: &::polyecs::Query<'_, &crate::Step>,
        _: &mut ::polyecs::Commands<'_>,
        #[resource] bonus: &crate::Bonus,
        #[state] _: &mut u8,
    ) {
        count.0 += bonus.0 + steps.get(entity).map_or(0, |step| step.0);
    }
}

/// Users' names that are also generated ones.
pub mod clashing {
    use polyecs::{system, Entity};

    use crate::{Bonus, Count, Step};

    /// A module with the name of a function.
    pub mod query {}

    /// A system named `query` with a parameter `world`.
    #[system]
    pub fn query(world: &mut Count, query: &Step, entity: &Step, slot: Entity, #[resource] table: &Bonus) {
        _ = slot;
        world.0 += query.0 + entity.0 + table.0;
    }

    /// A system named like the generated code's own parameter.
    #[system]
    pub fn slot(slot: &mut Count) {
        slot.0 += 1;
    }

    /// And what a system keeps, under such names.
    ///
    /// # Errors
    ///
    /// Never.
    #[system]
    pub fn kept(#[resource] slot: &Bonus, #[state(1)] outcome: &mut u32) -> Result<(), &'static str> {
        (slot.0 > *outcome).then_some(()).ok_or("too small")
    }
}

/// Users' types with the names that the macro looks for.
pub mod namesakes {
    use polyecs::{system, Component};

    use crate::Count;

    /// Without a type argument it cannot be polyecs's.
    #[derive(Component, Debug)]
    pub struct Query(pub u32);

    /// Behind `&` it cannot be polyecs's.
    #[derive(Component, Debug)]
    pub struct Entity(pub u32);

    /// This one takes a marker.
    #[derive(Component, Debug, Default)]
    pub struct Commands(pub u32);

    /// And so does this.
    pub mod generic {
        /// With a type argument it looks like polyecs's.
        #[derive(polyecs::Component, Debug)]
        pub struct Query<T>(pub T);
    }

    /// No marker is needed.
    #[system]
    pub fn told_apart(count: &mut Count, query: &Query, _: Option<&Entity>) {
        count.0 += query.0;
    }

    /// A marker always wins.
    #[system]
    pub fn marked(
        count: &mut Count,
        #[component] query: &generic::Query<u32>,
        #[state] commands: &mut Commands,
    ) {
        count.0 += query.0 + commands.0;
    }

    /// A marker on `Commands`.
    #[system]
    pub fn orders(count: &mut Count, #[component] commands: &mut Commands) {
        count.0 += commands.0;
    }
}

#[test]
fn no_name_gets_in_the_way() {
    use crate::{check, Nothing};

    check(bare::EverythingSystem, || Nothing, 11);
    check(clashing::QuerySystem, || Nothing, 12);
    check(clashing::SlotSystem, || Nothing, 1);
    check(namesakes::ToldApartSystem, || namesakes::Query(4), 4);
    check(namesakes::MarkedSystem, || namesakes::generic::Query(5_u32), 5);
    check(namesakes::OrdersSystem, || namesakes::Commands(6), 6);
}
