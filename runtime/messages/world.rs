//! The post of a world.

use super::{Mailbox, Message, Pattern, Post};
use crate::world::{Backend, World};

impl<B: Backend> World<B> {
    /// [`Post::publish`], on the world's post.
    pub fn publish<M: Message>(&self, message: M) {
        if let Ok(post) = self.resource::<Post>() {
            post.publish(message);
        }
    }

    /// [`Post::subscribe`], on the world's post.
    pub fn subscribe<P: Pattern>(&mut self, pattern: P) -> Mailbox<P::Message> {
        self.post().subscribe(pattern)
    }

    pub(crate) fn post(&mut self) -> &Post {
        if self.resource::<Post>().is_err() {
            self.insert_resource(Post::new());
        }
        self.resource().expect("just inserted")
    }
}
