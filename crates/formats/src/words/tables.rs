//! Words that name months, kinds of file, and parts of an argument.

use super::table;

table!(
    /// What a series of records is called, before a number or as a folder.
    SERIES = "adr, adrs, madr, dr, pep, peps, rfc, rfcs, rfd, kep, keps, eip, eips, erc, bip, bips, decision, decisions,
        record, records, proposal, proposals, entscheidung, entscheidungen, decisiones, decisão, decisões, decisioni,
        besluit, besluiten"
);

table!(
    /// Words that stand for any series in a reference: `decision 7`, `no. 7`.
    ANY_SERIES = "adr, adrs, madr, decision, decisions, record, records, no, nr, number, entscheidung, decisão, besluit"
);

table!(
    TEMPLATE =
        "template, templates, skeleton, vorlage, modèle, gabarit, plantilla, modelo, modello, sjabloon, mall,
    szablon, шаблон, テンプレート, 雛形, 模板"
);

table!(
    /// Words that say nothing about a record's subject.
    GENERIC = "adr, adrs, madr, rfc, pep, kep, eip, architecture, architectural, decision, decisions, record, records,
        title, short, long, full, bare, minimal, my, the, a, for, of, de, new, xxx, xxxx, nnn, nnnn, yyyymmdd"
);

table!(INDEX_NAMES = "readme, index, toc, summary, contents, sidebar");

table!(
    BECAUSE =
        "because, weil, denn, parce que, parce qu, porque, perché, poiché, omdat, eftersom, fordi, koska,
    ponieważ, protože, потому что, так как, なぜなら, 因为"
);

table!(
    /// How an option is marked as the winner.
    CHOSEN = "chosen, selected, accepted, adopted, preferred, recommended, gewählt, gewählte, retenue, retenu, choisie,
        elegida, seleccionada, escolhida, scelta, gekozen, 採用"
);

table!(
    /// How an argument against an option begins.
    AGAINST = "bad, con, cons, rejected, why not, why rejected, downside, downsides, drawback, drawbacks, disadvantage,
        disadvantages, negative, schlecht, nachteil, nachteile, verworfen, mauvais, inconvénient, inconvénients, rejeté,
        malo, contra, contras, desventajas, ruim, desvantagens, contro, nadelen, デメリット, 却下理由, 短所"
);

table!(
    /// Labels that stand among the options but are none.
    NOT_OPTIONS = "pros, pro, cons, con, pros and cons, good, bad, advantages, disadvantages, benefits, drawbacks,
        summary, conclusion, comparison, discussion, overview, example, examples, description, note, notes"
);

table!(
    OPTION_LABELS =
        "option, alternative, approach, solution, variante, opción, opção, opzione, optie, alternativa, 案"
);
