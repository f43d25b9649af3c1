//! The codec of each kind of type, and what emitted records, enums and unions call.

/// Gives a type that is complete in itself its schema.
macro_rules! describe {
    ($type:ty, $primitive:literal $(, $logical:literal)?) => {
        impl crate::describe::Describe for $type {
            const OUTLINE: avro_model::Outline = avro_model::Outline::primitive($primitive)$(.logical($logical))?;

            fn describe(_: &mut crate::describe::Definitions) -> String {
                let logical: &[&str] = &[$($logical)?];
                match logical {
                    [logical] => format!(r#"{{"type":"{}","logicalType":"{logical}"}}"#, $primitive),
                    _ => format!("{:?}", $primitive),
                }
            }
        }

        impl crate::AvroSchema for $type {
            fn schema() -> &'static crate::Schema {
                static SCHEMA: std::sync::OnceLock<crate::Schema> = std::sync::OnceLock::new();
                crate::link::schema_of(&SCHEMA, <$type as crate::describe::Describe>::describe)
            }
        }
    };
}

/// Makes a type that borrows nothing its own view.
macro_rules! own_view {
    ($type:ty $(, $form:ty $(, $($generics:tt)+)?)?) => {
        impl<$($($($generics)+)?)?> crate::codec::Viewed<$($form)?> for $type {
            type View<'a> = Self;

            #[inline]
            fn from_view(view: Self) -> Self {
                view
            }
        }
    };
}

pub(crate) use {describe, own_view};

pub(crate) mod array;
pub(crate) mod big_decimal;

pub(crate) mod decimal;
pub(crate) mod enumeration;
mod integer;
mod map;
mod number;
mod option;
pub(crate) mod pointer;
pub(crate) mod record;
mod set;
#[cfg(feature = "bytes")]
mod shared_bytes;
mod text;
pub(crate) mod union;
pub(crate) mod uuid;
