// One result of finding or coining.

import { button, coloured, h, joined } from "./dom.js";
import { languageName, t } from "./words.js";

const LEAST_SHARE = 0.05;
const LONG_DEFINITION = 150;
const FEW_COLUMNS = 4;

export const percent = (share) => (share < 0.005 ? "<1%" : `${Math.round(100 * share)}%`);

export const standing = (isNew) => h(isNew ? "span.tag.new" : "span.tag", {}, t(isNew ? "new" : "inUse"));

export function card(result, buttons, open) {
  const links = (terms) => joined(terms.map((term) => button(term, () => open(term), ".link")), ", ");
  const equivalents = Object.entries(result.equivalents);
  const shown = new Set([result.status, ...equivalents.flatMap(([, terms]) => [...terms, terms.join("; ")])]);
  const columns = Object.entries(result.columns).filter(([, cell]) => !shown.has(cell));
  const few = columns.length <= FEW_COLUMNS;
  const definition = h("p.definition", { dir: "auto" }, result.definition);
  const fold = () => (toggle.textContent = t(definition.classList.toggle("short") ? "unfold" : "fold"));
  const toggle = button("", fold, ".link");
  const long = result.definition.length > LONG_DEFINITION;
  if (long) {
    fold();
    requestAnimationFrame(() => (toggle.hidden = definition.scrollHeight <= definition.clientHeight));
  }
  const onkeydown = (event) => event.key === "Enter" && event.target === event.currentTarget && long && fold();
  return h(
    "article.card",
    { tabIndex: -1, onkeydown },
    h(
      "div.heading",
      {},
      h("h2", { dir: "auto" }, result.term),
      "new" in result && standing(result.new),
      [...new Set([result.pair, ...result.labels, result.status])].filter(Boolean).map((label) => h("span.tag", {}, label)),
      result.score > 0 && h("span.score", {}, percent(result.score)),
    ),
    definition,
    long && toggle,
    facts([
      [t("synonyms"), result.synonyms.join(", ")],
      ...equivalents.map(([code, terms]) => [languageName(code), terms.join(", ")]),
      [t("related"), links(result.related)],
      [t("morphemes"), result.morphemes.map((word) => word.join("·")).join(" ")],
      [t("modelledOn"), links(result.modelled_on ?? [])],
      ...(few ? columns : []),
    ]),
    !few && h("details", {}, h("summary.quiet", {}, t("otherColumns")), facts(columns)),
    h("div.foot", {}, experts(result.experts), h("div.actions", {}, buttons)),
  );
}

function facts(rows) {
  const filled = rows.filter(([, value]) => value.length);
  return h("dl", {}, filled.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

function experts(shares) {
  const all = Object.entries(shares).map(([name, share], colour) => {
    return { share, colour, text: `${t(`expert ${name}`, name)} ${percent(share)}` };
  });
  const named = all.filter((own) => own.share >= LEAST_SHARE);
  return h(
    "div.experts",
    {},
    named.length > 0 && [
      h("div.track", { role: "img", ariaLabel: t("experts"), title: t("experts") },
        all.map((own) => coloured("span", own.colour, own.share))),
      h("div.legend", {}, named.map((own) => h("span", {}, coloured("span.swatch", own.colour), own.text))),
    ],
  );
}
