//! A behaviour tree that many agents share. All that an agent keeps is its [`Cursor`].

use polyecs::prelude::*;
use serde::{Deserialize, Serialize};

/// The most composites above a leaf.
const MAX_DEPTH: usize = 3;

pub enum Node<C: 'static, A: 'static> {
    /// Tries its children in order until one does not fail.
    Selector(&'static [Self]),
    /// Runs its children in order until one does not succeed.
    Sequence(&'static [Self]),
    Condition(C),
    Action(A),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Success,
    Failure,
    Running,
}

impl From<bool> for Status {
    fn from(succeeded: bool) -> Self {
        if succeeded { Self::Success } else { Self::Failure }
    }
}

pub trait Agent {
    type Condition: Copy;
    type Action: Copy;

    fn holds(&self, condition: Self::Condition) -> bool;
    /// `resumed` says that the action was left running on the last tick.
    fn act(&mut self, action: Self::Action, resumed: bool) -> Status;
}

/// The way from the root to the running action.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Hash, Serialize, Deserialize)]
pub struct Cursor {
    children: [u8; MAX_DEPTH],
    is_running: bool,
}

impl<C: Copy, A: Copy> Node<C, A> {
    /// Resumes at the running action, or starts from the root.
    pub fn tick(&self, cursor: &mut Cursor, agent: &mut impl Agent<Condition = C, Action = A>) -> Status {
        let status = self.visit(&mut cursor.children, cursor.is_running, agent);
        cursor.is_running = status == Status::Running;
        status
    }

    /// The action that was left running.
    pub fn running(&self, cursor: &Cursor) -> Option<A> {
        match self.follow(&cursor.children)? {
            Self::Action(action) if cursor.is_running => Some(*action),
            _ => None,
        }
    }

    /// Whether a tick of this tree can leave a cursor so.
    pub fn admits(&self, cursor: &Cursor) -> bool {
        *cursor == Cursor::default() || self.running(cursor).is_some()
    }

    fn follow(&self, way: &[u8]) -> Option<&Self> {
        match (self, way) {
            (Self::Selector(children) | Self::Sequence(children), [child, below @ ..]) => {
                children.get(usize::from(*child))?.follow(below)
            }
            _ => way.iter().all(|child| *child == 0).then_some(self),
        }
    }

    fn visit(
        &self,
        way: &mut [u8],
        mut resumed: bool,
        agent: &mut impl Agent<Condition = C, Action = A>,
    ) -> Status {
        let (children, goes_on_after) = match self {
            Self::Condition(condition) => return agent.holds(*condition).into(),
            Self::Action(action) => return agent.act(*action, resumed),
            Self::Selector(children) => (children, Status::Failure),
            Self::Sequence(children) => (children, Status::Success),
        };
        let (current, below) = way.split_first_mut().expect("a tree no deeper than a cursor");
        for child in &children[usize::from(*current)..] {
            match child.visit(below, std::mem::take(&mut resumed), agent) {
                Status::Running => return Status::Running,
                status if status == goes_on_after => *current += 1,
                status => {
                    *current = 0;
                    return status;
                }
            }
        }
        *current = 0;
        goes_on_after
    }
}

#[cfg(test)]
mod tests {
    use super::{Node::*, *};

    /// Each action takes two ticks; a capital marks its resumption.
    struct Recorder {
        is_ready: bool,
        log: String,
    }

    impl Agent for Recorder {
        type Condition = ();
        type Action = char;

        fn holds(&self, (): ()) -> bool {
            self.is_ready
        }

        fn act(&mut self, action: char, resumed: bool) -> Status {
            self.log.push(if resumed { action.to_ascii_uppercase() } else { action });
            if resumed { Status::Success } else { Status::Running }
        }
    }

    const TREE: Node<(), char> = Selector(&[
        Sequence(&[Condition(()), Action('a'), Condition(()), Action('b')]),
        Sequence(&[Action('x'), Action('y')]),
    ]);

    #[test]
    fn composites_resume_at_their_running_child() {
        let (mut cursor, mut agent) = (Cursor::default(), Recorder { is_ready: false, log: String::new() });
        let statuses = [false, true, true, true, false].map(|is_ready| {
            agent.is_ready = is_ready;
            let status = TREE.tick(&mut cursor, &mut agent);
            agent.log.push(' ');
            status
        });
        assert_eq!(agent.log, "x Xy Y a Ax ");
        assert_eq!(statuses.map(|status| status == Status::Success), [false, false, true, false, false]);
    }
}
