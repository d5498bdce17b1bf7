// Building the page. Text only ever becomes a text node, so nothing in it can be markup.

export const $ = (selector) => document.querySelector(selector);

export function h(tag, properties = {}, ...children) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name);
  for (const [key, value] of Object.entries(properties)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else element[key] = value;
  }
  element.classList.add(...classes);
  element.append(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const button = (text, onclick, kind = "") => h(`button${kind}`, { type: "button", onclick }, text);

export const joined = (parts, between) => parts.map((part, i) => [i ? between : "", part]);

export function coloured(tag, colour, share) {
  const element = h(tag);
  element.style.background = `var(--c${colour % 6})`;
  if (share !== undefined) element.style.width = `${100 * share}%`;
  return element;
}
