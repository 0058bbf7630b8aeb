//! Text files as editors save them.

use std::borrow::Cow;

/// Reads UTF-8, or UTF-16 that has a byte-order mark. The error is the reason in words.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, &'static str> {
    match encoding_rs::UTF_8.decode(bytes) {
        // Half the bytes of UTF-16 are zeros, which UTF-8 allows.
        (text, ..) if text.chars().take(2).any(|c| c == '\0') => {
            Err("it may be UTF-16 without a byte-order mark; save it as UTF-8")
        }
        (_, _, true) => Err("it is not text in UTF-8 or UTF-16"),
        (text, ..) => Ok(text),
    }
}

/// The number of the line that holds the byte at `offset`, from 1.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_reads_the_same() {
        let little: Vec<u8> = "\u{FEFF}{é}".encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big: Vec<u8> = "\u{FEFF}{é}".encode_utf16().flat_map(u16::to_be_bytes).collect();
        for bytes in ["{é}".as_bytes(), "\u{FEFF}{é}".as_bytes(), &little, &big] {
            assert_eq!(decode(bytes).unwrap(), "{é}");
        }
        assert!(decode(b"{\xE9}").is_err() && decode(b"\xFF\xFEa").is_err());
        for bytes in [b"a\0=\0", b"\0a\0="] {
            assert!(decode(bytes).unwrap_err().contains("UTF-16 without a byte-order mark"));
        }
    }
}
