//! The word lists behind terms. Words are in lower case and without accents.

use super::table::WordTable;

/// English words that are never indexed.
pub(super) static STOP_WORDS: WordTable = WordTable::new(
    "a an the and or but nor so if then than as because while of at by for with about into onto to from in on
     upon via per i me my mine myself we us our ours ourselves you your yours yourself he him his himself she
     her hers herself it its itself they them their theirs themselves this that these those there here what
     which who whom whose when where why how whether am is are was were be been being have has had having do
     does did doing will would shall can cannot could might no not any some such each very too also just",
);

/// Forms that a stemmer cannot bring together, each group under its base form. Forms that are just as often
/// another word (left, bit, rose, bound, saw) are not listed.
pub(super) static IRREGULAR: WordTable = WordTable::new(
    "become became; begin began begun; break broke broken; bring brought; build built; buy bought;
     catch caught; choose chose chosen; come came; deal dealt; draw drew drawn; drink drank drunk;
     drive drove driven; eat ate eaten; fall fell fallen; feed fed; feel felt; fight fought; find found;
     fly flew flown; forbid forbade forbidden; forget forgot forgotten; freeze froze frozen; get got gotten;
     give gave given; go goes went gone; grow grew grown; hear heard; hide hid hidden; hold held; keep kept;
     know knew known; lead led; learn learnt; lend lent; lose lost; make made; mean meant; meet met;
     override overrode overridden; overwrite overwrote overwritten; pay paid; rebuild rebuilt;
     rewrite rewrote rewritten; ride rode ridden; run ran; say said; see seen; seek sought; sell sold;
     send sent; shoot shot; show shown; sing sang sung; sit sat; sleep slept; speak spoke spoken; spend spent;
     stand stood; steal stole stolen; stick stuck; swim swam swum; take took taken; teach taught; tell told;
     think thought; throw threw thrown; understand understood; wake woke woken; wear wore worn; win won;
     withdraw withdrew withdrawn; write wrote written;
     child children; person people; woman women; man men; foot feet; tooth teeth; mouse mice; wife wives;
     half halves; shelf shelves; knife knives; index indices; matrix matrices; vertex vertices;
     appendix appendices; criterion criteria; schema schemata; analysis analyses; hypothesis hypotheses;
     status statuses; alias aliases; bus buses; add added adding;
     color colour colours; behavior behaviour behaviours; favorite favourite favourites; center centre centres;
     license licence licences; catalog catalogue catalogues; gray grey; organization organisation organisations;
     .net dotnet; c++ cpp; c# csharp; postgresql postgres; kubernetes k8s",
);

/// Words that frame a question about decisions and are seldom its subject.
pub(super) static FRAMING: WordTable = WordTable::new(
    "current currently now nowadays today still already yet ever latest anymore again actually really exactly
     decide decided decides deciding decision decisions agree agreed settle settled choose choosing choice
     pick picked adopt adopted use uses used using should must may ought supposed need needs needed want wants
     wanted tell know remind remember recall explain say says think please approach way ways stance position
     go going get gets make makes let like kind sort thing things something anything someone anyone much many
     happen happened happens regarding concerning consider considered able possible instead rather up out
     over all other one ok okay",
);

/// Question words and polite endings in scripts without spaces. A longer one comes before its parts.
pub(super) const UNSPACED_QUESTION_WORDS: &str = "为什么 為什麼 是什么 是什麼 什么 什麼 怎么样 怎么 怎麼 如何 是否 多少 \
    哪个 哪個 哪些 哪里 哪裡 哪种 请问 請問 我们 我們 吗 嗎 呢 谁 でしょうか ていますか ましたか ですか ますか について \
    どれ どの どこ なぜ いくら 何を 何が 誰 무엇입니까 무엇인가요 무엇 어떤 어떻게 어디 언제 누가 얼마 인가요 입니까 \
    습니까 합니까 하나요 อะไร ทำไม อย่างไร ไหม";

/// Chinese and Japanese characters that mostly do the work of grammar.
pub(super) fn is_particle(c: char) -> bool {
    matches!(c, '的' | '了' | '是' | '在' | '和' | '吧' | '啊' | '何' | '\u{3041}'..='\u{309f}')
}
