//! Runs chosen systems by serial, with no change to the game's code.

pub mod search;

use polyecs::Order;
use serde::{Deserialize, Serialize};

/// Stands, among the names of systems, for all that a workload does outside its schedule. No function has this name.
pub const OUTSIDE: &str = "outside-systems";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Way {
    Native,
    BySerial,
    Reversed,
    Shuffled,
}

/// How each system of a game visits its entities. One that is `ordered` in the game's code stays so.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Orders {
    pub listed: Vec<String>,
    pub of_listed: Way,
    pub of_others: Way,
}

impl Orders {
    /// `None` for no systems, as the world then needs no serials.
    pub fn only(listed: &[String]) -> Option<Self> {
        (!listed.is_empty()).then(|| Self {
            listed: listed.to_vec(),
            of_listed: Way::BySerial,
            of_others: Way::Native,
        })
    }

    pub fn all() -> Self {
        Self::all_but(&[], Way::Native)
    }

    pub fn all_but(listed: &[String], way: Way) -> Self {
        Self { listed: listed.to_vec(), of_listed: way, of_others: Way::BySerial }
    }

    pub fn way(&self, system: &str) -> Way {
        if self.listed.iter().any(|listed| listed == system) { self.of_listed } else { self.of_others }
    }
}

/// Chooses one game's orders, system by system.
#[derive(Debug)]
pub struct Imposer {
    orders: Orders,
    calls: u32,
}

impl Imposer {
    pub fn new(orders: Orders) -> Self {
        Self { orders, calls: 0 }
    }

    pub fn order_of(&mut self, system: &str) -> Order {
        self.calls = self.calls.wrapping_add(1);
        match self.orders.way(system) {
            Way::Native => Order::Library,
            Way::BySerial => Order::BySerial,
            Way::Reversed => Order::Reversed,
            Way::Shuffled => Order::Shuffled(self.calls),
        }
    }
}

/// A system's name, for a sentence.
pub fn in_words(system: &str) -> String {
    if system == OUTSIDE { "the code outside systems".to_owned() } else { format!("`{system}`") }
}
