use polyecs::{
    Error,
    hierarchy::{ChildOf, Children},
    messages::Despawned,
    prelude::*,
};

use crate::support::*;

fn children<B: Backend>(world: &World<B>, parent: Entity) -> Option<Vec<Entity>> {
    world.get::<Children>(parent).map(|children| children.to_vec())
}

fn parent<B: Backend>(world: &World<B>, child: Entity) -> Option<Entity> {
    world.get::<ChildOf>(child).map(ChildOf::parent)
}

/// The handles are a live entity, its child, and a dead one.
#[system]
fn meddle(#[resource] handles: &mut Handles, commands: &mut Commands) {
    let [root, child, dead] = handles.0[..] else { panic!() };
    commands.insert(root, ChildOf::new(child));
    commands.insert(child, ChildOf::new(dead));
    commands.insert(child, A(1));
    let branch = commands.spawn((ChildOf::new(root),));
    handles.0 = vec![branch, commands.spawn((ChildOf::new(branch),))];
}

#[system(with(ChildOf))]
fn despawn_children(entity: Entity, commands: &mut Commands) {
    commands.despawn(entity);
}

#[system]
fn rewire(link: &mut ChildOf, #[resource] handles: &Handles) {
    *link = ChildOf::new(handles.0[0]);
}

on_every_backend! {
    fn children_follow_their_links_in_the_order_attached<B>() {
        let mut world = World::<B>::new();
        let (mother, father) = (world.spawn(()), world.spawn((A(0),)));
        let [a, b, c, d, e] = world.spawn_batch([(ChildOf::new(mother),); 5])[..] else { panic!() };
        world.insert(a, ChildOf::new(mother)).unwrap();
        assert_eq!(children(&world, mother).unwrap(), [b, c, d, e, a], "attaching again moves it to the end");

        world.insert(d, ChildOf::new(father)).unwrap();
        world.insert(b, (Tag, ChildOf::new(father))).unwrap();
        assert_eq!([mother, father].map(|parent| children(&world, parent).unwrap()), [vec![c, e, a], vec![d, b]]);

        world.remove::<ChildOf>(a).unwrap();
        assert_eq!(world.take(c), Some(ChildOf::new(mother)));
        world.despawn(e).unwrap();
        assert_eq!(children(&world, mother), None);

        assert_eq!(*world.take::<Children>(father).unwrap(), [d, b]);
        assert_eq!((parent(&world, d), parent(&world, b), world.len()), (None, None, 6));
    }

    fn removing_either_component_from_all_leaves_no_half<B>() {
        let ways: [fn(&mut World<B>); 2] = [World::remove_all::<ChildOf>, World::remove_all::<Children>];
        for remove_all in ways {
            let mut world = World::<B>::new();
            (0..4).fold(world.spawn(()), |parent, _| world.spawn((ChildOf::new(parent),)));
            remove_all(&mut world);
            assert!(world.query::<&ChildOf>().is_empty() && world.query::<&Children>().is_empty() && world.len() == 5);
        }
    }

    fn a_dead_parent_or_a_cycle_is_refused_and_changes_nothing<B>() {
        let mut world = World::<B>::new();
        let (root, dead) = (world.spawn(()), world.spawn(()));
        let child = world.spawn((ChildOf::new(root),));
        let leaf = world.spawn((ChildOf::new(child),));
        world.despawn(dead).unwrap();

        assert_eq!(world.insert(child, ChildOf::new(dead)), Err(Error::NoSuchEntity(dead)));
        assert_eq!(world.insert(dead, ChildOf::new(root)), Err(Error::NoSuchEntity(dead)));
        for descendant in [root, child, leaf] {
            assert!(matches!(world.insert(root, ChildOf::new(descendant)), Err(Error::Cycle { parent, .. }) if parent == descendant));
        }

        world.insert_resource(Handles(vec![root, child, dead]));
        let error = Schedule::new().add(MeddleSystem).run(&mut world).unwrap_err();
        assert!(matches!(error, Error::Cycle { child: refused, parent, system: Some("meddle"), .. } if [refused, parent] == [root, child]));
        let [branch, twig] = world.resource::<Handles>().unwrap().0[..] else { panic!() };
        assert_eq!([root, child, twig].map(|entity| parent(&world, entity)), [None, Some(root), Some(branch)]);
        assert_eq!((children(&world, root).unwrap(), world.get(child)), (vec![child, branch], Some(&A(1))));
    }

    fn a_new_entity_with_a_dead_parent_dies_at_once<B>() {
        #[system]
        fn sink(ship: Entity, _: &A, commands: &mut Commands) {
            let [early, late, bundled] = [(); 3].map(|()| commands.spawn((Tag,)));
            commands.spawn((Tag, ChildOf::new(late)));
            commands.insert(early, ChildOf::new(ship));
            commands.despawn(ship);
            let flame = commands.spawn((Tag, ChildOf::new(ship)));
            commands.spawn((Tag, ChildOf::new(flame)));
            commands.insert(late, ChildOf::new(ship));
            commands.insert(bundled, (C(0), ChildOf::new(ship)));
        }

        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let ships = world.spawn_batch([(A(0),), (A(1),)]);
        run(&mut world, SinkSystem);
        let flame = world.spawn((drops.make(1), ChildOf::new(ships[0])));
        world.spawn_batch([(drops.make(2), ChildOf::new(ships[1]))]);
        assert_eq!((world.entities(), world.contains(flame), drops.take()), (vec![], false, vec![1, 2]));
    }

    fn neither_component_can_be_written_behind_its_back<B>() {
        let mut world = World::<B>::new();
        let (root, other) = (world.spawn(()), world.spawn(()));
        let child = world.spawn((ChildOf::new(root),));
        let list = world.get::<Children>(root).unwrap().clone();

        let error = Schedule::new().add(RewireSystem).run(&mut world).unwrap_err();
        assert!(error.to_string().contains("insert or remove a `ChildOf`"), "{error}");
        assert!(panic_message(|| _ = world.get_mut::<ChildOf>(child)).contains("read-only"));
        assert!(panic_message(|| _ = world.query_mut::<&mut Children>()).contains("read-only"));
        assert!(world.insert(other, list.clone()).is_err());
        let usurper = world.spawn((list,));
        assert_eq!([root, other, usurper].map(|entity| children(&world, entity)), [Some(vec![child]), None, None]);
    }

    fn despawning_takes_all_descendants_and_no_one_else<B>() {
        let (mut world, drops) = (World::<B>::new(), Drops::default());
        let root = world.spawn(());
        let [doomed, spared] = [1, 2].map(|number| world.spawn((ChildOf::new(root), drops.make(number))));
        let child = world.spawn((ChildOf::new(doomed), drops.make(3)));
        let leaf = world.spawn((ChildOf::new(child), drops.make(4)));
        let mut despawned = world.subscribe(Despawned::pattern());

        world.despawn(doomed).unwrap();
        assert_eq!((drops.take(), children(&world, root).unwrap(), world.len()), (vec![1, 3, 4], vec![spared], 2));
        assert!(despawned.read().map(|message| message.entity).eq([doomed, child, leaf]));
    }

    // The suite's `despawn_chain` shows that the time is linear. This would overflow a stack that recursed.
    fn a_deep_chain_and_a_wide_family_despawn<B>() {
        let mut world = World::<B>::new();
        let root = world.spawn(());
        (0..20_000).fold(root, |parent, _| world.spawn((ChildOf::new(parent),)));
        world.despawn(root).unwrap();
        assert!(world.is_empty());

        let root = world.spawn(());
        world.spawn_batch((0..2000).map(|_| (ChildOf::new(root),)));
        run(&mut world, DespawnChildrenSystem);
        assert_eq!((world.entities(), children(&world, root)), (vec![root], None));
    }
}

#[cfg(feature = "serde")]
on_every_backend! {
    fn snapshots_keep_both_components_and_the_order<B>() {
        use polyecs::{Foreign, snapshot::{Form, Schema}};

        fn schema<B: Backend>() -> Schema<B> {
            Schema::new("test", 1).component::<Foreign<char>>("name")
        }
        fn families<B: Backend>(world: &World<B>) -> Vec<String> {
            let name = |entity: &Entity| world.get::<Foreign<char>>(*entity).unwrap().0;
            let family = |(parent, children): (Entity, &Children)| {
                assert!(children.iter().all(|child| self::parent(world, *child) == Some(parent)));
                [&parent].into_iter().chain(children).map(name).collect()
            };
            sorted(world.query::<(Entity, &Children)>().iter().map(family))
        }

        let mut world = World::<B>::new();
        let [a, b, c, d] = ['a', 'b', 'c', 'd'].map(|name| world.spawn((Foreign(name),)));
        [(c, a), (b, a), (d, c)].into_iter().for_each(|(child, parent)| world.insert(child, ChildOf::new(parent)).unwrap());
        for form in [Form::Binary, Form::Text] {
            let bytes = schema().save(&world, form).unwrap();
            polyecs::for_each_backend!(To => assert_eq!(families(&schema::<To>().load(&*bytes).unwrap()), ["acb", "cd"]));
        }

        let edited = r#"// polyecs snapshot, format 1
            (game: "test", version: 1, resources: {}, entities: {
                0: {"name": 'a', "polyecs::Children": [2, 2, 3, 9]},
                1: {"name": 'b', "polyecs::ChildOf": 0},
                2: {"name": 'c', "polyecs::ChildOf": 0, "polyecs::Children": []},
                3: {"name": 'd', "polyecs::ChildOf": 9},
            })"#;
        let world: World<B> = schema().load(edited.as_bytes()).unwrap();
        assert_eq!((families(&world), world.query::<&ChildOf>().iter().count()), (vec!["acb".to_owned()], 2));
    }
}
