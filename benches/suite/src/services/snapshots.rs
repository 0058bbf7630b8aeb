//! Saving 1,000 entities of four components and loading them into a new world.
//!
//! The libraries' own serialisation uses postcard, which has no names, and RON, and checks nothing when it saves.
//! legion cannot read back what it writes in RON, so its text is JSON, as in its own docs.

use polyecs::{
    prelude::*,
    snapshot::{Form as Encoding, Schema},
};

use super::{Form, subject};
use crate::components::{Position, Rotation, Transform, Velocity, body};

const ENTITIES: usize = 1000;
const NATIVE: &[&str] = &["hecs's own", "legion's own"];

pub fn forms() -> Vec<Form> {
    let mut forms = Vec::new();
    for (case, encoding) in [("snapshot_binary", Encoding::Binary), ("snapshot_text", Encoding::Text)] {
        let mut add = |name, against, make| forms.push(Form { case, name, against, make });
        #[cfg(feature = "hecs")]
        add(
            NATIVE[0].to_owned(),
            (&[][..], None),
            round_trip(move || move |world| with_hecs::copy(world, encoding)),
        );
        #[cfg(feature = "legion")]
        add(NATIVE[1].to_owned(), (&[], None), round_trip(move || with_legion::copier(encoding)));
        polyecs::for_each_backend!(B => {
            add(format!("polyecs on {}", B::NAME), (NATIVE, None), round_trip(move || copier::<B>(encoding)));
        });
    }
    forms
}

fn round_trip<B: Backend, C: FnMut(&mut World<B>) -> World<B> + 'static>(
    make_copier: impl Fn() -> C + 'static,
) -> Box<dyn Fn() -> Box<dyn crate::subject::Subject>> {
    Box::new(move || {
        let (mut original, mut copy) = (World::<B>::new(), make_copier());
        original.spawn_batch((0..ENTITIES).map(|_| body()));
        subject(
            (original, World::new()),
            move |(original, loaded)| *loaded = copy(original),
            |(_, loaded), _| {
                let bodies = loaded.query::<(&Transform, &Position, &Rotation, &Velocity)>();
                bodies.iter().filter(|(a, b, c, d)| (**a, **b, **c, **d) == body()).count() == ENTITIES
            },
        )
    })
}

fn copier<B: Backend>(encoding: Encoding) -> impl FnMut(&mut World<B>) -> World<B> + use<B> {
    let schema = Schema::new("suite", 1)
        .component::<Transform>("transform")
        .component::<Position>("position")
        .component::<Rotation>("rotation")
        .component::<Velocity>("velocity");
    move |world| schema.load(&schema.save(world, encoding).unwrap()[..]).unwrap()
}

/// hecs's column format, which is its faster one.
#[cfg(feature = "hecs")]
mod with_hecs {
    use hecs::{Archetype, ColumnBatchBuilder, ColumnBatchType, serialize::column::*};
    use serde::{Serialize, Serializer, de::SeqAccess, ser::SerializeTuple};

    use super::*;

    macro_rules! each_type {
        ($id:pat, $type:ident => $action:expr) => {{
            each_type!(@ $id, $type, $action, 0 Transform 1 Position 2 Rotation 3 Velocity);
        }};
        (@ $id:pat, $type:ident, $action:expr, $($number:literal $name:ident)*) => {$({
            type $type = $name;
            let $id: u8 = $number;
            $action;
        })*};
    }

    #[derive(Default)]
    struct Context(Vec<u8>);

    impl SerializeContext for Context {
        fn component_count(&self, archetype: &Archetype) -> usize {
            archetype.component_types().len()
        }

        fn serialize_component_ids<S: SerializeTuple>(
            &mut self,
            archetype: &Archetype,
            mut out: S,
        ) -> Result<S::Ok, S::Error> {
            each_type!(id, T => try_serialize_id::<T, _, _>(archetype, &id, &mut out)?);
            out.end()
        }

        fn serialize_components<S: SerializeTuple>(
            &mut self,
            archetype: &Archetype,
            mut out: S,
        ) -> Result<S::Ok, S::Error> {
            each_type!(_, T => try_serialize::<T, _>(archetype, &mut out)?);
            out.end()
        }
    }

    impl DeserializeContext for Context {
        fn deserialize_component_ids<'de, A: SeqAccess<'de>>(
            &mut self,
            mut ids: A,
        ) -> Result<ColumnBatchType, A::Error> {
            let mut types = ColumnBatchType::new();
            self.0.clear();
            while let Some(found) = ids.next_element()? {
                each_type!(id, T => if id == found { types.add::<T>(); });
                self.0.push(found);
            }
            Ok(types)
        }

        fn deserialize_components<'de, A: SeqAccess<'de>>(
            &mut self,
            count: u32,
            mut columns: A,
            batch: &mut ColumnBatchBuilder,
        ) -> Result<(), A::Error> {
            for found in &self.0 {
                each_type!(id, T => if id == *found { deserialize_column::<T, _>(count, &mut columns, batch)? });
            }
            Ok(())
        }
    }

    struct Saved<'a>(&'a hecs::World);

    impl Serialize for Saved<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serialize(self.0, &mut Context::default(), serializer)
        }
    }

    pub fn copy(world: &mut World<Hecs>, encoding: Encoding) -> World<Hecs> {
        let (saved, context) = (Saved(world.native_mut()), &mut Context::default());
        World::<Hecs>::from_native(if encoding == Encoding::Binary {
            let bytes = postcard::to_allocvec(&saved).unwrap();
            deserialize(context, &mut postcard::Deserializer::from_bytes(&bytes)).unwrap()
        } else {
            let text = ron::to_string(&saved).unwrap();
            deserialize(context, &mut ron::Deserializer::from_str(&text).unwrap()).unwrap()
        })
    }
}

#[cfg(feature = "legion")]
mod with_legion {
    use legion::{Registry, serialize::Canon};
    use serde::de::DeserializeSeed;

    use super::*;

    pub fn copier(encoding: Encoding) -> impl FnMut(&mut World<Legion>) -> World<Legion> {
        let (mut registry, canon) = (Registry::<u8>::default(), Canon::default());
        registry.register::<Transform>(0);
        registry.register::<Position>(1);
        registry.register::<Rotation>(2);
        registry.register::<Velocity>(3);
        move |world| {
            let saved = world.native_mut().as_serializable(legion::any(), &registry, &canon);
            let seed = registry.as_deserialize(&canon);
            World::<Legion>::from_native(if encoding == Encoding::Binary {
                let bytes = postcard::to_allocvec(&saved).unwrap();
                seed.deserialize(&mut postcard::Deserializer::from_bytes(&bytes)).unwrap()
            } else {
                let text = serde_json::to_string(&saved).unwrap();
                seed.deserialize(&mut serde_json::Deserializer::from_str(&text)).unwrap()
            })
        }
    }
}
