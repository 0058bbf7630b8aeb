//! Two peers play one game, and each hears of the other's moves some ticks late. A peer guesses that the other stands still.
//! When a move proves that wrong, it rolls back and plays again. Both end as a game with no delay does.
//!
//! `cargo run --example peers`

use std::collections::VecDeque;

use polyecs::{
    Error,
    prelude::*,
    rollback::{Checkpoint, Rollback},
};

const TICKS: usize = 600;
/// How many ticks late each peer hears from the other.
const DELAYS: [usize; 2] = [3, 7];

#[derive(Component, Clone)]
struct Player {
    seat: usize,
    hits: u32,
}
#[derive(Component, Clone)]
struct Place(i32);
#[derive(Component, Clone)]
struct Dart {
    target: Entity,
}

/// A step to either side or none, and whether to throw.
#[derive(Clone, Copy, Default, PartialEq)]
struct Move {
    step: i32,
    throws: bool,
}

/// Of this tick, by seat.
#[derive(Resource)]
struct Moves([Move; 2]);

#[system]
fn obey(
    (player, place): (&Player, &mut Place),
    players: &Query<(Entity, &Player)>,
    #[resource] moves: &Moves,
    commands: &mut Commands,
) {
    let Move { step, throws } = moves.0[player.seat];
    place.0 += step;
    for (target, _) in players.iter().filter(|(_, other)| throws && other.seat != player.seat) {
        commands.spawn((Dart { target }, Place(place.0)));
    }
}

#[system(without(Player))]
fn fly(
    (entity, dart, place): (Entity, &Dart, &mut Place),
    players: &mut Query<(&mut Player, &Place)>,
    commands: &mut Commands,
) {
    let Some((player, goal)) = players.get_mut(dart.target) else { return };
    place.0 += (goal.0 - place.0).clamp(-2, 2);
    if place.0 == goal.0 {
        player.hits += 1;
        commands.despawn(entity);
    }
}

struct Game<B: Backend> {
    world: World<B>,
    schedule: Schedule<B>,
}

impl<B: Backend> Game<B> {
    fn new() -> Self {
        let (mut world, mut schedule) = (World::new(), Schedule::new());
        world.spawn_batch([0, 1].map(|seat| (Player { seat, hits: 0 }, Place(40 * seat as i32))));
        schedule.add((ObeySystem, FlySystem));
        Self { world, schedule }
    }

    fn tick(&mut self, moves: [Move; 2]) -> Result<(), Error> {
        self.world.insert_resource(Moves(moves));
        self.schedule.run(&mut self.world)
    }

    /// Where each thing is, and a player's hits.
    fn state(&self) -> Vec<(i32, Option<u32>)> {
        let all = self.world.query::<(&Place, Option<&Player>)>();
        let mut state = Vec::from_iter(all.iter().map(|(place, player)| (place.0, player.map(|it| it.hits))));
        state.sort_unstable();
        state
    }
}

struct Peer<B: Backend> {
    seat: usize,
    game: Game<B>,
    rollback: Rollback<B>,
    /// The ticks for which the other's move is a guess, oldest first: the world before each, and the moves.
    guessed: VecDeque<(Checkpoint<B>, [Move; 2])>,
    replayed: usize,
}

impl<B: Backend> Peer<B> {
    fn new(seat: usize) -> Self {
        let rollback = Rollback::new()
            .component::<Player>()
            .component::<Place>()
            .component::<Dart>()
            .transient::<Moves>();
        Self { seat, game: Game::new(), rollback, guessed: VecDeque::new(), replayed: 0 }
    }

    fn play(&mut self, own: Move) -> Result<(), Error> {
        let mut moves = [Move::default(); 2];
        moves[self.seat] = own;
        self.guessed.push_back((self.rollback.capture(&mut self.game.world)?, moves));
        self.game.tick(moves)
    }

    /// The other's move for the oldest tick that was a guess.
    fn hear(&mut self, theirs: Move) -> Result<(), Error> {
        let (checkpoint, mut moves) = self.guessed.pop_front().expect("a move comes after its tick");
        if std::mem::replace(&mut moves[1 - self.seat], theirs) == theirs {
            return Ok(());
        }
        self.rollback.restore(&mut self.game.world, &checkpoint)?;
        self.game.tick(moves)?;
        self.replayed += 1 + self.guessed.len();
        std::mem::take(&mut self.guessed).into_iter().try_for_each(|(_, moves)| self.play(moves[self.seat]))
    }
}

fn script(seat: usize, tick: usize) -> Move {
    Move { step: [0, 1, 0, -1][(tick / (9 + 4 * seat)) % 4], throws: tick.is_multiple_of(5 + 2 * seat) }
}

fn main() -> Result<(), Error> {
    polyecs::for_each_backend!(B => {
        let mut undelayed = Game::<B>::new();
        (0..TICKS).try_for_each(|tick| undelayed.tick([script(0, tick), script(1, tick)]))?;

        let mut peers = [0, 1].map(Peer::<B>::new);
        for tick in 0..TICKS + DELAYS[0].max(DELAYS[1]) {
            for peer in &mut peers {
                if tick < TICKS {
                    peer.play(script(peer.seat, tick))?;
                }
                if let Some(sent) = tick.checked_sub(DELAYS[peer.seat]).filter(|sent| *sent < TICKS) {
                    peer.hear(script(1 - peer.seat, sent))?;
                }
            }
        }
        for Peer { seat, game, replayed, .. } in &peers {
            assert_eq!(game.state(), undelayed.state());
            println!("{}: peer {seat} played {replayed} ticks again, and agrees", B::NAME);
        }
    });
    Ok(())
}

#[test]
fn the_peers_agree() {
    main().unwrap();
}
