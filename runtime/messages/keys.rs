use std::{
    any::Any,
    hash::{BuildHasher, Hash},
};

use rustc_hash::FxBuildHasher;

/// The value of a `#[key]` field.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be a key of a message",
    label = "not `Eq + Hash`",
    note = "derive `PartialEq, Eq, Hash` for `{Self}`, or remove `#[key]`; a float cannot be a key"
)]
pub trait MessageKey: Any + Send + Sync {
    /// Equal keys have equal codes.
    fn code(&self) -> u64;
    /// Keys of different types differ.
    fn equals(&self, other: &dyn MessageKey) -> bool;
}

#[diagnostic::do_not_recommend]
impl<K: Eq + Hash + Send + Sync + 'static> MessageKey for K {
    #[inline]
    fn code(&self) -> u64 {
        FxBuildHasher.hash_one(self)
    }

    #[inline]
    fn equals(&self, other: &dyn MessageKey) -> bool {
        (other as &dyn Any).downcast_ref() == Some(self)
    }
}

/// The keys that a pattern fixes: a tuple with an `Option` per key.
pub trait Keys: Send + Sync + 'static {
    const LEN: usize;

    fn get(&self, place: usize) -> Option<&dyn MessageKey>;

    fn shape(&self) -> Shape {
        let fixed = (0..Self::LEN).filter(|place| self.get(*place).is_some());
        Shape(fixed.fold(0, |bits, place| bits | 1 << place))
    }
}

/// Which keys a pattern fixes, a bit for each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Shape(pub(super) u16);

impl Shape {
    /// Where the patterns of this shape with these keys are filed.
    #[inline]
    pub(super) fn address<'a>(self, len: usize, key: impl Fn(usize) -> Option<&'a dyn MessageKey>) -> u64 {
        let fixed = (0..len).filter(|place| self.0 >> place & 1 == 1).filter_map(key);
        fixed.fold(self.0.into(), |address, key| FxBuildHasher.hash_one((address, key.code())))
    }
}

macro_rules! impl_keys {
    ($($type:ident $value:ident,)*) => {
        impl<$($type: MessageKey),*> Keys for ($(Option<$type>,)*) {
            const LEN: usize = <[&str]>::len(&[$(stringify!($type)),*]);

            #[inline]
            fn get(&self, place: usize) -> Option<&dyn MessageKey> {
                let ($($value,)*) = self;
                *<[Option<&dyn MessageKey>]>::get(&[$($value.as_ref().map(|key| key as &dyn MessageKey)),*], place)?
            }
        }
    };
}

for_tuples_to_15!(impl_keys);
