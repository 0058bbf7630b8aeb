use std::collections::BTreeMap;

use polyecs::{
    messages::{Added, Spawned},
    prelude::*,
    scenario::{Components, Scenario, ScenarioError, Template},
};
use serde::Deserialize;

use crate::{allocations::most_bytes, support::*};

#[derive(Component, Clone, Debug, PartialEq, Deserialize)]
struct Body {
    name: String,
    mass: f32,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Rules {
    gravity: f32,
    waves: Vec<Wave>,
}

#[derive(Debug, PartialEq, Deserialize)]
struct Wave {
    size: u32,
}

const BUILT_IN: &str = r#"
gravity = 9.8
waves = [{ size = 1 }, { size = 2 }]

[templates.crate]
body = { name = "crate", mass = 2.5 }
a = 7
"#;

fn read(edits: impl AsRef<[u8]>) -> Result<(Rules, Template), ScenarioError> {
    let mut scenario = Scenario::new();
    scenario.add("built-in", BUILT_IN)?;
    scenario.add("edits.toml", edits)?;
    Ok((
        scenario.rules()?,
        scenario.template("crate", &Components::new().add::<Body>("body").add_from("a", A))?,
    ))
}

#[test]
fn edits_change_only_their_keys_however_the_file_was_saved() {
    let edits = "# é\nwaves = [{ size = 5 }]\n[templates.crate]\nbody.mass = 3\n";
    let marked = format!("\u{FEFF}{}", edits.replace('\n', "\r\n"));
    let utf16: Vec<u8> = marked.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [edits.as_bytes(), marked.as_bytes(), &utf16] {
        let (rules, template) = read(bytes).unwrap();
        assert_eq!(rules, Rules { gravity: 9.8, waves: vec![Wave { size: 5 }] });
        assert_eq!(template.get(), Some(&Body { name: "crate".to_owned(), mass: 3.0 }));
        assert_eq!((template.get(), template.get::<C>()), (Some(&A(7)), None));
    }
}

#[test]
fn a_mistake_is_refused_with_file_line_and_key() {
    for (edits, expected) in [
        ("\ngravty = 1", "edits.toml:2: `gravty`: there is no such key"),
        ("\n\ngravity = \"high\"", "edits.toml:3: `gravity`: invalid type: string \"high\""),
        ("gravity = nan", "edits.toml:1: `gravity`: expected a finite number"),
        ("gravity = 1e999", "edits.toml:1: `gravity`: expected a finite number"),
        ("gravity = 1,5", "edits.toml:1: `gravity`: "),
        ("waves = [\n{ size = 1 },\n{ size = -1 }]", "edits.toml:3: `waves.1.size`: invalid value"),
        ("waves = [\n{ sise = 1 }]", "edits.toml:2: `waves.0.sise`: there is no such key"),
        ("waves = [\n{}]", "edits.toml:2: `waves.0`: missing field `size`"),
        (
            "[templates.crate]\nb = 1",
            "edits.toml:2: `templates.crate.b`: there is no such component (there are: body, a)",
        ),
        ("[templates.crate]\na = true", "edits.toml:2: `templates.crate.a`: invalid type"),
        ("[templates.crate.body]\nmas = 1", "edits.toml:2: `templates.crate.body.mas`: there is no such key"),
        ("templates.crate = 3", "edits.toml:1: `templates.crate`: expected a table, not integer"),
    ] {
        let message = read(edits).unwrap_err().to_string();
        assert!(message.starts_with(expected), "{edits:?} gave {message}");
    }
    assert_eq!(read(b"\xE9").unwrap_err().to_string(), "edits.toml: it is not text in UTF-8 or UTF-16");
}

#[derive(Resource)]
struct Crate(Template);

#[system]
fn drop_crate(#[resource] template: &Crate, #[resource] handles: &mut Handles, commands: &mut Commands) {
    handles.0.push(commands.spawn_template(&template.0, (A(4), Tag)));
}

on_every_backend! {
    fn a_template_gives_what_the_overrides_leave<B>() {
        let (drops, template) = (Drops::default(), read("").unwrap().1);
        let mut world = World::<B>::new();
        let dead = world.spawn_batch((0..50).map(|n| (C(n),)));
        dead.iter().for_each(|entity| world.despawn(*entity).unwrap());
        let (spawned, added) = (world.subscribe(Spawned::pattern()), world.subscribe(Added::<Body>::pattern()));

        let mut entities = vec![world.spawn_template(&template, ())];
        entities.extend(world.spawn_template_batch(&template, [1, 2].map(|n| (A(n), drops.make(n as u32), Tag))));
        assert_eq!(world.spawn_template_batch(&template, Vec::<(A,)>::new()), []);
        world.insert_resource(Handles(entities));
        world.insert_resource(Crate(template));
        run(&mut world, DropCrateSystem);

        let entities = &world.resource::<Handles>().unwrap().0;
        let values = entities.iter().map(|entity| (world.get::<A>(*entity).unwrap().0, world.get::<Body>(*entity).unwrap().mass));
        assert_eq!(values.collect::<Vec<_>>(), [(7, 2.5), (1, 2.5), (2, 2.5), (4, 2.5)]);
        assert_eq!((world.len(), spawned.len(), added.len(), drops.take()), (4, 4, 4, vec![]));

        world.spawn_batch((0..100).map(|n| (C(n),)));
        assert!(dead.iter().all(|entity| !world.contains(*entity)));
        assert_eq!((world.len(), values_of_a(&world)), (104, vec![1, 2, 4, 7]));
        drop(world);
        assert_eq!(drops.take(), [1, 2]);
    }
}

#[derive(Deserialize, Debug, PartialEq)]
#[serde(tag = "kind")]
enum Attack {
    Bite { damage: u8, venom: Option<BTreeMap<String, f32>> },
    Spit { damage: u8, range: f32 },
    Sleep,
}

#[derive(Deserialize, Debug, PartialEq)]
#[serde(tag = "kind", deny_unknown_fields)]
enum Gait {
    Walk { legs: u8 },
    Fly { wings: u8 },
}

#[derive(Deserialize, Debug, PartialEq)]
enum Shape {
    Circle { radius: u8 },
    Square { side: u8 },
    Line(u8, u8),
}

#[derive(Deserialize, Debug, PartialEq)]
#[serde(untagged)]
enum Size {
    Both { width: u8, height: u8 },
    Width { width: u8 },
    Area { area: u8 },
}

#[derive(Deserialize, Debug, PartialEq)]
struct Common {
    waves: u8,
    packs: Vec<Attack>,
}

#[derive(Deserialize, Debug, PartialEq)]
struct Hard {
    #[serde(flatten)]
    common: Common,
    speed: f32,
    attack: Attack,
    gait: Gait,
    shape: Shape,
    size: Size,
    colour: [u8; 3],
    cost: BTreeMap<u8, u8>,
}

const HARD: &str = "waves = 3
    packs = []
    speed = 1
    attack = { kind = 'Bite', damage = 1, venom = { days = 2 } }
    gait = { kind = 'Walk', legs = 4 }
    shape.Circle.radius = 2
    size = { width = 1, height = 2 }
    colour = [1, 2, 3]
    cost = { 7 = 1 }
    templates.wolf = {}";

fn hard(edits: &str) -> Result<Hard, String> {
    let mut scenario = Scenario::new();
    scenario.add("built-in", HARD).unwrap();
    scenario.add("edits", edits).and_then(|()| scenario.rules()).map_err(|error| error.to_string())
}

#[test]
fn all_that_has_no_effect_is_refused_by_its_key() {
    for (edits, expected) in [
        ("wavs = 9", "`wavs`: there is no such key"),
        ("attack.damge = 9", "`attack.damge`: there is no such key"),
        ("attack = { kind = 'Sleep', damage = 2 }", "`attack.damage`: there is no such key"),
        (
            "packs = [{ kind = 'Sleep' }, { kind = 'Bite', damage = 1, vnom = {} }]",
            "`packs.1.vnom`: there is no such key",
        ),
        ("gait.lgs = 2", "`gait.lgs`: unknown field"),
        ("size.wdth = 2", "`size.wdth`: there is no such key"),
        ("shape.Circle.radios = 2", "`shape.Circle.radios`: there is no such key"),
        ("shape.Circel.radius = 2", "`shape.Circel`: unknown variant"),
        ("templates.wlof.a = 9", "`templates.wlof`: there is no such template (there are: wolf)"),
        ("colour = [1, 2, 3, 4]", "`colour.3`: this element is one too many"),
        ("shape.Line = [1, 2, 3]", "`shape.Line.2`: this element is one too many"),
        ("speed = 1e39", "`speed`: the number is too large for an f32"),
        ("attack.venom.days = -1e39", "`attack.venom.days`: the number is too large for an f32"),
        ("colour = [1, 2, 256]", "`colour.2`: invalid value"),
        ("shape = {}", "`shape`: expected a table with one key"),
    ] {
        let refusal = hard(&format!("\n{edits}")).unwrap_err();
        assert!(refusal.starts_with(&format!("edits:2: {expected}")), "{edits} gave {refusal}");
    }
}

#[test]
fn a_later_file_replaces_a_variant_and_empties_a_table() {
    assert_eq!(hard("shape = { Square = { side = 4 } }").unwrap().shape, Shape::Square { side: 4 });
    assert_eq!(
        hard("attack = { kind = 'Spit', range = 3 }").unwrap().attack,
        Attack::Spit { damage: 1, range: 3.0 }
    );
    assert_eq!(hard("attack.kind = 'Sleep'").unwrap().attack, Attack::Sleep);
    assert_eq!(hard("gait = { kind = 'Fly', wings = 2 }").unwrap().gait, Gait::Fly { wings: 2 });
    assert_eq!(hard("size.height = 5").unwrap().size, Size::Both { width: 1, height: 5 });
    assert_eq!(hard("size = { area = 9 }").unwrap().size, Size::Area { area: 9 });
    assert_eq!([hard("cost = {}"), hard("[cost]")].map(|rules| rules.unwrap().cost.len()), [0, 1]);
}

#[test]
fn new_templates_and_the_mistakes_of_an_old_text_are_accepted_on_request() {
    let mut scenario = Scenario::new();
    scenario.add("built-in", HARD).unwrap();
    scenario
        .add_lenient("old", "wavs = 9 \n cost = {} \n colour = [1, 2, 3, 4] \n templates.fox = {}")
        .unwrap();
    assert_eq!(scenario.rules::<Hard>().unwrap(), hard("").unwrap());
    scenario.add("mod", "templates.bear = {} \n templates.fox = {}").unwrap();
    assert_eq!(scenario.template_names().unwrap_err().key, "templates.bear");
    assert_eq!(scenario.allow_new_templates().template_names().unwrap(), ["bear", "fox", "wolf"]);
}

#[test]
fn a_large_or_deep_file_takes_little_memory_and_stack() {
    let work = || {
        let keys = ["a"; 79].join(".");
        let deep = format!("[{keys}]\n{}1{}", format!("{keys} = {{ ").repeat(70) + "b = ", " }".repeat(70));
        assert!(hard(&deep).unwrap_err().ends_with("it is nested more than 256 levels deep"));
        assert!(hard(&"#".repeat((4 << 20) + 1)).unwrap_err().ends_with("at most 4 MiB"));

        let wide = format!("{} = [{}]", "k".repeat(40_000), "0,".repeat(25_000));
        let (refusal, bytes) = most_bytes(|| hard(&wide).unwrap_err());
        assert!(refusal.ends_with("there is no such key") && bytes < 200 * wide.len(), "{bytes} bytes");
        let packs = format!("packs = [{}]", "{ kind = 'Spit', damage = 1, range = 2 },".repeat(2000));
        assert_eq!(hard(&packs).unwrap().common.packs.len(), 2000);
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(work).unwrap().join().unwrap();
}
