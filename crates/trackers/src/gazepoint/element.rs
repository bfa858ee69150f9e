//! Open Gaze's messages: one self-closing XML element to a line.

use std::str::FromStr;

/// A line longer than this is not Open Gaze, and must not fill the memory.
const LONGEST_LINE_BYTES: usize = 1 << 16;

pub(super) struct Element<'a> {
    pub tag: &'a str,
    attributes: Vec<(&'a str, &'a str)>,
}

impl<'a> Element<'a> {
    /// `None` unless the line holds a whole element.
    pub fn parse(line: &'a str) -> Option<Self> {
        let inside = line.trim().strip_prefix('<')?.strip_suffix("/>")?;
        let (tag, mut rest) = inside.split_once(char::is_whitespace)?;
        let mut attributes = Vec::new();
        while let Some((name, after)) = rest.split_once('=') {
            let (value, after) = after.trim_start().strip_prefix('"')?.split_once('"')?;
            attributes.push((name.trim(), value.trim()));
            rest = after;
        }
        Some(Self { tag, attributes })
    }

    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.attributes.iter().find(|(key, _)| *key == name).map(|(_, value)| *value)
    }

    pub fn number<T: FromStr>(&self, name: &str) -> Option<T> {
        self.text(name)?.parse().ok()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.text(name) == Some("1")
    }

    pub fn id(&self) -> &'a str {
        self.text("ID").unwrap_or_default()
    }
}

/// Puts lines together from the pieces that TCP delivers.
#[derive(Default)]
pub(super) struct Lines {
    pending: Vec<u8>,
}

impl Lines {
    /// Returns the lines that `piece` completes.
    pub fn push(&mut self, piece: &[u8]) -> Result<String, String> {
        self.pending.extend_from_slice(piece);
        let end = self.pending.iter().rposition(|&byte| byte == b'\n').map_or(0, |last| last + 1);
        let lines = String::from_utf8_lossy(self.pending.drain(..end).as_slice()).into_owned();
        if self.pending.len() > LONGEST_LINE_BYTES {
            return Err("the server does not speak the Open Gaze protocol".into());
        }
        Ok(lines)
    }
}

pub(super) fn set(id: &str, attributes: &str) -> String {
    format!("<SET ID=\"{id}\" {attributes} />\r\n")
}

pub(super) fn switch(id: &str, on: bool) -> String {
    set(id, &format!("STATE=\"{}\"", u8::from(on)))
}

pub(super) fn get(id: &str) -> String {
    format!("<GET ID=\"{id}\" />\r\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_trimmed_and_may_hold_markup() {
        let element = Element::parse("<REC USER=\"a=b />\" CNT = \" 7 \"LPOGV=\"1\"/>\r").unwrap();
        assert_eq!(element.tag, "REC");
        assert_eq!(element.text("USER"), Some("a=b />"));
        assert_eq!(element.number("CNT"), Some(7));
        assert!(element.flag("LPOGV") && !element.flag("RPOGV"));
    }

    #[test]
    fn a_torn_element_is_refused() {
        for line in ["", "<REC CNT=\"7\"", "CNT=\"7\" />", "<REC CNT=\"7 />", "<REC CNT=7 />"] {
            assert!(Element::parse(line).is_none(), "{line}");
        }
    }

    #[test]
    fn lines_wait_for_their_end_but_not_for_ever() {
        let mut lines = Lines::default();
        assert_eq!(lines.push(b"one\r\ntw").unwrap(), "one\r\n");
        assert_eq!(lines.push(b"o\r").unwrap(), "");
        assert_eq!(lines.push(b"\n").unwrap(), "two\r\n");
        assert!(lines.push(&[b'x'; LONGEST_LINE_BYTES + 1]).is_err());
    }
}
