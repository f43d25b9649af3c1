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
