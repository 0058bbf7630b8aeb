use std::collections::HashSet;

use super::*;

#[test]
fn a_shuffled_world_visits_everything_in_an_order_that_follows_its_seed() {
    for len in [2, 16, 17, 1000] {
        let orders = |seed| {
            let mut world = World::<Naive>::new();
            world.spawn_batch((0..len).map(|n| (Count(n),)));
            world.shuffle(seed);
            assert!(counts(&world).into_iter().eq(0..len));
            [(); 20].map(|()| world.query::<&Count>().iter().map(|count| count.0).collect::<Vec<_>>())
        };
        assert!(orders(0) == orders(0) && orders(0) != orders(1));
        assert!(HashSet::from(orders(0)).len() >= len.min(15) as usize, "{len} entities");
    }
}
