//! A value of another type for each kind of entity.
//!
//! Every look at the world goes through here. `Any::downcast_ref` asks for the type by a virtual
//! call, which took half of a tick of small entities, so the answer is kept beside the value.
#![allow(unsafe_code)]

use std::any::{Any, TypeId};
use std::ops::{Index, IndexMut};
use std::ptr;

/// The boxes are never replaced, so each keeps the type that is noted with it.
pub(super) struct ByKind<T: ?Sized>(Vec<(TypeId, Box<T>)>);

impl<T: ?Sized + Any> FromIterator<Box<T>> for ByKind<T> {
    fn from_iter<I: IntoIterator<Item = Box<T>>>(values: I) -> Self {
        let noted = |value: Box<T>| (T::type_id(&value), value);
        Self(values.into_iter().map(noted).collect())
    }
}

#[cold]
fn namesake() -> ! {
    panic!("a kind of entity that is not in `Game::Entities` has the name of one that is")
}

impl<T: ?Sized> ByKind<T> {
    #[inline]
    pub fn typed<U: Any>(&self, kind: usize) -> &U {
        match self.0.get(kind) {
            // SAFETY: the value is a `U`, as its own `type_id` said.
            Some((id, value)) if *id == TypeId::of::<U>() => unsafe {
                &*ptr::from_ref::<T>(value).cast()
            },
            _ => namesake(),
        }
    }

    #[inline]
    pub fn typed_mut<U: Any>(&mut self, kind: usize) -> &mut U {
        match self.0.get_mut(kind) {
            // SAFETY: as above.
            Some((id, value)) if *id == TypeId::of::<U>() => unsafe {
                &mut *ptr::from_mut::<T>(value).cast()
            },
            _ => namesake(),
        }
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, kind: usize) -> Option<&T> {
        self.0.get(kind).map(|(_, value)| &**value)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter().map(|(_, value)| &**value)
    }

    pub fn iter_mut(&mut self) -> impl Iterator<Item = &mut T> {
        self.0.iter_mut().map(|(_, value)| &mut **value)
    }
}

impl<T: ?Sized> Index<usize> for ByKind<T> {
    type Output = T;

    fn index(&self, kind: usize) -> &T {
        &self.0[kind].1
    }
}

impl<T: ?Sized> IndexMut<usize> for ByKind<T> {
    fn index_mut(&mut self, kind: usize) -> &mut T {
        &mut self.0[kind].1
    }
}
