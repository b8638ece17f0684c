// The fields of the bar. Each shows its edit if the address has one, and else the file's value.
import { editsIn, setEdit } from "./address.js";

const PIXELS_PER_STEP = 6;
const NUMBER = /^-?\d+(?:\.(\d*))?(?:e([-+]?\d+))?$/i;

const fields = new Map();

// A whole number stays whole; any other moves in its second digit, or its last.
function dragged(text, steps) {
  const [, decimals, exponent] = NUMBER.exec(text);
  const value = Number(text);
  if (decimals === undefined && exponent === undefined)
    return String(value + Math.trunc(steps / 2));
  const second = value ? Math.floor(Math.log10(Math.abs(value))) - 1 : -1;
  const place = Math.min(second, Number(exponent ?? 0) - (decimals?.length ?? 0));
  const moved = String(Number((value + steps * 10 ** place).toPrecision(12)));
  return /[.e]/.test(moved) ? moved : `${moved}.0`;
}

function makeDraggable(handle, name, input) {
  handle.addEventListener("pointerdown", (press) => {
    const text = input.value || input.placeholder;
    if (!NUMBER.test(text)) return;
    press.preventDefault();
    handle.setPointerCapture(press.pointerId);
    handle.onpointermove = ({ clientX }) => {
      const steps = Math.trunc((clientX - press.clientX) / PIXELS_PER_STEP);
      if (!steps && input.value === text) return;
      setEdit(name, dragged(text, steps));
      showFields();
    };
  });
  handle.addEventListener("lostpointercapture", () => (handle.onpointermove = null));
}

export function adoptField(name, label, rerun) {
  const [handle, input, original] = ["span", "input", "small"].map((tag) =>
    label.querySelector(tag),
  );
  const field = { label, input, original, text: "", isTyping: false };
  fields.set(name, field);
  makeDraggable(handle, name, input);
  input.addEventListener("input", () => (field.isTyping = true));
  input.addEventListener("change", () => {
    field.isTyping = !input.value.trim();
    setEdit(name, input.value === field.text ? "" : input.value);
    rerun();
  });
  input.addEventListener("blur", () => {
    field.isTyping = false;
    showFields();
  });
  return field;
}

// `parameters` maps each name to {text, doc}.
export function listFields(parameters, rerun) {
  for (const [name, { label }] of fields) {
    if (name.startsWith("--") || parameters.has(name)) continue;
    fields.delete(name);
    label.remove();
  }
  for (const [name, { text, doc }] of parameters) {
    if (!fields.has(name)) {
      const label = document.getElementById("field").content.firstElementChild.cloneNode(true);
      label.querySelector("span").textContent = label.querySelector("input").name = name;
      document.getElementById("parameters").append(label);
      adoptField(name, label, rerun);
    }
    const field = fields.get(name);
    field.text = field.input.placeholder = text;
    field.input.size = Math.min(Math.max(text.length, 4), 24);
    field.label.title = doc;
  }
}

export function showFields() {
  const edits = editsIn(location.search);
  for (const [name, { label, input, original, text, isTyping }] of fields) {
    const wanted = edits.get(name) ?? text;
    if (!isTyping && input.value !== wanted) input.value = wanted;
    input.classList.toggle("edited", edits.has(name));
    label.classList.toggle("number", NUMBER.test(wanted || input.placeholder));
    original.textContent = edits.has(name) && text ? `file: ${text}` : "";
  }
}
