//! Saved state: the one way in which a type gets its serde form, and files of that form.

#[cfg(feature = "serde")]
pub(crate) mod carried;
#[cfg(feature = "serde")]
pub(crate) mod entry;
#[cfg(feature = "serde")]
mod file;
#[cfg(feature = "serde")]
pub(crate) mod names;

#[cfg(feature = "harness")]
pub(crate) use file::{check_header, header};
#[cfg(feature = "serde")]
pub use file::{load, save};

/// Gives a type `Serialize` and a `Deserialize` that validates, under the `serde` feature.
///
/// ```text
/// saved! {
///     impl[R: IndexRule + Stored] Board<R> as "IndexBoard"<R> { rule: R, statistics: ArmStatistics }
///     from |board| (&board.rule, board.statistics())
///     carrying { standings }
///     restore { Self::new(rule, statistics) }
/// }
/// ```
///
/// The tag in quotation marks and the fields in the first braces, in that order, are the type's
/// **schema**: its parameters and statistics. They never change, whatever becomes of the type.
///
/// - `<K>` after the tag adds the names of type parameters that carry no tag of their own.
/// - `from` gives the fields' values. Without it, they are the type's own fields of those names.
/// - `adding { name: Type = |value| … }` is for lasting state that the type has gained since its schema
///   was fixed. The closure gives an `Option`, and `restore` sees `name` as an `Option<Type>`. With
///   `None` the stored form is the schema's alone, so older files load as `None`.
/// - `retiring { roster }` saves the arms that this `Roster` has retired, if there are any. They are
///   passed to the restored value's `retire`, or to a method that is named after the roster.
/// - `restore` checks them as a constructor would, and builds a working value from them alone.
/// - `carrying` lists a fast path's state, which is outside the schema. It overwrites what `restore`
///   built only if this release wrote it beside these very fields, so it needs no checks.
macro_rules! saved {
    (
        impl[$($generics:tt)*] $type:ty as $tag:literal $(<$($named:ty),+>)? $(where [$($clause:tt)+])?
        { $($field:ident: $kind:ty),* $(,)? }
        $(from |$value:ident| $fields:tt)?
        $(adding { $added:ident: $added_kind:ty = |$owner:ident| $added_value:expr $(,)? })?
        $(retiring { $roster:ident $(, $retire:ident)? })?
        $(carrying { $($cache:ident),+ $(,)? })?
        restore $restore:block
    ) => {
        #[cfg(feature = "serde")]
        const _: () = {
            #[allow(unused_imports)]
            use $crate::saved::{Stored, carried::Carried, entry::{Entry, Lasting}, names};

            impl<$($generics)*> serde::Serialize for $type $(where $($clause)+)? {
                fn serialize<Out: serde::Serializer>(&self, out: Out) -> std::result::Result<Out::Ok, Out::Error> {
                    let fields = saved!(@fields self, [$($field)*] $($value $fields)?);
                    let retired = std::iter::empty()$(.chain(self.$roster.retired()))?.collect();
                    let lasting = Lasting { fields, added: saved!(@added self $($owner $added_value)?), retired };
                    let carried = None $(.or(Carried::seal(&lasting, &($(&self.$cache,)+))))?;
                    let tag = names::tag($tag, &[$($(std::any::type_name::<$named>()),+)?]);
                    Entry { tag, lasting, carried }.serialize(out)
                }
            }

            impl<'de, $($generics)*> serde::Deserialize<'de> for $type $(where $($clause)+)? {
                fn deserialize<In: serde::Deserializer<'de>>(input: In) -> std::result::Result<Self, In::Error> {
                    use serde::de::Error as _;
                    let Entry::<($($kind,)*), saved!(@kind $($added_kind)?)> { tag, lasting, carried } =
                        serde::Deserialize::deserialize(input)?;
                    names::check_tag(&tag, $tag, &[$($(std::any::type_name::<$named>()),+)?])
                        .map_err(In::Error::custom)?;
                    let _carried = carried.filter(|carried| carried.belongs_to(&lasting));
                    let Lasting { fields, added: _added, retired } = lasting;
                    $(let $added = _added;)?
                    let restore = |($($field,)*): ($($kind,)*)| -> $crate::Result<Self> { $restore };
                    let restored = restore(fields).map_err(In::Error::custom)?;
                    let restored = saved!(@retire restored, retired $(, $roster $(, $retire)?)?).map_err(In::Error::custom)?;
                    $(
                        let mut restored = restored;
                        if let Some(caches) = _carried.and_then(|carried| carried.open()) {
                            ($(restored.$cache,)+) = caches;
                        }
                    )?
                    Ok(restored)
                }
            }
        };
    };
    (@fields $self:ident, [$($field:ident)*]) => { ($(&$self.$field,)*) };
    (@fields $self:ident, [$($field:ident)*] $value:ident $fields:tt) => {{
        let $value = $self;
        $fields
    }};
    (@added $self:ident) => { None::<()> };
    (@added $self:ident $owner:ident $value:expr) => {{
        let $owner = $self;
        $value
    }};
    (@retire $value:ident, $arms:ident) => {
        $crate::check::length("the retired arms", $arms.len(), 0).map(|()| $value)
    };
    (@retire $value:ident, $arms:ident, $roster:ident) => { saved!(@retire $value, $arms, $roster, retire) };
    (@retire $value:ident, $arms:ident, $roster:ident, $retire:ident) => {{
        #[allow(unused_imports)]
        use $crate::live::Retire as _;
        let mut value = $value;
        $arms.into_iter().try_for_each(|arm| value.$retire(arm)).map(|()| value)
    }};
    (@kind) => { () };
    (@kind $kind:ty) => { $kind };
    ($type:ident as $($rest:tt)+) => { saved! { impl[] $type as $($rest)+ } };
}

/// Serde's two traits.
#[cfg(feature = "serde")]
pub trait Stored: serde::Serialize + serde::de::DeserializeOwned {}
#[cfg(feature = "serde")]
impl<T: serde::Serialize + serde::de::DeserializeOwned> Stored for T {}

/// For `deserialize_with`, on a field that a derived `Deserialize` must not leave unchecked.
#[cfg(feature = "serde")]
pub(crate) fn positive<'de, In: serde::Deserializer<'de>>(input: In) -> Result<f64, In::Error> {
    let value = serde::Deserialize::deserialize(input)?;
    crate::check::positive("a saved parameter", value).map_err(serde::de::Error::custom)
}
