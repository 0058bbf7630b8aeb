//! Queries and the other parameters.

use bevy::{
    ecs::{
        query::{QueryData, QueryEntityError, QueryFilter},
        system::{RunSystemOnce, SystemParam, SystemState},
        world::DeferredWorld,
    },
    prelude::*,
};

use super::{Id, sorted};

#[derive(Component, Debug, PartialEq, Deref, DerefMut)]
struct Gold(u32);
#[derive(Component, Debug)]
struct Debt(u32);
#[derive(Component)]
struct Noble;
#[derive(Resource, Debug, Default, PartialEq)]
struct Tax(u32);

fn town(world: &mut World) -> [Entity; 5] {
    [
        world.spawn((Id(0), Gold(5))).id(),
        world.spawn((Id(1), Gold(1), Debt(7), Noble)).id(),
        world.spawn((Id(2), Debt(2))).id(),
        world.spawn(Id(3)).id(),
        world.spawn((Id(4), Gold(3), Noble)).id(),
    ]
}

pub fn data_forms(mut app: App) {
    #[derive(QueryData)]
    #[query_data(mutable, derive(Debug))]
    struct Purse {
        id: &'static Id,
        gold: &'static mut Gold,
        debt: Option<&'static Debt>,
    }
    #[derive(QueryFilter)]
    struct Common {
        _plain: Without<Noble>,
        _known: With<Id>,
    }

    let world = app.world_mut();
    town(world);
    say!("{}", sorted(world.query::<(&Id, Option<(&Gold, &Debt)>, Has<Noble>)>().iter(world)));
    say!("{}", sorted(world.query::<(&Id, AnyOf<(&Gold, &Debt)>)>().iter(world)));
    say!(
        "{}",
        sorted(world.query_filtered::<&Id, Or<((With<Gold>, Without<Noble>), With<Debt>)>>().iter(world))
    );
    say!("{}", sorted(world.query_filtered::<&Id, Or<(Without<Gold>, Changed<Noble>)>>().iter(world)));
    for mut purse in world.query::<Purse>().iter_mut(world) {
        **purse.gold += purse.id.0 + purse.debt.map_or(0, |debt| debt.0);
    }
    say!(
        "{}",
        sorted(world.query_filtered::<Purse, Common>().iter(world).map(|purse| (purse.id, purse.gold)))
    );
    let count = |all: Query<&Id>, mut rich: Query<&mut Gold>| {
        let mut rest = all.iter();
        rest.next();
        say!("{} {} {} {}", all.iter().len(), rest.len(), rich.count(), rich.is_empty());
        rich.par_iter_mut().for_each(|mut gold| gold.0 *= 2);
        say!("{}", sorted(rich.as_readonly()));
    };
    world.run_system_once(count).unwrap();
}

pub fn lookups_and_sorts(mut app: App) {
    let world = app.world_mut();
    let [a, b, c, dead, e] = town(world);
    world.despawn(dead);
    let look = move |mut purses: Query<(&Id, &mut Gold)>| {
        let cause = |error| match error {
            QueryEntityError::QueryDoesNotMatch(..) => "no match",
            QueryEntityError::NotSpawned(_) => "dead",
            QueryEntityError::AliasedMutability(_) => "twice",
        };
        for pair in [[a, b], [a, a], [a, c], [dead, c]] {
            say!("{:?}", purses.get_many(pair).map_err(cause));
            say!(
                "{:?}",
                purses
                    .get_many_mut(pair)
                    .map(|[(_, mut first), (_, mut second)]| std::mem::swap(&mut first.0, &mut second.0))
                    .map_err(cause)
            );
        }
        say!("{:?}", purses.iter_many([e, c, e]).map(|found| found.map_err(cause)).collect::<Vec<_>>());
        let mut listed = purses.iter_many_mut([e, c, e]).matched();
        while let Some((_, mut gold)) = listed.fetch_next() {
            gold.0 += 10;
        }
        let mut pairs = purses.iter_combinations_mut();
        while let Some([(_, mut first), (_, mut second)]) = pairs.fetch_next() {
            (first.0, second.0) = (first.0 + 1, second.0 + 1);
        }
        say!(
            "{} {} {}",
            purses.iter_combinations::<2>().count(),
            purses.iter_combinations::<3>().count(),
            purses.iter_combinations::<4>().count()
        );
        say!("{:?}", purses.iter().sort::<&Id>().rev().collect::<Vec<_>>());
        say!(
            "{:?}",
            purses.iter_mut().sort_by_key::<&Gold, _>(|gold| gold.0).map(|(id, _)| id.0).collect::<Vec<_>>()
        );
        say!("{:?}", purses.iter().sort_by::<(&Id, &Gold)>(|x, y| y.1.0.cmp(&x.1.0)).next());
        say!("{} {}", purses.single().is_err(), purses.contains(c));
    };
    world.run_system_once(look).unwrap();
}

pub fn change_ticks(mut app: App) {
    fn watch(
        all: Query<(&Id, Ref<Gold>)>,
        either: Query<&Id, Or<(Added<Debt>, Changed<Gold>)>>,
        tax: Res<Tax>,
    ) {
        let flags = all.iter().map(|(id, gold)| (id.0, gold.is_added(), gold.is_changed()));
        say!("{} | {} | {} {}", sorted(flags), sorted(&either), tax.is_added(), tax.is_changed());
    }
    fn write(mut all: Query<(&Id, &mut Gold)>, mut tax: ResMut<Tax>, mut frame: Local<u32>) {
        *frame += 1;
        say!("{}", sorted(all.iter_mut().map(|(id, gold)| (id.0, gold.is_changed()))));
        for (id, mut gold) in &mut all {
            match (*frame + id.0) % 5 {
                0 => gold.0 += 0,
                1 => gold.bypass_change_detection().0 += 1,
                2 => _ = gold.set_if_neq(Gold(5)),
                3 => _ = gold.reborrow().map_unchanged(|gold| &mut gold.0),
                _ => {}
            }
        }
        tax.set_if_neq(Tax(*frame / 3));
    }
    fn whole(
        world: &mut World,
        changed: &mut QueryState<&Id, Changed<Gold>>,
        state: &mut SystemState<Res<Tax>>,
    ) {
        say!("{} {}", sorted(changed.iter(world)), world.is_resource_changed::<Tax>());
        say!("{}", state.get(world).unwrap().is_changed());
    }

    let [a, b, ..] = town(app.init_resource::<Tax>().world_mut());
    app.add_systems(Update, (watch, write, whole).chain());
    for frame in 0..9 {
        let world = app.world_mut();
        match frame {
            2 => _ = world.entity_mut(a).insert((Gold(5), Debt(1))),
            3 => _ = world.entity_mut(b).remove::<Gold>().insert(Gold(0)),
            4 => world.insert_resource(Tax(1)),
            5 => world.resource_scope(|_, tax: Mut<Tax>| say!("{}", tax.is_changed())),
            6 => _ = world.get_mut::<Gold>(a).unwrap().into_inner(),
            _ => {}
        }
        say!("{}", sorted(world.query_filtered::<&Id, Changed<Gold>>().iter(world)));
        app.update();
    }
}

pub fn param_sets(mut app: App) {
    #[derive(SystemParam)]
    struct Bank<'w, 's, T: Component> {
        purses: ParamSet<'w, 's, (Query<'w, 's, &'static mut Gold, With<T>>, Query<'w, 's, &'static Gold>)>,
        tax: ResMut<'w, Tax>,
        commands: Commands<'w, 's>,
    }

    fn collect(mut bank: Bank<Noble>) {
        bank.purses.p0().iter_mut().for_each(|mut gold| gold.0 -= 1);
        bank.tax.0 += bank.purses.p1().iter().map(|gold| gold.0).sum::<u32>();
        bank.commands.spawn(Gold(bank.tax.0));
    }
    fn mixed(mut set: ParamSet<(Query<&mut Debt>, &World)>) {
        set.p0().iter_mut().for_each(|mut debt| debt.0 += 1);
        say!("{:?}", set.p1().resource::<Tax>());
    }
    fn read_all(world: &World, debts: Query<Entity, With<Debt>>, mut commands: Commands) {
        say!("{}", sorted(debts.iter().map(|entity| world.get::<Debt>(entity))));
        commands.insert_resource(Tax(1));
    }
    fn deferred(mut world: DeferredWorld) {
        world.resource_mut::<Tax>().0 += 1;
        say!("{:?}", world.resource::<Tax>());
    }

    town(app.init_resource::<Tax>().world_mut());
    app.add_systems(Update, (collect, mixed, read_all, deferred).chain()).update();
    let world = app.world_mut();
    let mut state = SystemState::<(Query<&Gold>, Commands)>::new(world);
    let (purses, mut commands) = state.get_mut(world).unwrap();
    say!("{}", sorted(&purses));
    commands.despawn_all::<With<Gold>>();
    state.apply(world);
    say!("{}", sorted(world.query::<&Id>().iter(world)));
}

pub fn missing_parameters(mut app: App) {
    #[derive(Message)]
    struct Unknown;

    app.add_systems(
        Update,
        (
            |tax: Res<Tax>| say!("tax {} {}", tax.0.clone(), tax.is_changed()),
            |tax: If<Res<Tax>>| say!("if {}", tax.is_added()),
            |tax: Option<ResMut<Tax>>| say!("option {}", tax.is_some()),
            |noble: Single<(&Id, Ref<Gold>), With<Noble>>| {
                say!("single {:?} {}", noble.0, noble.1.is_added())
            },
            |noble: Option<Single<&Id, With<Noble>>>| say!("maybe {:?}", noble.map(Single::into_inner)),
            |new: Populated<&Id, Added<Debt>>| say!("populated {}", sorted(&new)),
            |_: MessageReader<Unknown>| say!("never"),
            |_: ParamSet<(Res<Tax>, Query<&Id>)>| say!("set"),
            |mut commands: Commands| -> Result {
                commands.queue(|_: &mut World| say!("kept"));
                Err("failed".into())
            },
            (|| say!("allowed")).run_if(resource_changed::<Tax>),
            || -> () { std::panic::resume_unwind(Box::new(())) },
        )
            .chain(),
    );
    app.update();
    let [_, noble, ..] = town(app.world_mut());
    app.update();
    app.init_resource::<Tax>().world_mut().despawn(noble);
    (0..2).for_each(|_| app.update());
}
