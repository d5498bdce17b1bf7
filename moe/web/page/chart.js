// Candidates side by side on the eleven criteria.

import { standing } from "./cards.js";
import { coloured, h } from "./dom.js";
import { t } from "./words.js";

// A candidate keeps the colour of its place in `terms` when its rank changes.
export function chart(judgement, terms, buttons, weigh) {
  const colour = (verdict) => terms.indexOf(verdict.term);
  const totals = judgement.results.map((verdict) =>
    h(
      "article.card.heading",
      { tabIndex: -1 },
      h("h2", {}, coloured("span.swatch", colour(verdict)), verdict.term),
      standing(verdict.new),
      h("span.score", {}, verdict.total.toFixed(2)),
      buttons(verdict),
    ),
  );
  const criteria = Object.entries(judgement.weights).map(([name, value]) => {
    const onchange = (event) => event.target.reportValidity() && weigh(name, event.target.valueAsNumber);
    const weight = h("input", { id: `weight-${name}`, type: "number", min: 0, step: "any", required: true, value, onchange });
    return h(
      "div.criterion",
      {},
      h("div.heading", {}, h("h3", {}, t(name)), h("label", {}, t("weight"), weight)),
      judgement.results.map((verdict) => {
        const { score, reason } = verdict.criteria[name];
        return h(
          "div.mark",
          {},
          h("span", {}, verdict.term),
          h("div.track", {}, coloured("span", colour(verdict), score ?? 0)),
          h("span", { title: score === null ? t("notApplied") : "" }, score?.toFixed(2) ?? "–"),
          h("span.quiet", {}, reason),
        );
      }),
    );
  });
  return [totals, h("div.card", {}, criteria)];
}
