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

/// Function words by language, in three groups: question words (`?`), other words that show the language
/// (`+`), and words that English text also uses (`=`).
pub(super) static LANGUAGES: [WordTable; 9] = [
    // German
    WordTable::new(
        "? welche welcher welches welchen welchem wer wie wo wann warum wieso weshalb womit wofur;
         + der das den dem ein eine einen einem einer und oder ist sind wird werden wurde wurden wir ich sie es
           fur von zu zum zur auf bei nach aus uber nicht haben unser unsere unseren soll sollen kann noch
           gibt viel viele dass sich verwenden nutzen;
         = die war hat man mit im des was",
    ),
    // French
    WordTable::new(
        "? quel quelle quels quelles quoi pourquoi combien quand qui que qu;
         + le la les un une des du de et ou est sont nous vous je il elle ils pour dans sur avec au aux ce cette
           ces ne pas notre nos avons ont ete doit faut utilisons;
         = comment par son sa ses en se",
    ),
    // Spanish
    WordTable::new(
        "? que cual cuales quien quienes como cuando donde cuanto cuanta cuantos cuantas;
         + el la los las un una de del es esta estan para por se nuestro nuestra hemos fue lo su sus usamos;
         = y o en al con son sin hay",
    ),
    // Italian
    WordTable::new(
        "? quale quali qual che cosa perche quando quanto quanti quante;
         + il lo la gli le un uno una di del della dei delle sono da nel nella sul sulla noi abbiamo nostro
           nostra si usiamo;
         = come dove chi e o con non al",
    ),
    // Portuguese
    WordTable::new(
        "? qual quais que quem como quando onde quanto quantos porque;
         + um uma de da das na nas nos em para por sao esta foi nao nosso nossa ao se usamos;
         = o os e ou com dos",
    ),
    // Dutch
    WordTable::new(
        "? welke welk wat wie waar wanneer waarom hoeveel;
         + de het een zijn wordt worden wij ik voor naar bij niet ons onze hebben heeft dat te er gebruiken;
         = hoe van met op en die",
    ),
    // Swedish, Danish and Norwegian
    WordTable::new(
        "? vilken vilket vilka vad vem hur nar varfor hvilken hvilket hvilke hvad hva hvem hvor hvordan hvorfor;
         + och og ar er det den ett att av af pa til inte ikke har som ska skal anvander bruger bruker;
         = en et vi med var till om",
    ),
    // Polish
    WordTable::new(
        "? jaki jaka jakie jakiej jakiego ktory ktora ktore kto gdzie kiedy dlaczego czy ile jak;
         + jest sa sie nie na dla od ze oraz nasz nasza uzywamy;
         = co w z o",
    ),
    // Russian
    WordTable::new(
        "? что кто как где когда почему зачем сколько какой какая какое какие какую каков какова;
         + и в во на с со по для из у о об к от до не ли мы я вы он она они это наш наша наши или а но же бы
           был была было есть используем",
    ),
];

/// Question words and polite endings in scripts without spaces. A longer one comes before its parts.
pub(super) const UNSPACED_QUESTION_WORDS: &str = "为什么 為什麼 是什么 是什麼 什么 什麼 怎么样 怎么 怎麼 如何 是否 多少 \
    哪个 哪個 哪些 哪里 哪裡 哪种 请问 請問 我们 我們 吗 嗎 呢 谁 でしょうか ていますか ましたか ですか ますか について \
    どれ どの どこ なぜ いくら 何を 何が 誰 무엇입니까 무엇인가요 무엇 어떤 어떻게 어디 언제 누가 얼마 인가요 입니까 \
    습니까 합니까 하나요 อะไร ทำไม อย่างไร ไหม";

/// Chinese and Japanese characters that mostly do the work of grammar.
pub(super) fn is_particle(c: char) -> bool {
    matches!(c, '的' | '了' | '是' | '在' | '和' | '吧' | '啊' | '何' | '\u{3041}'..='\u{309f}')
}
