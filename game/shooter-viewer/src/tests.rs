use game_window::{
    gpu::{Gpu, check_shader},
    window::WINDOW,
};
use glam::Vec3;
use shooter::{
    play,
    rules::{Battle, flight::Input, pilot::Pilot},
};

use crate::{
    cli, explosions,
    gpu::{self, Canvas},
    round::Round,
    ui::display::progress,
};

fn round(backend: &'static str, enemies: u32, pilot: Pilot) -> Round {
    Round::start(backend, Battle::new(enemies, 0), pilot).unwrap()
}

#[test]
fn the_shaders_are_valid() {
    for source in [gpu::HULL_SHADER, gpu::GLOW_SHADER, gpu::SKY_SHADER] {
        check_shader(source).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn every_kill_explodes_once_and_burns_out() {
    for backend in play::backends() {
        let (mut round, mut exploded) = (round(backend, 1000, Pilot::Scripted), 0);
        while round.sight.score.outcome.is_none() {
            round.watch(1).unwrap();
            // A frame without a tick.
            round.look(0.0);
            let tick = round.sight.score.tick;
            exploded += round.explosions.burning.iter().filter(|explosion| explosion.tick == tick).count();
        }
        assert_eq!((exploded, round.sight.score.kills), (1000, 1000), "{backend}");
        round.watch(explosions::TICKS.into()).unwrap();
        assert!(round.explosions.burning.is_empty());
    }
}

#[test]
fn a_player_rewinds_five_seconds_and_plays_them_again() {
    let seen = |round: &Round| {
        let mut enemies =
            Vec::from_iter(round.sight.enemies.iter().map(|it| (it.id, it.position.to_array())));
        enemies.sort_by_key(|(id, _)| *id);
        (round.sight.score.tick, round.sight.score.kills, round.sight.ship.position, enemies)
    };
    for backend in play::backends().into_iter().filter(|backend| *backend != play::OBJECTS) {
        let mut round = round(backend, 300, Pilot::Player);
        [Input::Thrust(true), Input::Fire(true)].into_iter().for_each(|input| round.game.send(input));
        round.watch(30).unwrap();
        let early = seen(&round);
        round.watch(300).unwrap();
        let late = seen(&round);
        for _ in 0..120 {
            round.game.rewind().unwrap();
            round.look(0.0);
            assert!(
                round.explosions.burning.iter().all(|explosion| explosion.tick <= round.sight.score.tick)
            );
        }
        assert!(seen(&round) == early && early.1 < late.1, "{backend}");
        round.watch(300).unwrap();
        assert!(seen(&round) == late, "{backend}");
    }
}

#[test]
fn the_display_tells_what_the_next_weapon_needs() {
    let mut round = round(play::OBJECTS, 25_000, Pilot::Player);
    let mut after = |kills| {
        round.sight.score.kills = kills;
        progress(&round)
    };
    assert_eq!(after(0), ("Destroy 1.00% more for: fast shots".to_owned(), 0.0));
    assert_eq!(after(499).0, "Destroy 0.01% more for: beam");
    assert_eq!(after(1000), ("Destroy 2.00% more for: widening beam".to_owned(), 0.5));
    assert_eq!(after(1500).1, 1.0);
}

#[test]
fn a_turn_to_the_left_moves_the_enemies_to_the_right() {
    let mut round = round(play::OBJECTS, 1, Pilot::Player);
    round.game.send(Input::Turn(1));
    round.watch(30).unwrap();
    let camera = round.chase.camera(round.sight.ship.position);
    assert!(camera.project(Vec3::Z * 320.0).x > 0.3 && camera.project(round.sight.ship.position).y > 0.0);
}

#[test]
fn wrong_flags_are_refused() {
    for (flags, cause) in [
        (["--backend", "unity"], "objects"),
        (["--size", "0"], "from 1 to 1000000"),
        (["--ticks", "5"], "--screenshot"),
    ] {
        let error = cli::command().try_get_matches_from(["shooter-viewer", flags[0], flags[1]]).unwrap_err();
        assert!(error.exit_code() == 2 && error.to_string().contains(cause), "{error}");
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_frame_shows_the_enemies_only_to_one_who_faces_them() {
    let mut canvas = Canvas::new(&Gpu::without_display().unwrap(), WINDOW.as_uvec2());
    let mut red_pixels = |round: &Round| {
        let pixels = canvas.draw(round).pixels().unwrap();
        let upper_half = pixels[..pixels.len() / 2].chunks(4);
        upper_half.filter(|pixel| pixel[0] > 120 && pixel[0] / 2 > pixel[1]).count()
    };
    let mut round = round(play::OBJECTS, 1000, Pilot::Player);
    round.watch(400).unwrap();
    assert!(red_pixels(&round) > 3000);
    round.game.send(Input::Turn(-1));
    round.watch(120).unwrap();
    assert_eq!(red_pixels(&round), 0);
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_screenshot_needs_no_display() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("frame.png");
    let flags = ["shooter-viewer", "--size", "100", "--ticks", "10", "--screenshot", file.to_str().unwrap()];
    cli::execute(&cli::command().get_matches_from(flags)).unwrap();
    assert_eq!(std::fs::read(file).unwrap()[12..24], *b"IHDR\0\0\x05\0\0\0\x02\xD0");
}
