//! Which script a letter belongs to.

pub fn is_han(c: char) -> bool {
    matches!(c, '々' | '\u{3400}'..='\u{4dbf}' | '\u{4e00}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{323af}')
}

/// Letters of scripts that do not put spaces between words, or (Korean) between a word and its particles.
pub fn is_unspaced(c: char) -> bool {
    c >= '\u{e00}'
        && (is_han(c)
            || matches!(c,
                '\u{e01}'..='\u{e3a}' | '\u{e40}'..='\u{e4e}' | '\u{e81}'..='\u{ece}' // Thai, Lao
                | '\u{1000}'..='\u{103f}' | '\u{1780}'..='\u{17d3}' // Burmese, Khmer
                | '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' // kana
                | '\u{1100}'..='\u{11ff}' | '\u{ac00}'..='\u{d7a3}' // Hangul
            ))
}
