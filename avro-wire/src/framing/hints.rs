//! What to tell a user whose bytes have another framing than the one that is read.

/// How the framings other than Confluent's start, and what they are called.
pub const OTHER_FRAMINGS: [(&[u8], &str); 5] = [
    (&[3, 0], "AWS Glue's format"),
    (&[3, 5], "AWS Glue's format"),
    (&[0xc3, 1], "Avro's single-object encoding"),
    (b"Obj\x01", "a container file"),
    (b"{\"", "plain JSON"),
];

/// What to say of the id 0, which registries do not give out.
pub const ZERO_ID_HINT: &str =
    "an id of 0 is often the start of an id of eight bytes, as Apicurio's serializers can write";
