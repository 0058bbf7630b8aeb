// rustc lists a trait's implementors, and from nine on picks some in an order that features change.
// So this file derives no message.

use polyecs::prelude::*;

struct Plain;

fn main() {
    let post = Post::new();
    post.publish(Plain);
    let _ = post.subscribe(Plain);
}
