//! A shuffled visit order that takes no memory: a keyed permutation of the numbers below a power of two.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

#[derive(Clone, Copy)]
pub(super) struct Permutation {
    keys: [u64; 2],
    bits: u32,
}

impl Permutation {
    /// One of at least `len` numbers, and the state to draw the next from.
    pub(super) fn draw(state: u64, len: usize) -> (Self, u64) {
        let key = |number: u64| FxBuildHasher.hash_one((FxBuildHasher.hash_one((state, number)), number));
        (
            Self { keys: [key(1), key(2)], bits: len.next_power_of_two().ilog2().max(4) },
            state.wrapping_add(0x9e37_79b9_7f4a_7c15),
        )
    }

    pub(super) fn len(self) -> usize {
        1 << self.bits
    }

    /// Adding, multiplying by an odd number and folding the high bits into the low are each one to one.
    #[inline(always)]
    pub(super) fn at(self, place: usize) -> usize {
        let round = |number: u64, key: u64| {
            let spread = number.wrapping_add(key >> 32).wrapping_mul(key | 1) & ((1 << self.bits) - 1);
            spread ^ spread >> (self.bits / 2)
        };
        self.keys.into_iter().fold(place as u64, round) as usize
    }
}
