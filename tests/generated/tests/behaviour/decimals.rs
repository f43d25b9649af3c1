//! Money is exact or refused.

use avro_wire::prelude::*;
use avro_wire::{BigDecimal, Decimal, ErrorKind};
use generated::logical::{Cents, Large, Padded, Price, Vast};

use crate::{hex, order};

fn price(amount: &str) -> Price {
    Price { amount: amount.parse().unwrap() }
}

fn large(amount: &str) -> Large {
    Large { amount: amount.parse().unwrap() }
}

#[test]
fn decimals_take_the_fewest_bytes_as_in_java() {
    let cases = [
        ("0", "02 00"),
        ("1.27", "02 7f"),
        ("1.28", "04 00 80"),
        ("-1.28", "02 80"),
        ("-1.29", "04 ff 7f"),
        ("999999.99", "08 05 f5 e0 ff"),
    ];
    for (amount, bytes) in cases {
        assert_eq!(price(amount).to_avro().unwrap(), hex(bytes), "{amount}");
        assert_eq!(Price::from_avro(&hex(bytes)).unwrap(), price(amount));
    }
}

#[test]
fn fixed_decimals_are_sign_extended() {
    assert_eq!(Cents("-1.00".parse().unwrap()).to_avro().unwrap(), hex("ff ff ff 9c"));
    assert_eq!(Padded(Decimal::from(-2)).to_avro().unwrap(), [vec![0xff; 19], vec![0xfe]].concat());
    assert_eq!(Vast("0.001".parse().unwrap()).to_avro().unwrap(), [vec![0; 31], vec![1]].concat());
}

#[test]
fn another_scale_is_written_exactly() {
    for amount in ["12.3", "12.30", "12.300000"] {
        assert_eq!(price(amount).to_avro().unwrap(), hex("04 04 ce"));
        assert_eq!(large(amount).to_avro().unwrap(), hex("06 01 e0 78"));
    }
    assert_eq!(large("0e999999999999").to_avro().unwrap(), hex("02 00"));
}

#[test]
fn rounding_and_excess_digits_are_errors_that_name_the_field() {
    for (amount, cause) in [
        ("12.345", "rounding"),
        ("123456789.00", "precision"),
        ("1000000", "precision"),
        ("-1000000.00", "precision"),
    ] {
        let mut order = order();
        order.lines[2].price = amount.parse().unwrap();
        let mut buffer = b"kept".to_vec();
        let error = order.encode(&mut buffer).unwrap_err();
        assert_eq!(
            (error.kind(), error.path().as_str()),
            (ErrorKind::OutOfRange, "Order.lines[2].price")
        );
        assert!(
            !error.to_string().contains(amount) && error.to_string().contains(cause),
            "{error}"
        );
        assert_eq!(buffer, b"kept");
    }
}

#[test]
fn big_decimals_are_refused_without_building_their_exponent() {
    assert!(large(&format!("{}.9999", "9".repeat(34))).to_avro().is_ok());
    for amount in ["1e34", "-1e34", "0.00001", "1e999999999999", "1e-999999999999", "5e4000000000"]
    {
        assert_eq!(large(amount).to_avro().unwrap_err().kind(), ErrorKind::OutOfRange, "{amount}");
    }
    assert!(Vast("1e67".parse().unwrap()).to_avro().is_err());
    assert!("1e-3000000000".parse::<BigDecimal>().unwrap().to_avro().is_err());
}

#[test]
fn padded_bytes_are_read_and_impossible_ones_refused() {
    let padded = [vec![40], vec![0xff; 19], vec![0x9c]].concat();
    assert_eq!(Price::from_avro(&padded).unwrap(), price("-1.00"));
    assert_eq!(Price::from_avro(&[0]).unwrap_err().kind(), ErrorKind::Malformed);
    for length in [13, 16, 17, 30] {
        let too_large = [vec![length * 2], vec![0x7f; length.into()]].concat();
        assert_eq!(Price::from_avro(&too_large).unwrap_err().kind(), ErrorKind::OutOfRange);
    }
}

#[test]
fn json_decimals_are_parsed_exactly_or_refused() {
    let parse = |json: &str| serde_json::from_str::<Price>(&format!(r#"{{"amount":{json}}}"#));
    for (json, amount) in [
        (r#""12.34""#, "12.34"),
        ("12", "12"),
        (r#""1.234E+1""#, "12.34"),
        (r#""0E-8""#, "0"),
        (r#""1e3""#, "1000"),
    ] {
        assert_eq!(parse(json).unwrap(), price(amount), "{json}");
    }
    assert_eq!(parse(&format!(r#""1.5{}""#, "0".repeat(40))).unwrap(), price("1.5"));
    let too_fine = format!(r#""0.{}1""#, "0".repeat(28));
    for json in [
        "12.34",
        &too_fine,
        r#""79228162514264337593543950335.4""#,
        r#""1_0""#,
        r#""1.-5""#,
        r#""""#,
        r#""1e99""#,
    ] {
        assert!(parse(json).is_err(), "{json}");
    }
}

#[test]
fn a_big_decimals_scale_counts_against_the_memory_limit() {
    let one_e_two_billion = crate::hex("0e 02 01 ff ff ff ff 0f");
    assert_eq!(BigDecimal::from_avro(&one_e_two_billion).unwrap_err().kind(), ErrorKind::Limit);
}
