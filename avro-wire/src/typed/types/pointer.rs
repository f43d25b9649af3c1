//! References, `Box`, `Arc`, `Rc` and `Cow`, which are nothing on the wire.

use std::borrow::Cow;
use std::rc::Rc;
use std::sync::Arc;

use avro_model::__private::Outline;

use crate::primitives::{Decoder, Encoder, Result, no_value};
use crate::typed::codec::{Decode, Direct, Encode, Pointers, Reading, Viewed};
use crate::typed::describe::{Definitions, Describe};
use crate::typed::form::Borrowed;
use crate::typed::planned::Planned;

macro_rules! written_through {
    ($pointer:ty $(, $bound:path)?) => {
        impl<T: Encode<F> + ?Sized $(+ $bound)?, F> Encode<F> for $pointer {
            const WRITTEN_BRANCHES: usize = T::WRITTEN_BRANCHES;

            #[inline]
            fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
                T::write_avro(self, encoder)
            }

            #[inline]
            fn write_branch(&self, first: usize, encoder: &mut Encoder<'_>) -> Result<()> {
                T::write_branch(self, first, encoder)
            }
        }

        impl<T: Describe<F> + ?Sized $(+ $bound)?, F> Describe<F> for $pointer {
            const OUTLINE: Outline = T::OUTLINE;

            fn describe(definitions: &mut Definitions) -> String {
                T::describe(definitions)
            }
        }
    };
}

written_through!(&T);
written_through!(Cow<'_, T>, ToOwned);

/// The methods of `Decode` that go to a `$target`, which `$reach` makes writable.
macro_rules! read_through {
    ($target:ty, |$this:ident, $decoder:ident| $reach:expr) => {
        const BRANCHES: usize = <$target>::BRANCHES;

        #[inline]
        fn read_avro(&mut self, $decoder: &mut Decoder<'a>) -> Result<()> {
            let $this = self;
            <$target>::read_avro($reach, $decoder)
        }

        #[inline]
        fn adapt_avro(&mut self, $decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
            let $this = self;
            <$target>::adapt_avro($reach, $decoder, planned)
        }

        #[inline]
        fn read_branch(
            &mut self,
            branch: usize,
            $decoder: &mut Decoder<'a>,
            reading: impl Reading,
        ) -> Result<()> {
            let $this = self;
            <$target>::read_branch($reach, branch, $decoder, reading)
        }
    };
}

macro_rules! on_heap {
    ($pointer:ident, |$this:ident| $unshared:expr) => {
        written_through!($pointer<T>);

        impl<'a, T: Decode<'a, F>, F> Decode<'a, F> for $pointer<T> {
            const IS_KNOWN_FINITE: bool = false;

            #[inline]
            fn blank_value() -> Self {
                Self::new(T::blank_value())
            }

            #[inline]
            fn blank_pointers(around: Option<&Pointers<'_>>) -> Option<usize> {
                Pointers::follow::<T, F>(around)
            }

            read_through!(T, |$this, decoder| {
                decoder.charge(size_of::<T>())?;
                $unshared
            });
        }

        impl<T: Viewed<F>, F> Viewed<F> for $pointer<T> {
            type View<'a> = Box<T::View<'a>>;

            fn from_view(view: Self::View<'_>) -> Self {
                Self::new(T::from_view(*view))
            }
        }

        frozen!($pointer<str>, String, <'a>, crate::typed::form::Plain);
        frozen!($pointer<[T]>, Vec<T>, <'a, T, F>, F);
    };
}

/// A pointer to text or to a slice, which is decoded as the type that can grow.
macro_rules! frozen {
    ($pointer:ty, $growing:ty, <'a $(, $parameter:ident $(: $bound:path)?)*>, $form:ty) => {
        impl<'a, $($parameter $(: $bound)?),*> Decode<'a, $form> for $pointer where $growing: Decode<'a, $form> {
            #[inline]
            fn blank_value() -> Self {
                Self::default()
            }

            #[inline]
            fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
                Direct.read_new::<$growing, $form>(decoder).map(|value| *self = value.into())
            }

            #[inline]
            fn adapt_avro(&mut self, decoder: &mut Decoder<'a>, planned: Planned<'_>) -> Result<()> {
                planned.read_new::<$growing, $form>(decoder).map(|value| *self = value.into())
            }
        }

        impl<$($parameter $(: $bound)?),*> Viewed<$form> for $pointer where $growing: Viewed<$form> {
            type View<'a> = <$growing as Viewed<$form>>::View<'a>;

            #[inline]
            fn from_view(view: Self::View<'_>) -> Self {
                <$growing as Viewed<$form>>::from_view(view).into()
            }
        }
    };
}

/// Others may hold the old value, and keep it.
macro_rules! unshared {
    ($pointer:ident, $this:ident) => {{
        if $pointer::get_mut($this).is_none() {
            *$this = $pointer::new(T::blank_value());
        }
        $pointer::get_mut($this).ok_or_else(no_value)?
    }};
}

on_heap!(Box, |this| &mut **this);
on_heap!(Arc, |this| unshared!(Arc, this));
on_heap!(Rc, |this| unshared!(Rc, this));

frozen!(Cow<'_, str>, String, <'a>, crate::typed::form::Plain);
frozen!(Cow<'_, [T]>, Vec<T>, <'a, T: Clone, F>, F);

impl<'a, T: Clone + Decode<'a, F>, F> Decode<'a, F> for Cow<'_, T> {
    const IS_KNOWN_FINITE: bool = T::IS_KNOWN_FINITE;

    #[inline]
    fn blank_pointers(around: Option<&Pointers<'_>>) -> Option<usize> {
        T::blank_pointers(around)
    }

    #[inline]
    fn blank_value() -> Self {
        Cow::Owned(T::blank_value())
    }

    read_through!(T, |this, decoder| this.to_mut());
}

macro_rules! borrowed {
    ($target:ty) => {
        impl Encode<Borrowed> for $target {
            #[inline]
            fn write_avro(&self, encoder: &mut Encoder<'_>) -> Result<()> {
                <Self as Encode>::write_avro(self, encoder)
            }
        }

        impl Describe<Borrowed> for $target {
            const OUTLINE: Outline = <Self as Describe>::OUTLINE;

            fn describe(definitions: &mut Definitions) -> String {
                <Self as Describe>::describe(definitions)
            }
        }

        impl<'a: 'c, 'c> Decode<'a, Borrowed> for Cow<'c, $target> {
            #[inline]
            fn blank_value() -> Self {
                Cow::Borrowed(Default::default())
            }

            #[inline]
            fn read_avro(&mut self, decoder: &mut Decoder<'a>) -> Result<()> {
                Direct
                    .read_new::<&$target, crate::typed::form::Plain>(decoder)
                    .map(|value| *self = Cow::Borrowed(value))
            }
        }
    };
}

borrowed!(str);
borrowed!([u8]);

/// A field of an enum's variant, lent to the struct that reads the variant as a record.
pub struct Lent<'r, T>(pub &'r mut T);

impl<'a, T: Decode<'a, F>, F> Decode<'a, F> for Lent<'_, T> {
    const IS_KNOWN_FINITE: bool = false;

    fn blank_value() -> Self {
        unreachable!("it has no values")
    }

    read_through!(T, |this, decoder| this.0);
}
