use crate::data::TableRow;
use std::borrow::Cow;
use std::collections::HashMap;

/// Whole numbers below this are looked up by position, which is much faster than by hash.
const SMALL: u64 = 1 << 20;

/// Names numbered in the order in which they came. A name is any text, but `12`, `012`, `12.0` and
/// `1.2E+01` are one name, since spreadsheets turn each into another.
#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    by_number: Vec<Option<u32>>,
    by_text: HashMap<String, u32>,
    len: u32,
}

impl Labels {
    /// Adds a name; false if it is there already.
    pub fn insert(&mut self, name: &str) -> bool {
        if self.get(name).is_some() {
            return false;
        }
        match Key::of(name) {
            Key::Small(number) => {
                self.by_number.resize(self.by_number.len().max(number + 1), None);
                self.by_number[number] = Some(self.len);
            }
            Key::Text(text) => _ = self.by_text.insert(text.into_owned(), self.len),
        }
        self.len += 1;
        true
    }

    /// The number of the name in a cell, or an error that says what was `expected`.
    #[inline(always)]
    pub fn find(&self, row: TableRow, column: usize, expected: &str) -> crate::Result<usize> {
        match row.digits(column).and_then(|number| *self.by_number.get(number)?) {
            Some(index) => Ok(index as usize),
            None => self.get(row.text(column)).ok_or_else(|| row.invalid(column, expected)),
        }
    }

    fn get(&self, name: &str) -> Option<usize> {
        let index = match Key::of(name) {
            Key::Small(number) => *self.by_number.get(number)?,
            Key::Text(text) => self.by_text.get(&*text).copied(),
        };
        index.map(|index| index as usize)
    }
}

enum Key<'a> {
    Small(usize),
    Text(Cow<'a, str>),
}

impl<'a> Key<'a> {
    fn of(name: &'a str) -> Self {
        // Without a decimal mark, `12e3` is likelier to be a code than a number.
        // `12,000` may well be twelve thousand, so it is not taken for 12.
        let has_mark = name.contains(['.', ',']) && !name.ends_with(",000");
        let with_mark = || {
            let number: f64 = has_mark.then(|| name.replace(',', "."))?.parse().ok()?;
            Some(number as u64).filter(|&whole| whole as f64 == number && whole < 1 << 53)
        };
        match name.parse().ok().or_else(with_mark) {
            Some(number) if number < SMALL => Self::Small(number as usize),
            // A large number that is already in its plain spelling needs no copy.
            Some(_) if name.starts_with(|c| c > '0') && !name.contains(['.', ',']) => {
                Self::Text(name.into())
            }
            Some(number) => Self::Text(number.to_string().into()),
            None => Self::Text(name.into()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Labels;

    #[test]
    fn a_thousand_is_not_one() {
        let mut labels = Labels::default();
        assert!(labels.insert("1") && labels.insert("1,000"));
        assert_eq!(["1,0", "1.00", "1,000"].map(|name| labels.get(name)), [0, 0, 1].map(Some));
    }
}
