//! What statuses and relations between records are called.
//!
//! Each entry runs through English, German, French, Spanish, Portuguese, Italian, Dutch, the Nordic
//! languages, Polish, Czech, Russian, Japanese, Chinese and Korean, as far as it has words for them.

use memcourt_core::{LinkType, State};

use super::table;

table!(STATUSES: State = [
    (State::Current, "accepted, approved, adopted, active, current, final, finalized, finalised, implemented,
        implementable, implementing, decided, agreed, done, complete, completed, ratified, confirmed, in effect,
        in force, in use, effective, living, published, committed, merged, shipped, released, landed, stable,
        valid, amended, extended, enacted, signed off, resolved, recommended,
        akzeptiert, angenommen, beschlossen, entschieden, genehmigt, freigegeben, umgesetzt, gültig, aktiv,
        accepté, acceptée, approuvé, approuvée, adopté, adoptée, validé, validée, acté, actée, décidé, en vigueur, actif,
        aceptado, aceptada, aprobado, aprobada, adoptado, adoptada, vigente, implementado, implementada, activo, decidido,
        aceito, aceita, aceite, aprovado, aprovada, adotado, adotada, ativo,
        accettato, accettata, approvato, approvata, adottato, adottata, attivo,
        geaccepteerd, aanvaard, goedgekeurd, aangenomen, besloten, vastgesteld,
        accepterad, godkänd, beslutad, antagen, akseptert, godkjent, vedtatt, accepteret, godkendt, vedtaget, hyväksytty,
        zaakceptowany, zaakceptowana, zaakceptowane, zaakceptowano, przyjęty, przyjęta, przyjęte, zatwierdzony, přijato, schváleno,
        принято, принят, принята, утверждено, утверждён, одобрено, реализовано, прийнято,
        承認, 採用, 採択, 受理, 受諾, 決定, 確定, 合意, 有効, 実装済, 已接受, 接受, 已采纳, 采纳, 已批准, 已通过, 已定, 已定調, 已确定, 已確定, 已採納, 已採用, 已通過, 승인, 승인됨, 채택, 채택됨, 수락, 수락됨"),
    (State::Proposed, "proposed, proposal, proposing, draft, drafted, drafting, pending, review, in review, under review,
        reviewing, ready for review, discussion, in discussion, under discussion, under consideration, open,
        deferred, postponed, on hold, paused, parked, stagnant, dormant, last call, provisional, tentative, wip,
        work in progress, in progress, incomplete, idea, rfc, request for comments, submitted, candidate,
        experimental, tbd, undecided, reconsidering, reopened, awaiting, not yet, to be,
        vorgeschlagen, vorschlag, entwurf, offen, in prüfung, in diskussion, zurückgestellt, noch nicht,
        proposé, proposée, proposition, brouillon, en attente, en cours, en discussion, reporté,
        propuesto, propuesta, borrador, pendiente, en revisión, proposto, proposta, rascunho, pendente, em revisão,
        bozza, in attesa, in revisione, voorgesteld, voorstel, concept,
        föreslagen, förslag, utkast, foreslått, foreslået, udkast, ehdotettu, luonnos,
        proponowany, proponowana, zaproponowany, propozycja, szkic, navrženo, návrh,
        предложено, предложен, черновик, на рассмотрении, запропоновано,
        提案, 検討中, 下書き, 草案, 草稿, ドラフト, 保留, レビュー中, 議論中, 未承認, 未決定, 未確定, 承認待ち, 提议, 提議, 待定, 暂缓, 暫緩, 待确认, 待確認, 未決, abierto, abierta, ouvert, ouverte, aperto, aperti, aberto, em aberto, открытые,
        unresolved, 제안, 제안됨, 초안"),
    (State::Rejected, "rejected, declined, withdrawn, abandoned, refused, denied, dropped, discarded, dismissed,
        cancelled, canceled, not accepted, not approved, not adopted, wontfix, won't fix, won't do,
        abgelehnt, verworfen, zurückgezogen, nicht angenommen, nicht akzeptiert,
        rejeté, rejetée, refusé, refusée, abandonné, abandonnée, annulé, annulée, écarté, écartée, retiré, retirée, non retenu,
        rechazado, rechazada, descartado, descartada, cancelado, cancelada, anulado, anulada, rejeitado, rejeitada, recusado,
        rifiutato, rifiutata, respinto, respinta, scartato, afgewezen, verworpen, afgekeurd, ingetrokken,
        avvisad, avslagen, förkastad, avvist, forkastet, afvist, hylätty,
        odrzucony, odrzucona, odrzucone, odrzucono, zamítnuto, отклонено, отклонён, отвергнуто, відхилено,
        却下, 棄却, 否決, 不採用, 不承認, 拒否, 撤回, 取り下げ, 取下げ, 見送り, 没, 没案, ボツ, ぼつ, 中止, 取り消し, 取消, 不採択, 已撤回, 已否决, 否决, 已取消, 已拒绝, 拒绝, 거부, 거부됨, 기각"),
    (State::Superseded, "superseded, superceded, superseeded, replaced, supplanted, overridden,
        abgelöst, ersetzt, revidiert, remplacé, remplacée, supplanté, reemplazado, reemplazada, sustituido, sustituida,
        superado, superada, substituído, substituída, sostituito, sostituita, superato, superata, vervangen,
        ersatt, erstattet, korvattu, zastąpiony, zastąpiona, zastąpione, nahrazeno,
        заменено, заменён, заменена, замінено, 置き換え, 置換, 差し替え, 已取代, 已替代, 被取代, 대체, 대체됨"),
    (State::Retired, "deprecated, obsolete, obsoleted, retired, outdated, archived, expired, revoked, reverted, reversed,
        removed, discontinued, inactive, historic, historical, moved, sunset, no longer, no longer valid,
        no longer applies, no longer applicable, no longer in force, no longer true, no longer current, nicht mehr gültig,
        gilt nicht mehr, hinfällig, plus valable, ya no aplica, ya no vigente, derogada, revogado, revogada, отменено,
        veraltet, überholt, obsolet, aufgehoben, ungültig, obsolète, déprécié, dépréciée, caduc, caduque, périmé,
        obsoleto, obsoleta, deprecado, deprecada, en desuso, derogado, retirado, depreciado, depreciada, descontinuado,
        deprecato, deprecata, verouderd, vervallen, föråldrad, utfasad, utdatert, utgått, forældet, vanhentunut,
        przestarzały, przestarzała, wycofany, zastaralé, устарело, устарел, застаріло,
        非推奨, 廃止, 廃棄, 失効, 無効, 已废弃, 废弃, 已弃用, 弃用, 作废, 已作废, 作廢, 已廢棄, 已棄用, 已过时, 撤廃, 폐기, 폐기됨"),
]);

/// Read only where a status has no words.
pub const EMOJI: &[(State, &str)] =
    &[(State::Current, "✅✔☑🟢👍"), (State::Proposed, "🤔🟡📝🚧💡"), (State::Rejected, "❌✖🚫⛔👎")];

/// What a phrase says about the record that it stands in.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Relation {
    pub link: LinkType,
    /// This record is the older one.
    pub passive: bool,
}

pub const SUPERSEDED_BY: Relation = Relation { link: LinkType::Supersedes, passive: true };

table!(RELATIONS: Relation = [
    (SUPERSEDED_BY, "superseded by, superceded by, superseeded by, supersededby, superseded in part by, replaced by,
        replacedby, replaced with, replaced in part by, obsoleted by, deprecated by, supplanted by, overridden by,
        reversed by, successor, deprecated in favor of, deprecated in favour of, withdrawn in favor of,
        withdrawn in favour of, rejected in favor of, rejected in favour of,
        abgelöst durch, abgelöst von, ersetzt durch, ersetzt von, nachfolger, remplacé par, remplacée par, supplanté par,
        reemplazado por, reemplazada por, sustituido por, sustituida por, superado por, superada por,
        substituído por, substituída por, substituído pelo, substituída pelo, substituído pela, substituída pela,
        sostituito da, sostituita da, sostituito dall, sostituita dall, superato da, vervangen door,
        ersatt av, erstattet av, erstattet af, zastąpiony przez, zastąpiona przez, zastąpione przez, nahrazeno,
        заменено, заменён, заменена, により置き換え, によって置き換え, に置き換え, で置き換え, により置換, によって置換,
        に置換, で置換, により廃止, 置き換え先, 後継, 被取代"),
    (Relation { link: LinkType::Supersedes, passive: false }, "supersedes, supercedes, superseeds, superseding,
        replaces, obsoletes, deprecates, supplants, reverses, löst ab, löst, ersetzt, remplace, reemplaza, sustituye,
        substitui, sostituisce, vervangt, ersätter, erstatter, korvaa, zastępuje, nahrazuje, заменяет,
        を置き換え, を置換, を廃止, 置き換え元"),
    (Relation { link: LinkType::Amends, passive: true }, "amended by, amendedby, updated by, modified by, revised by,
        extended by, refined by, clarified by, geändert durch, ergänzt durch, amendé par, amendée par, modifié par,
        modifiée par, complété par, enmendado por, enmendada por, modificado por, modificada por, alterado por,
        emendado por, modificato da, gewijzigd door, ändrad av, endret av, zmieniony przez, дополнено,
        により修正, により改訂, により変更"),
    (Relation { link: LinkType::Amends, passive: false }, "amends, updates, modifies, revises, extends, refines,
        clarifies, ändert, ergänzt, amende, modifie, enmienda, modifica, altera, emenda, wijzigt, ändrar, endrer,
        zmienia, дополняет, を修正, を改訂, を変更"),
]);

table!(
    /// Words that limit a supersession to a part of the older record.
    PARTLY = "partly, partially, partial, in part, part of, parts of, portion, portions, section, sections, clause,
        largely, mostly, teilweise, in teilen, partiellement, en partie, parcialmente, en parte, em parte, parzialmente,
        in parte, gedeeltelijk, deels, delvis, osittain, częściowo, částečně, частично, 一部, 部分, 部分的に"
);

table!(
    /// Words that make a status word in the same sentence say something other than the status.
    HEDGES = "not, never, no, if, unless, until, once, when, may, might, will, would, should, could, be, nicht, pas,
        non, não, niet, inte, ikke, nie, не, 未, 不, ない, 予定"
);

table!(
    /// Ways in which a record speaks of itself.
    ITSELF = "this, diese, dieser, dieses, cet, cette, ce, esta, este, questo, questa, dit, deze, 本"
);

table!(
    /// Words that can stand before a status or a relation without changing what it is about.
    FILLER = "this, it, adr, pep, rfc, kep, decision, record, document, proposal is, proposal was, proposal has,
        architecture, is, was, has, been, now, currently, later, since, hereby, therefore, also, fully, and, but, then,
        status, state, note, warning, important, update, diese, dieser, dieses, entscheidung, ist, wurde, wird, und,
        cet, cette, ce, décision, est, a été, et, esta, este, es, fue, foi, decisão, y, questo, questa, decisione, è,
        dit, deze, besluit, решение, 本, 已"
);

table!(
    /// Words that can follow a status in a history: `accepted on …`, `rejected by …`.
    PREPOSITIONS = "on, by, in, at, as of, since, after, with, per, am, durch, von, seit, le, par, en, el, por, em,
        il, da, op, door, av, 済"
);

table!(
    /// What people write in a field that does not apply.
    NOTHING = "n a, na, none, nothing, no, nil, null, false, tbd, tbc, todo, not applicable, not yet, keine, keiner,
        nichts, aucun, aucune, néant, ninguno, ninguna, nenhum, nenhuma, nessuno, geen, ingen, brak, нет, なし, 无"
);

table!(
    /// Statuses that are also everyday verbs, and so say little in a remark.
    COMMON_VERBS = "moved, removed, replaced, denied, refused, historical, historic, inactive, sunset"
);

table!(
    PLAINLY_OPEN = "draft, wip, proposed, pending, undecided, under discussion, entwurf, vorgeschlagen, proposé, proposée,
        propuesto, propuesta, pendiente, proposta, pendente, 検討中, 保留, 提案中, 未決定, 待定"
);

table!(
    /// Words by which a status tells of a later change.
    AMENDED = "amended, revised, updated, modified, geändert, modifié, modifiée, modificado, modificada, 改訂, 改定, 改正,
        修正, 変更, 更新, 修订, 개정"
);
