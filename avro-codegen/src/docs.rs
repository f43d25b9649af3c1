//! A schema's `doc` as rustdoc. It is plain text, so nothing in it may become a doctest or
//! HTML, and only a URL a link.

/// The lines of a doc comment, each with its leading space.
pub(crate) fn lines(doc: &str) -> Vec<String> {
    // Indentation would start a code block, and so a doctest.
    let line = |line: &str| match is_plain(line) {
        true => format!(" {line}"),
        false => line.split_whitespace().flat_map(|word| [" ".into(), escape(word)]).collect(),
    };
    doc.trim().lines().flat_map(|text| text.split('\r')).map(line).collect()
}

/// Whether these are words that need no escape, with single spaces between them. A build script is
/// not optimized, so the loop makes no call.
fn is_plain(text: &str) -> bool {
    let (mut rest, mut last) = (text.as_bytes(), b' ');
    while let [byte, later @ ..] = rest {
        match (last, *byte) {
            (b' ', b' ') | (b':', b'/') => return false,
            (_, b'a'..=b'z' | b'A'..=b'Z' | b'+'..=b';' | b' ' | b'(' | b')' | b'\'' | b'"') => {}
            _ => return false,
        }
        (rest, last) = (later, *byte);
    }
    last != b' '
}

fn escape(word: &str) -> String {
    if is_plain(word) {
        return word.to_owned();
    }
    let mut escaped = String::with_capacity(word.len());
    let mut rest = word;
    while let Some(character) = rest.chars().next() {
        if let Some(url) = url_at_start(rest) {
            escaped.extend(["<", url, ">"]);
            rest = &rest[url.len()..];
            continue;
        }
        rest = &rest[character.len_utf8()..];
        let is_inside_word =
            escaped.ends_with(char::is_alphanumeric) && rest.starts_with(char::is_alphanumeric);
        match character {
            '_' if is_inside_word => escaped.push('_'),
            '\\' | '`' | '*' | '_' | '[' | ']' | '<' | '>' | '#' | '|' | '~' | '&' => {
                escaped.extend(['\\', character])
            }
            // rustc rejects the characters that reorder text.
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
                escaped.extend(character.escape_unicode())
            }
            _ if character.is_control() => escaped.extend(character.escape_unicode()),
            _ => escaped.push(character),
        }
    }
    escaped
}

/// rustdoc warns of a URL that is not marked as one.
fn url_at_start(text: &str) -> Option<&str> {
    let address = text.strip_prefix("http://").or_else(|| text.strip_prefix("https://"))?;
    let is_part = |character: char| {
        character.is_ascii_alphanumeric() || "-@:%_+.~#?&/=(),;!".contains(character)
    };
    let end = text.len() - address.trim_start_matches(is_part).len();
    let punctuation = if text[..end].contains('(') { ".:?,;!" } else { ".:?,;!)" };
    Some(text[..end].trim_end_matches(|last| punctuation.contains(last)))
}
