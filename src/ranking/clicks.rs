//! What a click says about a list.

use crate::select::Roster;
use crate::space::check_list;
use crate::{Result, check};
use std::borrow::Cow;

/// Fails unless the list fills the slots with distinct items, and any click is inside it.
#[inline]
pub(super) fn check(
    list: &[usize],
    click: Option<usize>,
    slots: usize,
    items: usize,
) -> Result<()> {
    check_list("the list", list, slots, items)?;
    click.map_or(Ok(()), |slot| check::index("the clicked slot", slot, slots).map(drop))
}

/// The part of a list that was read.
#[inline]
pub(super) fn read(list: &[usize], click: Option<usize>) -> &[usize] {
    click.map_or(list, |slot| &list[..=slot])
}

/// Each item with its reward: 1 if it was clicked.
#[inline]
pub(super) fn rewards(list: &[usize], click: Option<usize>) -> impl Iterator<Item = (usize, f64)> {
    list.iter().enumerate().map(move |(slot, &item)| (item, f64::from(click == Some(slot))))
}

/// The `allowed` items that are not retired. Fails if the list is invalid, or if they cannot fill the slots.
pub(super) fn admit<'a>(
    roster: &Roster,
    allowed: &'a [usize],
    slots: usize,
    items: usize,
) -> Result<Cow<'a, [usize]>> {
    let allowed = roster.admit(allowed, items)?;
    check::count("the number of allowed items", allowed.len(), slots..=items).map(|_| allowed)
}
