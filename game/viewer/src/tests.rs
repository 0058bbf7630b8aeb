use std::{fs, path::Path};

use game_window::{gpu::check_shader, window::WINDOW};
use glam::{IVec2, Vec2};
use polyecs::{Message, messages::AnyMessage};
use village::{
    map::terrain::{Biome, Relief, Terrain},
    model::{
        buildings::Building,
        neighbours::{Role, Stance},
        scenario::Scenario,
        sources::Source,
        space::Origin,
    },
    rules::orders::Order,
};

use crate::{
    art::{self, Picture},
    camera::Camera,
    cli,
    game::{self, Beginning, Game},
    gpu::{self, Gpu, grid::GridSampler, screenshot::Canvas},
    inspect::narrate,
    sprites::{Instance, Sprites},
};

const ORIGIN: Origin = Origin { side: 4096, seed: 0 };

fn new_game() -> Box<dyn Game> {
    game::start(game::backends()[0], Beginning::New(ORIGIN, &Scenario::default())).unwrap()
}

fn play(game: &mut dyn Game, ticks: usize) {
    (0..ticks).for_each(|_| game.tick(&mut |_, _| {}).unwrap());
}

fn gathered(game: &mut dyn Game, camera: &Camera) -> Vec<Instance> {
    let mut sprites = Sprites::default();
    game.gather(camera, &mut sprites).unwrap();
    sprites.instances
}

#[test]
fn the_shaders_are_valid() {
    for source in [gpu::TERRAIN_SHADER, gpu::SPRITE_SHADER, gpu::GRID_SHADER] {
        check_shader(source).unwrap_or_else(|error| panic!("{error}"));
    }
}

#[test]
fn a_watched_game_that_swaps_backends_ends_as_an_unbroken_one() {
    let (mut watched, mut unbroken) = (new_game(), new_game());
    let camera = Camera::new(watched.home(), 1.0, WINDOW, ORIGIN.side);
    let backends = game::backends();
    for (leg, backend) in backends.iter().chain(backends.iter().rev()).enumerate() {
        for game in [&mut watched, &mut unbroken] {
            play(&mut **game, 311 + 97 * leg);
            assert!(game.order(Order::Plant(Source::Tree, game.home() + leg as f32 / 8.0)).unwrap());
        }
        gathered(&mut *watched, &camera);
        watched.inspect(watched.pick(&camera, watched.home() - 60.0 * Vec2::Y).unwrap()).unwrap();
        watched = watched.moved_to(backend).unwrap();
        assert_eq!(watched.backend(), *backend);
    }
    play(&mut *watched, 500);
    play(&mut *unbroken, 500);
    assert_eq!((watched.checksum(), watched.clock()), (unbroken.checksum(), unbroken.clock()));
}

#[test]
fn sprites_are_culled_sorted_and_face_their_way() {
    let mut game = new_game();
    play(&mut *game, 100);
    let whole = Camera::new(Vec2::ZERO, 0.0, WINDOW, ORIGIN.side);
    let before = gathered(&mut *game, &whole);
    assert_eq!(before.len(), game.entities() - 4, "all but the villages themselves");
    assert!(before.is_sorted_by(|a, b| a.position[1] <= b.position[1] + 1.0 / whole.zoom()));

    let near = Camera::new(game.home(), 2.0, WINDOW, ORIGIN.side);
    let (shown, [first, last]) = (gathered(&mut *game, &near), near.corners());
    let touches_view = |instance: &&Instance| {
        let (position, side) = (Vec2::from(instance.position), Picture(instance.picture).side(2.0));
        (position + side / 2.0).cmpge(first).all() && (position - side).cmple(last).all()
    };
    assert_eq!(shown.iter().filter(touches_view).count(), before.iter().filter(touches_view).count());
    assert!(shown.len() < before.len() / 8);

    play(&mut *game, 1);
    let (after, mut facings) = (gathered(&mut *game, &whole), [0, 0]);
    for now in after.iter().filter(|instance| instance.flags & Instance::WALKING != 0) {
        let is_same = |then: &&Instance| {
            then.picture == now.picture && Vec2::from(then.position).distance(now.position.into()) < 2.1
        };
        let step = now.position[0] - before.iter().find(is_same).unwrap().position[0];
        if step.abs() > 0.1 {
            assert_eq!(now.flags & Instance::MIRRORED != 0, step < 0.0);
            facings[usize::from(step < 0.0)] += 1;
        }
    }
    assert!(facings.iter().all(|count| *count > 20));
}

#[test]
fn a_click_finds_a_villager_and_its_messages() {
    let mut game = new_game();
    play(&mut *game, 6);
    let camera = Camera::new(Vec2::ZERO, 0.0, WINDOW, ORIGIN.side);
    let is_villager =
        |instance: &Instance| (9..Picture::of_building(Building::Main).0).contains(&instance.picture);
    let feet = Vec2::from(gathered(&mut *game, &camera).into_iter().find(is_villager).unwrap().position);

    let id = game.pick(&camera, feet - 15.0 * Vec2::Y).unwrap();
    let inspection = game.inspect(id).unwrap();
    assert_eq!(
        inspection.facts[..2],
        [("Trade", "woodcutter".to_owned()), ("Action", "walking to a tree".to_owned())]
    );
    assert!(inspection.route[0] == feet && inspection.route.len() > 1);
    assert_eq!(game.pick(&camera, Vec2::splat(-500.0)), None);

    let mut messages = game.post().subscribe(AnyMessage::pattern().about(id));
    play(&mut *game, 1000);
    let story: Vec<_> = messages.read().take(2).map(|message| narrate(&message)).collect();
    assert_eq!(story, [format!("{} took wood from a tree", id.0), format!("{} delivered 1 plank", id.0)]);
}

#[test]
fn a_decree_is_shown_and_its_raiders_can_be_seen_and_removed() {
    let mut game = new_game();
    let villages = game.villages();
    let other = villages[1..].iter().find(|other| other.land == villages[0].land).unwrap();
    game.order(Order::Decree([villages[0].id, other.id], Some(Stance::War))).unwrap();
    assert!(matches!(game.decrees()[..], [(ends, Stance::War)] if ends.contains(&other.centre)));

    play(&mut *game, 900);
    let camera = Camera::new(Vec2::ZERO, 0.0, WINDOW, ORIGIN.side);
    let raiders = |game: &mut dyn Game| {
        let all = gathered(game, &camera).into_iter();
        all.filter(|instance| instance.picture == Picture::of_envoy(Role::Raider).0).collect::<Vec<_>>()
    };
    let before = raiders(&mut *game);
    let id = game.pick(&camera, Vec2::from(before[0].position) - 40.0 * Vec2::Y).unwrap();
    assert_eq!(game.inspect(id).unwrap().title, format!("Raider {}", id.0));
    game.order(Order::Remove(id)).unwrap();
    assert_eq!((before.len(), raiders(&mut *game).len()), (2, 1));
}

#[test]
fn every_picture_is_its_own_and_fits_its_frame() {
    let pictures: Vec<_> = Picture::all().map(|picture| picture.levels().swap_remove(0)).collect();
    for (number, pixels) in pictures.iter().enumerate() {
        let alpha = |x: u32, y: u32| pixels[4 * (y * art::PIXELS + x) as usize + 3];
        let last = art::PIXELS - 1;
        assert!(
            (0..=last).all(|n| [alpha(n, 0), alpha(n, last), alpha(0, n), alpha(last, n)] == [0; 4]),
            "{number}"
        );
        assert!(alpha(last / 2, last * 3 / 5) > 0 || alpha(last / 2, last * 3 / 4) > 0, "{number}");
        assert!(!pictures[..number].contains(pixels), "{number}");
    }
}

fn execute(arguments: &[&str], file: &Path) -> Result<(), String> {
    let flags =
        cli::command().get_matches_from([&["village-viewer"], arguments, &[file.to_str().unwrap()]].concat());
    cli::execute(&flags).map_err(|failure| failure.to_string())
}

#[test]
fn a_bad_snapshot_is_refused_before_any_window() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game");
    new_game().save(&file).unwrap();
    let mut bytes = fs::read(&file).unwrap();
    bytes[999] ^= 1;
    fs::write(&file, bytes).unwrap();
    assert!(execute(&["--load"], &file).unwrap_err().ends_with("its integrity check fails"));
}

#[test]
#[ignore = "needs a graphics adapter"]
fn gpu_and_cpu_agree_on_the_grid() {
    let sampler = GridSampler::new(&Gpu::without_display().unwrap());
    for (side, seed) in [(8192, 0), (8192, 1), (8192, u64::MAX), (32_768, 0), (32_768, 7)] {
        let (sampled, terrain) =
            (sampler.sample(Origin { side, seed }).unwrap(), Terrain::generate(side, &Relief::new(seed)));
        let nodes = terrain.nodes().x;
        assert_eq!(sampled.len(), (nodes * nodes) as usize);
        // The whole grid, and its far corner, where a float is coarsest.
        for first in [0, nodes - 256] {
            let region = (first..nodes).flat_map(|y| (first..nodes).map(move |x| IVec2::new(x, y)));
            let wrong = region
                .filter(|node| sampled[(node.y * nodes + node.x) as usize] != terrain.biome_of(*node) as u8)
                .count();
            let all = (nodes - first).pow(2) as usize;
            println!("side {side}, seed {seed}: {wrong} of {all} nodes differ");
            assert!(wrong * 1000 <= all);
        }
    }
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_frame_shows_water_where_the_game_has_it_and_the_main_building() {
    let (gpu, mut game, relief) = (Gpu::without_display().unwrap(), new_game(), Relief::new(ORIGIN.seed));
    let camera = Camera::new(game.home(), 0.5, WINDOW, ORIGIN.side);
    game.order(Order::Clear(game.home(), 1e4)).unwrap();
    let mut canvas = Canvas::new(&gpu, WINDOW.as_uvec2());
    let empty = canvas.draw(&mut *game, &camera).unwrap().pixels().unwrap();
    play(&mut *game, 1);
    let built = canvas.draw(&mut *game, &camera).unwrap().pixels().unwrap();
    let colour = |pixels: &[u8], at: Vec2| {
        [0, 1, 2].map(|channel| pixels[4 * (at.y as usize * WINDOW.x as usize + at.x as usize) + channel])
    };

    // Left of the minimap.
    let points: Vec<_> =
        (0..7200).map(|n| Vec2::new((n % 100) as f32, (n / 100) as f32) * 10.0 + 0.5).collect();
    let is_water = |at: &&Vec2| relief.biome(camera.to_world(**at)) == Biome::Water;
    let looks_wet = |at: &&Vec2| matches!(colour(&empty, **at), [red, _, blue] if blue > red.saturating_add(25) && blue > 150);
    let (water, wrong) = (
        points.iter().filter(is_water).count(),
        points.iter().filter(|at| is_water(at) != looks_wet(at)).count(),
    );
    assert!(water > 500 && wrong < 50, "{wrong} wrong, of {water} wet");

    let roof = camera.to_screen(game.home() + Vec2::new(-55.0, -80.0));
    assert!(
        matches!(colour(&built, roof), [150..=255, 0..90, 0..90])
            && colour(&empty, roof) != colour(&built, roof)
    );
}

#[test]
#[ignore = "needs a graphics adapter"]
fn a_screenshot_needs_no_display() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("frame.png");
    execute(&["--size", "2048", "--ticks", "10", "--screenshot"], &file).unwrap();
    let decoder = png::Decoder::new(std::io::Cursor::new(fs::read(file).unwrap()));
    assert_eq!(decoder.read_info().unwrap().info().size(), (1280, 720));
}
