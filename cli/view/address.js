// The settings. They live in the page's address and nowhere else, as the query of a run.
const settingsOf = (query) => new URLSearchParams(query);

export const wantedQuery = () => settingsOf(location.search).toString();

// By name; the solver and the stop time go by their options, "--solver" and "--stop-time".
export function editsIn(query) {
  const edits = new Map();
  for (const [option, value] of settingsOf(query)) {
    const [name, ...text] = value.split("=");
    if (option === "set") edits.set(name, text.join("="));
    else edits.set(`--${option}`, value);
  }
  return edits;
}

export function setEdits(edits) {
  const pairs = [...edits].map(([name, text]) =>
    name.startsWith("--") ? [name.slice(2), text] : ["set", `${name}=${text}`],
  );
  history.replaceState(null, "", `./${pairs.length ? "?" : ""}${settingsOf(pairs)}`);
}

// An empty text takes the edit back.
export function setEdit(name, text) {
  const edits = editsIn(location.search);
  if (text.trim()) edits.set(name, text);
  else edits.delete(name);
  setEdits(edits);
}
