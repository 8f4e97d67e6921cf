use std::io::{self, Read, Write};
use std::net::Shutdown;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};
use std::os::unix::net::UnixStream;

use borsh::{BorshDeserialize, BorshSerialize};

use crate::{Error, ErrorKind};

/// What can cross between processes: numbers, strings, and tuples, options and vectors of them.
pub trait Message: BorshSerialize + BorshDeserialize {}

impl<T: BorshSerialize + BorshDeserialize> Message for T {}

pub fn encode(message: &impl BorshSerialize) -> Vec<u8> {
    borsh::to_vec(message).expect("writing to memory cannot fail")
}

pub fn decode<T: Message>(bytes: &[u8]) -> T {
    borsh::from_slice(bytes).expect("both sides use one type")
}

/// Makes a struct a [`Message`], given all its fields.
macro_rules! message_of_fields {
    ($name:ident: $($field:ident),*) => {
        impl borsh::BorshSerialize for $name {
            fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
                $(borsh::BorshSerialize::serialize(&self.$field, writer)?;)*
                Ok(())
            }
        }

        impl borsh::BorshDeserialize for $name {
            fn deserialize_reader<R: std::io::Read>(reader: &mut R) -> std::io::Result<$name> {
                Ok($name { $($field: borsh::BorshDeserialize::deserialize_reader(reader)?),* })
            }
        }
    };
}

pub(crate) use message_of_fields;

/// Makes an enum a [`Message`], given all its variants. Each has at most one field.
#[cfg(feature = "lit")]
macro_rules! message_of_variants {
    ($name:ident: $($variant:ident $(($field:ident))?),*) => {
        impl borsh::BorshSerialize for $name {
            fn serialize<W: std::io::Write>(&self, writer: &mut W) -> std::io::Result<()> {
                match self {
                    $($name::$variant $(($field))? => {
                        borsh::to_writer(writer, &(stringify!($variant), $($field)?))
                    })*
                }
            }
        }

        impl borsh::BorshDeserialize for $name {
            fn deserialize_reader<R: std::io::Read>(reader: &mut R) -> std::io::Result<$name> {
                match &*String::deserialize_reader(reader)? {
                    $(stringify!($variant) => {
                        $(let $field = borsh::BorshDeserialize::deserialize_reader(reader)?;)?
                        Ok($name::$variant $(($field))?)
                    })*
                    _ => Err(std::io::ErrorKind::InvalidData.into()),
                }
            }
        }
    };
}

#[cfg(feature = "lit")]
pub(crate) use message_of_variants;

const KINDS: [ErrorKind; 3] = [ErrorKind::Other, ErrorKind::Fault, ErrorKind::Undecided];

impl BorshSerialize for Error {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        let kind = KINDS.iter().position(|kind| *kind == self.kind()).unwrap_or(0);
        (kind, self.to_string()).serialize(writer)
    }
}

impl BorshDeserialize for Error {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Error> {
        let (kind, message) = <(usize, String)>::deserialize_reader(reader)?;
        Ok(Error::new(message).with_kind(KINDS[kind % KINDS.len()]))
    }
}

/// One end of a socket that carries whole messages.
pub(crate) struct Channel(UnixStream);

impl Channel {
    pub fn pair() -> io::Result<[Channel; 2]> {
        UnixStream::pair().map(|(near, far)| [Channel(near), Channel(far)])
    }

    pub fn send(&self, bytes: &[u8]) -> io::Result<()> {
        (&self.0).write_all(&[&(bytes.len() as u64).to_le_bytes(), bytes].concat())
    }

    pub fn receive(&self) -> io::Result<Vec<u8>> {
        let mut length = [0; 8];
        (&self.0).read_exact(&mut length)?;
        let length = u64::from_le_bytes(length);
        // The length may be a wrecked worker's, so it is not trusted with an allocation.
        let mut bytes = Vec::with_capacity(length.min(1 << 16) as usize);
        if (&self.0).take(length).read_to_end(&mut bytes)? as u64 != length {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok(bytes)
    }

    /// Bounds the wait for the rest of a message that has begun.
    pub(super) fn limit_reads(&self, limit: std::time::Duration) -> io::Result<()> {
        self.0.set_read_timeout(Some(limit))
    }

    /// Merely closing would not do, as other children have inherited this end.
    pub fn hang_up(&self) {
        let _ = self.0.shutdown(Shutdown::Write);
    }
}

impl AsFd for Channel {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.0.as_fd()
    }
}

impl From<OwnedFd> for Channel {
    fn from(socket: OwnedFd) -> Channel {
        Channel(socket.into())
    }
}

impl From<Channel> for OwnedFd {
    fn from(channel: Channel) -> OwnedFd {
        channel.0.into()
    }
}
