//! Text files as editors save them.

/// Reads UTF-8 or UTF-16, with or without a byte-order mark.
pub fn decode(bytes: Vec<u8>) -> Option<String> {
    let utf16 = |unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else { return None };
        char::decode_utf16(pairs.iter().copied().map(unit)).collect::<Result<String, _>>().ok()
    };
    // Without a mark, UTF-16 shows in the zero half of a first character that is ASCII.
    let mut text = match bytes[..] {
        [0xFF, 0xFE, ..] | [1..=0x7F, 0, ..] => utf16(u16::from_le_bytes)?,
        [0xFE, 0xFF, ..] | [0, 1..=0x7F, ..] => utf16(u16::from_be_bytes)?,
        _ => String::from_utf8(bytes).ok()?,
    };
    text.drain(..text.len() - text.trim_start_matches('\u{FEFF}').len());
    Some(text)
}

/// The number of the line that holds the byte at `offset`, from 1.
#[cfg(feature = "serde")]
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    1 + text.bytes().take(offset).filter(|byte| *byte == b'\n').count()
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn every_encoding_reads_the_same() {
        for text in ["{é}", "\u{FEFF}{é}"] {
            let little: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let big: Vec<u8> = text.encode_utf16().flat_map(u16::to_be_bytes).collect();
            for bytes in [text.into(), little, big] {
                assert_eq!(decode(bytes).unwrap(), "{é}");
            }
        }
        assert_eq!(decode(b"{\xE9}".into()), None);
        assert_eq!(decode(b"\xFF\xFEa".into()), None);
    }
}
