use polyecs::prelude::*;

#[derive(Component)]
struct Shared(std::rc::Rc<u8>);

fn main() {}
