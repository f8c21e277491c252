//! The names by which saved state says what type it is.
//!
//! A policy or a model is known by the tag in its schema, and never by its name in Rust, which may
//! change. Types without a tag are known by their public names, without their modules.

use crate::description::without_modules;
use crate::{Error, Result};

/// A schema's tag, followed by the names of those type parameters that have no tag, as in
/// `GpPrior<Sum<Rbf, Matern>>`.
pub(crate) fn tag(tag: &str, parameters: &[&str]) -> String {
    let names = without_modules(&parameters.join(", "));
    if names.is_empty() { tag.into() } else { format!("{tag}<{names}>") }
}

/// Fails unless `saved` is this [`tag`]. The first release wrote its tags without parameters.
pub(crate) fn check_tag(saved: &str, bare: &str, parameters: &[&str]) -> Result<()> {
    let wanted = tag(bare, parameters);
    let is_right = saved == bare || saved == wanted;
    if is_right { Ok(()) } else { Err(Error::invalid("the saved type", saved, wanted)) }
}

/// Whether a file's header allows it to load as the `wanted` type. Both are full names from the compiler.
///
/// Parameters that only one name lists are not compared, since the compiler leaves out those that have
/// their default.
pub(super) fn is_same_type(saved: &str, wanted: &str) -> bool {
    let ((saved_head, saved_parts), (wanted_head, wanted_parts)) = (parse(saved), parse(wanted));
    if saved_parts.first() == Some(&"'_") {
        // A type that borrows cannot be loaded, so it stands for whichever type owns the same fields.
        true
    } else if is_ours(saved_head)
        && is_ours(wanted_head)
        && saved_parts.len() + wanted_parts.len() > 0
    {
        // The tags inside tell this crate's generic types apart, but in the first release not their kernels.
        kernels_and_foreign_types(saved) == kernels_and_foreign_types(wanted)
    } else {
        without_modules(saved_head) == without_modules(wanted_head)
            && (saved_head != TUPLE || saved_parts.len() == wanted_parts.len())
            && saved_parts
                .iter()
                .zip(wanted_parts)
                .all(|(saved, wanted)| is_same_type(saved, wanted))
    }
}

fn is_ours(path: &str) -> bool {
    path.starts_with("manyarms::")
}

fn kernels_and_foreign_types(name: &str) -> Vec<String> {
    let (head, parts) = parse(name);
    let own = (!is_ours(head) || head.contains("::kernels::")).then(|| without_modules(head));
    own.into_iter().chain(parts.into_iter().flat_map(kernels_and_foreign_types)).collect()
}

const TUPLE: &str = "(";

/// A type's own name and those of its parts. Pointers are looked through, as serde does.
fn parse(mut name: &str) -> (&str, Vec<&str>) {
    loop {
        name = name.trim_start_matches([' ', '&']);
        if let Some(pointee) = name.strip_prefix("mut ") {
            name = pointee;
            continue;
        }
        let (head, rest) = name.split_at(name.find(['<', '(', '[']).unwrap_or(name.len()));
        let parts = split_parts(rest);
        return match (head.rsplit("::").next().unwrap_or(head), &parts[..]) {
            ("Box" | "Rc" | "Arc", &[pointee, ..]) | ("Cow", &[.., pointee]) => {
                name = pointee;
                continue;
            }
            ("", _) if rest.starts_with(TUPLE) => (TUPLE, parts),
            ("", [_]) => ("Vec", parts),
            ("str", _) => ("String", parts),
            ("Path", _) => ("PathBuf", parts),
            _ => (head, parts),
        };
    }
}

/// The items of a list in brackets, such as `<A, B<C, D>>` or `[A; 3]`.
fn split_parts(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let ends_part = |c: char| {
        depth += i64::from("<([".contains(c)) - i64::from(">)]".contains(c));
        depth == 0 && ",;".contains(c)
    };
    let inside = list.get(1..list.len().saturating_sub(1)).unwrap_or_default();
    inside.split(ends_part).filter(|part| !part.is_empty()).collect()
}
