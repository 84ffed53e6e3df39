// What interrupts: a passing message, and a form that must be answered.

import { $, bar, button, h, note, options, render } from "./dom.js";

let hiding;

/** `action` is the words and the function of a button beside the message. */
export function toast(message, action) {
  const hide = () => render(null, $("toast"));
  render(h("div", {}, h("span", {}, message), action && button(action[0], () => (hide(), action[1]()))), $("toast"));
  clearTimeout(hiding);
  hiding = setTimeout(hide, (action ? 8000 : 2500) + 40 * message.length);
}

function input({ name, label, value = "", type = "text", choices, required }) {
  const ref = (element) => element && !element.filled && Object.assign(element, { filled: true, [type === "checkbox" ? "checked" : "value"]: value });
  const control = choices ? h("select", { name, ref }, options(choices)) : h("input", { name, type, required, autocomplete: "off", ref });
  return h("label", { class: type }, h("span", {}, label), control);
}

/**
 * Gives the fields' values by their names, or null if the user gives up. If `submit` throws, the form stays open with the
 * reason. `other` is a second way to close it, which gives the values with `other` set.
 */
export function ask({ title, words, fields = [], ok = "OK", other, submit }) {
  const dialog = document.body.appendChild(document.createElement("dialog"));
  dialog.setAttribute("aria-label", title);
  let [answer, waiting] = [null, false];
  const values = () => Object.fromEntries([...dialog.querySelectorAll("[name]")].map((one) => [one.name, one.type === "checkbox" ? one.checked : one.value]));
  const close = (given) => ((answer = given), dialog.close());
  async function onsubmit(event) {
    event.preventDefault();
    if (waiting) return;
    waiting = true;
    try {
      const given = values();
      await submit?.(given);
      close(given);
    } catch (error) {
      show(error.message);
    }
    waiting = false;
  }
  function show(trouble) {
    const buttons = bar(
      other && button(other, () => close({ ...values(), other: true })),
      button("Cancel", () => close(null), { class: "push" }),
      h("button", { class: "primary" }, ok));
    const reason = trouble && h("p", { class: "failed", role: "alert" }, trouble);
    render(h("form", { onsubmit }, h("h2", {}, title), words && note(words), fields.map(input), reason, buttons), dialog);
  }
  show();
  dialog.showModal();
  const texts = [...dialog.querySelectorAll("input:not([type=checkbox])")];
  const first = texts.find((one) => !one.value) ?? texts[0];
  first?.focus();
  first?.select();
  return new Promise((resolve) => (dialog.onclose = () => (dialog.remove(), resolve(answer))));
}
