//! Sets and Rust's arrays, which are Avro arrays that cannot hold every value of one.

use std::collections::{BTreeSet, HashSet};
use std::hash::{BuildHasher, Hash};

use avro_model::__private::Outline;

use crate::primitives::{Decoder, Encoder, Error, Result};
use crate::typed::codec::{Decode, Direct, Encode, Pointers, Reading, Viewed};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::planned::Planned;

/// Decodes a `Vec`, and has `$convert` make `Self` of it. `$length` is that of every value, if any.
macro_rules! like_vec {
    ($type:ty, [$($bound:tt)*], [$($generics:tt)*], $length:expr, $blank:expr, $convert:expr) => {
        impl<'a, T: Decode<'a, F> $($bound)*, F, $($generics)*> Decode<'a, F> for $type {
            const IS_KNOWN_FINITE: bool = matches!($length, None | Some(0_usize)) || T::IS_KNOWN_FINITE;

            fn blank_pointers(around: Option<&Pointers<'_>>) -> Option<usize> {
                T::blank_pointers(around)
            }

            fn blank_value() -> Self {
                $blank
            }

            fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
                $convert(Direct.read_new::<Vec<T>, F>(decoder)?).map(|value| *self = value)
            }

            fn adapt_avro(&mut self, decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
                $convert(planned.read_new::<Vec<T>, F>(decoder)?).map(|value| *self = value)
            }
        }

        impl<T: Describe<F>, F, $($generics)*> Describe<F> for $type {
            const OUTLINE: Outline = <[T]>::OUTLINE.of_length($length);

            fn describe(definitions: &mut Definitions) -> String {
                <[T]>::describe(definitions)
            }
        }

        impl<T: for<'a> Decode<'a, F> + Encode<F> $($bound)*, F, $($generics)*> Viewed<F> for $type {
            type View<'a> = Self;

            fn from_view(view: Self) -> Self {
                view
            }
        }
    };
}

like_vec!(BTreeSet<T>, [+ Ord], [], None, Self::new(), |items| distinct(items, Self::insert));
like_vec!(HashSet<T, S>, [+ Eq + Hash], [S: BuildHasher + Default], None, Self::default(), |items| distinct(items, Self::insert));
like_vec!([T; N], [], [const N: usize], Some(N), std::array::from_fn(|_| T::blank_value()), exactly);

fn distinct<T, S: Default>(items: Vec<T>, insert: impl Fn(&mut S, T) -> bool) -> Result<S> {
    let mut set = S::default();
    match items.into_iter().position(|item| !insert(&mut set, item)) {
        Some(index) => {
            Err(Error::out_of_range(format_args!("a set cannot hold this item twice"))
                .at_index(index))
        }
        None => Ok(set),
    }
}

fn exactly<T, const N: usize>(items: Vec<T>) -> Result<[T; N]> {
    items.try_into().map_err(|items: Vec<T>| {
        Error::out_of_range(format_args!("the array holds {N} items, not {}", items.len()))
    })
}

impl<T: Encode<F>, F, const N: usize> Encode<F> for [T; N] {
    #[inline]
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        <[T]>::write_avro(self, encoder)
    }
}

impl<T: Encode<F>, F> Encode<F> for BTreeSet<T> {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.block(self.len(), |encoder| {
            self.iter().enumerate().try_for_each(|(index, item)| {
                item.write_avro(encoder).map_err(|error| error.at_index(index))
            })
        })
    }
}

/// Items go in the order of their bytes, so that equal sets give equal bytes.
impl<T: Encode<F>, F, S> Encode<F> for HashSet<T, S> {
    fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
        encoder.block(self.len(), |encoder| {
            let (start, mut ranges) = (encoder.out.len(), Vec::with_capacity(self.len()));
            for item in self {
                let before = encoder.out.len();
                item.write_avro(encoder)?;
                ranges.push(before - start..encoder.out.len() - start);
            }
            let unsorted = encoder.out.split_off(start);
            ranges.sort_unstable_by_key(|range| &unsorted[range.clone()]);
            ranges.into_iter().for_each(|range| encoder.out.extend_from_slice(&unsorted[range]));
            Ok(())
        })
    }
}
