//! A registry that refuses or hangs is not flooded.

use std::task::{Context, Waker};

use crate::*;

#[test]
fn one_refusal_is_not_asked_for_again_with_every_message() {
    let (double, registry) = start(Product::Confluent);
    double.add("t-value", r#""long""#);
    let (reader, writer) = (
        Deserializer::<Opened>::new(registry.clone()),
        Serializer::<Opened>::for_values(registry, "t"),
    );
    for _ in 0..2000 {
        assert!(
            reader.deserialize(&framed(77, b"")).is_err() && writer.serialize(&opened()).is_err()
        );
    }
    assert!(double.take_requests().len() < 100);

    double.add("t-value", JAVAS_OPENED);
    while writer.serialize(&opened()).is_err() {
        std::thread::sleep(Duration::from_millis(20));
    }
}

#[test]
fn cancelled_calls_leave_a_bounded_number_of_requests_behind() {
    let (double, registry) = start(Product::Confluent);
    double.intercept(|_| {
        loop {
            std::thread::park()
        }
    });
    let reader = Deserializer::<Opened>::new(registry);
    for id in 1..500 {
        let payload = framed(id, b"");
        let mut call = Box::pin(reader.deserialize_async(&payload));
        assert!(call.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending());
    }
    std::thread::sleep(Duration::from_millis(500));
    assert!(double.take_requests().len() <= 32);
}
