//! What a villager does: eat if it can and needs to, and otherwise work.

use glam::Vec2;
use polyecs::prelude::*;

use crate::{
    map::{index::Indexes, pathfinding::Pathfinder, terrain::Terrain},
    model::{
        events::Delivered,
        health::Attack,
        identity::{Id, IdOrder},
        items::{Inventory, Item},
        scenario::{Rules, Scenario},
        sources::Claimed,
        space::{Mover, Path, Position},
        villagers::{Hunger, Villager},
    },
    rules::behaviour_tree::{Agent, Cursor, Node, Status},
};

#[derive(Clone, Copy)]
enum Condition {
    IsHungry,
    StockpileHasFood,
}

#[derive(Clone, Copy)]
pub enum Action {
    WalkTo(Place),
    TakeFood,
    Eat,
    ClaimNearest,
    Harvest,
    HandIn,
    CollectProduct,
    Unload,
}

#[derive(Clone, Copy)]
pub enum Place {
    Stockpile,
    Workplace,
    Claim,
}

const TREE: Node<Condition, Action> = Node::Selector(&[
    Node::Sequence(&[
        Node::Condition(Condition::IsHungry),
        Node::Condition(Condition::StockpileHasFood),
        Node::Action(Action::WalkTo(Place::Stockpile)),
        Node::Condition(Condition::StockpileHasFood),
        Node::Action(Action::TakeFood),
        Node::Action(Action::Eat),
    ]),
    Node::Sequence(&[
        Node::Action(Action::ClaimNearest),
        Node::Action(Action::WalkTo(Place::Claim)),
        Node::Action(Action::Harvest),
        Node::Action(Action::WalkTo(Place::Workplace)),
        Node::Action(Action::HandIn),
        Node::Action(Action::CollectProduct),
        Node::Action(Action::WalkTo(Place::Stockpile)),
        Node::Action(Action::Unload),
    ]),
]);

/// What a villager is in the middle of.
pub fn current_action(cursor: &Cursor) -> Option<Action> {
    TREE.running(cursor)
}

pub fn is_valid(cursor: &Cursor) -> bool {
    TREE.admits(cursor)
}

type Body<'a> = (&'a Position, &'a mut Villager, &'a mut Hunger, &'a mut Attack, &'a mut Mover, &'a mut Path);
type Landmark = (&'static Position, &'static Id);

/// Villagers contest sources and food, so they take their turns by id.
#[system]
pub fn think(
    villagers: &mut Query<(Entity, &Id, &mut Cursor, Body)>,
    #[scratch] order: &mut IdOrder,
    #[param] world: &mut Surroundings,
) {
    let rules = &world.scenario.rules;
    let turns = order.sort(villagers.iter().map(|(entity, id, ..)| (*id, entity)));
    for &(id, entity) in turns {
        let Some((_, _, cursor, (position, villager, hunger, attack, mover, path))) =
            villagers.get_mut(entity)
        else {
            continue;
        };
        let mut turn =
            Turn { id, entity, position: position.0, villager, hunger, attack, mover, path, rules, world };
        // This ends: after a meal nobody is hungry, and work takes time.
        while TREE.tick(cursor, &mut turn) == Status::Success {}
    }
}

/// All that a villager reaches beyond itself.
#[derive(polyecs::SystemParam)]
pub struct Surroundings<'w> {
    places: Query<'w, Landmark>,
    inventories: Query<'w, &'static mut Inventory>,
    #[resource]
    terrain: &'w Terrain,
    #[resource]
    indexes: &'w mut Indexes,
    #[resource]
    scenario: &'w Scenario,
    #[resource]
    post: &'w Post,
    #[scratch]
    pathfinder: &'w mut Pathfinder,
    commands: Commands<'w>,
}

struct Turn<'a, 'w> {
    id: Id,
    entity: Entity,
    position: Vec2,
    villager: &'a mut Villager,
    hunger: &'a mut Hunger,
    attack: &'a mut Attack,
    mover: &'a mut Mover,
    path: &'a mut Path,
    rules: &'a Rules,
    world: &'a mut Surroundings<'w>,
}

impl Agent for Turn<'_, '_> {
    type Condition = Condition;
    type Action = Action;

    fn holds(&self, condition: Condition) -> bool {
        match condition {
            Condition::IsHungry => self.hunger.0 >= self.rules.hunger.wants_to_eat.0,
            Condition::StockpileHasFood => self.contents(self.villager.stockpile)[Item::Food] > 0,
        }
    }

    fn act(&mut self, action: Action, resumed: bool) -> Status {
        let (me, Villager { trade, workplace, stockpile, .. }) = (self.entity, *self.villager);
        match action {
            Action::WalkTo(_) if resumed && self.path.0.is_empty() => Status::Success,
            Action::WalkTo(_) if resumed => Status::Running,
            Action::WalkTo(place) => self.set_out(place).map_or(Status::Failure, |()| Status::Running),
            Action::TakeFood => self.transfer(Item::Food.into(), stockpile, me),
            Action::Eat => self.eat(),
            Action::ClaimNearest => self.claim_nearest().is_some().into(),
            Action::Harvest => self.harvest(),
            Action::HandIn => self.transfer(self.rules.raw_item(trade).into(), me, workplace),
            Action::CollectProduct if self.contents(workplace)[self.rules.recipes[trade].product] == 0 => {
                Status::Running
            }
            Action::CollectProduct => self.transfer(self.contents(workplace), workplace, me),
            Action::Unload => self.unload(),
        }
    }
}

impl Turn<'_, '_> {
    fn contents(&self, holder: Entity) -> Inventory {
        self.world.inventories.get(holder).copied().unwrap_or_default()
    }

    fn transfer(&mut self, items: Inventory, from: Entity, to: Entity) -> Status {
        let Some([from, to]) = self.world.inventories.get_disjoint_mut([from, to]) else {
            return Status::Failure;
        };
        from.take(&items).then(|| to.add(&items)).is_some().into()
    }

    fn unload(&mut self) -> Status {
        let items = self.contents(self.entity);
        let status = self.transfer(items, self.entity, self.villager.stockpile);
        if let (Status::Success, Some((_, &stockpile))) =
            (status, self.world.places.get(self.villager.stockpile))
        {
            self.world.post.publish(Delivered { villager: self.id, stockpile, items });
        }
        status
    }

    fn eat(&mut self) -> Status {
        let has_eaten =
            self.world.inventories.get_mut(self.entity).is_some_and(|own| own.take(&Item::Food.into()));
        if has_eaten {
            self.hunger.0 = 0;
        }
        has_eaten.into()
    }

    fn set_out(&mut self, place: Place) -> Option<()> {
        let target = match place {
            Place::Stockpile => self.villager.stockpile,
            Place::Workplace => self.villager.workplace,
            Place::Claim => self.villager.claim?,
        };
        let (position, _) = self.world.places.get(target)?;
        let end = self.world.terrain.spot_below(position.0);
        self.world.pathfinder.plan(
            self.world.terrain,
            &self.rules.terrain,
            self.position,
            end,
            &mut self.path.0,
        );
        self.mover.head_for(*self.path.0.last()?, self.position);
        Some(())
    }

    fn claim_nearest(&mut self) -> Option<()> {
        let index = &mut self.world.indexes[self.rules.recipes[self.villager.trade].source];
        let source = index.take_nearest(self.position, self.world.terrain.land(self.position)?)?;
        self.world.commands.insert(source, Claimed { by: self.entity });
        self.villager.claim = Some(source);
        Some(())
    }

    fn harvest(&mut self) -> Status {
        self.villager.claim = self.villager.claim.filter(|source| self.world.places.get(*source).is_some());
        self.attack.target = self.villager.claim;
        if self.attack.target.is_some() { Status::Running } else { Status::Success }
    }
}
