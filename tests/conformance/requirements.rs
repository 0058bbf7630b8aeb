//! `#[require]`.

use polyecs::{prelude::*, rollback::Rollback};

use crate::support::*;

#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Legs(u8);
#[derive(Component, Clone, Debug, Default, PartialEq)]
#[require(Legs(2), Shadow)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
struct Animal;
#[derive(Component, Debug, Default, PartialEq)]
struct Shadow;
#[derive(Component, Debug, PartialEq)]
enum Mood {
    Calm,
}
#[derive(Component, Debug, PartialEq)]
struct Size {
    height: u8,
}

impl Size {
    fn tall() -> Self {
        Self { height: 9 }
    }
}

/// Its own `Legs` win, although `Animal` comes first.
#[derive(Component)]
#[require(Animal, Legs(4), Mood::Calm, Size { height: 1 })]
#[require(Foreign<u16> = Foreign(7_u16))]
struct Wolf;
#[derive(Component)]
#[require(Size::tall(), Animal)]
struct Crane;

#[derive(Component, Default)]
#[require(Egg)]
struct Hen;
#[derive(Component, Default)]
#[require(Hen)]
struct Egg;

#[system]
fn hatch(#[resource] handles: &mut Handles, commands: &mut Commands) {
    handles.0 = vec![commands.spawn(Crane), commands.spawn(())];
    commands.insert(handles.0[1], (Crane, Wolf));
}

fn shape<B: Backend>(world: &World<B>, entity: Entity) -> (Option<u8>, Option<u8>, bool) {
    let (legs, size) = (world.get::<Legs>(entity), world.get::<Size>(entity));
    (legs.map(|legs| legs.0), size.map(|size| size.height), world.get::<Shadow>(entity).is_some())
}

on_every_backend! {
    fn the_nearest_requirement_gives_the_value_and_one_that_is_there_stays<B>() {
        let mut world = World::<B>::new();
        let (wolf, lame) = (world.spawn(Wolf), world.spawn_batch([(Wolf, Legs(3))])[0]);
        assert_eq!([wolf, lame].map(|it| shape(&world, it)), [(Some(4), Some(1), true), (Some(3), Some(1), true)]);
        assert_eq!((world.get(wolf), world.get(wolf)), (Some(&Mood::Calm), Some(&Foreign(7_u16))));

        world.remove::<(Shadow, Size)>(lame).unwrap();
        assert_eq!(shape(&world, lame), (Some(3), None, false));
        world.insert(lame, Crane).unwrap();
        assert_eq!(shape(&world, lame), (Some(3), Some(9), true));

        world.insert_resource(Handles::default());
        let shadows = world.subscribe(Added::<Shadow>::pattern());
        run(&mut world, HatchSystem);
        let hatched = &world.resource::<Handles>().unwrap().0;
        assert_eq!([shape(&world, hatched[0]), shape(&world, hatched[1])], [(Some(2), Some(9), true); 2]);
        assert_eq!(shadows.len(), 2);
    }

    fn a_circle_is_refused_before_the_world_is_touched<B>() {
        let mut world = World::<B>::new();
        assert!(panic_message(|| _ = world.spawn(Hen)).contains("Hen` requires itself"));
        assert!(world.is_empty());
    }

    fn a_restore_gives_the_listed_components_exactly_and_the_transient_ones_that_they_require<B>() {
        let mut world = World::<B>::new();
        let rollback = Rollback::new().component::<Animal>().component::<Legs>().transient::<Shadow>();
        let [killed, stripped] = [(); 2].map(|()| world.spawn(Animal));
        [killed, stripped].into_iter().for_each(|entity| world.remove::<Legs>(entity).unwrap());
        let checkpoint = rollback.capture(&mut world).unwrap();
        world.despawn(killed).unwrap();
        world.remove::<(Animal, Shadow)>(stripped).unwrap();

        rollback.restore(&mut world, &checkpoint).unwrap();
        assert_eq!(world.query::<&Animal>().len(), 2);
        assert_eq!([killed, stripped].map(|it| shape(&world, it)), [(None, None, true); 2]);
    }
}

#[cfg(feature = "serde")]
mod files {
    use polyecs::{
        Removals,
        scenario::{Components, Scenario, Template},
        snapshot::{Form, Schema},
    };

    use super::*;

    #[derive(Resource)]
    struct Kind(Template);

    #[system]
    fn breed(#[resource] kind: &Kind, commands: &mut Commands) {
        commands.spawn_template(&kind.0, Wolf);
    }

    #[system]
    fn mourn(#[removed] lost: &mut Removals<Legs>) {
        assert!(lost.is_empty(), "a required value has been overwritten");
    }

    on_every_backend! {
        fn a_load_gives_the_stored_components_exactly_and_the_transient_ones_that_they_require<B>() {
            let schema = Schema::<B>::new("zoo", 1).component::<Animal>("animal").component::<Legs>("legs").transient::<Shadow>();
            let mut world = World::<B>::new();
            let snake = world.spawn(Animal);
            world.remove::<Legs>(snake).unwrap();
            let loaded = schema.load(&*schema.save(&world, Form::Binary).unwrap()).unwrap();
            assert_eq!(shape(&loaded, loaded.entities()[0]), (None, None, true));
        }

        fn a_template_gets_what_it_requires_and_its_values_win<B>() {
            let mut scenario = Scenario::new();
            scenario.add("zoo.toml", "[templates.spider]\nlegs = 8\nanimal = {}").unwrap();
            let components = Components::new().add::<Legs>("legs").add_from("animal", |_: std::collections::HashMap<u8, u8>| Animal);
            let spider = scenario.template("spider", &components).unwrap();

            let mut world = World::<B>::new();
            world.spawn_template(&spider, ());
            world.insert_resource(Kind(spider));
            Schedule::new().add((BreedSystem, MournSystem)).run(&mut world).unwrap();
            let shapes = world.entities().into_iter().map(|entity| shape(&world, entity));
            assert_eq!(sorted(shapes), [(Some(8), None, true), (Some(8), Some(1), true)]);
        }
    }
}
