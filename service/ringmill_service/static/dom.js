// Whatever comes from the service or the user enters the page as textContent, never as markup.

export const byId = (id) => document.getElementById(id);
export const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

export function element(tag, text) {
  return Object.assign(document.createElement(tag), { textContent: text });
}

// Rewriting the same text would clear a selection and make a screen reader repeat it.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

/** Gives `parent` one child for each text, whose tag is `tagAt(place)`. */
export function setChildren(parent, texts, tagAt) {
  if (parent.children.length !== texts.length) {
    parent.replaceChildren(...texts.map((_, place) => element(tagAt(place), "")));
  }
  texts.forEach((text, place) => setText(parent.children[place], text));
}

/** The tone is good, warning, bad or unknown, and decides the colour. */
export function setState(node, text, tone) {
  node.dataset.tone = tone;
  setText(node, text);
}
