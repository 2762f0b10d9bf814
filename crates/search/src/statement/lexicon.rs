//! What the grammar knows about English words. In each table, a group's first word names the group.

use crate::terms::{WordTable, irregular_base};

pub(super) static FUNCTION_WORDS: WordTable = WordTable::new(
    "the our my their its his her your this these those each every all both any;
     a an;
     we i you us me it there he she they him them everyone;
     is are am was were be been being = ist sind est sont es 是 为 為 は;
     do does did will would shall should must can may ought;
     not no never nobody none neither nor non;
     in on at to for of with by from into onto as per via through under over within across about around between
       against after during than instead without inside toward towards;
     and or , & plus;
     because since so but although though however whereas hence therefore;
     if unless until while that whenever except;
     what which who whom whose when where why how whether;
     now currently actually really always still just only exactly officially definitely already again usually
       normally typically generally henceforth anymore nowadays please very quite strictly simply indeed anyway
       then recently finally originally here strongly fully roughly approximately ever yet even 's;
     maybe perhaps might could possibly probably formerly sometimes often occasionally some;
     also too additionally another",
);

/// Runs of words that do the work of one word. A longer run comes before its own beginning.
pub(super) const PHRASES: [(&str, &str); 9] = [
    ("not", "no longer"),
    ("maximum", "no more than|not more than|at most|up to|less than|fewer than|not exceed|no later than"),
    ("minimum", "at least|more than|no less than|no fewer than"),
    ("instead", "instead of|rather than|in place of|up from|down from|in favor of|in favour of|, not"),
    (
        "use",
        "go with|going with|went with|goes with|go for|decided on|settled on|opted for|opt for|stick with",
    ),
    (
        "will",
        "have to|has to|need to|needs to|going to|decided to|agreed to|chose to|let us|want to|wants to|ought to",
    ),
    (
        "because",
        "due to|as of|in order to|to avoid|to reduce|to prevent|to save|to improve|to match|to ensure|to comply|\
         , which|, as|, effective|, starting",
    ),
    (
        "now",
        "from now on|going forward|after all|these days|at the moment|right now|for now|by default|any more|\
         decided that|agreed that|in total|in fact|of course|i think|once more|as well",
    ),
    ("is", "takes place|take place|has been|have been|will be"),
];

/// Runs of words that mean what one content word does.
pub(super) const COMPOUNDS: [(&str, &str); 15] = [
    ("timeout", "time out|times out|timing out"),
    ("owns", "is responsible for|are responsible for|is in charge of|looks after|is accountable for"),
    ("owner", "in charge"),
    ("enable", "turn on|turned on|switch on|switched on"),
    ("disable", "turn off|turned off|switch off|switched off"),
    ("rejected", "ruled out|turned down|decided against|voted down|gave up on"),
    ("age", "years old|year old"),
    ("hates", "can not stand"),
    ("changed", "went up|went down|gone up|gone down"),
    ("standup", "stand up"),
    ("oncall", "on call"),
    ("backup", "backed up|back up"),
    ("launch", "go live|goes live|comes out|come out"),
    ("login", "log in|sign in"),
    ("email", "e mail"),
];

/// Verbs by how they tie a subject to a value; see `clause::Relation`.
pub(super) static VERBS: WordTable = WordTable::new(
    "equal remain stay become default schedule configure slate call name title happen occur;
     use choose pick adopt select prefer standardize standardise rely target follow pin favor favour;
     set switch change move migrate raise lower increase decrease reduce bump cut extend shorten push postpone
       reschedule update upgrade downgrade rename relocate delay drop grow rise shift convert port revise;
     store keep save persist;
     host run deploy;
     live locate base reside headquarter sit situate hold park;
     write build implement develop make;
     work employ;
     send go route forward point report belong marry license print bind typeset encode encrypt hash sign format
       cached indent authenticate return drive study measure narrate tell track log manufacture pay bill assign
       distribute deliver paint serialize compress sort render commute;
     own lead manage maintain head chair edit publish design translate illustrate supervise fund direct coordinate
       oversee represent;
     handle process power back serve provide;
     have take get last stand total come give receive;
     support include contain offer accept visit speak know attend read watch buy eat drink play cover depend
       integrate sell mention add fix try test review cite learn teach travel see spend talk find order walk like
       love hate dislike enjoy allow require need want collect export import expose create delete remove;
     cost charge start begin end finish open close expire ship launch release meet seat weigh retain rotate retry
       listen earn wait renew arrive leave depart limit cap price enable disable avoid reject approve ban forbid
       permit exclude fail pass fit join timeout trigger fire wake recommend propose suggest",
);

/// Past events that happen once, so that two dates for them disagree.
pub(super) static ONCE_ONLY: WordTable = WordTable::new(
    "born found founded establish publish launch release start begin end join die sign marry graduate hire build",
);

/// Roles that several can hold at once.
pub(super) static SHARED_ROLES: WordTable = WordTable::new(
    "brother sister son daughter child cousin aunt uncle friend colleague teammate neighbor neighbour customer client member student",
);

/// Words that affirm or (`-`) deny the same thing.
pub(super) static POLAR: WordTable = WordTable::new(
    "like love enjoy adore; -like hate dislike detest loathe despise;
     enable on true yes active activate; -enable disable off false inactive deactivate;
     allow permit; -allow forbid ban prohibit disallow;
     require need mandatory compulsory necessary; -require optional unnecessary;
     include; -include exclude omit;
     approve accept; -approve reject decline refuse deny;
     support; -support unsupported;
     available; -available unavailable;
     open; -open closed shut;
     pass succeed; -pass fail;
     -use avoid abandon ditch",
);

/// Words that one writer adds and another leaves out. Two statements are about different things only when,
/// within one group, each has a word that the other lacks.
pub(super) static DETAILS: WordTable = WordTable::new(
    "service plan team project app system server company product package edition job meeting feature flag
       repository cluster tool account session instance program environment;
     price amount number count size length duration date time day value total period window rate frequency
       interval age retention capacity version deadline location address name level database language
       framework provider vendor format region color font license method mode engine library platform style;
     request people user item employee character word copy;
     allow require include contain support;
     default standard official main preferred current;
     utc gmt cet cest est edt pst pdt bst jst ist eastern pacific",
);

/// Nouns that have one value at a time.
pub(super) static ATTRIBUTES: WordTable = WordTable::new(
    "name title level mode format strategy style color status branch method policy type theme font license
     language owner lead manager editor author provider vendor region version algorithm model design tense voice
     encoding currency timezone framework engine shell venue location address scheme convention protocol
     codename contact supplier publisher spelling binding finish metric optimizer backend genre employer
     favorite favourite default preferred role diet tone perspective view outcome endpoint unit",
);

/// What a person is in one of at a time: "Dana's team is payments".
pub(super) static MEMBERSHIPS: WordTable =
    WordTable::new("team project department squad group division office desk shift job employer");

/// What is said of such a thing without naming it: "Dana's team is small".
pub(super) static ADJECTIVES: WordTable = WordTable::new(
    "small large big tiny huge new old good bad great fine busy quiet late early slow fast ready done hard easy strong
     weak happy full short long young urgent important remote local away behind ahead cold warm noisy messy tidy",
);

/// Nouns whose following number is their value, where after any other noun it would say which one is meant.
pub(super) static MEASURES: WordTable = WordTable::new(
    "port version size limit count timeout price cost value total maximum minimum age budget rate",
);

/// Nouns whose following number always says which one is meant.
pub(super) static NUMBERED: WordTable = WordTable::new(
    "number no # room note step chapter item phase stage sprint issue ticket page line figure table section floor
     gate level tier week day round trial experiment run build release test task volume book part order write",
);

/// Words that introduce a statement or say where it was recalled from.
pub(super) static LEAD_INS: WordTable = WordTable::new(
    "note summary summarize summarise recap reminder remember recall memory memcourt say state mention earlier
     previously before above according record card decision decide agree establish discuss confirm fyi update
     correction context fact known know prior previous short brief tl dr tldr conclusion ok okay well important
     current final new reference source session conversation retrieve store save user tell",
);

/// Looks a word up as it stands, then without its inflection.
pub(super) fn look_up(table: &WordTable, word: &str) -> Option<&'static str> {
    table.head(word).or_else(|| table.head(irregular_base(word)?)).or_else(|| {
        const ENDINGS: [(&str, &str); 8] = [
            ("s", ""),
            ("es", ""),
            ("ies", "y"),
            ("ed", "e"),
            ("ed", ""),
            ("ied", "y"),
            ("ing", "e"),
            ("ing", ""),
        ];
        ENDINGS.iter().find_map(|(ending, restored)| {
            let root = word.strip_suffix(ending).filter(|root| root.len() + restored.len() > 2)?;
            if !restored.is_empty() {
                return table.head(&[root, restored].concat());
            }
            let undoubled = match root.as_bytes() {
                [.., a, b] if a == b => root.get(..root.len() - 1),
                _ => None,
            };
            table.head(root).or_else(|| table.head(undoubled?))
        })
    })
}
