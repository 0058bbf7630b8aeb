//! What compiles without the macros compiles with them, at every lint level.

/// Nothing here may be allowed, by the user or by generated code.
pub mod forbidden {
    #![forbid(dead_code, deprecated, unused, unused_results, nonstandard_style, unreachable_pub)]
    #![forbid(single_use_lifetimes, trivial_casts, unused_qualifications, let_underscore_drop)]
    #![forbid(elided_lifetimes_in_paths, missing_docs, unnameable_types, mismatched_lifetime_syntaxes)]

    use polyecs::prelude::*;

    use crate::{Bonus, Count};

    #[derive(Message, Clone, Debug)]
    struct Ping {
        #[key]
        never_fixed: u8,
    }

    #[derive(polyecs::Bundle)]
    struct Kit(Count);

    #[system]
    fn everything(
        _: &mut Count,
        _: &mut Commands<'_>,
        #[resource] _: Option<&mut Bonus>,
        #[state(7)] _: &mut u8,
        #[subscribe] pings: &mut Mailbox<Ping>,
    ) -> Result<(), &'static str> {
        pings.is_empty().then_some(()).ok_or("pinged")
    }

    /// Old, and in use nowhere.
    #[deprecated]
    #[derive(Component, Message, Clone, Debug)]
    pub struct Retired;

    /// Likewise.
    #[system]
    #[deprecated = "use nothing"]
    pub fn retire<T: Component>(_: &T, _: &Count, #[state(1)] _: &mut u8) {}

    /// Uses the rest.
    pub fn run() {
        polyecs::for_each_backend!(B => {
            let mut world = World::<B>::new();
            world.publish(Ping { never_fixed: 0 });
            let _entity = world.spawn(Kit(Count(0)));
            let _outcome = Schedule::new().add(EverythingSystem).run(&mut world);
        });
    }
}

/// Each item lowers a lint that the crate denies.
pub mod lowered {
    use std::borrow::Cow;

    use polyecs::prelude::*;

    use crate::Count;

    /// A component.
    #[deprecated]
    #[derive(Component, Clone, Debug, PartialEq, Eq, Hash)]
    pub struct OldHealth;

    /// A resource.
    #[deprecated]
    #[derive(Resource, Debug)]
    pub struct OldScore;

    /// A message.
    #[allow(non_camel_case_types, non_snake_case)]
    #[derive(Message, Clone, Debug)]
    pub struct old_hit {
        /// A key.
        #[key]
        #[allow(deprecated)]
        pub By: OldHealth,
    }

    /// A bundle.
    #[allow(deprecated)]
    #[derive(polyecs::Bundle, Debug)]
    pub struct OldKit(pub OldHealth);

    /// On the function.
    #[system]
    #[expect(deprecated, reason = "it is old")]
    pub fn expected(_: &OldHealth, #[resource] _: &OldScore) {}

    /// Inside the function.
    #[system]
    pub fn inner(_: &OldHealth, Upper: &Count) {
        #![allow(deprecated, non_snake_case)]
        _ = Upper;
    }

    #[system]
    #[expect(dead_code, reason = "no schedule has it")]
    fn unused(_: &Count) {}

    /// A component with a lifetime.
    #[derive(Component, Debug)]
    pub struct Label<'a>(pub &'a str);

    /// Lifetimes that are not written at all.
    #[system(foreign(Cow<str>))]
    #[allow(elided_lifetimes_in_paths)]
    pub fn hidden(
        count: &mut Count,
        label: &Label,
        _: Option<&Cow<str>>,
        _: &Query<&Label>,
        #[state] seen: &mut Vec<Cow<str>>,
        #[state(Cow::from("oak"))] first: &mut Cow<str>,
    ) {
        seen.push(label.0.to_owned().into());
        count.0 += u32::from(seen.contains(first));
    }
}

/// Clippy would have each of these parameters take a type that is no component.
pub mod no_bad_advice {
    use polyecs::prelude::*;

    use crate::{Bonus, Count};

    /// Not `&str`, `&[u8]` or `&u8`.
    #[system(foreign(String, Vec<u8>, Box<u8>))]
    pub fn measure(count: &mut Count, text: &String, bytes: &Vec<u8>, boxed: &Box<u8>) {
        count.0 = u32::from(text.is_empty()) + u32::from(bytes.is_empty()) + u32::from(**boxed);
    }

    /// Not `Option<&u8>`.
    #[system(foreign(Option<u8>))]
    pub fn peek(count: &mut Count, #[resource] _: &Bonus, last: &Option<u8>) {
        count.0 = last.is_some().into();
    }
}

/// Messages that std's derives accept.
pub mod messages {
    use polyecs::Message;

    /// It has the name that the pattern would get.
    #[derive(Clone, Copy, Debug)]
    pub struct AttackPattern;

    /// Its pattern has another name.
    #[derive(Message, Clone, Debug)]
    #[polyecs(pattern = AttackFilter)]
    pub struct Attack(pub AttackPattern);

    /// Its key is not aligned.
    #[derive(Message, Clone, Copy, Debug)]
    #[repr(C, packed)]
    pub struct Packet {
        /// One byte.
        pub kind: u8,
        /// After that.
        #[key]
        pub to: u64,
    }

    /// It names itself.
    #[derive(Message, Clone, Debug, PartialEq, Eq, Hash)]
    pub struct Reply<T>
    where
        Self: Sized,
    {
        /// In a type.
        #[key]
        pub to: Option<Box<Self>>,
        /// Anything.
        pub body: T,
    }

    /// It names itself in a constant.
    #[derive(Message, Clone, Debug)]
    pub struct Code {
        /// In an expression.
        #[key]
        pub digits: [u8; Self::LEN],
    }

    impl Code {
        const LEN: usize = 2;
    }
}

/// Another macro gives the path.
pub mod through_a_macro {
    pub use polyecs as engine;

    macro_rules! declare {
        ($component:ident, $function:ident, $($path:tt)+) => {
            /// Of every kind.
            #[derive(polyecs::Component, polyecs::Message, Clone, Debug)]
            #[polyecs(crate = $($path)+)]
            pub struct $component;

            /// A system.
            #[polyecs::system(crate = $($path)+)]
            pub fn $function(_: &$component, count: &mut $crate::Count) {
                count.0 += 1;
            }
        };
    }

    macro_rules! with_fragments {
        ($path:path, $ty:ty) => {
            declare!(ByCrate, by_crate, $crate::lints::through_a_macro::engine);
            declare!(ByPath, by_path, $path);
            declare!(ByType, by_type, $ty);
        };
    }

    with_fragments!(self::engine, ::polyecs);
}

#[test]
fn they_also_work() {
    use messages::{Attack, AttackFilter, Packet, Reply};
    use polyecs::{Message, Post};

    crate::check(lowered::HiddenSystem, || lowered::Label("oak"), 1);
    crate::check(through_a_macro::ByPathSystem, || through_a_macro::ByPath, 1);
    forbidden::run();

    let (post, _): (_, AttackFilter) = (Post::new(), Attack::pattern());
    let (packets, openers) =
        (post.subscribe(Packet::pattern().to(7)), post.subscribe(Reply::<u8>::pattern().to(None)));
    for to in [7, 8] {
        post.publish(Packet { kind: 0, to });
    }
    post.publish(Reply { to: None, body: 1_u8 });
    assert_eq!((packets.len(), openers.len()), (1, 1));
}
