//! What a log of decisions, and its parts, are called.

use super::table;

table!(LOG_NAMES = "decisions, decision log, decisionlog, decision register, decision journal, decision history,
    decision records, adrs, adr log, entscheidungen, entscheidungslog, entscheidungsprotokoll, entscheidungsregister,
    beschlüsse, beschlussbuch, beschlussregister, decisiones, acuerdos, decisões, decisioni, besluiten, besluitenlijst,
    beslissingen, beslutslogg, beslutninger, päätökset, decyzje, dziennik decyzji, rozhodnutí, kararlar, keputusan,
    решения, решений, рішень, 決定ログ, 決定記録, 決定事項, 決定履歴, 意思決定, 設計判断, 判断記録, 决策记录, 决策日志, 决定记录, 技术决策,
    设计决策, 架构决策, 決策記錄, 決策紀錄, 決策日誌, 결정 기록, 결정 로그, 결정 사항, 결정사항, 의사결정");

table!(
    /// Words that stand beside a status in the heading of a group of entries.
    GROUPS = "decisions, decision, records, adrs, entries, options, ideas, proposals, questions, items, alternatives,
        approaches, issues, points, gaps, puntos, vacíos, cuestiones, pontos, questões, punti,
        and, or, entscheidungen, optionen, ideen, fragen, punkte, und, idées, et, decisiones, opciones,
        preguntas, alternativas, y, decisões, opções, ideias, decisioni, opzioni, idee, besluiten, решения, варианты,
        вопросы, 事項, 案, した, された, 済み, の, アイデア, 决策, 方案, 事项, 的"
);

table!(
    /// Words that make up the heading of a part that is about the log itself.
    ASIDES = "format, entry format, how to use, how to add, how to read, usage, this, the, a, an, new, log, file, document,
        entry, entries, about, purpose, legend, status legend, status values, statuses, conventions, instructions,
        contents, table of contents, index, toc, attendees, participants, action items, next steps, inhalt,
        inhaltsverzeichnis, legende, zweck, sommaire, légende, índice, formato, leyenda, legenda, содержание, формат, 目次,
        書式, 使い方, 凡例, 目录, 格式, 说明, 목차"
);

table!(
    /// The heading of a column that says why each option lost.
    WHY_NOT = "why not, why rejected, why it was rejected, rejected because, reason rejected, warum nicht,
        warum verworfen, grund der ablehnung, pourquoi pas, por qué no, por que não, perché no, почему нет, 不採用理由,
        不採用の理由, 放弃原因"
);

table!(
    /// With one of these, a name is that of a guide to deciding.
    ABOUT_DECIDING = "how, guide, making, writing, process, template, wie, comment, cómo, 書き方, 方法"
);
