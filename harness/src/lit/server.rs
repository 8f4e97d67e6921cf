use std::fmt;
use std::io::{self, BufRead, BufReader, ErrorKind, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;
use std::process::ExitStatus;
use std::time::{Duration, Instant};

use crate::llvm::process::Child;

/// A forked process that answers requests, one at a time.
pub struct Server {
    channel: Channel,
    child: Option<Child>,
    ending: ExitStatus,
}

/// Why there is no answer.
pub enum Silence {
    Ended(ExitStatus),
    OutOfTime,
}

impl fmt::Display for Silence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Silence::Ended(status) => write!(formatter, "ended with {status}"),
            Silence::OutOfTime => write!(formatter, "ran out of time"),
        }
    }
}

impl Server {
    pub fn start(mut answer: impl FnMut(&str) -> String) -> io::Result<Server> {
        let (channel, far_end) = Channel::pair()?;
        let mut channel = Some(channel);
        let near_end = &mut channel;
        let child = Child::fork(move || {
            drop(near_end.take());
            let mut channel = Channel(BufReader::new(far_end));
            while let Ok(request) = channel.receive(None)
                && channel.send(&answer(&request)).is_ok()
            {}
        })?;
        let channel = channel.expect("only the child has closed it");
        Ok(Server { channel, child: Some(child), ending: ExitStatus::default() })
    }

    /// After an error the process is gone.
    pub fn ask(&mut self, request: &str, deadline: Option<Instant>) -> Result<String, Silence> {
        let reply = self.channel.send(request).and_then(|()| self.channel.receive(deadline));
        reply.map_err(|error| {
            if let Some(child) = self.child.take() {
                child.kill();
                self.ending = child.wait();
            }
            if is_timeout(&error) { Silence::OutOfTime } else { Silence::Ended(self.ending) }
        })
    }

    /// Lets the process end, so that several can do so at once before a drop waits for each.
    pub fn dismiss(&self) {
        // Merely closing would not do, as other children have inherited this end.
        let _ = self.channel.0.get_ref().shutdown(Shutdown::Both);
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.dismiss();
        self.child.take().map(Child::wait);
    }
}

/// Carries texts, each ended by a byte that UTF-8 never uses.
struct Channel(BufReader<UnixStream>);

const END: u8 = 0xff;

impl Channel {
    fn pair() -> io::Result<(Channel, UnixStream)> {
        UnixStream::pair().map(|(near, far)| (Channel(BufReader::new(near)), far))
    }

    fn send(&mut self, text: &str) -> io::Result<()> {
        self.0.get_mut().write_all(&[text.as_bytes(), &[END]].concat())
    }

    fn receive(&mut self, deadline: Option<Instant>) -> io::Result<String> {
        if let Some(deadline) = deadline {
            let left = deadline.saturating_duration_since(Instant::now());
            self.0.get_ref().set_read_timeout(Some(left.max(Duration::from_millis(1))))?;
        }
        let mut bytes = Vec::new();
        self.0.read_until(END, &mut bytes)?;
        bytes.pop_if(|last| *last == END).ok_or(ErrorKind::UnexpectedEof)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

fn is_timeout(error: &io::Error) -> bool {
    error.kind() == ErrorKind::WouldBlock
}
