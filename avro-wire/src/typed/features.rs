//! Generated code that needs a feature is wrapped in that feature's macro. Without the feature, one
//! error then stands for the hundreds that the code would give.

macro_rules! gate {
    ($dollar:tt $name:ident, $feature:literal) => {
        #[cfg(feature = $feature)]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
                                    ($dollar($dollar code:tt)*) => { $dollar($dollar code)* };
                                }

        #[cfg(not(feature = $feature))]
        #[doc(hidden)]
        #[macro_export]
        macro_rules! $name {
            ($dollar($dollar code:tt)*) => {
                ::core::compile_error!(::core::concat!(
                    "the options in build.rs need the feature `",
                    $feature,
                    "` of avro-wire: add it in Cargo.toml"
                ));
            };
        }
    };
}

gate!($ __needs_bon, "bon");
gate!($ __needs_bytes, "bytes");
gate!($ __needs_chrono, "chrono");
gate!($ __needs_schemars, "schemars");

/// The derive's impl of apache-avro's trait, after its `header`.
#[cfg(feature = "apache-avro")]
#[doc(hidden)]
#[macro_export]
macro_rules! __apache_schema {
    ($($header:tt)*) => {
        $($header)* {
            #[inline]
            fn get_schema_in_ctxt(
                defined: &mut ::std::collections::HashSet<$crate::apache_avro::schema::Name>,
                _: $crate::apache_avro::schema::NamespaceRef<'_>,
            ) -> $crate::apache_avro::Schema {
                $crate::apache::component(<Self as $crate::AvroSchema>::schema(), defined)
            }
        }
    };
}

#[cfg(not(feature = "apache-avro"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __apache_schema {
    ($($header:tt)*) => {};
}
