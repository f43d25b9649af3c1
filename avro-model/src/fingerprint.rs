//! CRC-64-AVRO, the specification's 64-bit Rabin fingerprint.

/// The fingerprint of no bytes, and the polynomial.
const EMPTY: u64 = 0xc15d_213a_a4d7_a795;

static TABLE: [u64; 256] = {
    let mut table = [0; 256];
    let mut byte = 0;
    while byte < 256 {
        let mut entry = byte as u64;
        let mut bit = 0;
        while bit < 8 {
            entry = (entry >> 1) ^ if entry & 1 == 1 { EMPTY } else { 0 };
            bit += 1;
        }
        table[byte] = entry;
        byte += 1;
    }
    table
};

/// The fingerprint of any bytes.
pub const fn crc64_avro(mut bytes: &[u8]) -> u64 {
    let mut crc = EMPTY;
    while let [byte, rest @ ..] = bytes {
        crc = (crc >> 8) ^ TABLE[(crc as u8 ^ *byte) as usize];
        bytes = rest;
    }
    crc
}
