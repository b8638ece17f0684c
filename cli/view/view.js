// Runs the model with the settings in the address, and shows each result with those that made it.
import { editsIn, setEdit, setEdits, wantedQuery } from "./address.js";
import { adoptField, listFields, showFields } from "./fields.js";

const POLL_MILLISECONDS = 100;
const INTERRUPTED = 130;

const byId = (id) => document.getElementById(id);
const main = document.querySelector("main");
const post = (path) => fetch(path, { method: "POST" });

// Each is {query, id, state}: the latest run, and the one whose report is on show.
let latest;
let shown;
let isDue = true;

function rerun() {
  isDue = true;
  showFields();
}

async function answerTo(request) {
  const reply = await request;
  if (!reply.ok) throw Object.assign(new Error(await reply.text()), { status: reply.status });
  return reply;
}

async function start() {
  const query = wantedQuery();
  isDue = false;
  if (latest) await post(`${latest.id}/drop`);
  latest = undefined;
  const state = await (await answerTo(post(`run?${query}`))).json();
  latest = { query, id: state.id, state };
}

// The new report loads out of sight, and takes over the view of the old one and its curves.
async function showReport(run) {
  const old = main.querySelector("iframe");
  const frame = document.createElement("iframe");
  frame.previous = structuredClone(old?.contentWindow.handOver?.());
  Object.assign(frame, { src: `${run.id}/report.html`, title: "Report", className: "loading" });
  await new Promise((load) => main.appendChild(frame).addEventListener("load", load));
  const report = frame.contentDocument;
  report.querySelectorAll(".problem.error").forEach((error) => error.remove());
  frame.contentWindow.scrollTo(0, old?.contentWindow.scrollY ?? 0);
  frame.className = "";
  old?.remove();
  shown = run;
  const edits = editsIn(run.query);
  for (const option of ["solver", "stop-time"]) {
    const fact = report.querySelector(`#statistics [data-name="${option.replace("-", " ")}"] td`);
    byId(option).placeholder = edits.has(`--${option}`) ? "" : (fact?.textContent ?? "");
  }
  document.title = report.title;
}

// Returns whether an edit had to go, as the file no longer has its parameter.
async function readParameters({ id }) {
  const words = (await (await answerTo(fetch(`${id}/parameters`))).text()).split("\0");
  const parameters = new Map();
  for (let i = 0; i + 2 < words.length; i += 3)
    parameters.set(words[i], { text: words[i + 1], doc: words[i + 2] });
  const names = [...editsIn(location.search).keys()].filter((name) => !name.startsWith("--"));
  for (const name of names) if (name.includes(".")) parameters.set(name, { text: "", doc: "" });
  const lost = names.filter((name) => !parameters.has(name));
  lost.forEach((name) => setEdit(name, ""));
  if (lost.length)
    byId("notice").textContent = `The file no longer has ${lost.join(", ")}; the edit is dropped.`;
  listFields(parameters, rerun);
  showFields();
  return lost.length > 0;
}

const hasFailed = ({ status }) => status !== 0 && status !== INTERRUPTED;

async function showOutcome(run) {
  run.isSeen = true;
  if (run.state.hasParameters && (await readParameters(run))) return rerun();
  const failed = hasFailed(run.state);
  const messages = failed ? await (await answerTo(fetch(`${run.id}/messages`))).text() : "";
  if (run.state.hasReport && !(failed && shown)) await showReport(run);
  byId("errors").textContent = failed ? messages || "The run ended abnormally." : "";
}

function statusOf({ running, status, seconds }) {
  if (running) return `Running for ${seconds.toFixed(1)} s`;
  if (status === INTERRUPTED) return "Cancelled";
  return status ? "Failed" : `Ran in ${seconds.toFixed(2)} s`;
}

function showStatus() {
  const { state } = latest;
  const isBehind = Boolean(shown) && shown !== latest && (!state.running || state.seconds > 0.3);
  const settings = [...editsIn(shown?.query)].map(([name, text]) => `${name} = ${text}`);
  main.classList.toggle("stale", isBehind);
  byId("behind").hidden = !isBehind;
  byId("shown").value = settings.join(", ") || "no edits";
  byId("show-failed").hidden = Boolean(state.running || !state.hasReport);
  byId("cancel").disabled = !state.running;
  byId("status").value = statusOf(state);
  byId("progress").hidden = !state.running || state.seconds < 0.3;
  if (state.progress) byId("progress").value = state.progress;
  else byId("progress").removeAttribute("value");
}

// While a number is dragged, each run ends before the next begins.
async function advance() {
  const isOutdated = () =>
    latest.state.stale || (!latest.state.running && latest.query !== wantedQuery());
  if (isDue || !latest || isOutdated()) await start();
  latest.state = await (await answerTo(fetch(`${latest.id}/state`))).json();
  if (!latest.state.running && !latest.isSeen) await showOutcome(latest);
  showStatus();
}

async function poll() {
  try {
    await advance();
  } catch (error) {
    if (error.status === 404) latest = undefined;
    main.classList.add("stale");
    byId("status").value = "Not connected";
    if (error.status === 400) byId("errors").textContent = error.message;
    else if (error.status !== 404)
      byId("errors").textContent =
        "The server of this page has stopped. Open the address that a new one prints.";
    await new Promise((resume) => setTimeout(resume, 10 * POLL_MILLISECONDS));
  }
  setTimeout(poll, isDue ? 0 : POLL_MILLISECONDS / (latest?.isSeen ? 1 : 4));
}

for (const option of ["solver", "stop-time"])
  adoptField(`--${option}`, byId(option).parentNode, rerun);
document.querySelector("form").addEventListener("submit", (event) => {
  event.preventDefault();
  byId("notice").textContent = "";
  rerun();
});
byId("cancel").addEventListener("click", () => post(`${latest.id}/cancel`));
byId("show-failed").addEventListener("click", () => showReport(latest));
byId("reset").addEventListener("click", () => {
  setEdits([]);
  rerun();
});
addEventListener("pagehide", () => latest && navigator.sendBeacon(`${latest.id}/drop`));
showFields();
poll();
const solvers = (await (await answerTo(fetch("solvers"))).text()).trim().split("\n");
byId("solvers").append(...solvers.map((name) => new Option(name)));
