//! Gathers what is in view as instances to draw, from back to front.

use std::mem;

use bytemuck::{Pod, Zeroable};
use glam::Vec2;
use polyecs::{Error, prelude::*};
use village::model::{
    buildings::Building,
    identity::Id,
    neighbours::Errand,
    sources::Source,
    space::{Mover, Position},
    villagers::Villager,
};

use crate::{art::Picture, camera::Camera};

/// Sorting is by so many rows of the view, each under a pixel high.
const ROWS: usize = 4096;
/// Further out, settlements are drawn over the landscape, or it would hide them.
const MAP_ZOOM: f32 = 0.12;
/// Further out, sources are thinned to the number that this zoom shows.
const THINNING_ZOOM: f32 = 0.02;

/// As `sprites.wgsl` reads it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub position: [f32; 2],
    pub picture: u8,
    pub flags: u8,
    /// Its place in the drawing order, which the shader ignores.
    row: u16,
}

impl Instance {
    pub const MIRRORED: u8 = 1;
    pub const WALKING: u8 = 2;
    /// The bits above the flags vary the size and the stride.
    const VARIETY: u8 = !3;
}

#[derive(Resource, Default)]
pub struct Sprites {
    /// From back to front.
    pub instances: Vec<Instance>,
    unsorted: Vec<Instance>,
    /// The view, widened by the largest picture.
    first: Vec2,
    last: Vec2,
    rows_per_unit: f32,
    settlement_rows: u16,
    /// Sources with a higher `variety` are left out.
    thinning: u32,
}

pub fn schedule<B: Backend>() -> Schedule<B> {
    let mut schedule = Schedule::new();
    schedule
        .add(GatherSourceSystem)
        .add(GatherBuildingSystem)
        .add(GatherVillagerSystem)
        .add(GatherEnvoySystem);
    schedule
}

/// Well-mixed bits that stay with an entity, through a change of backend too.
fn variety(id: Id) -> u32 {
    id.0.wrapping_mul(0x9E37_79B1)
}

#[system]
fn gather_source(
    id: &Id,
    position: &Position,
    source: &Source,
    mover: Option<&Mover>,
    #[resource] sprites: &mut Sprites,
) {
    let variety = variety(*id);
    if variety <= sprites.thinning {
        sprites.push(position.0, Picture::of_source(*source, (variety >> 16) as u8), variety, mover, 0);
    }
}

#[system]
fn gather_building(position: &Position, building: &Building, #[resource] sprites: &mut Sprites) {
    const MIDDLE_SIZE: u32 = 0x8000;
    sprites.push(position.0, Picture::of_building(*building), MIDDLE_SIZE, None, sprites.settlement_rows);
}

#[system]
fn gather_villager(
    id: &Id,
    position: &Position,
    villager: &Villager,
    mover: &Mover,
    #[resource] sprites: &mut Sprites,
) {
    let variety = variety(*id);
    let picture = Picture::of_villager(villager.trade, (variety >> 24) as u8);
    sprites.push(position.0, picture, variety, Some(mover), sprites.settlement_rows);
}

#[system]
fn gather_envoy(
    id: &Id,
    position: &Position,
    errand: &Errand,
    mover: &Mover,
    #[resource] sprites: &mut Sprites,
) {
    sprites.push(
        position.0,
        Picture::of_envoy(errand.role),
        variety(*id),
        Some(mover),
        sprites.settlement_rows,
    );
}

impl Sprites {
    /// The sprites are a resource only meanwhile, so that no snapshot meets them.
    pub fn gather<B: Backend>(
        &mut self,
        camera: &Camera,
        world: &mut World<B>,
        gather: &mut Schedule<B>,
    ) -> Result<(), Error> {
        let ([first, last], margin) =
            (camera.corners(), Picture::of_building(Building::Main).side(camera.zoom()));
        (self.first, self.last) = (first - margin, last + margin);
        self.rows_per_unit = (ROWS - 1) as f32 / (self.last.y - self.first.y);
        self.settlement_rows = if camera.zoom() < MAP_ZOOM { ROWS as u16 } else { 0 };
        self.thinning = ((camera.zoom() / THINNING_ZOOM).powi(2) * u32::MAX as f32) as u32;
        self.unsorted.clear();

        world.insert_resource(mem::take(self));
        let outcome = gather.run(world);
        *self = world.remove_resource().unwrap_or_default();
        self.sort();
        outcome
    }

    #[inline(always)]
    fn push(
        &mut self,
        position: Vec2,
        picture: Picture,
        variety: u32,
        mover: Option<&Mover>,
        first_row: u16,
    ) {
        if position.cmpge(self.first).all() && position.cmple(self.last).all() {
            let varied = (variety >> 8) as u8;
            let flags = match mover {
                Some(mover) if mover.direction.x < 0.0 => Instance::MIRRORED,
                Some(_) => 0,
                None => varied & Instance::MIRRORED,
            };
            let walking = if mover.is_some_and(|mover| !mover.has_arrived()) { Instance::WALKING } else { 0 };
            self.unsorted.push(Instance {
                position: position.into(),
                picture: picture.0,
                flags: flags | walking | varied & Instance::VARIETY,
                row: first_row + ((position.y - self.first.y) * self.rows_per_unit) as u16,
            });
        }
    }

    /// A counting sort, as a whole world of 150,000 is sorted for each frame.
    fn sort(&mut self) {
        let mut places = [0_u32; 2 * ROWS];
        self.unsorted.iter().for_each(|instance| places[usize::from(instance.row)] += 1);
        places.iter_mut().fold(0, |start, count| start + mem::replace(count, start));
        self.instances.resize(self.unsorted.len(), Instance::default());
        for instance in &self.unsorted {
            let place = &mut places[usize::from(instance.row)];
            self.instances[*place as usize] = *instance;
            *place += 1;
        }
    }
}
