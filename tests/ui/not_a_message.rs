// rustc lists at most eight implementors of a trait, so this file derives no message.

use polyecs::prelude::*;

struct Plain;

fn main() {
    let post = Post::new();
    post.publish(Plain);
    let _ = post.subscribe(Plain);
}

// rustc prints the path of a name that two crates have. bevy has some of these, so all are doubled here.
pub mod namesakes {
    pub struct Added;
    pub struct Despawned;
    pub struct Message;
    pub struct Removed;
    pub struct Spawned;
}
