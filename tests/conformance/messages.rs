use polyecs::{
    messages::{Added, AnyMessage, Despawned, Removed, Spawned},
    prelude::*,
};
use proptest::{
    collection::vec,
    option,
    prelude::*,
    test_runner::{Config, RngSeed},
};

use crate::{allocations::count_allocations, support::*};

#[derive(Message, Clone, Debug, PartialEq)]
struct Hit {
    #[key]
    attacker: Entity,
    #[key]
    victim: Entity,
    damage: i32,
}

#[derive(Message, Clone, Debug, PartialEq)]
struct Note {
    #[key]
    topic: u8,
    #[key]
    author: Colliding,
    #[key]
    page: u8,
    text: String,
}

/// Every value has the same hash, so the index cannot pass by luck.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Colliding(u8);

impl std::hash::Hash for Colliding {
    fn hash<H: std::hash::Hasher>(&self, _: &mut H) {}
}

#[derive(Message, Clone, Debug, PartialEq)]
struct Count<T: Clone + std::fmt::Debug + Send + Sync + 'static> {
    #[key]
    topic: u8,
    number: T,
}

fn count(number: i32) -> Count<i32> {
    Count { topic: 0, number }
}

fn numbers(mailbox: &mut Mailbox<Count<i32>>) -> Vec<i32> {
    mailbox.read().map(|count| count.number).collect()
}

#[test]
fn a_mailbox_has_what_came_between_its_subscription_and_its_reading() {
    let post = Post::new();
    post.publish(count(0));
    let mut mailbox = post.subscribe(Count::<i32>::pattern());
    (1..=3).for_each(|number| post.publish(count(number)));
    post.publish(Count { topic: 0, number: "of another type" });

    assert_eq!((mailbox.len(), mailbox.peek().len()), (3, 3));
    assert_eq!(mailbox.read().next(), Some(count(1)));
    // Publishing while reading neither locks up nor reads for ever.
    mailbox.read().for_each(|message| post.publish(count(10 * message.number)));
    assert_eq!((numbers(&mut mailbox), numbers(&mut mailbox)), (vec![20, 30], vec![]));
}

#[test]
fn a_full_mailbox_counts_what_it_leaves_out() {
    let post = Post::new();
    let (mut small, mut large) =
        (post.subscribe(Count::pattern()).bounded(2), post.subscribe(Count::pattern()));
    (1..=5).for_each(|number| post.publish(count(number)));
    assert_eq!((numbers(&mut small), small.overflowed()), (vec![1, 2], 3));
    post.publish(count(6));
    assert_eq!((numbers(&mut small), small.overflowed()), (vec![6], 3));
    assert_eq!((numbers(&mut large).len(), large.overflowed()), (6, 0));
}

#[test]
fn a_message_that_nobody_wants_allocates_nothing() {
    let post = Post::new();
    let publish = || {
        let note =
            Note { topic: 1, author: Colliding(1), page: 1, text: "cloning this allocates".to_owned() };
        count_allocations(|| post.publish(note))
    };
    assert_eq!(publish(), 0);
    let _others =
        (post.subscribe(Note::pattern().topic(2)), post.subscribe(AnyMessage::pattern().about(2_u8)));
    assert_eq!(publish(), 0);

    let wanted = post.subscribe(Note::pattern().topic(1));
    assert!(publish() > 0);
    drop(wanted);
    assert_eq!(publish(), 0, "the subscription ended with its mailbox");
}

#[derive(Clone, Debug)]
enum Step {
    Subscribe([Option<u8>; 3], Option<usize>),
    Log(Option<u8>),
    Publish([u8; 3]),
    Read(usize),
    Drop(usize),
}

fn step() -> impl Strategy<Value = Step> {
    let key = || 0_u8..3;
    prop_oneof![
        3 => ([option::of(key()), option::of(key()), option::of(key())], option::of(0_usize..4))
            .prop_map(|(keys, bound)| Step::Subscribe(keys, bound)),
        1 => option::of(key()).prop_map(Step::Log),
        8 => [key(), key(), key()].prop_map(Step::Publish),
        1 => any::<usize>().prop_map(Step::Read),
        1 => any::<usize>().prop_map(Step::Drop),
    ]
}

/// A mailbox, and what a plain scan of all patterns would have put in it.
struct Checked {
    read: Box<dyn FnMut() -> (Vec<Note>, u64)>,
    wants: Box<dyn Fn([u8; 3]) -> bool>,
    bound: usize,
    expected: Vec<Note>,
    overflowed: u64,
}

impl Checked {
    fn new<M: Message>(
        mailbox: Mailbox<M>,
        bound: usize,
        open: fn(M) -> Note,
        wants: impl Fn([u8; 3]) -> bool + 'static,
    ) -> Self {
        let mut mailbox = mailbox.bounded(bound);
        let read = Box::new(move || (mailbox.read().map(open).collect(), mailbox.overflowed()));
        Self { read, wants: Box::new(wants), bound, expected: Vec::new(), overflowed: 0 }
    }

    fn check(&mut self) {
        assert_eq!((self.read)(), (std::mem::take(&mut self.expected), self.overflowed));
    }
}

proptest! {
    #![proptest_config(Config { cases: 200, rng_seed: RngSeed::Fixed(5), failure_persistence: None, ..Config::default() })]

    #[test]
    fn indexed_delivery_equals_a_plain_scan(steps in vec(step(), 0..120)) {
        let (post, mut all) = (Post::new(), Vec::<Checked>::new());
        for (number, step) in steps.into_iter().enumerate() {
            match step {
                Step::Subscribe(fixed @ [topic, author, page], bound) => {
                    let pattern = topic.into_iter().fold(Note::pattern(), NotePattern::topic);
                    let pattern = author.map(Colliding).into_iter().fold(pattern, NotePattern::author);
                    let pattern = page.into_iter().fold(pattern, NotePattern::page);
                    let wants = move |keys: [u8; 3]| fixed.iter().zip(keys).all(|(fixed, key)| fixed.is_none_or(|fixed| fixed == key));
                    all.push(Checked::new(post.subscribe(pattern), bound.unwrap_or(usize::MAX), |note| note, wants));
                }
                Step::Log(subject) => {
                    let pattern = subject.into_iter().fold(AnyMessage::pattern(), |pattern, subject| pattern.about(subject));
                    // The author is no `u8`.
                    let wants = move |[topic, _, page]: [u8; 3]| subject.is_none_or(|subject| [topic, page].contains(&subject));
                    let open = |message: AnyMessage| message.downcast_ref::<Note>().unwrap().clone();
                    all.push(Checked::new(post.subscribe(pattern), usize::MAX, open, wants));
                }
                Step::Publish(keys @ [topic, author, page]) => {
                    let note = Note { topic, author: Colliding(author), page, text: number.to_string() };
                    for checked in all.iter_mut().filter(|checked| (checked.wants)(keys)) {
                        match checked.expected.len() < checked.bound {
                            true => checked.expected.push(note.clone()),
                            false => checked.overflowed += 1,
                        }
                    }
                    post.publish(note);
                }
                Step::Read(_) | Step::Drop(_) if all.is_empty() => {}
                Step::Read(place) => {
                    let place = place % all.len();
                    all[place].check();
                }
                Step::Drop(place) => all.remove(place % all.len()).check(),
            }
        }
        all.iter_mut().for_each(Checked::check);
    }
}

#[derive(Component)]
struct Wounds(Mailbox<Hit>);

#[system]
fn strike(attacker: Entity, a: &A, #[resource] victims: &Handles, #[resource] post: &Post) {
    post.publish(Hit { attacker, victim: victims.0[0], damage: a.0 });
}

#[system]
fn suffer(wounds: &mut Wounds, c: &mut C) {
    c.0 -= wounds.0.read().map(|hit| hit.damage).sum::<i32>();
}

#[system(with(Tag))]
fn churn(entity: Entity, commands: &mut Commands) {
    let child = commands.spawn((C(0),));
    commands.insert(child, A(1));
    commands.insert(child, A(2));
    commands.remove::<A>(child);
    commands.remove::<A>(child);
    commands.despawn(entity);
    commands.despawn(entity);
    commands.insert(entity, A(3));
}

/// The observed changes since the last call, with each entity's place in `known`.
fn changes(log: &mut Mailbox<AnyMessage>, known: &mut Vec<Entity>) -> String {
    let describe = |message: AnyMessage| {
        let kinds = [
            message.downcast_ref().map(|spawned: &Spawned| ("spawn", spawned.entity)),
            message.downcast_ref().map(|despawned: &Despawned| ("despawn", despawned.entity)),
            message.downcast_ref().map(|added: &Added<A>| ("+A", added.entity)),
            message.downcast_ref().map(|removed: &Removed<A>| ("-A", removed.entity)),
        ];
        let (kind, entity) = kinds.into_iter().flatten().next().unwrap();
        if !known.contains(&entity) {
            known.push(entity);
        }
        format!("{kind} {}", known.iter().position(|other| *other == entity).unwrap())
    };
    log.read().map(describe).collect::<Vec<_>>().join(", ")
}

on_every_backend! {
    fn systems_and_outside_code_publish_to_mailboxes_in_components<B>() {
        let mut world = World::<B>::new();
        let [victim, bystander] = [(); 2].map(|()| {
            let entity = world.spawn((C(100),));
            let wounds = world.subscribe(Hit::pattern().victim(entity));
            world.insert(entity, Wounds(wounds)).unwrap();
            entity
        });
        let attacker = world.spawn_batch([(A(3),), (A(4),)])[0];
        world.insert_resource(Handles(vec![victim]));
        let mut log = world.subscribe(AnyMessage::pattern().about(attacker));

        world.publish(Hit { attacker, victim: attacker, damage: 1 });
        world.publish(Hit { attacker: victim, victim: bystander, damage: 20 });
        Schedule::new().add(StrikeSystem).add(SufferSystem).run(&mut world).unwrap();

        assert_eq!([victim, bystander].map(|entity| world.get::<C>(entity).unwrap().0), [93, 80]);
        assert!(log.read().map(|message| message.downcast_ref::<Hit>().unwrap().damage).eq([1, 3]));
    }

    fn observers_see_each_real_change_once<B>() {
        let (mut world, known) = (World::<B>::new(), &mut Vec::new());
        let log = &mut world.subscribe(AnyMessage::pattern());
        world.spawn((A(0),));
        assert_eq!(changes(log, known), "", "nobody has asked");

        let mailboxes = (
            world.subscribe(Spawned::pattern()),
            world.subscribe(Despawned::pattern()),
            world.subscribe(Added::<A>::pattern()),
            world.subscribe(Removed::<A>::pattern()),
        );
        let first = world.spawn((A(0), Tag));
        let second = world.spawn_batch([(C(0),), (C(0),)])[0];
        let mut only_second = world.subscribe(Added::<A>::pattern().entity(second));
        for _ in 0..2 {
            world.insert(second, A(1)).unwrap();
        }
        world.remove::<A>(second).unwrap();
        world.remove::<A>(second).unwrap();
        world.despawn(second).unwrap();
        world.despawn(second).unwrap_err();
        assert_eq!(changes(log, known), "spawn 0, +A 0, spawn 1, spawn 2, +A 1, -A 1, despawn 1");

        run(&mut world, ChurnSystem);
        assert_eq!(changes(log, known), "spawn 3, +A 3, -A 3, -A 0, despawn 0");
        assert_eq!((known[0], mailboxes.0.len(), only_second.read().len()), (first, 4, 1));

        drop(mailboxes);
        world.despawn(known[3]).unwrap();
        assert_eq!(changes(log, known), "");
    }
}

#[test]
fn a_message_that_uses_its_post_while_it_is_delivered_is_refused() {
    #[derive(Message, Debug)]
    struct Echo(Option<Post>);

    impl Clone for Echo {
        fn clone(&self) -> Self {
            self.0.iter().for_each(|post| post.publish(Echo(None)));
            Self(None)
        }
    }

    let post = Post::new();
    let echoes = post.subscribe(Echo::pattern());
    assert!(panic_message(|| post.publish(Echo(Some(post.clone())))).contains("has used the `Post`"));
    post.publish(Echo(None));
    assert_eq!(echoes.len(), 1);
}
