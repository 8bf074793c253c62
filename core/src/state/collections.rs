//! `State` for the containers of the standard library.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::slice;

use super::{DecodeError, Layout, Memory, Reader, State, depth_around, encode_slice, put_count};
use crate::{AnyId, Place};

const UNSORTED: DecodeError = DecodeError::invalid("keys are repeated or out of order");

#[inline]
pub(super) fn put_length(length: usize, out: &mut Vec<u8>) {
    put_count(
        u32::try_from(length).expect("a list in state has under 2^32 items"),
        out,
    );
}

#[inline]
fn encode_each<'a, T: State>(items: impl ExactSizeIterator<Item = &'a T>, out: &mut Vec<u8>) {
    put_length(items.len(), out);
    items.for_each(|item| item.encode(out));
}

/// Whether keys are the same state. Their own `Eq` may pass over a field.
#[inline]
fn same_keys<'a, T: State>(
    ours: impl ExactSizeIterator<Item = &'a T>,
    theirs: impl ExactSizeIterator<Item = &'a T>,
) -> bool {
    let same = |(a, b): (&T, &T)| match [a, b].map(|key| T::plain_bytes(slice::from_ref(key))) {
        [Some(a), Some(b)] => a == b,
        _ => crate::encode(a) == crate::encode(b),
    };
    ours.len() == theirs.len() && ours.zip(theirs).all(same)
}

/// The members that are alike in every collection of `T`.
macro_rules! collection {
    ($name:literal, $layout:ident) => {
        const NAME: &'static str = $name;
        const DEPTH: u32 = depth_around(&[T::DEPTH]);

        fn layout() -> Layout {
            Layout::$layout(Box::new(T::layout()))
        }

        #[inline]
        fn duplicate(&self) -> Self {
            self.iter().map(T::duplicate).collect()
        }

        #[inline]
        fn visit_ids(&self, visit: &mut dyn FnMut(AnyId)) {
            self.iter().for_each(|item| item.visit_ids(visit));
        }

        #[inline]
        fn body_position(&self) -> Option<Place> {
            self.iter().next()?.body_position()
        }
    };
}

impl State for String {
    const NAME: &'static str = "String";

    fn layout() -> Layout {
        Layout::String
    }

    #[inline]
    fn duplicate(&self) -> Self {
        self.clone()
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        self.clone_from(other);
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        put_length(self.len(), out);
        out.extend_from_slice(self.as_bytes());
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let length = input.count()? as usize;
        input.reserve::<u8>(length)?;
        let text = str::from_utf8(input.take(length)?);
        text.map(Self::from)
            .map_err(|_| DecodeError::invalid("text is not UTF-8"))
    }
}

impl<T: State> State for Option<T> {
    const NAME: &'static str = "Option";
    const DEPTH: u32 = depth_around(&[T::DEPTH]);
    const MEMORY: Memory<Self> = T::MEMORY.option();

    fn layout() -> Layout {
        Layout::Option(Box::new(T::layout()))
    }

    #[inline]
    fn duplicate(&self) -> Self {
        self.as_ref().map(T::duplicate)
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        match (self, other) {
            (Some(this), Some(other)) => this.copy_from(other),
            (this, other) => *this = other.duplicate(),
        }
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        self.is_some().encode(out);
        if let Some(value) = self {
            value.encode(out);
        }
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        bool::decode(input)?.then(|| T::decode(input)).transpose()
    }

    #[inline]
    fn visit_ids(&self, visit: &mut dyn FnMut(AnyId)) {
        self.iter().for_each(|item| item.visit_ids(visit));
    }

    #[inline]
    fn variant(&self) -> u32 {
        self.is_some().into()
    }

    #[inline]
    fn body_position(&self) -> Option<Place> {
        self.as_ref()?.body_position()
    }
}

impl<T: State> State for Box<T> {
    const NAME: &'static str = T::NAME;
    const DEPTH: u32 = depth_around(&[T::DEPTH]);

    fn layout() -> Layout {
        T::layout()
    }

    #[inline]
    fn duplicate(&self) -> Self {
        Box::new(T::duplicate(self))
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        T::copy_from(self, other);
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        T::encode(self, out);
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        input.reserve::<T>(1)?;
        T::decode(input).map(Box::new)
    }

    #[inline]
    fn visit_ids(&self, visit: &mut dyn FnMut(AnyId)) {
        T::visit_ids(self, visit);
    }

    #[inline]
    fn variant(&self) -> u32 {
        T::variant(self)
    }

    #[inline]
    fn body_position(&self) -> Option<Place> {
        T::body_position(self)
    }
}

impl<T: State, const N: usize> State for [T; N] {
    const NAME: &'static str = "array";
    const DEPTH: u32 = depth_around(&[T::DEPTH]);
    const MEMORY: Memory<Self> = T::MEMORY.array();

    fn layout() -> Layout {
        Layout::Array(Box::new(T::layout()), N as u32)
    }

    #[inline]
    fn duplicate(&self) -> Self {
        self.each_ref().map(T::duplicate)
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        for (item, source) in self.iter_mut().zip(other) {
            item.copy_from(source);
        }
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        encode_slice(self, out);
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        // On the stack, as inputs hold arrays and are decoded on every tick.
        let mut items = [const { None }; N];
        for item in &mut items {
            *item = Some(T::decode(input)?);
        }
        Ok(items.map(|item| item.expect("every item was just decoded")))
    }

    #[inline]
    fn visit_ids(&self, visit: &mut dyn FnMut(AnyId)) {
        self.iter().for_each(|item| item.visit_ids(visit));
    }

    #[inline]
    fn body_position(&self) -> Option<Place> {
        self.first()?.body_position()
    }
}

impl<T: State> State for Vec<T> {
    collection!("Vec", List);

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        T::copy_vec(self, other);
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        put_length(self.len(), out);
        encode_slice(self, out);
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let length = input.count()?;
        input.items(length, T::decode)
    }
}

impl<T: State> State for VecDeque<T> {
    collection!("VecDeque", List);

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        self.truncate(other.len());
        let kept = self.len();
        for (item, source) in self.iter_mut().zip(other) {
            item.copy_from(source);
        }
        self.extend(other.range(kept..).map(T::duplicate));
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        encode_each(self.iter(), out);
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        Vec::decode(input).map(Self::from)
    }
}

impl<T: State + Ord> State for BTreeSet<T> {
    collection!("BTreeSet", Set);

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        if !same_keys(self.iter(), other.iter()) {
            *self = other.duplicate();
        }
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        encode_each(self.iter(), out);
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let items = Vec::<T>::decode(input)?;
        if !items.is_sorted_by(|a, b| a < b) {
            return Err(UNSORTED);
        }
        Ok(items.into_iter().collect())
    }
}

impl<K: State + Ord, V: State> State for BTreeMap<K, V> {
    const NAME: &'static str = "BTreeMap";
    const DEPTH: u32 = depth_around(&[K::DEPTH, V::DEPTH]);

    fn layout() -> Layout {
        Layout::Map(Box::new(K::layout()), Box::new(V::layout()))
    }

    #[inline]
    fn duplicate(&self) -> Self {
        self.iter()
            .map(|(key, value)| (key.duplicate(), value.duplicate()))
            .collect()
    }

    #[inline]
    fn copy_from(&mut self, other: &Self) {
        if same_keys(self.keys(), other.keys()) {
            for (value, source) in self.values_mut().zip(other.values()) {
                value.copy_from(source);
            }
        } else {
            *self = other.duplicate();
        }
    }

    #[inline]
    fn encode(&self, out: &mut Vec<u8>) {
        put_length(self.len(), out);
        for (key, value) in self {
            key.encode(out);
            value.encode(out);
        }
    }

    #[inline]
    fn decode(input: &mut Reader<'_>) -> Result<Self, DecodeError> {
        let pairs = Vec::<(K, V)>::decode(input)?;
        if !pairs.is_sorted_by(|a, b| a.0 < b.0) {
            return Err(UNSORTED);
        }
        Ok(pairs.into_iter().collect())
    }

    #[inline]
    fn visit_ids(&self, visit: &mut dyn FnMut(AnyId)) {
        for (key, value) in self {
            key.visit_ids(visit);
            value.visit_ids(visit);
        }
    }
}
