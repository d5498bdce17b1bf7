// All that the page shows is in its address, so that a link brings it back.

export const FILTERS = ["subject", "pos", "pattern", "length", "words"];
export const MOST_COMPARED = 6;

export function readAddress() {
  const given = new URLSearchParams(location.search);
  const weights = [...given].filter(([key]) => key.startsWith("w.")).map(([key, value]) => [key.slice(2), +value]);
  return {
    ...Object.fromEntries(["q", ...FILTERS].map((key) => [key, given.get(key) ?? ""])),
    view: ["coin", "compare"].find((view) => view === given.get("view")) ?? "find",
    top: +given.get("top") || 0,
    terms: [...new Set(given.getAll("term"))].slice(0, MOST_COMPARED),
    weights: Object.fromEntries(weights),
  };
}

export function writeAddress({ terms, weights, view, ...plain }, newStep) {
  const pairs = [
    ...Object.entries({ ...plain, view: view !== "find" && view }).filter(([, value]) => value),
    ...terms.map((term) => ["term", term]),
    ...Object.entries(weights).map(([name, weight]) => [`w.${name}`, weight]),
  ];
  history[newStep ? "pushState" : "replaceState"](null, "", pairs.length ? `?${new URLSearchParams(pairs)}` : ".");
}
