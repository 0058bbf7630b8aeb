//! What a save does with the memory of systems, and with entities that have nothing to save.

use polyecs::{
    Removals,
    filter::{Added, Changed},
    hierarchy::{ChildOf, Children},
    messages::Spawned,
    prelude::*,
    snapshot::{Form, Schema, SnapshotError},
};
use serde::{Deserialize, Serialize};

use crate::{snapshots::FORMS, support::*};

#[derive(Component, Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Purse(i32);

#[derive(Message, Clone, Debug, Serialize, Deserialize)]
struct Hit {
    #[key]
    team: u8,
    points: i32,
    by: Option<Entity>,
}

fn hit(team: u8, points: i32) -> Hit {
    Hit { team, points, by: None }
}

mod red {
    use super::*;

    #[system]
    pub(super) fn score(
        #[subscribe(Hit::pattern().team(0))] hits: &mut Mailbox<Hit>,
        #[resource] total: &mut Total,
    ) {
        total.0 += hits.read().map(|hit| hit.points).sum::<i32>();
    }
}

mod blue {
    use super::*;

    #[system]
    pub(super) fn score(
        #[subscribe(Hit::pattern().team(1))] hits: &mut Mailbox<Hit>,
        #[resource] total: &mut Total,
    ) {
        total.0 += 100 * hits.read().map(|hit| hit.points).sum::<i32>();
    }
}

/// Its digits are its runs, and how many purses are new, changed and gone.
#[system]
fn audit(
    added: &Query<&Purse, Added<Purse>>,
    changed: &Query<&Purse, Changed<Purse>>,
    #[removed] gone: &mut Removals<Purse>,
    #[state] runs: &mut usize,
    #[resource] total: &mut Total,
) {
    *runs += 1;
    let digits = [*runs, added.iter().count(), changed.iter().count(), gone.read().count()];
    total.0 = digits.into_iter().fold(0, |total, digit| 10 * total + digit as i32);
}

fn bare<B: Backend>() -> Schema<B> {
    Schema::new("match", 1).component::<Purse>("purse").transient::<Total>()
}

fn scoring<B: Backend>() -> Schema<B> {
    bare().system(blue::ScoreSystem, "blue").system(red::ScoreSystem, "red")
}

fn total<B: Backend>(world: &mut World<B>, schedule: &mut Schedule<B>) -> i32 {
    world.insert_resource(Total(0));
    schedule.run(world).unwrap();
    world.resource::<Total>().unwrap().0
}

fn copy<B: Backend>(schema: &Schema<B>, world: &World<B>, form: Form) -> World<B> {
    schema.load(&*schema.save(world, form).unwrap()).unwrap()
}

/// After one run of `audit`, one purse has come, one has gone, and two have been written. There is mail for both teams.
fn audited<B: Backend>() -> (World<B>, Schedule<B>) {
    let (mut world, mut schedule) = (World::new(), Schedule::new());
    let purses = world.spawn_batch((1..=4).map(|coins| (Purse(coins),)));
    total(&mut world, schedule.add((red::ScoreSystem, blue::ScoreSystem, AuditSystem)));
    world.despawn(purses[0]).unwrap();
    world.spawn((Purse(5),));
    purses[1..3].iter().for_each(|purse| world.get_mut::<Purse>(*purse).unwrap().0 *= 10);
    world.publish(Hit { team: 0, points: 1, by: Some(purses[0]) });
    world.publish(hit(1, 2));
    (world, schedule)
}

/// Saved from `audited` when format 3 was made. They must open for ever.
pub const SAMPLES_3: [&[u8]; 2] =
    [include_bytes!("samples/snapshot-3.bin"), include_bytes!("samples/snapshot-3.ron")];

/// Saved by polyecs 0.1 with `subscriptions::<Hit>("hits")`, with 1 and 3 points for red and 2 for blue.
const OLD_MAIL: [&[u8]; 2] =
    [include_bytes!("samples/snapshot-2-mail.bin"), include_bytes!("samples/snapshot-2-mail.ron")];

on_every_backend! {
    fn the_samples_of_format_3_open_whole_as_does_a_new_save<B>() {
        let schema = scoring::<B>().system(AuditSystem, "audit");
        let (world, _schedule) = audited::<B>();
        let new = FORMS.map(|form| schema.save(&world, form).unwrap());
        for sample in [&new[0], &new[1], SAMPLES_3[0], SAMPLES_3[1]] {
            // It is saved again before its systems have come.
            let mut world = copy(&schema, &schema.load(sample).unwrap(), Form::Binary);
            world.publish(hit(1, 3));
            // This one is then as it was last seen.
            world.query_mut::<Mut<Purse>>().for_each_mut(|mut purse| if purse.0 == 20 { purse.0 = 2 });
            assert_eq!(total(&mut world, Schedule::new().add((blue::ScoreSystem, red::ScoreSystem))), 501);
            assert_eq!(total(&mut world, Schedule::new().add(AuditSystem)), 2121);
        }
    }

    fn the_mail_of_format_2_goes_to_its_systems<B>() {
        for sample in OLD_MAIL {
            let mut world = scoring::<B>().old_mail::<Hit>("hits").load(sample).unwrap();
            world.publish(hit(0, 10));
            assert_eq!(total(&mut world, Schedule::new().add((red::ScoreSystem, blue::ScoreSystem))), 214);

            let unlisted = || bare::<B>().old_mail::<Hit>("hits");
            assert!(unlisted().load(sample).unwrap_err().to_string().contains("no system with unread mail named \"score\""));
            assert!(unlisted().discard("score").load(sample).is_ok());
        }
    }

    fn a_system_that_has_met_the_world_must_be_listed_whatever_it_holds<B>() {
        #[system]
        fn sweep(#[scratch] _: &mut u32) {}
        #[system(filter(Added<A>))]
        fn dress() {}

        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        total(&mut world, schedule.add(SweepSystem).add_if(|_: &Total| false, AuditSystem));
        let refusal = |schema: Schema<B>, world: &World<B>| schema.save(world, Form::Binary).err().map(|error| error.to_string());
        let advice = r#"add `.system(AuditSystem, "audit")`, or `.transient_system(AuditSystem)`"#;
        assert!(refusal(bare(), &world).unwrap().contains(advice));
        assert!(bare().checksum(&world).is_ok());
        assert_eq!(refusal(bare().transient_system(AuditSystem), &world), None);

        let listed = || bare().system(AuditSystem, "audit").system(DressSystem, "dress");
        schedule.add(DressSystem).prepare(&mut world);
        assert!(refusal(listed(), &world).unwrap().contains("support::A`"));
        assert_eq!(refusal(listed().transient::<A>(), &world), None);
        schedule.add(AuditSystem).prepare(&mut world);
        assert!(refusal(listed().transient::<A>(), &world).unwrap().starts_with("system `audit`: it has memory of this world in two places"));
        drop(schedule);
        assert_eq!(refusal(bare(), &world), None);
    }

    fn a_system_that_is_transient_or_new_starts_afresh<B>() {
        let (world, _schedule) = audited::<B>();
        let saved = scoring().transient_system(AuditSystem).save(&world, Form::Text).unwrap();
        for schema in [scoring::<B>().transient_system(AuditSystem), scoring().system(AuditSystem, "audit")] {
            assert_eq!(total(&mut schema.load(&*saved).unwrap(), Schedule::new().add(AuditSystem)), 1440);
        }
    }

    fn start_up_mail_is_saved_for_a_system_that_has_not_come_yet<B>() {
        let world = World::<B>::new();
        (0..2).for_each(|team| world.publish(hit(team, 2)));
        assert_eq!(total(&mut copy(&scoring(), &world, Form::Text), Schedule::new().add(blue::ScoreSystem)), 200);
    }

    fn a_mailbox_that_its_system_has_swapped_keeps_its_pattern<B>() {
        #[system]
        fn defect(#[subscribe(Hit::pattern().team(0))] hits: &mut Mailbox<Hit>, #[resource] post: &Post, #[resource] total: &mut Total) {
            total.0 = hits.read().map(|hit| hit.points).sum();
            *hits = post.subscribe(Hit::pattern().team(1));
        }

        let (mut world, mut schedule) = (World::<B>::new(), Schedule::new());
        total(&mut world, schedule.add(DefectSystem));
        world.publish(hit(1, 1));
        let mut world = copy(&bare().system(DefectSystem, "defect"), &world, Form::Text);
        (0..2).for_each(|team| world.publish(hit(team, 10 + 10 * i32::from(team))));
        assert_eq!(total(&mut world, &mut schedule), 21);
    }

    fn memory_is_upgraded_and_what_has_no_place_is_named<B>() {
        #[derive(Component, Clone, PartialEq, Serialize, Deserialize)]
        struct Wallet(String);
        #[system]
        fn count(#[state] runs: &mut String, #[removed] gone: &mut Removals<Wallet>, #[resource] total: &mut Total) {
            runs.extend(gone.read().map(|(_, wallet)| wallet.0));
            total.0 = runs.len() as i32;
        }

        let schema = || {
            Schema::<B>::new("match", 2).since(1).component::<Wallet>("purse").system(CountSystem, "audit").discard("red")
                .upgrade("purse", 1, |Purse(coins)| Wallet(format!("{coins} coins")))
                .upgrade("audit", 1, |runs: usize| "run".repeat(runs))
        };
        for sample in SAMPLES_3 {
            let refusal = |schema: Schema<B>| schema.load(sample).unwrap_err().to_string();
            assert!(refusal(schema()).contains("no system named \"blue\""));
            assert!(refusal(schema().discard("blue")).contains("discard(\"audit: added purse notes\")"));
            let parts = ["blue", "audit: added purse notes", "audit: changed purse", "audit: changed purse notes"];
            let mut world = parts.into_iter().fold(schema(), Schema::discard).load(sample).unwrap();
            assert_eq!(total(&mut world, Schedule::new().add(CountSystem)), 3 + 7);
        }
    }

    fn a_quick_load_keeps_the_post_and_what_is_transient<B>() {
        #[derive(Resource, Serialize, Deserialize)]
        struct Weather;

        let (schema, (mut world, mut schedule)) = (scoring().transient_system(AuditSystem).resource::<Weather>("weather"), audited::<B>());
        let (input, spawned) = (world.resource::<Post>().unwrap().clone(), world.subscribe(Spawned::pattern()));
        let (saved, earlier) = (schema.save(&world, Form::Text).unwrap(), world.entities());
        total(&mut world, &mut schedule);
        world.insert_resource(Weather);

        // The mistake is in its last value, when all the handles have been reserved.
        let spoilt = String::from_utf8(saved.clone()).unwrap().replace("points:2", "points:two");
        assert!(matches!(schema.reload(&mut world, spoilt.as_bytes()), Err(SnapshotError::Misfit { .. })));
        assert_eq!((world.entities(), world.len(), world.resource::<Weather>().is_ok()), (earlier.clone(), 4, true));
        assert_eq!(total(&mut world, &mut schedule), 3000);

        schema.reload(&mut world, &*saved).unwrap();
        assert_eq!((world.resource(), world.resource::<Weather>().is_ok()), (Ok(&Total(3000)), false));
        assert!(world.len() == 4 && spawned.is_empty() && earlier.iter().all(|entity| !world.contains(*entity)));
        input.publish(hit(0, 4));
        schedule.set_enabled(AuditSystem, false).unwrap();
        assert_eq!(total(&mut world, &mut schedule), 205);
        schedule.set_enabled(AuditSystem, true).unwrap();
        assert_eq!(total(&mut world, &mut schedule), 4444);
    }

    fn an_entity_with_nothing_to_save_does_not_come_back<B>() {
        #[derive(Resource, Serialize, Deserialize)]
        struct Selected(Entity);

        for form in FORMS {
            let (schema, mut world) = (bare::<B>().transient::<Tag>().resource::<Selected>("selected"), World::new());
            let [unit, lonely] = [1, 2].map(|coins| world.spawn((Purse(coins),)));
            let mut below = |parent, is_drawn| match is_drawn {
                true => world.spawn((ChildOf::new(parent), Tag)),
                false => world.spawn((ChildOf::new(parent),)),
            };
            let (bar, mount, _empty) = (below(lonely, true), below(unit, true), below(unit, false));
            let (pivot, rider, arm) = (below(bar, false), below(mount, false), below(unit, true));
            let (_glow, hand) = (below(pivot, true), below(arm, true));
            world.insert(rider, Purse(3)).unwrap();
            world.insert_resource(Selected(hand));
            world.spawn((Tag,));

            let loaded = copy(&schema, &world, form);
            assert_eq!(loaded.len(), [unit, lonely, mount, rider, arm, hand].len() + 1);
            let children = loaded.query::<(&Purse, Option<&Children>)>();
            assert_eq!(sorted(children.iter().map(|(purse, children)| (purse.0, children.map(|all| all.len())))), [(1, Some(3)), (2, None), (3, None)]);
            assert_eq!(schema.difference(&world, &schema, &loaded).unwrap(), None);
        }
    }
}
