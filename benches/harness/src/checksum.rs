use std::{
    fmt,
    hash::{Hash, Hasher},
};

use crate::Failure;

/// A checksum of a collection, whatever order its items come in.
///
/// Add one item per entity, as a tuple of all that belongs together. Floats go in as `to_bits()`.
///
/// ```
/// # use polyecs_bench::Checksum;
/// let (mut forwards, mut backwards) = (Checksum::new(), Checksum::new());
/// let trees = [("oak", 1.5_f32), ("ash", 2.5)];
/// trees.iter().for_each(|(name, height)| forwards.add((name, height.to_bits())));
/// trees.iter().rev().for_each(|(name, height)| backwards.add((name, height.to_bits())));
/// assert_eq!(forwards, backwards);
/// ```
#[derive(Clone, Copy, Default)]
pub struct Checksum {
    sum: u64,
    taker: Taker,
}

/// `Workload::checksum` has no way to return an error, so the harness learns of one through the checksum.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Taker {
    #[default]
    User,
    Harness,
    HarnessInVain,
}

impl Checksum {
    /// The checksum of no items.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds an item. Equal items count as often as they are added.
    pub fn add(&mut self, item: impl Hash) {
        let mut hasher = Mixer(0);
        item.hash(&mut hasher);
        self.sum = self.sum.wrapping_add(hasher.finish());
    }

    pub(crate) fn sum(self) -> u64 {
        self.sum
    }

    pub(crate) fn unless_abandoned(fill: impl FnOnce(&mut Self)) -> Option<Self> {
        let mut checksum = Self { sum: 0, taker: Taker::Harness };
        fill(&mut checksum);
        (checksum.taker != Taker::HarnessInVain).then_some(Self { taker: Taker::User, ..checksum })
    }

    pub(crate) fn abandon(&mut self, reason: &Failure) {
        assert!(self.taker != Taker::User, "{reason}");
        self.taker = Taker::HarnessInVain;
    }
}

impl PartialEq for Checksum {
    fn eq(&self, other: &Self) -> bool {
        self.sum == other.sum
    }
}

impl Eq for Checksum {}

impl Hash for Checksum {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.sum.hash(hasher);
    }
}

impl fmt::Debug for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Checksum").field(&self.sum).finish()
    }
}

/// Sixteen hexadecimal digits.
impl fmt::Display for Checksum {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:016x}", self.sum)
    }
}

/// std's hashers may change between releases, and checksums are compared across builds.
struct Mixer(u64);

impl Hasher for Mixer {
    /// A step of Sebastiano Vigna's SplitMix64: one to one, so no change to one word can vanish.
    fn write_u64(&mut self, word: u64) {
        let mut state = (self.0 ^ word).wrapping_add(0x9e37_79b9_7f4a_7c15);
        state = (state ^ state >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        state = (state ^ state >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        self.0 = state ^ state >> 31;
    }

    fn write_u32(&mut self, word: u32) {
        self.write_u64(word.into());
    }

    fn write_usize(&mut self, word: usize) {
        self.write_u64(word as u64);
    }

    fn write(&mut self, bytes: &[u8]) {
        self.write_usize(bytes.len());
        for chunk in bytes.chunks(8) {
            let mut word = [0; 8];
            word[..chunk.len()].copy_from_slice(chunk);
            self.write_u64(u64::from_le_bytes(word));
        }
    }

    fn finish(&self) -> u64 {
        self.0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(items: &[(u32, &str)]) -> Checksum {
        let mut checksum = Checksum::new();
        items.iter().for_each(|item| checksum.add(item));
        checksum
    }

    #[test]
    fn only_the_order_of_items_is_ignored() {
        let original = of(&[(1, "a"), (2, "b")]);
        assert_eq!(original, of(&[(2, "b"), (1, "a")]));
        assert_ne!(original, of(&[(1, "b"), (2, "a")]));
        assert_ne!(original, of(&[(1, "a"), (2, "b\0")]));
        assert_ne!(original, of(&[(1, "a"), (2, "b"), (0, ""), (0, "")]));
    }

    #[test]
    fn one_checksum_is_added_to_another_as_its_number() {
        let (inner, mut nested, mut flat) = (of(&[(1, "a")]), Checksum::new(), Checksum::new());
        nested.add(inner);
        flat.add(inner.sum);
        assert_eq!(nested, flat);
    }

    #[test]
    fn a_zero_gives_the_first_output_of_splitmix64() {
        let mut checksum = Checksum::new();
        checksum.add(0_u32);
        assert_eq!(checksum.to_string(), "e220a8397b1dcdaf");
    }
}
