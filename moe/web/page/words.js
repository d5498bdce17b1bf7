// The interface's words, in Ukrainian and English.

const WORDS = {
  otherLanguage: ["English", "Українська"],
  concepts: ["понять:", "concepts:"],
  query: ["Опишіть поняття або введіть термін", "Describe a concept, or type a term"],
  find: ["Знайти", "Find"],
  coin: ["Утворити", "Coin"],
  compare: ["Порівняти", "Compare"],
  filters: ["Фільтри", "Filters"],
  subject: ["Галузь", "Subject"],
  pos: ["Частина мови", "Part of speech"],
  any: ["будь-яка", "any"],
  noun: ["іменник", "noun"],
  adjective: ["прикметник", "adjective"],
  verb: ["дієслово", "verb"],
  adverb: ["прислівник", "adverb"],
  pattern: ["Шаблон", "Pattern"],
  patternHint: ["*метр, ф?тон", "*meter, ph?ton"],
  length: ["Літер", "Letters"],
  words: ["Слів", "Words"],
  keys: ["/ – пошук, ↓ ↑ – результати, Enter – розгорнути.", "/ searches, ↓ ↑ move, Enter unfolds."],
  findHint: [
    "Пишіть своїми словами: відповіді з’являються одразу. Зірочка замінює будь-які літери.",
    "Use your own words: answers come as you type. An asterisk stands for any letters.",
  ],
  coinHint: [
    "Напишіть означення, як у словнику: «прилад для…», «явище, за якого…».",
    "Write a definition as a dictionary would: “a device for…”, “the process of…”.",
  ],
  compareHint: [
    "Напишіть означення вгорі й додайте терміни, які хочете порівняти.",
    "Write a definition above, and add the terms to compare.",
  ],
  found: ["Результатів:", "Results:"],
  noMatch: ["Близького поняття у глосарії немає. Нижче – найближчі.", "No close match. The nearest concepts are below."],
  nothing: ["Нічого не знайдено. Спробуйте послабити фільтри.", "Nothing found. Try fewer filters."],
  notThese: ["Немає потрібного терміна?", "None of these?"],
  coinOne: ["Утворити термін", "Coin a term"],
  more: ["Показати більше", "Show more"],
  unfold: ["Докладніше", "More"],
  fold: ["Згорнути", "Less"],
  synonyms: ["Синоніми", "Synonyms"],
  related: ["Див. також", "See also"],
  morphemes: ["Морфеми", "Morphemes"],
  modelledOn: ["За зразком", "Modelled on"],
  equivalent: ["Відповідник", "Equivalent"],
  otherColumns: ["Інші відомості", "Other columns"],
  experts: ["Внесок експертів", "Experts’ shares"],
  "expert word": ["слова", "words"],
  "expert morpheme": ["морфеми", "morphemes"],
  "expert character": ["літери", "letters"],
  "expert bm25": ["збіги", "overlap"],
  "expert spelling": ["написання", "spelling"],
  "expert pretrained": ["мовна модель", "language model"],
  new: ["новий", "new"],
  inUse: ["уживаний", "in use"],
  right: ["Це воно", "That’s it"],
  marked: ["Відповідь збережено у файлі", "The answer is saved in"],
  unmarked: ["Позначку знято.", "The mark is taken back."],
  pick: ["До порівняння", "To comparison"],
  candidate: ["Ще один термін", "Another term"],
  addCandidate: ["Додати до порівняння", "Add to comparison"],
  tooMany: ["Порівняти можна щонайбільше шість термінів.", "Six terms at most can be compared."],
  drop: ["Прибрати", "Drop"],
  adopt: ["Додати до глосарію", "Add to the glossary"],
  weight: ["вага", "weight"],
  notApplied: ["не застосовується", "does not apply"],
  exactness: ["Точність", "Exactness"],
  essentiality: ["Суттєвість", "Essentiality"],
  plainness: ["Прозорість", "Plainness"],
  derivativity: ["Дериватність", "Derivativity"],
  good_sound: ["Милозвучність", "Good sound"],
  systemness: ["Системність", "Systemness"],
  organicity: ["Органічність", "Organicity"],
  compatibility: ["Сполучуваність", "Compatibility"],
  unambiguity: ["Однозначність", "Unambiguity"],
  nominativity: ["Номінативність", "Nominativity"],
  brevity: ["Стислість", "Brevity"],
  newEntry: ["Нова стаття", "New entry"],
  edit: ["Змінити", "Edit"],
  term: ["Термін", "Term"],
  definition: ["Означення", "Definition"],
  sense: ["Значення", "Sense"],
  synonymsHint: ["Синоніми, через крапку з комою", "Synonyms, with semicolons between them"],
  save: ["Зберегти", "Save"],
  saving: ["Зберігаємо…", "Saving…"],
  saved: ["Збережено:", "Saved:"],
  remove: ["Вилучити", "Remove"],
  removeSure: ["Вилучити назавжди?", "Remove for good?"],
  removed: ["Вилучено:", "Removed:"],
  cancel: ["Скасувати", "Cancel"],
  close: ["Закрити", "Close"],
  files: ["Файли", "Files"],
  exportHint: ["Завантажити весь глосарій з усіма змінами:", "Download the whole glossary, with its edits:"],
  batchHint: [
    "Виберіть таблицю зі стовпцем «опис» – і отримаєте її з відповідями:",
    "Choose a spreadsheet with a “description” column, and get it back with answers:",
  ],
  working: ["Шукаємо…", "Working…"],
  done: ["Готово.", "Done."],
  offline: ["Сервер не відповідає. Запустіть moe serve ще раз.", "The server does not answer. Start moe serve again."],
  tooLarge: ["Завеликий обсяг даних.", "That is too large."],
  failed: ["Сталася помилка сервера.", "The server failed."],
};

export const language = () => document.documentElement.lang;

export const t = (key, otherwise = key) =>
  Object.hasOwn(WORDS, key) ? WORDS[key][language() === "uk" ? 0 : 1] : otherwise;

export function setLanguage(code) {
  document.documentElement.lang = code === "uk" ? "uk" : "en";
  for (const element of document.querySelectorAll("[data-text], [data-label], [data-hint]")) {
    const { text, label, hint } = element.dataset;
    if (text) element.textContent = t(text);
    else element.placeholder = t(label ?? hint);
    if (label) element.ariaLabel = t(label);
  }
}

export function languageName(code) {
  return code === "und" ? t("equivalent") : new Intl.DisplayNames(language(), { type: "language" }).of(code);
}
