//! What a villager does: eat if it can and needs to, and otherwise work.

use glam::Vec2;
use polyecs::prelude::*;

use crate::{
    behaviour_tree::{Agent, Cursor, Node, Status},
    harvest::Claimed,
    health::Attack,
    hunger::{Hunger, WANTS_TO_EAT},
    identity::{Id, IdOrder},
    index::Indexes,
    items::{Inventory, Item},
    movement::{Mover, Path, Position},
    pathfinding::Pathfinder,
    terrain::Terrain,
    villagers::Villager,
};

#[derive(Clone, Copy)]
enum Condition {
    IsHungry,
    StockpileHasFood,
}

#[derive(Clone, Copy)]
enum Action {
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
enum Place {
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

type Body<'a> = (&'a Position, &'a mut Villager, &'a mut Hunger, &'a mut Attack, &'a mut Mover, &'a mut Path);

/// Villagers contest sources and food, so they take their turns by id.
#[system]
pub fn think(
    villagers: &mut Query<(Entity, &Id, &mut Cursor, Body)>,
    places: &Query<&'static Position>,
    inventories: &mut Query<&'static mut Inventory>,
    #[resource] terrain: &Terrain,
    #[resource] indexes: &mut Indexes,
    #[state] (order, pathfinder): &mut (IdOrder, Pathfinder),
    commands: &mut Commands,
) {
    let turns = order.sort(villagers.iter().map(|(entity, id, ..)| (*id, entity)));
    for &(_, entity) in turns {
        let Some((_, _, cursor, (position, villager, hunger, attack, mover, path))) =
            villagers.get_mut(entity)
        else {
            continue;
        };
        let surroundings = Surroundings { places, inventories, terrain, indexes, pathfinder, commands };
        let mut turn =
            Turn { entity, position: position.0, villager, hunger, attack, mover, path, world: surroundings };
        // This ends: after a meal nobody is hungry, and work takes time.
        while TREE.tick(cursor, &mut turn) == Status::Success {}
    }
}

struct Surroundings<'a, 'q, 'c> {
    places: &'a Query<'a, &'static Position>,
    inventories: &'a mut Query<'q, &'static mut Inventory>,
    terrain: &'a Terrain,
    indexes: &'a mut Indexes,
    pathfinder: &'a mut Pathfinder,
    commands: &'a mut Commands<'c>,
}

struct Turn<'a, 'q, 'c> {
    entity: Entity,
    position: Vec2,
    villager: &'a mut Villager,
    hunger: &'a mut Hunger,
    attack: &'a mut Attack,
    mover: &'a mut Mover,
    path: &'a mut Path,
    world: Surroundings<'a, 'q, 'c>,
}

impl Agent for Turn<'_, '_, '_> {
    type Condition = Condition;
    type Action = Action;

    fn holds(&self, condition: Condition) -> bool {
        match condition {
            Condition::IsHungry => self.hunger.0 >= WANTS_TO_EAT,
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
            Action::HandIn => self.transfer(trade.recipe().source.drop().into(), me, workplace),
            Action::CollectProduct if self.contents(workplace)[trade.recipe().product] == 0 => {
                Status::Running
            }
            Action::CollectProduct => self.transfer(self.contents(workplace), workplace, me),
            Action::Unload => self.transfer(self.contents(me), me, stockpile),
        }
    }
}

impl Turn<'_, '_, '_> {
    fn contents(&self, holder: Entity) -> Inventory {
        self.world.inventories.get(holder).copied().unwrap_or_default()
    }

    fn transfer(&mut self, items: Inventory, from: Entity, to: Entity) -> Status {
        let Some([from, to]) = self.world.inventories.get_disjoint_mut([from, to]) else {
            return Status::Failure;
        };
        from.take(&items).then(|| to.add(&items)).is_some().into()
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
        let end = self.world.terrain.spot_below(self.world.places.get(target)?.0);
        self.world.pathfinder.plan(self.world.terrain, self.position, end, &mut self.path.0);
        self.mover.head_for(*self.path.0.last()?, self.position);
        Some(())
    }

    fn claim_nearest(&mut self) -> Option<()> {
        let index = &mut self.world.indexes[self.villager.trade.recipe().source];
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
