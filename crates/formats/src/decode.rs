//! The one place where saved bytes become text. `chardetng` tells the encoding, and `encoding_rs` reads it.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};
use encoding_rs_io::DecodeReaderBytesBuilder;

/// The detector is slow, and sure of itself after this much that is not plain ASCII.
const SAMPLE_BYTES: usize = 16 << 10;

/// A file's text, with no byte order mark and with LF line ends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decoded {
    pub text: String,
    /// The name of the encoding, if it is not a form of Unicode and so had to be guessed.
    pub guessed: Option<&'static str>,
}

/// Bytes that are not text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it holds binary data, or UTF-16 with no byte order mark; save it as UTF-8 text")]
    Binary,
    #[error("line {line} is not valid {encoding}; mend it, or save the file as UTF-8")]
    Damaged { encoding: &'static str, line: usize },
}

pub fn decode(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let (text, encoding, is_damaged) = detect(bytes).unwrap_or(UTF_8).decode(bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() };
    if text.contains('\0') {
        return Err(DecodeError::Binary);
    }
    if is_damaged {
        let line = text.split('\n').position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        return Err(DecodeError::Damaged { encoding: encoding.name(), line: line.unwrap_or(0) + 1 });
    }
    Ok(Decoded { text, guessed: legacy_name(encoding) })
}

/// [`decode`] for a file too large to hold. Line ends are left as they are, and so are bytes that are out of place
/// in UTF-8, so that they spoil only their own row.
pub(crate) fn stream(mut file: File) -> io::Result<(impl BufRead, Option<&'static str>)> {
    let encoding = detect(BufReader::new(&file))?;
    file.rewind()?;
    Ok((unmarked(file, Some(encoding).filter(|encoding| *encoding != UTF_8)), legacy_name(encoding)))
}

/// For a format that is always Unicode: its bytes as UTF-8, without a byte order mark.
pub fn unicode_stream(bytes: impl Read) -> impl BufRead {
    unmarked(bytes, None)
}

/// For UTF-8 that is read in place.
pub fn without_mark(bytes: &[u8]) -> &[u8] {
    Encoding::for_bom(bytes)
        .filter(|(marked, _)| *marked == UTF_8)
        .map_or(bytes, |(_, length)| &bytes[length..])
}

pub(crate) fn guess_warning(encoding: &str) -> String {
    format!("it is not UTF-8 and was read as {encoding}; if its text looks wrong, save it as UTF-8")
}

fn detect(mut bytes: impl BufRead) -> io::Result<&'static Encoding> {
    if let Some((marked, _)) = Encoding::for_bom(bytes.fill_buf()?) {
        return Ok(marked);
    }
    let (mut detector, mut sampled) = (EncodingDetector::new(Iso2022JpDetection::Deny), 0);
    while sampled < SAMPLE_BYTES {
        let ready = bytes.fill_buf()?;
        let length = ready.len().min(SAMPLE_BYTES / 4);
        sampled += usize::from(detector.feed(&ready[..length], length == 0)) * length;
        bytes.consume(length);
        if length == 0 {
            break;
        }
    }
    Ok(detector.guess(None, Utf8Detection::Allow))
}

fn unmarked(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl BufRead {
    let reader =
        DecodeReaderBytesBuilder::new().encoding(encoding).utf8_passthru(true).strip_bom(true).build(bytes);
    BufReader::with_capacity(64 << 10, reader)
}

fn legacy_name(encoding: &'static Encoding) -> Option<&'static str> {
    (encoding.output_encoding() != UTF_8).then(|| encoding.name())
}
