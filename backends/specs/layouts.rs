//! Lists the entities by their types, a word of ids at a time. Neighbouring ids are one stretch.

use std::iter;

use specs::{Join, World, WorldExt, hibitset::BitSetLike};

use super::{
    generations::{self, Generations},
    storages::BITS,
    unshared::has_unknown_storage,
};
use crate::backend::{ComponentType, Layout, Layouts};

/// The numbers of the bits that are set, in the word at this place of a layer.
fn bits(place: usize, word: usize) -> impl Iterator<Item = usize> {
    let rests = iter::successors(Some(word), |rest| Some(rest & rest.wrapping_sub(1)));
    rests.take_while(|rest| *rest != 0).map(move |rest| place * BITS + rest.trailing_zeros() as usize)
}

pub(super) fn list(world: &World, known: &[ComponentType<World>]) -> Vec<Layout> {
    let registered = known.iter().filter(|ty| (ty.key.is_registered)(world));
    // SAFETY: the world is borrowed.
    let sets: Vec<_> = registered.map(|ty| (ty.id, unsafe { (ty.key.read)(world) })).collect();
    let (entities, generations) = (world.entities(), world.try_fetch::<Generations>());
    // specs does not tell who has a component of a type that polyecs has never met.
    let has_unknown = has_unknown_storage(world, known);
    // SAFETY: the mask is only read, and no value is fetched.
    let (alive, _) = unsafe { Join::open(&*entities) };

    let (mut layouts, mut types) = (Layouts::default(), Vec::new());
    let places = bits(0, alive.layer3()).flat_map(|place| bits(place, alive.layer2(place)));
    for place in places.flat_map(|place| bits(place, alive.layer1(place))) {
        let mut left = alive.layer0(place);
        while left != 0 {
            let (first, mut alike) = (left.trailing_zeros(), left);
            types.clear();
            for (ty, set) in &sets {
                let word = set.word(0, place);
                let has = word >> first & 1 == 1;
                alike &= if has { word } else { !word };
                types.extend(has.then_some(Some(*ty)));
            }
            types.extend(has_unknown.then_some(None));
            left &= !alike;

            let layout = layouts.of(&types);
            while alike != 0 {
                let start = place * BITS + alike.trailing_zeros() as usize;
                let ids = start..start + (alike >> alike.trailing_zeros()).trailing_ones() as usize;
                let goes_on =
                    layout.entities.last().is_some_and(|last| last.0.get() as u32 as usize + 1 == start);
                match &generations {
                    Some(all) => layout.push(ids.map(|id| generations::handle(&all.0, id)), goes_on),
                    None => layout.push(ids.map(|id| entities.entity(id as u32).into()), goes_on),
                }
                // Adding the lowest bit carries through its run.
                alike &= alike.wrapping_add(alike & alike.wrapping_neg());
            }
        }
    }
    layouts.all
}
