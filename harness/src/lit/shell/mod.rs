//! lit's internal shell. It has quotes, `|`, `&&`, `||`, `;`, redirections, `*` and `?`, and a few
//! built-in commands. Every other character is text, such as `$`, `#`, a brace or a parenthesis.

mod bash;
mod builtin;
mod call;
mod echo;
mod environment;
mod external;
mod lexer;
mod parser;
mod redirection;
mod state;

pub use self::call::{Call, Ending, Expanded};
pub use self::environment::Environment;
pub use self::external::run_programs;
pub use self::lexer::{VERBATIM, readable};
pub use self::parser::{Command, Joint, Pipeline, parse};
pub use self::redirection::{Sink, is_special_file};
pub use self::state::Shell;
