/// What became of one file.
#[derive(Default)]
pub struct Outcome {
    pub verdict: Verdict,
    /// For the end of the run, whatever the verdict.
    pub notes: Vec<String>,
    /// The changed functions that the check of passes found right, wrong and undecided.
    pub functions: [usize; 3],
}

#[derive(Clone, Default)]
pub enum Verdict {
    #[default]
    Passed,
    Skipped(String),
    Failed(String),
}

impl Outcome {
    pub fn failure(message: String) -> Outcome {
        Outcome { verdict: Verdict::Failed(message), ..Outcome::default() }
    }

    /// For the way from one process to another.
    pub fn encode(&self) -> String {
        let (kind, text) = match &self.verdict {
            Verdict::Passed => ("P", ""),
            Verdict::Skipped(reason) => ("S", &**reason),
            Verdict::Failed(message) => ("F", &**message),
        };
        let counts = self.functions.map(|count| count.to_string());
        let fields =
            [kind, text].into_iter().chain(counts.iter().chain(&self.notes).map(|it| &**it));
        fields.map(|field| field.replace('\0', "\\0")).collect::<Vec<_>>().join("\0")
    }

    pub fn decode(text: &str) -> Outcome {
        let mut fields = text.split('\0').map(str::to_owned);
        let mut next = || fields.next().unwrap_or_default();
        let verdict = match (&*next(), next()) {
            ("P", _) => Verdict::Passed,
            ("S", reason) => Verdict::Skipped(reason),
            (_, message) => Verdict::Failed(message),
        };
        let functions = [(); 3].map(|()| next().parse().unwrap_or_default());
        Outcome { verdict, functions, notes: fields.collect() }
    }
}
