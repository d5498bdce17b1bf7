// The page: from its state to a request, and from the answer to what is shown.

import { request } from "./api.js";
import { card } from "./cards.js";
import { chart } from "./chart.js";
import { $, button, h } from "./dom.js";
import { openEditor } from "./editor.js";
import { FILTERS, MOST_COMPARED, readAddress, writeAddress } from "./state.js";
import { language, setLanguage, t } from "./words.js";

const PAUSE = { find: 120, coin: 500, compare: 400 }; // ms without typing
const PAGE = 10, MOST_RESULTS = 100, COMPLETIONS = 5;
const NO_FILTERS = Object.fromEntries(FILTERS.map((key) => [key, ""]));

const form = $("#search").elements;
const marks = new Map(); // description → the term that was marked right
let state = readAddress();
let about, timer, waiting, running;

function say(message, isError = false) {
  Object.assign($("#status"), { textContent: message, className: isError ? "error" : "quiet" });
}

const reporting = (action) => (...given) => action(...given).catch((error) => say(error.message, true));

function go(changes, newStep = true) {
  state = { ...state, ...changes };
  writeAddress(state, newStep);
  showControls();
  return load();
}

const open = (term) => go({ ...NO_FILTERS, q: term, view: "find", top: 0 }).then(() => $("#query").focus());

// One request at a time, and then only the latest, so that fast typing builds no queue.
function load() {
  clearTimeout(timer);
  waiting = true;
  return (running ??= (async () => {
    $("#results").ariaBusy = true;
    while (waiting) {
      waiting = false;
      const shown = await contents(state).catch((error) => ({ error: error.message }));
      if (waiting) continue;
      const focused = document.activeElement.id;
      $("#results").replaceChildren(h("div", {}, shown.results));
      $("#completions").replaceChildren(...(shown.completions ?? []));
      if (focused) document.getElementById(focused)?.focus();
      say(shown.error ?? shown.status ?? "", "error" in shown);
    }
    $("#results").ariaBusy = false;
    running = null;
  })());
}

async function contents({ q, view, top, terms, weights, ...filters }) {
  const filtered = view === "find" && Object.values(filters).some(Boolean);
  if (!(q.trim() || filtered) || (view === "compare" && !terms.length)) {
    return { results: h("p.notice", {}, t(`${view}Hint`), view === "compare" && ` ${terms.join(", ")}`) };
  }
  if (view === "compare") {
    const judged = await request("judge", { method: "POST", body: { terms, definition: q, weights, language: language() } });
    const weigh = (name, weight) => go({ weights: { ...state.weights, [name]: weight } }, false);
    return { results: chart(judged, terms, candidateButtons, weigh) };
  }
  const isPattern = view === "find" && /^\S*(\*\S*|\?\S+)$/.test(q.trim());
  const query = isPattern ? { ...filters, pattern: q.trim(), top } : { ...filters, q, top };
  const [answer, completions] = await Promise.all([request(view, { query }), view === "find" && complete(q)]);
  const size = top || PAGE;
  const offer = (words) => h("p.notice", {}, words, " ", about.coins && answer.query &&
    button(t("coinOne"), () => go({ view: "coin", top: 0 }), ".primary"));
  const found = answer.results.length;
  return {
    status: `${t("found")} ${found}`,
    completions: completions || [],
    results: [
      !found && h("p.notice", {}, t("nothing")),
      found > 0 && view === "find" && !answer.match && offer(t("noMatch")),
      answer.results.map((result) => card(result, resultButtons(result, answer.query), open)),
      found >= size && size < MOST_RESULTS && h("p", {}, h("button",
        { id: "more", onclick: () => go({ top: Math.min(MOST_RESULTS, 2 * size) }, false) }, t("more"))),
      view === "find" && answer.match && answer.query && about.coins && offer(t("notThese")),
      [...new Set(answer.results.map((result) => result.note))].map((note) => note && h("p.quiet", {}, note)),
    ],
  };
}

async function complete(q) {
  const typed = q.trim();
  if (!/^[^*?]{2,40}$/.test(typed) || typed.split(" ").length > 2) return [];
  const { results } = await request("find", { query: { pattern: `${typed}?*`, top: COMPLETIONS } });
  const begins = (name) => name.toLowerCase().startsWith(typed.toLowerCase());
  const names = results.map((own) => [own.term, ...own.synonyms].find(begins) ?? own.term);
  return names.map((name) => button(name, () => open(name), ".link"));
}

function resultButtons({ term, pair, new: isNew }, description) {
  const toggle = (text, pressed, onclick) =>
    h("button", { ariaPressed: pressed, onclick: reporting(onclick), value: term, name: text }, t(text));
  const press = (name, isPressed) =>
    document.getElementsByName(name).forEach((own) => (own.ariaPressed = isPressed(own.value)));
  return [
    about.feedback && description && !isNew && toggle("right", marks.get(description) === term, async () => {
      const right = marks.get(description) === term ? null : term;
      await request("feedback", { method: "PUT", body: { description, term: right, pair } });
      marks.set(description, right);
      press("right", (own) => own === right);
      say(right ? `${t("marked")} ${about.feedback}` : t("unmarked"));
    }),
    toggle("pick", state.terms.includes(term), async () => {
      state.terms = state.terms.includes(term) ? without(term) : withTerm(term);
      writeAddress(state, false);
      showControls();
      press("pick", (own) => state.terms.includes(own));
    }),
    about.editable && (isNew ? adoptButton(term, pair) : button(t("edit"), reporting(async () =>
      openEditor({ ...await request("entries", { query: { term, pair } }), pair }, false, about.columns, edited)))),
  ];
}

const without = (term) => state.terms.filter((own) => own !== term);

function withTerm(term) {
  if (without(term).length >= MOST_COMPARED) throw new Error(t("tooMany"));
  return [...without(term), term];
}

const candidateButtons = (verdict) => [
  about.editable && verdict.new && adoptButton(verdict.read_as),
  button(t("drop"), () => go({ terms: without(verdict.term) }, false)),
];

const adoptButton = (term, pair) => button(t("adopt"), () => newEntry(term, state.q, pair));

const newEntry = (term, definition, pair) =>
  openEditor({ names: [term], senses: [{ definition }], pair }, true, about.columns, edited);

async function edited(message, term) {
  await readAbout();
  await (term ? go({ ...NO_FILTERS, q: term, view: "find", terms: [], top: 0 }) : go({}, false));
  say(message);
}

async function readAbout() {
  about = await request("glossary");
  form.q.maxLength = about.limits["query characters"];
}

function showControls() {
  $("#about").textContent = `${about.name} · ${t("concepts")} ${about.concepts.toLocaleString(language())}`;
  document.title = [state.q, about.name, "Morphemoe"].filter(Boolean).join(" – ");
  const subjects = [...new Set([...about.subjects, state.subject])].filter(Boolean);
  form.subject.replaceChildren(new Option(t("any"), ""), ...subjects.map((own) => new Option(own, own)));
  form.subject.parentElement.hidden = !subjects.length;
  form.pos.parentElement.hidden = !about.parts_of_speech;
  for (const key of ["q", ...FILTERS]) {
    const input = form.namedItem(key);
    if (input.value !== state[key]) input.value = state[key];
  }
  for (const tab of $("#views").children) tab.ariaPressed = tab.dataset.view === state.view;
  const counted = (key, count) => t(key) + (count ? ` (${count})` : "");
  $("[data-view=compare]").textContent = counted("compare", state.terms.length);
  $("#show-filters").textContent = counted("filters", FILTERS.filter((key) => state[key]).length);
  $("#show-filters").ariaExpanded = !$("#filters").hidden;
  $("[data-view=coin]").hidden = !about.coins;
  $("#candidates").hidden = state.view !== "compare";
  $("#new-entry").hidden = !about.editable;
}

function onkeydown(event) {
  if ($("dialog[open]") || event.ctrlKey || event.metaKey || event.altKey) return;
  const typing = event.target.matches("input, select, textarea");
  const stops = [form.q, ...document.querySelectorAll("article")];
  const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
  if (step && (!typing || event.target === form.q)) {
    stops[Math.max(0, stops.findIndex((own) => own.contains(event.target)) + step)]?.focus();
  } else if (!typing && (event.key === "Escape" || event.key === "/" || event.code === "Slash")) {
    form.q.focus();
    form.q.select();
  } else return;
  event.preventDefault();
}

async function answerFile({ target }) {
  const [file] = target.files;
  const status = Object.assign($("#batch-status"), { className: "", textContent: t("working") });
  try {
    const [, stem, format] = file.name.match(/^(.*?)(?:\.(\w+))?$/);
    if (file.size > about.limits["file bytes"]) throw new Error(t("tooLarge"));
    const answers = await request("batch", { method: "POST", query: { format }, body: file });
    const download = `${stem}-answers.${/^[ct]sv$/i.test(format) ? format : "xlsx"}`;
    h("a", { href: URL.createObjectURL(answers), download }).click();
    status.textContent = t("done");
  } catch (error) {
    Object.assign(status, { className: "error", textContent: error.message });
  }
  target.value = "";
}

async function start() {
  const ukrainian = navigator.languages.some((code) => code.startsWith("uk"));
  setLanguage(localStorage.language ?? (ukrainian ? "uk" : "en"));
  $("#filters").hidden = !FILTERS.some((key) => state[key]);
  await readAbout();
  state.q ||= form.q.value; // typed while the page loaded
  showControls();

  $("#search").oninput = ({ target }) => {
    state = { ...state, [target.name]: target.value, top: 0 };
    clearTimeout(timer);
    timer = setTimeout(go, PAUSE[state.view], {}, false);
  };
  $("#search").onkeydown = (event) => {
    if (event.key === "Enter" && event.target.matches("input")) go({});
  };
  $("#search").onsubmit = (event) => event.preventDefault();
  $("#views").onclick = ({ target }) => target.dataset.view && go({ view: target.dataset.view, top: 0 });
  $("#show-filters").onclick = () => {
    $("#filters").toggleAttribute("hidden");
    showControls();
  };
  $("#candidates").onsubmit = reporting(async (event) => {
    event.preventDefault();
    const term = event.target.elements.term.value.trim();
    if (/[\p{L}\p{N}]/u.test(term)) go({ terms: withTerm(term) }, false);
    event.target.reset();
  });
  $("#language").onclick = () => {
    setLanguage((localStorage.language = language() === "uk" ? "en" : "uk"));
    go({}, false);
  };
  $("#new-entry").onclick = () => newEntry("", "");
  $("#files").onclick = () => $("#exchange").showModal();
  $("#batch").onchange = answerFile;
  document.onkeydown = onkeydown;
  window.onpopstate = () => go(readAddress(), false);
  await load();
}

reporting(start)();
