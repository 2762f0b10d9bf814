//! The one place where saved bytes become text.

use std::fs::File;
use std::io::{BufRead, BufReader, Read, Seek};

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use encoding_rs_io::DecodeReaderBytesBuilder;

use crate::unreadable;

/// How much of a file the tests for UTF-16, binary content and legacy encodings look at.
const SAMPLE_BYTES: usize = 64 << 10;

/// A file's text, with no byte order mark and with LF line ends.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decoded {
    pub text: String,
    /// The name of the encoding, when the bytes did not settle it and it had to be guessed.
    pub guessed: Option<&'static str>,
}

/// Bytes that are not text.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    #[error("it holds binary data, not text; save it as UTF-8 text")]
    Binary,
    #[error("line {line} is not valid {encoding}; mend it, or save the file as UTF-8")]
    Damaged { encoding: &'static str, line: usize },
}

/// Reads UTF-8, UTF-16 with or without a byte order mark, or a legacy encoding such as
/// Windows-1252 or Shift_JIS.
pub fn decode(bytes: &[u8]) -> Result<Decoded, DecodeError> {
    let (encoding, guessed) = match evident_encoding(bytes)? {
        Some(encoding) => (encoding, None),
        None if std::str::from_utf8(bytes).is_ok() => (UTF_8, None),
        None => {
            let encoding = guess(bytes);
            (encoding, Some(encoding.name()))
        }
    };
    let (text, damaged) = encoding.decode_with_bom_removal(bytes);
    let text = if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into() };
    if text.contains('\0') {
        return Err(DecodeError::Binary);
    }
    if damaged {
        let line = text.split('\n').position(|line| line.contains(char::REPLACEMENT_CHARACTER));
        return Err(DecodeError::Damaged { encoding: encoding.name(), line: line.unwrap_or(0) + 1 });
    }
    Ok(Decoded { text, guessed })
}

/// Like [`decode`], for a file too large to hold. Line ends are left as they are, and so are bytes
/// that are out of place in UTF-8, so that they spoil only their own row.
pub(crate) fn stream(mut file: File) -> Result<(impl BufRead, Option<&'static str>), String> {
    let mut head = Vec::new();
    (&file).take(SAMPLE_BYTES as u64).read_to_end(&mut head).map_err(unreadable)?;
    let evident = evident_encoding(&head).map_err(|error| error.to_string())?;
    let guessed = match evident {
        Some(_) => None,
        None => legacy_encoding(&mut file).map_err(unreadable)?,
    };
    file.rewind().map_err(unreadable)?;
    Ok((decoding(file, evident.or(guessed)), guessed.map(Encoding::name)))
}

/// The start of the first line. Unlike [`stream`], it does not search the file for signs of a legacy encoding.
pub(crate) fn first_line(file: File) -> Option<Vec<u8>> {
    let (mut head, mut line) = (Vec::new(), Vec::new());
    file.take(SAMPLE_BYTES as u64).read_to_end(&mut head).ok()?;
    decoding(head.as_slice(), evident_encoding(&head).ok()?).read_until(b'\n', &mut line).ok()?;
    Some(line)
}

fn decoding(bytes: impl Read, encoding: Option<&'static Encoding>) -> impl BufRead {
    let reader = DecodeReaderBytesBuilder::new()
        .encoding(encoding.filter(|&encoding| encoding != UTF_8))
        .utf8_passthru(true)
        .strip_bom(true)
        .build(bytes);
    BufReader::with_capacity(SAMPLE_BYTES, reader)
}

pub(crate) fn guess_warning(encoding: &str) -> String {
    format!("it is not UTF-8 and was read as {encoding}; if its text looks wrong, save it as UTF-8")
}

/// Guesses from the first lines that are not plain ASCII, unless they are UTF-8.
fn legacy_encoding(file: &mut File) -> std::io::Result<Option<&'static Encoding>> {
    file.rewind()?;
    let mut reader = BufReader::with_capacity(SAMPLE_BYTES, file);
    let (mut sample, mut line) = (Vec::new(), Vec::new());
    while sample.len() < SAMPLE_BYTES
        && (&mut reader).take(SAMPLE_BYTES as u64).read_until(b'\n', &mut line)? > 0
    {
        if !line.is_ascii() {
            sample.append(&mut line);
        }
        line.clear();
    }
    let is_legacy = std::str::from_utf8(&sample).is_err_and(|error| error.error_len().is_some());
    Ok(is_legacy.then(|| guess(&sample)).filter(|&encoding| encoding != UTF_8))
}

/// The encoding that a byte order mark, or the zero bytes of UTF-16, give away.
fn evident_encoding(bytes: &[u8]) -> Result<Option<&'static Encoding>, DecodeError> {
    if let Some((encoding, _)) = Encoding::for_bom(bytes) {
        return Ok(Some(encoding));
    }
    let sample = bytes.get(..SAMPLE_BYTES).unwrap_or(bytes);
    let is_control = |byte: u8| byte < 0x20 && !b"\t\n\r\x0b\x0c\x1a\x1b".contains(&byte);
    if !sample.contains(&0) {
        let controls = sample.iter().filter(|&&byte| is_control(byte)).count();
        return if controls > 2 + sample.len() / 20 { Err(DecodeError::Binary) } else { Ok(None) };
    }
    // Even Japanese has ASCII spaces, digits and line ends, whose zero bytes all fall on one side.
    let ascii_units = |text: usize| {
        let is_ascii = |unit: &&[u8]| unit[1 - text] == 0 && unit[text].is_ascii() && !is_control(unit[text]);
        sample.chunks_exact(2).filter(is_ascii).count()
    };
    let (little, big) = (ascii_units(0), ascii_units(1));
    let zeros = sample.iter().filter(|&&byte| byte == 0).count();
    let is_utf16 = little.max(big) * 2 > zeros && little.max(big) * 100 > sample.len();
    if is_utf16 { Ok(Some(if little > big { UTF_16LE } else { UTF_16BE })) } else { Err(DecodeError::Binary) }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    // UTF-8 with a stray byte is damaged UTF-8: any other reading would garble all of its accents.
    let (mut sound, mut stray) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        sound += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        stray += chunk.invalid().len();
    }
    if sound > stray * 2 {
        return UTF_8;
    }
    let start = Encoding::ascii_valid_up_to(bytes).saturating_sub(64);
    let end = bytes.len().min(start + SAMPLE_BYTES);
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(&bytes[start..end], end == bytes.len());
    detector.guess(None, Utf8Detection::Deny)
}
