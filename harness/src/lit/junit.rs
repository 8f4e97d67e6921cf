//! Results as JUnit XML, which CI services display.

use super::outcome::Verdict;
use super::summary::Record;

pub fn report(suite: &str, records: &[Record]) -> String {
    let count = |is_counted: fn(&Verdict) -> bool| {
        records.iter().filter(|record| is_counted(&record.outcome.verdict)).count()
    };
    let totals = format!(
        r#"tests="{}" failures="{}" errors="0" skipped="{}" time="{:.3}""#,
        records.len(),
        count(|it| matches!(it, Verdict::Failed(_))),
        count(|it| matches!(it, Verdict::Skipped(_))),
        records.iter().fold(0.0, |sum, record| sum + record.time.as_secs_f64()),
    );
    let suite = escaped(suite);
    let cases: String = records.iter().map(|record| case(&suite, record)).collect();
    format!(
        "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {totals}>\n\
         <testsuite name=\"{suite}\" {totals}>\n{cases}</testsuite>\n</testsuites>\n"
    )
}

fn case(suite: &str, Record { name, time, outcome }: &Record) -> String {
    let first_line = |text: &str| escaped(text.lines().next().unwrap_or_default());
    let mut inside = match &outcome.verdict {
        Verdict::Passed => String::new(),
        Verdict::Skipped(reason) => format!(r#"<skipped message="{}"/>"#, first_line(reason)),
        Verdict::Failed(text) => {
            format!(r#"<failure message="{}">{}</failure>"#, first_line(text), escaped(text))
        }
    };
    if !outcome.notes.is_empty() {
        inside += &format!("<system-out>{}</system-out>", escaped(&outcome.notes.join("\n")));
    }
    let (name, time) = (escaped(name), time.as_secs_f64());
    format!(
        "<testcase classname=\"{suite}\" name=\"{name}\" time=\"{time:.3}\">{inside}</testcase>\n"
    )
}

fn escaped(text: &str) -> String {
    // XML has no way to spell these.
    let is_forbidden =
        |it: char| it < ' ' && !"\t\n\r".contains(it) || "\u{fffe}\u{ffff}".contains(it);
    let entities = [('&', "&amp;"), ('<', "&lt;"), ('>', "&gt;"), ('"', "&quot;")];
    let text = text.replace(is_forbidden, "\u{fffd}");
    entities.iter().fold(text, |text, (character, entity)| text.replace(*character, entity))
}
