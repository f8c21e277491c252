//! What a policy says of itself.

use crate::check::Brief;
use std::fmt::{self, Display};

/// A policy's rule, its settings, and whose choice those are.
///
/// [`Policy::describe`](crate::Policy::describe) gives it, and a report prints and saves it, so that
/// a variant is not taken for the rule of the same name in a paper.
///
/// ```
/// use manyarms::{Description, Origin};
///
/// let description = Description::new("UCB", Origin::Published).with("α", 0.5).with("ties", "random");
/// assert_eq!(description.to_string(), "UCB (α = 0.5, ties = random), as published");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Description {
    rule: String,
    settings: Vec<(String, String)>,
    origin: Origin,
}

/// Whose choice a policy's rule and settings are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Origin {
    /// The rule is its paper's, with settings that the paper allows.
    Published,
    /// The rule or its settings are this crate's default, which differs from the paper's.
    Default,
    /// The user has changed the rule's settings, or has written the rule.
    Custom,
}

impl Description {
    /// A rule with no settings so far.
    pub fn new(rule: impl Into<String>, origin: Origin) -> Self {
        Self { rule: rule.into(), settings: Vec::new(), origin }
    }

    /// A rule of the user's own, known only by the name of its type.
    pub fn of_type<T: ?Sized>() -> Self {
        Self::new(without_modules(std::any::type_name::<T>()), Origin::Custom)
    }

    /// Adds a setting. It should not depend on the rewards seen: what is learnt has the value "learnt".
    /// A fraction or a huge number is rounded to six significant digits.
    #[must_use]
    pub fn with(mut self, name: impl Into<String>, value: impl Display) -> Self {
        let text = value.to_string();
        // A text such as "1.10" is not how a float prints, and a count or a seed must keep every digit.
        let number = text.parse::<f64>().ok().filter(|number| {
            number.to_string() == text && (text.contains('.') || number.abs() > u64::MAX as f64)
        });
        let rounded = number.and_then(|number| format!("{number:.5e}").parse().ok());
        self.settings.push((name.into(), rounded.map_or(text, |number| Brief(number).to_string())));
        self
    }

    /// Adds a setting if it has a value.
    #[must_use]
    pub fn with_some(self, name: impl Into<String>, value: Option<impl Display>) -> Self {
        match value {
            Some(value) => self.with(name, value),
            None => self,
        }
    }

    /// Sets whose choice the rule and its settings are.
    #[must_use]
    pub fn with_origin(self, origin: Origin) -> Self {
        Self { origin, ..self }
    }

    /// The rule's name, such as "KL-UCB".
    pub fn rule(&self) -> &str {
        &self.rule
    }

    /// Each setting's name and value, in the order in which they were added.
    pub fn settings(&self) -> impl Iterator<Item = (&str, &str)> {
        self.settings.iter().map(|(name, value)| (name.as_str(), value.as_str()))
    }

    /// Whose choice the rule and its settings are.
    pub fn origin(&self) -> Origin {
        self.origin
    }

    /// The settings as `name = value`, with commas between them.
    pub(crate) fn listed_settings(&self) -> String {
        let settings = self.settings().map(|(name, value)| format!("{name} = {value}"));
        settings.collect::<Vec<_>>().join(", ")
    }

    /// Keeps what is true of `other` too, for a policy that is built anew for each run.
    #[cfg(feature = "harness")]
    pub(crate) fn widen(&mut self, other: &Self) {
        const VARIES: &str = "varies by run";
        let names_agree =
            self.settings().map(|(name, _)| name).eq(other.settings().map(|(name, _)| name));
        if self.rule != other.rule || self.origin != other.origin || !names_agree {
            *self = Self::new(VARIES, Origin::Custom);
        }
        for ((_, own), (_, others)) in self.settings.iter_mut().zip(&other.settings) {
            if own != others {
                *own = VARIES.into();
            }
        }
    }
}

impl Origin {
    /// `Published` if a setting is the paper's, or else `Default` if it is this crate's.
    pub(crate) fn of(is_published: bool, is_default: bool) -> Self {
        match (is_published, is_default) {
            (true, _) => Self::Published,
            (_, true) => Self::Default,
            _ => Self::Custom,
        }
    }
}

impl Display for Description {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.settings.is_empty() {
            true => write!(f, "{}, {}", self.rule, self.origin),
            false => write!(f, "{} ({}), {}", self.rule, self.listed_settings(), self.origin),
        }
    }
}

impl Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Published => "as published",
            Self::Default => "manyarms' default",
            Self::Custom => "custom",
        })
    }
}

/// A type's name from the compiler, with each path cut to its last word.
pub(crate) fn without_modules(name: &str) -> String {
    let words = name.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'));
    words.filter_map(|word| word.rsplit("::").next()).collect()
}
