//! Rule 11: what unsafe code relies on can be neither implemented nor called.

use polyecs::prelude::*;

#[derive(Component)]
struct Bag(Vec<u64>);

impl polyecs::ReadOnlyQueryData for &mut Bag {}

struct Impostor;

impl polyecs::filter::QueryFilter for Impostor {}

impl polyecs::__private::Same<Impostor> for Bag {
    fn from_user(_: Impostor) -> Self { todo!() }
    fn into_user(self) -> Impostor { todo!() }
    fn as_user(&self) -> &Impostor { todo!() }
    fn as_user_mut(&mut self) -> &mut Impostor { todo!() }
}

fn main() {}

// rustc prints the path of a name that two crates have. bevy has these, so they are doubled here.
pub mod namesakes {
    pub struct QueryFilter;
    pub struct ReadOnlyQueryData;
}
