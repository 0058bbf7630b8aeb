use polyecs::{filter::*, prelude::*};

#[derive(Component)]
struct Position(f32);
#[derive(Component)]
struct Player;
#[derive(Component)]
struct Monster;
struct Plain;

// No entity is known to lack either, so one may have both.
#[system(with(Monster))]
fn overlapping(_: &mut Position, _: &Query<&Position, With<Player>>) {}

#[system]
fn inside_an_or(_: &mut Query<&mut Position, Or<(Without<Player>, With<Monster>)>>, _: &Query<&Position, With<Player>>) {}

#[system(without(Monster))]
fn another_type(_: &mut Position, _: &Query<&Position, With<Player>>) {}

#[system]
fn nothing_required(_: &Query<Entity, Or<(With<Player>, Without<Monster>)>>) {}

#[system(filter(Without<Position>))]
fn contradictory(_: &Position) {}

#[system]
fn not_a_component(_: &Query<&Position, Without<Plain>>) {}

#[system]
fn not_a_filter(_: &Query<&Position, Player>) {}

fn main() {}

// rustc prints the path of a name that two crates have. bevy has these, so they are doubled here.
pub mod namesakes {
    pub struct QueryFilter;
}
