// Sends edits to the server, and shows each report as it is written.
const POLL_MILLISECONDS = 100;
const INTERRUPTED = 130;

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const options = ["solver", "stop-time"].map(byId);
// By name. A parameter that has not been edited follows the file.
const edits = new Map();
let seen = { runs: 0, reports: 0 };

function rerun() {
  const query = [...edits].map(([name, text]) => `set=${encodeURIComponent(`${name}=${text}`)}`);
  for (const input of options) {
    input.classList.toggle("edited", input.value !== "");
    if (input.value) query.push(`${input.id}=${encodeURIComponent(input.value)}`);
  }
  return fetch(`run?${query.join("&")}`, { method: "POST" });
}

function fieldFor(name) {
  const input = Object.assign(document.createElement("input"), { name });
  input.addEventListener("change", () => {
    if (input.value.trim()) edits.set(name, input.value);
    else edits.delete(name);
    input.classList.toggle("edited", edits.has(name));
    rerun();
  });
  const label = document.createElement("label");
  label.append(`${name} `, input);
  byId("parameters").append(label);
  return input;
}

function showFields(report) {
  const old = new Map([...byId("parameters").querySelectorAll("input")].map((i) => [i.name, i]));
  for (const row of report.querySelectorAll("#parameters tr")) {
    const { name, text } = row.dataset;
    const input = old.get(name) ?? fieldFor(name);
    old.delete(name);
    if (input !== document.activeElement || !input.value) input.value = text;
    input.size = Math.min(Math.max(text.length, 4), 24);
    input.classList.toggle("edited", edits.has(name));
    input.title = row.lastChild.textContent;
  }
  old.forEach((input) => input.parentNode.remove());
  const fact = (name) => report.querySelector(`#statistics [data-name="${name}"] td`)?.textContent;
  byId("solver").placeholder = fact("solver") ?? "";
  byId("stop-time").placeholder = fact("end time") ?? "";
  document.title = report.title;
}

// The new report loads out of sight, and then takes the place and the scroll of the old.
async function showReport() {
  const old = main.querySelector("iframe");
  const frame = document.createElement("iframe");
  Object.assign(frame, { src: "report", title: "Report", className: "loading" });
  await new Promise((load) => main.appendChild(frame).addEventListener("load", load));
  frame.contentWindow.scrollTo(0, old?.contentWindow.scrollY ?? 0);
  frame.className = "";
  old?.remove();
  showFields(frame.contentDocument);
}

// After a run that made no report, the last one stays, dimmed.
async function showOutcome({ status, reports }) {
  const isNew = reports !== seen.reports;
  if (isNew) await showReport();
  const failed = status !== 0 && status !== INTERRUPTED;
  const messages = failed ? await (await fetch("messages")).text() : "";
  byId("errors").textContent = failed ? messages || "The run ended abnormally." : "";
  byId("errors").hidden = !failed;
  main.classList.toggle("stale", !isNew);
}

function statusOf({ running, status, seconds }) {
  if (running) return `Running for ${seconds.toFixed(1)} s`;
  if (status === INTERRUPTED) return "Cancelled";
  return status ? "Failed" : `Ran in ${seconds.toFixed(2)} s`;
}

async function poll() {
  try {
    const state = await (await fetch("state")).json();
    if (!state.running && state.runs !== seen.runs) {
      await showOutcome(state);
      seen = state;
    }
    byId("cancel").disabled = !state.running;
    byId("status").value = statusOf(state);
  } catch {
    byId("status").value = "The server has stopped";
  }
  setTimeout(poll, POLL_MILLISECONDS);
}

options.forEach((input) => input.addEventListener("change", rerun));
document.querySelector("form").addEventListener("submit", (event) => event.preventDefault());
byId("cancel").addEventListener("click", () => fetch("cancel", { method: "POST" }));
byId("reset").addEventListener("click", () => {
  edits.clear();
  options.forEach((input) => (input.value = ""));
  rerun();
});
// A page that has just been opened has no edits, so the server must not keep an earlier page's.
fetch("state")
  .then((reply) => reply.json())
  .then(({ edited }) => edited && rerun())
  .finally(poll);
