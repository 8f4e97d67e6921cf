use std::io;
use std::marker::PhantomData;
use std::time::Instant;

use super::worker::{Setup, Thread, Worker};
use super::{Death, Limits, Message, decode, encode};

/// One worker that its caller waits for. What it prints goes unseen, unless it redirects that.
///
/// The caller must have no other thread when it starts one.
pub struct Server<Request, Reply> {
    worker: Worker,
    messages: PhantomData<fn(Request) -> Reply>,
}

impl<Request: Message, Reply: Message> Server<Request, Reply> {
    pub fn start(mut answer: impl FnMut(Request) -> Reply) -> io::Result<Self> {
        let setup = Setup { thread: Thread::Same, is_live: false, minds_leaks: true };
        let worker = Worker::start(setup, &mut |request| encode(&answer(decode(request))))?;
        Ok(Server { worker, messages: PhantomData })
    }

    /// After an error the process is gone.
    pub fn ask(
        &mut self,
        request: &Request,
        deadline: Option<Instant>,
    ) -> Result<Reply, Box<Death>> {
        self.worker.send(&encode(request), Limits::until(deadline));
        let (_, reply) = Worker::wait_for_one(&mut [&mut self.worker], &mut drop);
        reply.map(|bytes| decode(&bytes))
    }

    /// Lets it run its destructors. That fails if it then reports a leak, or crashes.
    pub fn finish(&mut self) -> Result<(), Box<Death>> {
        self.worker.finish(&mut drop)
    }
}
