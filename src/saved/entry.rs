//! The serde form of a type with a `saved!` block: its tag, its lasting fields, and what it carries.

use super::carried::Carried;
use serde::de::{self, DeserializeOwned, SeqAccess};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use std::fmt;
use std::marker::PhantomData;

/// Ends the tag of a value that has added state.
const HAS_ADDED: &str = "+";

/// Ends the tag of a value that has retired arms, whether or not it has added state.
const HAS_RETIRED: &str = "-";

/// A schema's fields, the state that the type has gained since the schema was fixed, and the retired arms.
pub(crate) struct Lasting<Fields, Added> {
    pub fields: Fields,
    pub added: Option<Added>,
    pub retired: Vec<usize>,
}

impl<Fields: Serialize, Added: Serialize> Serialize for Lasting<Fields, Added> {
    fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
        match (&self.added, &self.retired[..]) {
            (None, []) => self.fields.serialize(out),
            (Some(added), []) => (&self.fields, added).serialize(out),
            (added, retired) => (&self.fields, added, retired).serialize(out),
        }
    }
}

/// One saved value.
pub(crate) struct Entry<Fields, Added> {
    pub tag: String,
    pub lasting: Lasting<Fields, Added>,
    pub carried: Option<Carried>,
}

impl<Fields: Serialize, Added: Serialize> Serialize for Entry<Fields, Added> {
    fn serialize<Out: Serializer>(&self, out: Out) -> Result<Out::Ok, Out::Error> {
        let mark = match (&self.lasting.added, &self.lasting.retired[..]) {
            (None, []) => "",
            (Some(_), []) => HAS_ADDED,
            _ => HAS_RETIRED,
        };
        (format!("{}{mark}", self.tag), &self.lasting, &self.carried).serialize(out)
    }
}

impl<'de, Fields: DeserializeOwned, Added: DeserializeOwned> Deserialize<'de>
    for Entry<Fields, Added>
{
    fn deserialize<In: Deserializer<'de>>(input: In) -> Result<Self, In::Error> {
        input.deserialize_tuple(3, EntryVisitor(PhantomData))
    }
}

struct EntryVisitor<Fields, Added>(PhantomData<(Fields, Added)>);

impl<'de, Fields: DeserializeOwned, Added: DeserializeOwned> de::Visitor<'de>
    for EntryVisitor<Fields, Added>
{
    type Value = Entry<Fields, Added>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a tag, the lasting fields and the carried ones")
    }

    fn visit_seq<Parts: SeqAccess<'de>>(
        self,
        mut parts: Parts,
    ) -> Result<Self::Value, Parts::Error> {
        let missing = |index| de::Error::invalid_length(index, &self);
        let mut tag: String = parts.next_element()?.ok_or_else(|| missing(0))?;
        let lasting = if tag.ends_with(HAS_RETIRED) {
            tag.pop();
            parts.next_element()?
        } else if tag.ends_with(HAS_ADDED) {
            tag.pop();
            parts.next_element()?.map(|(fields, added)| (fields, Some(added), Vec::new()))
        } else {
            parts.next_element()?.map(|fields| (fields, None, Vec::new()))
        };
        let (fields, added, retired) = lasting.ok_or_else(|| missing(1))?;
        let lasting = Lasting { fields, added, retired };
        Ok(Entry { tag, lasting, carried: parts.next_element()?.ok_or_else(|| missing(2))? })
    }
}
