//! What the sections and header fields of a record are called.

use super::{Word, table, words};

/// What a section or a header field is for.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Role {
    Title,
    Number,
    Status,
    Date,
    /// A date to use when the record states no better one.
    OtherDate,
    Topic,
    Kind,
    Authority,
    /// A section that holds header fields.
    Metadata,
    History,
    Links,
    Decision,
    Summary,
    Proposal,
    Rationale,
    Motivation,
    Context,
    /// Every option, the chosen one among them.
    Options,
    ProsAndCons,
    /// Only the options that lost.
    Alternatives,
    Consequences,
    /// Why the record itself was turned down.
    Rejection,
}

impl Role {
    /// It names a section of running text, not a header field.
    pub fn is_prose(self) -> bool {
        use Role::*;
        matches!(
            self,
            Decision | Summary | Rationale | Motivation | Context | Options | Alternatives | Consequences
        )
    }
}

table!(ROLES: Role = [
    (Role::Title, "title, titel, titre, título, titolo, tytuł, タイトル"),
    (Role::Number, "number, num, id, adr, adr id, adr number, pep, eip, erc, bip, rfc, kep number, nummer, numéro"),
    (Role::Status, "status, state, current status, decision status, adr status, status history, statut, état, estado,
        estatus, situação, stato, zustand, tila, stan, stav, статус, ステータス, 状態, 状态, 狀態, 상태"),
    (Role::Date, "date, decision date, date of decision, date decided, decided, decided on, date accepted, accepted on,
        datum, entscheidungsdatum, fecha, data, dato, päivämäärä, дата, 日付, 決定日, 日期, 날짜"),
    (Role::OtherDate, "created, created at, created on, creation date, date created, start date, proposal date, revdate,
        published, updated, last updated, last modified, erstellt, créé, creado, 作成日"),
    (Role::Topic, "topic"),
    (Role::Kind, "kind"),
    (Role::Authority, "authority"),
    (Role::Metadata, "metadata, meta, header, preamble, info, document information, metadaten, métadonnées, メタデータ"),
    (Role::History, "changelog, change log, history, revision history"),
    (Role::Links, "links, related, related decisions, related adrs, relations, relationships, more information,
        references, see also, notes, liens, enlaces, 関連"),
    (Role::Decision, "decision, decisions, the decision, our decision, decision outcome, decision made, decision taken,
        final decision, decision statement, decision summary, chosen option, chosen solution, chosen approach,
        selected option, entscheidung, entscheidungsergebnis, ergebnis der entscheidung, beschluss, gewählte option,
        décision prise, décision retenue, option retenue, option choisie, résultat de la décision,
        decisión tomada, resultado de la decisión, opción elegida, decisão, resultado da decisão, opção escolhida,
        decisione, opzione scelta, besluit, beslissing, beslut, beslutning, päätös, decyzja, rozhodnutí, решение,
        рішення, 決定, 决议, 结论, 決策, 決定事項, 決定内容, 意思決定, 決定結果, 判断, 結論, 决策, 决定, 결정"),
    (Role::Summary, "abstract, summary, simple summary, executive summary, what, tl dr, tldr, overview, synopsis,
        zusammenfassung, kurzfassung, résumé, resumen, resumo, sommario, samenvatting, sammanfattning, sammendrag,
        streszczenie, аннотация, 概要, 要約, 摘要"),
    (Role::Proposal, "proposal, proposed solution, proposed design, proposed change, proposed architecture, solution,
        recommendation, outcome, vorschlag, lösung, proposition, propuesta, solución, proposta, voorstel, 提案"),
    (Role::Rationale, "rationale, decision rationale, reason, reasons, reasoning, justification, why, begründung,
        warum, raison, raisons, pourquoi, justificación, razones, por qué, justificativa, motivazione, onderbouwing,
        motivering, begrunnelse, begrundelse, perustelut, uzasadnienie, обоснование, 理由, 原因, 依据, 이유, причина, почему, porquê, 根拠, 決定理由, 採用理由, 근거"),
    (Role::Motivation, "motivation, motivations, motivación, motivação, motivatie, 動機, 动机"),
    (Role::Context, "context, background, problem, problem statement, issue, introduction, kontext, hintergrund,
        ausgangslage, problemstellung, contexte, problème, contexto, problema, contesto, achtergrond, bakgrund,
        bakgrunn, baggrund, kontekst, tausta, контекст, コンテキスト, 背景, 文脈, 課題, 上下文, 배경, 맥락"),
    (Role::Options, "considered options, options, options considered, possible solutions, solutions considered,
        betrachtete optionen, optionen, options envisagées, options considérées, opciones, opciones consideradas,
        opções, opções consideradas, opzioni, opzioni considerate, opties, overwogen opties, rozważane opcje,
        варианты, рассмотренные варианты, 選択肢, 検討した選択肢, 検討した案"),
    (Role::ProsAndCons, "pros and cons of the options, pros and cons, evaluation of the options,
        vor und nachteile der optionen, avantages et inconvénients des options, pros y contras de las opciones,
        prós e contras das opções, 選択肢の長所と短所"),
    (Role::Alternatives, "alternatives, alternative, alternatives considered, considered alternatives,
        alternative approaches, alternative solutions, alternative proposals, alternative designs, other options,
        other options considered, rejected ideas, rejected alternatives, rejected options, rejected proposals,
        rejected suggestions, rejected approaches, alternatives rejected, alternativen, verworfene alternativen,
        betrachtete alternativen, alternatives envisagées, alternatives considérées, alternatives écartées,
        alternativas, alternativas consideradas, alternativas descartadas, alternative considerate, alternatieven,
        alternativ, alternativer, alternatywy, альтернативы, 代替案, 検討した代替案, 却下した案, 备选方案, 替代方案, 대안"),
    (Role::Consequences, "consequences, positive consequences, negative consequences, confirmation, validation,
        implications, konsequenzen, folgen, auswirkungen, consecuencias, consequências, conseguenze, gevolgen,
        konsekvenser, konsekwencje, последствия, 結果, 影響, 后果"),
    (Role::Rejection, "rejection, rejection notice, rejection note, rejection reason, reason for rejection,
        reasons for rejection, why rejected, notice of rejection, pep rejection, pep rejected, withdrawal,
        withdrawal notice, notice of withdrawal, reason for withdrawal, pep withdrawal, pep withdrawn,
        pronouncement, bdfl pronouncement, resolution, ablehnungsgrund, motif du rejet, motivo del rechazo, 却下理由"),
]);

table!(CONJUNCTIONS = "and, und, et, y, e, en, och, og, i, и, と");

/// The role of a name such as `2. Decision`, `背景 / Context` or `Rationale and Goals`.
pub fn role(name: &str) -> Option<Role> {
    if name.len() > 120 {
        return None;
    }
    let mut name = words(name);
    name.retain(|word| !word.is_number());
    let is_break = |word: &Word| !word.joined || CONJUNCTIONS.exact(std::slice::from_ref(word)).is_some();
    let first = name.iter().skip(1).position(is_break).map_or(name.len(), |at| at + 1);
    let translation =
        name.iter().rposition(|word| !word.joined).filter(|_| name.iter().any(|word| !word.text.is_ascii()));
    ROLES
        .exact(&name)
        .or_else(|| {
            // `Context and goals` is still the context, but `State and storage` is no status.
            ROLES
                .exact(&name[..first])
                .filter(|role| role.is_prose() || name.get(first).is_some_and(|next| !next.joined))
        })
        .or_else(|| ROLES.exact(&name[translation?..]))
}
