//! Bundles that nest, and that go in and out whole. The model plays them among watchers; here nobody listens.

use polyecs::prelude::*;

use crate::support::*;

#[derive(Component, Debug, PartialEq)]
struct N<const NUMBER: u8>(u8);

#[derive(polyecs::Bundle)]
struct Five<const V: u8, const W: u8, const X: u8, const Y: u8, const Z: u8>(
    N<V>,
    (N<W>, N<X>),
    (N<Y>, (N<Z>,)),
);

fn five<const V: u8, const W: u8, const X: u8, const Y: u8, const Z: u8>() -> Five<V, W, X, Y, Z> {
    Five(N(V), (N(W), N(X)), (N(Y), (N(Z),)))
}

type Seventeen = (Five<0, 1, 2, 3, 4>, Five<5, 6, 7, 8, 9>, Five<10, 11, 12, 13, 14>, A, Counted);

on_every_backend! {
    fn a_bundle_goes_in_and_out_and_each_value_is_dropped_once<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let [first, second] = [1, 2].map(|number| world.spawn((C(0), drops.make(number))));
        world.insert(first, (A(1), (drops.make(3), Tag))).unwrap();
        world.insert(second, (A(2), (drops.make(4), Tag))).unwrap();
        assert_eq!((drops.take(), values_of_a(&world)), (vec![1, 2], vec![1, 2]));

        world.remove::<(A, Counted)>(first).unwrap();
        // It has only one of these.
        world.remove::<(A, Tag)>(first).unwrap();
        assert_eq!((drops.take(), values_of_a(&world)), (vec![3], vec![2]));
        assert_eq!(world.query::<(&C, Has<Tag>)>().get(first), Some((&C(0), false)));
        assert_eq!(world.get::<Counted>(second).unwrap().number, 4);

        world.remove::<(A, Counted, Tag, C)>(second).unwrap();
        assert!(world.contains(second) && drops.take() == [4]);
        world.despawn(second).unwrap();
        let dead = Err(polyecs::Error::NoSuchEntity(second));
        assert_eq!(world.insert(second, (A(0), drops.make(5))), dead);
        assert_eq!([world.remove::<(A, Tag)>(second), world.remove::<()>(second)], [dead.clone(), dead]);
        assert_eq!(drops.take(), [5]);
        assert!(panic_message(|| _ = world.remove::<(A, (C, A))>(first)).contains("A` is in this bundle twice"));
    }

    fn a_nested_bundle_can_have_more_than_15<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let wide = |number| -> Seventeen { (five(), five(), five(), A(7), drops.make(number)) };
        let (spawned, batch, later) = (world.spawn(wide(1)), world.spawn_batch([wide(2)]), world.spawn(Tag));
        world.insert(later, wide(3)).unwrap();
        let found = world.query::<(&N<0>, &N<14>, &A, &Counted)>();
        let plain = |(first, last, a, counted): (&N<0>, &N<14>, &A, &Counted)| (first.0, last.0, a.0, counted.number);
        assert!(found.iter_many([spawned, batch[0], later]).map(plain).eq([1, 2, 3].map(|number| (0, 14, 7, number))));
        drop(found);

        world.remove::<Seventeen>(later).unwrap();
        assert_eq!((drops.take(), world.get::<N<3>>(later), world.get(later)), (vec![3], None, Some(&Tag)));
        assert!(panic_message(|| _ = world.remove::<(Seventeen, N<1>)>(later)).contains("twice"));
    }
}
