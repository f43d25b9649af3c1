//! Enums.

use avro_model::__private::Step;

use crate::primitives::{Decoder, Error, Excerpt, Result, missing_symbol};
use crate::typed::planned::Planned;

/// A type with a unit variant per symbol.
pub trait Enumeration: Sized {
    /// The unqualified Avro name.
    const NAME: &'static str;
    /// The symbols, in wire order.
    const SYMBOLS: &'static [&'static str];

    /// The variant for the symbol at a valid `position`.
    fn variant(position: usize) -> Self;

    /// The position of this variant's symbol.
    fn position(&self) -> usize;
}

/// An enum's `read_avro`.
#[inline]
pub fn read_symbol<E: Enumeration>(value: &mut E, decoder: &mut Decoder<'_>) -> Result<()> {
    *value = E::variant(decoder.index(E::SYMBOLS.len(), "symbol")?);
    Ok(())
}

/// An enum's `adapt_avro`.
#[inline]
pub fn adapt_symbol<E: Enumeration>(
    value: &mut E,
    decoder: &mut Decoder<'_>,
    planned: Planned<'_>,
) -> Result<()> {
    let Step::Symbols(_, symbols) = planned.step() else { return Err(planned.misfit()) };
    match &symbols[decoder.index(symbols.len(), "symbol")?] {
        Ok(position) => *value = E::variant(*position),
        Err(symbol) => return Err(missing_symbol(E::NAME, symbol)),
    }
    Ok(())
}

/// An enum's `FromStr`.
pub fn parse_symbol<E: Enumeration>(text: &str) -> Result<E> {
    match E::SYMBOLS.iter().position(|symbol| *symbol == text) {
        Some(position) => Ok(E::variant(position)),
        None => Err(unknown(E::NAME, text, E::SYMBOLS)),
    }
}

#[cold]
fn unknown(name: &str, text: &str, symbols: &[&str]) -> Error {
    let near = avro_model::__private::closest(text, symbols.iter().copied());
    let hint = near.map(|near| format!("; did you mean {near:?}?")).unwrap_or_default();
    Error::malformed(format_args!("the text is not a symbol of {name}{hint}")).found(Excerpt(text))
}
