//! The numbers of a scenario, each checked and turned into the game's own unit as it is read.

use std::{
    collections::BTreeMap,
    fmt,
    ops::{Range, RangeInclusive},
};

use serde::{
    Deserialize, Deserializer,
    de::{Error, Visitor},
};

use crate::model::{
    health::UNITS_PER_POINT,
    items::{Inventory, Item},
    space::CELL,
    time::{SECOND, Ticks},
};

/// Reads `3` and `3.0` alike.
struct Number {
    what: &'static str,
    range: RangeInclusive<f64>,
}

impl Visitor<'_> for Number {
    type Value = f64;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} from {} to {}", self.what, self.range.start(), self.range.end())
    }

    fn visit_f64<E: Error>(self, number: f64) -> Result<f64, E> {
        let expected = &self as &dyn serde::de::Expected;
        match self.range.contains(&number) {
            // Adding zero turns -0 into 0.
            true => Ok(number + 0.0),
            false => Err(E::custom(format_args!("expected {expected}, not {number:?}"))),
        }
    }

    fn visit_i64<E: Error>(self, number: i64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }

    fn visit_u64<E: Error>(self, number: u64) -> Result<f64, E> {
        self.visit_f64(number as f64)
    }
}

fn number<'de, D: Deserializer<'de>>(
    from: D,
    what: &'static str,
    range: RangeInclusive<f64>,
) -> Result<f64, D::Error> {
    from.deserialize_f64(Number { what, range })
}

macro_rules! unit {
    ($(#[$doc:meta])* $name:ident($type:ty), $what:literal, $range:expr, $convert:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
        pub struct $name(pub $type);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                number(from, $what, $range).map($convert).map(Self)
            }
        }
    };
}

unit!(Distance(f32), "a distance", 0.0..=10_000.0, |units| units as f32);
unit!(Share(f32), "a share of the speed", 0.05..=1.0, |share| share as f32);
unit!(Speed(f32), "a speed", 0.01..=10_000.0, |speed| speed as f32);
unit!(
    /// Each cell rolls once, so no more can fit.
    Density(f32), "a density", 0.0..=1.0 / f64::from(CELL * CELL), |density| density as f32
);
unit!(
    /// In the units of `Health`.
    Points(i32), "a health", 0.0..=10_000.0, |points| (points * f64::from(UNITS_PER_POINT)).round() as i32
);
unit!(
    /// In the units of `Health`, per tick.
    Damage(i32), "a damage", 0.0..=10_000.0, |rate| (rate * f64::from(UNITS_PER_POINT) / f64::from(SECOND)).round() as i32
);

/// In ticks, and at least `LEAST` of them.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Seconds<const LEAST: Ticks>(pub Ticks);

impl<'de, const LEAST: Ticks> Deserialize<'de> for Seconds<LEAST> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let seconds = number(from, "a time in seconds", 0.0..=1e7)?;
        Ok(Self(LEAST.max((seconds * f64::from(SECOND)).round() as Ticks)))
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Count<const MOST: u32>(pub u32);

impl<'de, const MOST: u32> Deserialize<'de> for Count<MOST> {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        match number(from, "a whole number", 0.0..=MOST.into())? {
            count if count.fract() == 0.0 => Ok(Self(count as u32)),
            count => Err(D::Error::custom(format_args!("expected a whole number, not {count}"))),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(from = "BTreeMap<Item, Count<1_000_000>>")]
pub struct Cost(pub Inventory);

impl<const MOST: u32> From<BTreeMap<Item, Count<MOST>>> for Cost {
    fn from(counts: BTreeMap<Item, Count<MOST>>) -> Self {
        Self(Inventory::of(
            &counts.into_iter().map(|(item, count)| (item, count.0.into())).collect::<Vec<_>>(),
        ))
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "Ends<T>", bound = "T: Deserialize<'de> + PartialOrd")]
pub struct Span<T> {
    pub min: T,
    pub max: T,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table with `min` and `max`")]
struct Ends<T> {
    min: T,
    max: T,
}

impl<T: PartialOrd> TryFrom<Ends<T>> for Span<T> {
    type Error = &'static str;

    fn try_from(Ends { min, max }: Ends<T>) -> Result<Self, &'static str> {
        if min <= max { Ok(Self { min, max }) } else { Err("`min` is above `max`") }
    }
}

impl Span<Distance> {
    pub fn range(self) -> Range<f32> {
        self.min.0..self.max.0
    }
}
