use std::io;

use crate::llvm::process::MemoryFile;

/// Output is kept in memory, which an endless printer would fill long before its time is up.
pub const MAX_OUTPUT_BYTES: u64 = 256 << 20;

/// What a worker's commands read and write in place of pipes.
pub struct Streams {
    pub input: MemoryFile,
    pub output: MemoryFile,
    pub errors: MemoryFile,
}

impl Streams {
    pub fn new() -> io::Result<Streams> {
        let [input, output, errors] = [MemoryFile::new()?, MemoryFile::new()?, MemoryFile::new()?];
        Ok(Streams { input, output, errors })
    }
}
