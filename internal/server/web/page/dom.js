// Builds elements. Whatever comes from the server is added as text, never as markup.

/** @typedef {Node | string} Child */
/** @typedef {Record<string, string | number>} Attributes */

/**
 * @template {Element} E
 * @param {E} element
 * @param {Attributes} attributes
 * @param {Child[]} children
 * @returns {E}
 */
function filled(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, String(value));
  element.append(...children);
  return element;
}

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => HTMLElement} */
export const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);

/** @type {(tag: string, attributes: Attributes, ...children: Child[]) => SVGElement} */
export const svg = (tag, attributes, ...children) => filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @type {(id: string) => HTMLElement} */
export const byID = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

/** @type {(text: string) => HTMLElement} */
export const note = (text) => html("p", { class: "quiet" }, text);

/**
 * Changes only what differs, so that a selection, the focus and a click under way all survive.
 * @type {(parent: Element, ...children: Node[]) => void}
 */
export function show(parent, ...children) {
  children.forEach((child, i) => {
    const old = parent.childNodes[i];
    if (!old) {
      parent.append(child);
    } else if (old instanceof Element && old.cloneNode().isEqualNode(child.cloneNode())) {
      show(old, ...child.childNodes);
    } else if (!old.isEqualNode(child)) {
      old.replaceWith(child);
    }
  });
  while (parent.childNodes.length > children.length) parent.lastChild?.remove();
}

/**
 * The columns from firstNumber on are aligned to the right.
 * @type {(headings: string[], firstNumber: number, rows: Child[][]) => HTMLElement}
 */
export function table(headings, firstNumber, rows) {
  /** @type {(tag: string, cells: Child[]) => HTMLElement} */
  const row = (tag, cells) => html("tr", {}, ...cells.map((cell, i) => html(tag, i < firstNumber ? {} : { class: "number" }, cell)));
  return html("table", {}, html("thead", {}, row("th", headings)), html("tbody", {}, ...rows.map((cells) => row("td", cells))));
}

/** @type {(entries: {label: string, value: number, text: string}[]) => HTMLElement} */
export function bars(entries) {
  const greatest = Math.max(...entries.map((entry) => Math.abs(entry.value))) || 1;
  return html("div", { class: "bars" }, ...entries.flatMap(({ label, value, text }) => {
    const bar = html("div", { class: value < 0 ? "bar negative" : "bar" });
    bar.style.width = `${(100 * Math.abs(value)) / greatest}%`;
    return [html("span", {}, label), bar, html("span", { class: "number" }, text)];
  }));
}
