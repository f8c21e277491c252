//! Text on a page, and the room that it takes.

use super::shape::Place;

/// A line of text.
pub(super) struct Text {
    pub content: String,
    pub font: Font,
    /// A point of its baseline.
    pub at: Place,
    pub anchor: Anchor,
}

/// Which point of a text is given.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Anchor {
    Start,
    Middle,
    /// The middle of a text that reads upwards.
    Upright,
}

/// A size of type, in points.
#[derive(Clone, Copy)]
pub(super) struct Font(pub u32);

impl Font {
    pub fn em(self) -> f64 {
        self.0.into()
    }

    /// The distance between two baselines.
    pub fn leading(self) -> f64 {
        1.25 * self.em()
    }

    /// About the width of a text in DejaVu Sans. The reader's font is not known, but few are wider.
    pub fn width(self, text: &str) -> f64 {
        let ems = |c: char| match c {
            'i' | 'j' | 'l' | 'I' | 'J' | ' ' | '.' | ',' | ':' | ';' | '\'' | '|' => 0.3,
            'f' | 'r' | 't' | '-' | '(' | ')' | '[' | ']' | '/' | '²' | '³' | '¹' | '⁰'..='₉' => {
                0.4
            }
            'm' | 'w' | 'M' | 'W' | '%' | '@' | '\u{2e80}'.. => 0.95,
            '+' | '−' | '=' | '<' | '>' | '±' | '×' | '&' | '#' | '~' | '^' => 0.84,
            'A'..='Z' => 0.7,
            _ => 0.62,
        };
        self.em() * text.chars().map(ems).sum::<f64>()
    }

    /// A text as the fewest lines of at most this width, about equally long.
    pub fn wrap(self, text: &str, width: f64) -> Vec<String> {
        let lines = self.fill(text, width);
        let longest_word = text.split(' ').map(|word| self.width(word)).fold(0.0, f64::max);
        let widths = (5..10).map(|tenths| f64::from(tenths) / 10.0 * width);
        let mut narrower =
            widths.filter(|&width| width >= longest_word).map(|width| self.fill(text, width));
        narrower.find(|even| even.len() == lines.len()).unwrap_or(lines)
    }

    /// Fills each line in turn, and breaks it at a space if it has one.
    fn fill(self, text: &str, width: f64) -> Vec<String> {
        let (mut lines, mut line) = (Vec::new(), String::new());
        for c in one_line(text).chars() {
            line.push(c);
            if c != ' ' && line.len() > c.len_utf8() && self.width(&line) > width {
                let cut = line.rfind(' ').map_or(line.len() - c.len_utf8(), |space| space + 1);
                let rest = line.split_off(cut);
                lines.push(std::mem::replace(&mut line, rest).trim_end().into());
            }
        }
        lines.extend((!line.is_empty()).then_some(line));
        lines
    }

    /// Lines one below the other, in a block whose upper edge passes through `top`. For upright text
    /// that edge is on the left.
    pub fn set(self, lines: Vec<String>, top: Place, anchor: Anchor) -> impl Iterator<Item = Text> {
        lines.into_iter().enumerate().map(move |(row, content)| {
            let drop = 0.9 * self.em() + row as f64 * self.leading();
            let at = match anchor {
                Anchor::Upright => [top[0] + drop, top[1]],
                _ => [top[0], top[1] - drop],
            };
            Text { content, font: self, at, anchor }
        })
    }
}

/// The text with a space for each line break, and for each character that XML or TeX forbids.
pub(super) fn one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}
