use crate::Result;

/// What follows `UTC_ARGS:` in a file's first line.
#[derive(Clone, Copy)]
pub struct Options {
    version: u32,
    has_signatures: bool,
    pub globals: Globals,
    pub checks_attributes: bool,
    pub keeps_value_names: bool,
    /// All checks stand at the end, in the order of the output.
    pub includes_new_functions: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Globals {
    None,
    /// The metadata that other checks refer to.
    Referenced,
    All,
}

impl Options {
    pub fn parse(arguments: &str) -> Result<Options> {
        let mut options = Options {
            version: 1,
            has_signatures: false,
            globals: Globals::None,
            checks_attributes: false,
            keeps_value_names: false,
            includes_new_functions: false,
        };
        let mut globals = None;
        let mut words = arguments.split([' ', '=']).filter(|it| !it.is_empty()).peekable();
        while let Some(word) = words.next() {
            match (word, words.next_if(|value| !value.starts_with('-'))) {
                ("--version", Some(number @ ("1" | "2" | "3" | "4" | "5" | "6"))) => {
                    options.version = number.parse()?;
                }
                ("--check-globals", None | Some("all")) => globals = Some(Globals::All),
                ("--check-globals", Some("smart")) => globals = Some(Globals::Referenced),
                ("--check-globals", Some("none")) => globals = Some(Globals::None),
                ("--function-signature", None) => options.has_signatures = true,
                ("--check-attributes", None) => options.checks_attributes = true,
                ("-p" | "--preserve-names", None) => options.keeps_value_names = true,
                ("--include-generated-funcs", None) => options.includes_new_functions = true,
                _ => bail!("its `UTC_ARGS` has a `{word}` that only LLVM's script knows"),
            }
        }
        let default = if options.version >= 4 { Globals::Referenced } else { Globals::None };
        Ok(Options { globals: globals.unwrap_or(default), ..options })
    }

    pub fn checks_signatures(self) -> bool {
        self.has_signatures || self.checks_return_types()
    }

    pub fn checks_return_types(self) -> bool {
        self.version >= 2
    }

    pub fn ends_label_with_parenthesis(self) -> bool {
        self.version >= 3
    }

    pub fn names_blocks(self) -> bool {
        self.version >= 5 && !self.keeps_value_names
    }
}
