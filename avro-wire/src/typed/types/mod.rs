//! The codec of each kind of type, and what emitted records, enums and unions call.

/// Gives a type that is complete in itself its schema, which is `$json` if `logicalType` cannot say it.
macro_rules! describe {
    ($type:ty, $primitive:literal $(, $logical:literal)? $(; $json:literal)?) => {
        impl crate::typed::describe::Describe for $type {
            const OUTLINE: avro_model::__private::Outline = avro_model::__private::Outline::primitive($primitive)$(.logical($logical))?;

            fn describe(_: &mut crate::typed::describe::Definitions) -> String {
                let (logical, json): (&[&str], &[&str]) = (&[$($logical)?], &[$($json)?]);
                match (logical, json) {
                    (_, [json]) => json.to_string(),
                    ([logical], _) => format!(r#"{{"type":"{}","logicalType":"{logical}"}}"#, $primitive),
                    _ => format!("{:?}", $primitive),
                }
            }
        }

        impl crate::AvroSchema for $type {
            fn schema() -> &'static crate::Schema {
                static SCHEMA: std::sync::OnceLock<crate::Schema> = std::sync::OnceLock::new();
                crate::typed::link::schema_of(&SCHEMA, <$type as crate::typed::describe::Describe>::describe)
            }
        }
    };
}

/// Makes a type that borrows nothing its own view.
macro_rules! own_view {
    ($type:ty $(, $form:ty $(, $($generics:tt)+)?)?) => {
        impl<$($($($generics)+)?)?> crate::typed::codec::Viewed<$($form)?> for $type {
            type View<'a> = Self;

            #[inline]
            fn from_view(view: Self) -> Self {
                view
            }
        }
    };
}

mod array;
mod decimal;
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
mod time;
pub(crate) mod union;
mod uuid;
