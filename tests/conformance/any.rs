//! A world whose type names no backend, and the loans of its parameters.

use polyecs::{
    Error,
    any::{AnyWorld, ComponentInfo, Params, Row},
    prelude::*,
};

use crate::support::*;

#[derive(Component, Debug, PartialEq)]
#[repr(align(16))]
struct Wide([u8; 64]);

on_every_backend! {
    fn each_value_of_a_row_is_dropped_once<B>() {
        let (mut world, mut row, drops) = (AnyWorld::from(World::<B>::new()), Row::new(), Drops::default());
        let entity = world.spawn(row.add(drops.make(1)).add(Tag).add(Wide([7; 64])).add(drops.make(2))).unwrap();
        assert_eq!((drops.take(), world.get(entity)), (vec![1], Some(&Wide([7; 64]))));
        world.insert(entity, row.add(A(5)).add(drops.make(3))).unwrap();
        assert_eq!((drops.take(), world.get(entity)), (vec![2], Some(&A(5))));

        let taken = world.take::<Counted>(entity).unwrap();
        assert_eq!((drops.take(), taken.number, world.get::<Counted>(entity).is_none()), (vec![], 3, true));
        world.insert(entity, row.add(taken)).unwrap();
        world.remove(entity, &[ComponentInfo::of::<Counted>(), ComponentInfo::of::<C>()]).unwrap();
        assert_eq!(drops.take(), [3]);

        world.despawn(entity).unwrap();
        assert_eq!(world.insert(entity, row.add(drops.make(4))), Err(Error::NoSuchEntity(entity)));
        drop(row);
        assert_eq!(drops.take(), [4]);
    }

    fn an_entity_that_is_reserved_in_a_loan_keeps_its_handle<B>() {
        let mut world = AnyWorld::from(World::<B>::new());
        let params = Params::new("reserve", &world);
        let loan = world.lend(&params);
        let reserved: Vec<_> = (0..100).map(|_| loan.reserve()).collect();
        let meanwhile = world.spawn(Row::new().add(A(-1))).unwrap();
        for (number, &entity) in reserved.iter().enumerate().rev() {
            assert!(world.is_reserved(entity) && entity != meanwhile);
            world.spawn_reserved(entity, Row::new().add(A(number as i32))).unwrap();
        }
        assert!(reserved.iter().map(|&entity| world.get::<A>(entity).unwrap().0).eq(0..100));
        assert!(world.spawn_reserved(meanwhile, Row::new().add(A(0))).is_err());
        assert_eq!(world.get(meanwhile), Some(&A(-1)));
    }

    fn a_loan_gives_out_no_alias<B>() {
        let mut world = AnyWorld::from(World::<B>::new());
        let [mut params, other] = ["one", "other"].map(|name| Params::new(name, &world));
        let key = params.add_query::<&mut A, ()>(&mut world).unwrap();
        assert!(matches!(params.add_query::<&A, ()>(&mut world), Err(Error::Aliasing { .. })));

        let loan = world.lend(&params);
        let first = loan.query(&key);
        panic_message(|| _ = loan.query(&key));
        drop(first);
        panic_message(|| _ = world.lend_shared(&params).query(&key));
        panic_message(|| _ = world.lend(&other).query(&key));
        panic_message(|| _ = AnyWorld::from(World::<B>::new()).lend(&params));
        assert_eq!(world.lend(&params).query(&key).len(), 0);
    }

    fn a_sweep_visits_each_match_once<B>() {
        let (mut world, mut row) = (AnyWorld::from(World::<B>::new()), Row::new());
        for number in 0..200 {
            match number % 3 {
                0 => row.add(Tag),
                1 => row.add(C(number)),
                _ => &mut row,
            };
            world.spawn(row.add(A(number))).unwrap();
        }
        let mut params = Params::new("sweep", &world);
        let key = params.add_query::<(&mut A, Option<&C>), Without<Tag>>(&mut world).unwrap();
        let sweep = world.lend(&params).query(&key).sweep();
        assert_eq!(sweep.remaining(), 133);
        let seen = sorted(sweep.map(|(a, c)| (std::mem::replace(&mut a.0, -1), c.map(|c| c.0))));
        assert!(seen.into_iter().eq((0..200).filter(|n| n % 3 != 0).map(|n| (n, (n % 3 == 1).then_some(n)))));
        let world = world.into_world::<B>().ok().unwrap();
        assert_eq!(values_of_a(&world).iter().filter(|&&a| a == -1).count(), 133);
    }
}
