use polyecs::prelude::*;

#[derive(Message, Debug)]
struct NotClone;

#[derive(Message, Clone, Debug)]
struct FloatKey {
    #[key]
    x: f32,
}

#[derive(Message, Clone, Debug)]
struct Unnamed(#[key] u8);

#[derive(Message, Clone, Debug)]
enum InVariant {
    Moved {
        #[key]
        who: u8,
    },
}

#[derive(Message, Clone, Debug)]
struct WithOptions {
    #[key(name = "b")]
    a: u8,
}

fn main() {
    let post = Post::new();
    post.publish(Unnamed(1));
}
