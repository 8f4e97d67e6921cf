//! lit's own `echo`, which runs where the command is not part of a pipeline.

use std::io::Write;

use super::Sink;
use super::lexer::Word;
use super::redirection::Redirections;
use crate::lit::failure::Failure;

pub fn echo(
    arguments: &[Word],
    streams: &Redirections,
    output: &mut Vec<u8>,
) -> Result<(), Failure> {
    if streams.input.is_some() || streams.errors != Sink::Report {
        return Err(Failure::Abort("lit's `echo` can redirect only its output".to_owned()));
    }
    let words: Vec<&str> = arguments.iter().map(Word::as_text).collect::<Result<_, _>>()?;
    let (flags, words) =
        words.split_at(words.iter().take_while(|it| ["-e", "-n"].contains(it)).count());
    let spelt = words.iter().map(|word| match flags.contains(&"-e") {
        true => {
            unescaped(word).ok_or_else(|| Failure::Mistake(format!("`{word}` has a broken escape")))
        }
        false => Ok(word.to_string()),
    });
    let mut text = spelt.collect::<Result<Vec<_>, _>>()?.join(" ");
    if !flags.contains(&"-n") {
        text.push('\n');
    }
    match streams.open_sinks()? {
        [Some(mut file), _] => file.write_all(text.as_bytes())?,
        _ => output.extend(text.bytes()),
    }
    Ok(())
}

/// The escapes are Python's, which also reads each byte as a character of its own.
fn unescaped(word: &str) -> Option<String> {
    let (mut text, mut rest) = (String::new(), word.as_bytes());
    while let [first, after @ ..] = rest {
        let (character, length) =
            if *first == b'\\' { escape(after)? } else { (*first as char, 0) };
        text.push(character);
        rest = &after[length..];
    }
    Some(text)
}

/// What the bytes after a backslash mean, and how many of them belong to it.
fn escape(bytes: &[u8]) -> Option<(char, usize)> {
    let number = |digits: std::ops::Range<usize>, radix| {
        let text = str::from_utf8(bytes.get(digits.clone())?).ok()?;
        Some((char::from_u32(u32::from_str_radix(text, radix).ok()?)?, digits.end))
    };
    match *bytes.first()? {
        b'0'..=b'7' => {
            number(0..bytes.iter().take(3).take_while(|it| (b'0'..=b'7').contains(it)).count(), 8)
        }
        b'x' => number(1..3, 16),
        b'u' => number(1..5, 16),
        b'U' => number(1..9, 16),
        letter => Some(match b"abfnrtv\\'\"".iter().position(|known| *known == letter) {
            Some(index) => (b"\x07\x08\x0c\n\r\t\x0b\\'\""[index] as char, 1),
            None => ('\\', 0),
        }),
    }
}
