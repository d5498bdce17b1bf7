// The dialog that adds, changes or removes an entry.

import { request } from "./api.js";
import { $, button, h } from "./dom.js";
import { t } from "./words.js";

// `entry` is a concept as the API gives it. `done` gets a message, and the term if it still exists.
export function openEditor(entry, isNew, usualColumns, done, at = 0) {
  const dialog = $("#editor");
  const sense = entry.senses[at] ?? {};
  const field = (label, value = "", tag = "input", more = {}) => {
    const input = h(tag, { value, ...more });
    return { input, label: h("label", {}, h("span", {}, label), input) };
  };
  const synonyms = entry.names.slice(1).join("; ");
  const fields = {
    term: field(t("term"), entry.names[0], "input", { required: true, maxLength: 500 }),
    definition: field(t("definition"), sense.definition, "textarea", { rows: 5 }),
    synonyms: field(t("synonymsHint"), synonyms),
    subject: field(t("subject"), sense.labels?.join("; ")),
  };
  const titles = new Set([...Object.keys(sense.columns ?? {}), ...usualColumns]);
  const columns = [...titles].map((title) => [title, field(title, new Map(Object.entries(sense.columns ?? {})).get(title))]);
  const several = entry.senses.length > 1;
  const query = { pair: entry.pair, ...(!isNew && { term: entry.names[0], sense: several && at + 1 }) };
  const status = h("p", { role: "status" });

  async function send(method, body) {
    const buttons = dialog.querySelectorAll("button");
    buttons.forEach((own) => (own.disabled = true));
    Object.assign(status, { className: "", textContent: t("saving") });
    try {
      const [term] = (await request("entries", { method, query, body })).names;
      dialog.close();
      done(`${t(body ? "saved" : "removed")} ${term}`, body && term);
    } catch (error) {
      Object.assign(status, { className: "error", textContent: error.message });
      buttons.forEach((own) => (own.disabled = false));
    }
  }

  function onsubmit(event) {
    event.preventDefault();
    const values = (pairs) => Object.fromEntries(pairs.map(([key, own]) => [key, own.input.value]));
    const body = { ...values(Object.entries(fields)), columns: values(columns) };
    send(isNew ? "POST" : "PATCH", { ...body, synonyms: body.synonyms.split(";") });
  }

  const onchange = (event) => openEditor(entry, isNew, usualColumns, done, event.target.selectedIndex);
  const options = entry.senses.map((own, i) =>
    h("option", { selected: i === at }, `${i + 1}. ${own.definition?.slice(0, 60)}`));
  const remove = () => confirm(`${t("removeSure")}\n${entry.names[0]}`) && send("DELETE");
  dialog.replaceChildren(
    h(
      "form",
      { onsubmit, autocomplete: "off" },
      h("h2", { id: "editor-title" }, isNew ? t("newEntry") : entry.names[0]),
      several && h("label", {}, h("span", {}, t("sense")), h("select", { onchange }, options)),
      [...Object.values(fields), ...columns.map(([, own]) => own)].map((own) => own.label),
      status,
      h(
        "div.actions",
        {},
        !isNew && button(t("remove") + (several ? `: ${t("sense").toLowerCase()} ${at + 1}` : ""), remove),
        button(t("cancel"), () => dialog.close()),
        h("button.primary", {}, t("save")),
      ),
    ),
  );
  if (dialog.open) dialog.querySelector("select").focus();
  else dialog.showModal();
}
