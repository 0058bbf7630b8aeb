use polyecs::{
    messages::{Added, Spawned},
    prelude::*,
    scenario::{Components, Scenario, ScenarioError, Template},
};
use serde::Deserialize;

use crate::support::*;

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

#[test]
fn what_has_no_effect_is_warned_of_and_keeps_its_meaning() {
    #[derive(Deserialize, Debug, PartialEq)]
    struct Rules {
        cost: std::collections::BTreeMap<String, u8>,
        span: (u8, u8),
        all: Vec<u8>,
    }
    let read = |edits: &str| {
        let mut scenario = Scenario::new();
        scenario.add("built-in", "cost = { iron = 1 }\nspan = [1, 2]\nall = [1, 2, 3]").unwrap();
        scenario.add("edits", edits).unwrap();
        scenario.rules::<Rules>().unwrap();
        (
            scenario.rules::<Rules>().unwrap(),
            scenario.warnings().iter().map(ToString::to_string).collect::<Vec<_>>(),
        )
    };
    let (built_in, warnings) = read("[cost]");
    assert!(warnings.is_empty(), "{warnings:?}");
    let (rules, warnings) = read("cost = {}\nspan = [1, 2, 7]");
    assert_eq!((rules, warnings.len()), (built_in, 2));
    assert!(
        warnings[0].starts_with("edits:1: `cost`: `{}` changes nothing") && warnings[0].ends_with("iron")
    );
    assert!(warnings[1].starts_with("edits:2: `span.2`: this element is one too many"));
}
