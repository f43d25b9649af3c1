//! Types that travel as another type.

use avro_model::__private::as_plain_text;

use super::codec::{Decode, require_values};
use crate::primitives::{Error, Result};

/// Why an [`Adapter`] refuses a value. `?` and `.into()` make one from any error or text.
pub type AdapterError = Box<dyn std::error::Error + Send + Sync>;

/// Gives a type the schema and the bytes of another, for `#[avro(with = ..)]`.
///
/// On a field it applies to the value inside any `Option`, `Vec` or map with `String` keys; to adapt
/// one of those whole, give it a type alias. On a type it replaces the derived codec, which suits a
/// type that validates its content.
///
/// ```
/// use std::net::IpAddr;
///
/// use avro_wire::prelude::*;
/// use avro_wire::{Adapter, AdapterError};
///
/// struct IpAsText;
///
/// impl Adapter for IpAsText {
///     type Value = IpAddr;
///     type Wire = String;
///
///     fn to_wire(address: &IpAddr) -> Result<String, AdapterError> {
///         Ok(address.to_string())
///     }
///     fn from_wire(text: String) -> Result<IpAddr, AdapterError> {
///         Ok(text.parse()?)
///     }
///     fn placeholder() -> IpAddr {
///         [0; 4].into()
///     }
/// }
///
/// #[derive(AvroSchema, Debug)]
/// struct Visit {
///     #[avro(with = IpAsText)]
///     from: Option<IpAddr>,
/// }
///
/// assert_eq!(Visit::from_avro(b"\x02\x06::1")?.from, "::1".parse().ok());
/// assert_eq!(Visit::from_avro(b"\x02\x02?").unwrap_err().path(), "Visit.from");
/// # Ok::<(), avro_wire::Error>(())
/// ```
pub trait Adapter {
    /// The type in the program.
    type Value;
    /// The type in the schema. A field's `precision`, `scale` and `unit` apply to this one.
    type Wire;

    /// Converts a value that is being encoded.
    fn to_wire(value: &Self::Value) -> Result<Self::Wire, AdapterError>;

    /// Converts a value that was decoded.
    fn from_wire(wire: Self::Wire) -> Result<Self::Value, AdapterError>;

    /// Any cheap value. It holds a field's place until that is decoded, and stands in `Default` and
    /// in builders for a schema's default that `from_wire` refuses.
    fn placeholder() -> Self::Value;
}

#[cold]
#[inline(never)]
fn refused(cause: AdapterError) -> Error {
    match cause.downcast::<Error>() {
        Ok(error) => *error,
        Err(cause) => Error::out_of_range(format_args!("{}", as_plain_text(&cause.to_string()))),
    }
}

/// [`Adapter::to_wire`], with our error.
#[inline]
pub fn to_wire<A: Adapter>(value: &A::Value) -> Result<A::Wire> {
    A::to_wire(value).map_err(refused)
}

/// Replaces `value` with what `read` makes of a blank wire value.
#[inline]
pub fn read_wire<'a, A: Adapter<Wire: Decode<'a, F>>, F>(
    value: &mut A::Value,
    read: impl FnOnce(&mut A::Wire) -> Result<()>,
) -> Result<()> {
    require_values::<A::Wire, F>()?;
    let mut wire = A::Wire::blank_value();
    read(&mut wire)?;
    *value = A::from_wire(wire).map_err(refused)?;
    Ok(())
}

/// Gives `$value` in `$form` the codec of `$adapter`'s wire type in `$wire_form`. A blanket impl
/// would overlap those that pass a form through containers.
#[doc(hidden)]
#[macro_export]
macro_rules! __adapt {
    ($value:ty, $form:ty, $adapter:ty, $wire_form:ty $(, $least:expr, $most:expr)?) => {
        const _: () = {
            use $crate::__private as __avro;
            type __Wire = <$adapter as $crate::Adapter>::Wire;

            impl __avro::Encode<$form> for $value {
                const WRITTEN_BRANCHES: usize =
                    <__Wire as __avro::Encode<$wire_form>>::WRITTEN_BRANCHES;
                #[inline]
                fn write_avro(&self, encoder: &mut __avro::Encoder<'_>) -> __avro::Result<()> {
                    let wire = __avro::to_wire::<$adapter>(self)?;
                    __avro::Encode::<$wire_form>::write_avro(&wire, encoder)
                }
                #[inline]
                fn write_branch(
                    &self,
                    first: usize,
                    encoder: &mut __avro::Encoder<'_>,
                ) -> __avro::Result<()> {
                    let wire = __avro::to_wire::<$adapter>(self)?;
                    __avro::Encode::<$wire_form>::write_branch(&wire, first, encoder)
                }
            }

            impl<'a> __avro::Decode<'a, $form> for $value {
                const BRANCHES: usize = <__Wire as __avro::Decode<'a, $wire_form>>::BRANCHES;
                #[inline]
                fn blank_value() -> Self {
                    <$adapter as $crate::Adapter>::placeholder()
                }
                #[inline]
                fn read_avro(&mut self, decoder: &mut __avro::Decoder<'a>) -> __avro::Result<()> {
                    __avro::read_wire::<$adapter, $wire_form>(self, |wire| {
                        __avro::Decode::<$wire_form>::read_avro(wire, decoder)
                    })
                }
                #[inline]
                fn adapt_avro(
                    &mut self,
                    decoder: &mut __avro::Decoder<'a>,
                    planned: __avro::Planned<'_>,
                ) -> __avro::Result<()> {
                    __avro::read_wire::<$adapter, $wire_form>(self, |wire| {
                        __avro::Decode::<$wire_form>::adapt_avro(wire, decoder, planned)
                    })
                }
                #[inline]
                fn read_branch(
                    &mut self,
                    branch: usize,
                    decoder: &mut __avro::Decoder<'a>,
                    reading: impl __avro::Reading,
                ) -> __avro::Result<()> {
                    __avro::read_wire::<$adapter, $wire_form>(self, |wire| {
                        __avro::Decode::<$wire_form>::read_branch(wire, branch, decoder, reading)
                    })
                }
            }

            impl __avro::Viewed<$form> for $value {
                type View<'a> = Self;
                #[inline]
                fn from_view(view: Self) -> Self {
                    view
                }
            }

            impl __avro::Describe<$form> for $value {
                const OUTLINE: __avro::Outline = <__Wire as __avro::Describe<$wire_form>>::OUTLINE $(.within($least, $most))?;
                #[inline]
                fn describe(definitions: &mut __avro::Definitions) -> ::std::string::String {
                    <__Wire as __avro::Describe<$wire_form>>::describe(definitions)
                }
            }
        };
    };
}
