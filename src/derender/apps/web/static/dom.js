// Building elements. Strings become text nodes, so nothing from a picture or a file name is ever markup.

export const $ = (id) => document.getElementById(id);

function filled(element, settings, children) {
  for (const [name, value] of Object.entries(settings)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat().filter((child) => child || child === 0));
  return element;
}

export const h = (tag, settings = {}, ...children) => filled(document.createElement(tag), settings, children);

export const svg = (tag, settings = {}) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), settings, []);

export const rectangle = ([x0, y0, x1, y1], settings = {}) =>
  svg("rect", { x: x0, y: y0, width: Math.max(0, x1 - x0), height: Math.max(0, y1 - y0), ...settings });

export const polylines = (lines) => svg("path", { d: lines.map((line) => `M${line.join(" ")}`).join("") });

export const middle = ([x0, y0, x1, y1]) => [(x0 + x1) / 2, (y0 + y1) / 2];

/** What is typed and selected in a field, as a function that puts it in another. The field is left with nothing to commit. */
function takeTyping(field) {
  const { value, defaultValue, selectionStart, selectionEnd, selectionDirection } = field;
  field.defaultValue = value;
  return (next) => {
    if (value !== defaultValue) next.value = value;
    if (selectionStart === 0 && selectionEnd === value.length) next.select();
    else next.setSelectionRange(selectionStart, selectionEnd, selectionDirection);
  };
}

/** Replaces an element's children. The one with the same `data-key` takes over the focus, and any typing under way. */
export function refill(element, ...children) {
  const active = element.contains(document.activeElement) ? document.activeElement : null;
  const resumeTyping = active?.type === "text" && takeTyping(active);
  element.replaceChildren(...children.flat().filter(Boolean));
  const next = [...element.querySelectorAll("[data-key]")].find((one) => one.dataset.key === active?.dataset.key);
  next?.focus();
  if (next && resumeTyping) resumeTyping(next);
}

let hiding;
export function toast(message) {
  $("toast").textContent = message;
  $("toast").hidden = false;
  clearTimeout(hiding);
  hiding = setTimeout(() => ($("toast").hidden = true), 2500 + 40 * message.length);
}

/** What the user types, or null if they cancel. */
export function prompt(label, value = "", type = "text") {
  const dialog = $("question");
  $("question-label").textContent = label;
  Object.assign($("question-input"), { type, value });
  dialog.returnValue = "";
  dialog.querySelector("form").onsubmit = (event) => (event.preventDefault(), dialog.close("ok"));
  $("question-cancel").onclick = () => dialog.close();
  dialog.showModal();
  $("question-input").select();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue ? $("question-input").value : null)));
}

export function download(blob, name) {
  const link = h("a", { href: URL.createObjectURL(blob), download: name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
