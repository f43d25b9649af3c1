//! A schema's `doc` as rustdoc. It is plain text, so nothing in it may become a doctest or
//! HTML, and only a URL a link.

/// The lines of a doc comment, each with its leading space.
pub(crate) fn lines(doc: &str) -> Vec<String> {
    // Indentation would start a code block, and so a doctest.
    let line =
        |line: &str| line.split_whitespace().map(|word| format!(" {}", escape(word))).collect();
    doc.trim().replace("\r\n", "\n").split(['\n', '\r']).map(line).collect()
}

fn escape(word: &str) -> String {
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
