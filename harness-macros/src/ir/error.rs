use proc_macro2::Span;

/// A mistake, on the user's own token.
pub struct Error {
    pub span: Span,
    pub message: String,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Error {
    pub fn new(span: Span, message: impl Into<String>) -> Error {
        Error { span, message: message.into() }
    }

    /// Adds the known name that is nearest to `wanted`, or else all of them if they are few.
    pub fn suggesting<'a>(
        mut self,
        wanted: &str,
        known: impl IntoIterator<Item = &'a str>,
    ) -> Error {
        const MOST_LISTED: usize = 12;
        let mut known: Vec<&str> = known.into_iter().collect();
        known.sort_unstable();
        known.dedup();
        let distances = known.iter().map(|name| (strsim::osa_distance(name, wanted), *name));
        match distances.min() {
            Some((distance, name))
                if distance <= wanted.len().div_ceil(3) && distance < wanted.len() =>
            {
                self.message += &format!("\ndid you mean `{name}`?");
            }
            Some(_) if known.len() <= MOST_LISTED => {
                self.message += &format!("\nknown here: {}", known.join(", "));
            }
            _ => {}
        }
        self
    }

    /// Whether [`suggesting`](Error::suggesting) found a name that is near.
    pub fn is_suggestion(&self) -> bool {
        self.message.ends_with('?')
    }
}

/// As in "1 operand" or "2 operands".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
