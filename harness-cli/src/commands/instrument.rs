//! Applies the EH-cleanup transform to a file.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use ir_harness::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    /// Text IR or bitcode
    file: PathBuf,
    /// Where to write the result: bitcode if it ends in .bc, else text; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    /// The function to call on entry
    #[arg(long, value_name = "NAME")]
    entry: String,
    /// The function to call on exit
    #[arg(long, value_name = "NAME")]
    exit: String,
    /// Pass the return address to the entry hook
    #[arg(long)]
    return_address: bool,
    /// The personality for functions that have none [default: the module's, or the target's]
    #[arg(long, value_name = "NAME")]
    personality: Option<String>,
}

pub fn run(args: Args) -> Result {
    let mut pass = EhCleanup::new(&args.entry, &args.exit);
    if args.return_address {
        pass = pass.with_return_address();
    }
    if let Some(name) = &args.personality {
        pass = pass.with_personality(name);
    }
    let world = IrWorld::new();
    world.load(&args.file)?;
    let report = world.run(pass)?.output;
    write(&world, &args.output)
        .map_err(|error| Error::new(format!("cannot write {}: {error}", args.output.display())))?;
    eprintln!("{report}");
    Ok(())
}

fn write(world: &IrWorld, path: &Path) -> io::Result<()> {
    let bytes = if path.extension().is_some_and(|extension| extension == "bc") {
        world.module().write_bitcode_to_memory().as_slice().to_vec()
    } else {
        world.to_string().into_bytes()
    };
    if path == "-" {
        return io::stdout().write_all(&bytes);
    }
    ir_harness::write_file(path, bytes)
}
