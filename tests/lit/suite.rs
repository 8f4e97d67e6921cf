//! A suite as a user writes it, with Rust passes.

use std::process::ExitCode;

use ir_harness::lit::Suite;
use ir_harness::prelude::*;

fn number_functions() -> impl Pass {
    let mut count = 0;
    function_pass(move |function| {
        count += 1;
        eprintln!("numbering {}", function.name());
        function.as_global_value().set_name(&format!("f{count}"));
    })
}

fn main() -> ExitCode {
    let itself = std::env::current_exe().unwrap();
    Suite::new(std::env::var("FOLDER").unwrap_or("tests/lit/suite".to_owned()))
        .pass("number", number_functions)
        .pass("name-from-variable", || {
            function_pass(|function| -> Result {
                function.as_global_value().set_name(&std::env::var("NAME")?);
                Ok(())
            })
        })
        .pass("refuse", || module_pass(|_| -> Result { Err(Error::new("not today")) }))
        .pass("panic", || module_pass(|_| -> Result { panic!("on purpose") }))
        .pass("abort", || module_pass(|_| -> Result { std::process::abort() }))
        .substitute("%opt", "opt -S < %s")
        .substitute("%itself", &format!("'{}'", itself.display()))
        .run()
}
