// The screen of one question: its table, the form that Python describes, the answer, and the buttons that insert it.
import { insert } from "./insert.js";
import { element, make, say, showScreen, whileBusy } from "./page.js";
import { askPython, startPython } from "./python.js";
import { readTable, trackSelection } from "./table.js";

const LONGEST_CELL = 28; // longer text goes on a line of its own, under its row
const SHORT_TABLE = 8; // a longer one would push the sentences out of sight

const answerPlaces = new Set(); // the ids of the sheets that were added, and the first cells of answers beside a table
let question, chosen, controls, tracked, source, pending, updated;

export function connectQuestionScreen() {
  element("use-selection").onclick = () => update(() => useSelection(false));
  element("form").onsubmit = (event) => event.preventDefault();
  for (const [id, isBeside] of [["insert", false], ["insert-beside", true]]) {
    element(id).onclick = () => whileBusy(element("actions"), "insert-message", () => insertAnswer(isBeside));
  }
}

export function openQuestion(opened) {
  [question, chosen] = [opened, {}];
  showScreen("question", question.text);
  element("form").replaceChildren();
  element("answer").replaceChildren();
  element("actions").hidden = true;
  element("insert").textContent = question.example ? "Insert on New Sheet" : "Add Analysis";
  element("insert").hidden = question.perRow;
  element("insert-beside").hidden = !question.example;
  element("insert-beside").classList.toggle("main", question.perRow);
  update(() => useSelection(true));
}

/** After an answer is inserted the selection is on it, and the next question is still about the same table. */
async function useSelection(mayKeepTable) {
  const selected = await trackSelection();
  const isOnAnswer = answerPlaces.has(selected.worksheet.id) || answerPlaces.has(selected.address);
  if (!mayKeepTable || !tracked) return useTable(selected);
  const [first, second] = isOnAnswer ? [tracked, selected] : [selected, tracked];
  await useTable(first).catch((error) => useTable(second).catch(() => Promise.reject(error)));
}

async function useTable(range) {
  source = null;
  element("table").textContent = "none yet";
  source = await readTable(range);
  tracked = range;
  element("table").textContent = source.table.place.address;
}

const asked = () => ({ question: question.key, chosen, table: source.table });

/** Show the form and the answer for what is now chosen. A later update overtakes an earlier one. */
function update(first = async () => {}) {
  pending?.abort();
  pending = new AbortController();
  return (updated = showChosen(first, pending.signal));
}

// The buttons stay meanwhile, so that Tab reaches them from a box whose change started this.
async function showChosen(first, signal) {
  startPython();
  element("answer").ariaBusy = "true";
  say("insert-message", "");
  say("answer-message", "Working…");
  try {
    await first();
    controls = await askPython("controls", asked(), [source.values], signal);
    showForm();
    if (question.example) showAnswer(await askPython("preview", asked(), [source.values], signal));
    say("answer-message", question.example ? "" : source.table.place.remark);
    element("actions").hidden = false;
  } catch (error) {
    if (signal.aborted) return;
    if (!source) element("form").replaceChildren();
    element("answer").replaceChildren();
    element("actions").hidden = true;
    say("answer-message", error.message, true);
  }
  element("answer").ariaBusy = "false";
}

async function insertAnswer(isBeside) {
  await updated;
  if (element("actions").hidden) return "";
  // What the form shows is what is inserted, even if the table has since changed its defaults.
  const shown = Object.fromEntries(controls.map(({ key, value }) => [key, value]));
  await useTable(tracked);
  const now = await askPython("controls", { ...asked(), chosen: shown }, [source.values]);
  if (JSON.stringify(now.map(({ value }) => value)) !== JSON.stringify(Object.values(shown))) {
    await update();
    throw new Error("The table's columns have changed. Check the choices above, and insert again.");
  }
  const { sheet, cell, added, lost, problem } = await insert({ ...asked(), chosen: shown }, source.values, isBeside);
  for (const id of isBeside ? [`${source.table.place.address.replace(/[^!]*$/, "")}${cell}`] : added) answerPlaces.add(id);
  const where = `The answer ${isBeside ? `starts at ${cell}` : `is on the sheet ${sheet}`}`;
  if (problem) throw new Error(`${where}, but Excel shows an error there. ${problem}`);
  const grows = source.table.place.watched ? "It follows changes to these rows, and warns of any typed below them." : "It follows the Table as it grows.";
  return `${where}. ${grows}${lost ? ` ${lost}` : ""}`;
}

/** A control that is unchanged stays, so that the focus and any typing in it do too. */
function showForm() {
  const form = element("form");
  const wanted = controls.map((control) => {
    const shape = JSON.stringify({ ...control, value: null });
    const kept = [...form.children].find((child) => child.shape === shape && child.shows === String(control.value));
    return kept ?? Object.assign(controlFor(control), { shape, shows: String(control.value) });
  });
  [...form.children].filter((child) => !wanted.includes(child)).forEach((child) => child.remove());
  wanted.forEach((child, at) => form.children[at] === child || form.insertBefore(child, form.children[at] ?? null));
}

function controlFor({ key, label, kind, value, options, blank }) {
  const choose = ({ currentTarget }, choice) => {
    [chosen[key], currentTarget.shows] = [choice, String(choice)];
    update();
  };
  if (kind === "many") {
    const box = (option) => make("input", { type: "checkbox", name: key, value: option, checked: value.includes(option) });
    const onchange = (event) => choose(event, new FormData(element("form")).getAll(key));
    const boxes = make("div", {}, ...options.map((option) => make("label", {}, box(option), option)));
    return make("fieldset", { onchange }, make("legend", {}, label), boxes);
  }
  const choices = [...(blank ? [new Option(blank, "")] : []), ...options.map((option) => new Option(option, option))];
  const input = kind === "one" ? make("select", {}, ...choices) : make("input", { type: kind, step: "any", placeholder: blank });
  Object.assign(input, { id: `field-${key}`, name: key, value });
  return make("div", { onchange: (event) => choose(event, input.value) }, make("label", { htmlFor: input.id }, label), input);
}

function showAnswer({ formula, sentences, headings, rows, remarks }) {
  const isLong = headings.map((heading, at) => heading === "Note" || (at > 0 && rows.some((row) => row[at].length > LONGEST_CELL)));
  const isFigures = headings.map((_, at) => at > 0 && rows.some((row) => /^[-<\d]/.test(row[at])));
  const line = (tag, cells) => make("tr", {}, ...cells.flatMap((cell, at) => (isLong[at] ? [] : [make(tag, { className: isFigures[at] ? "figure" : "" }, cell)])));
  const below = (row) => row.filter((cell, at) => isLong[at] && cell).map((cell) => make("tr", { className: "note" }, make("td", { colSpan: headings.length }, cell)));
  const table = make("table", {}, line("th", headings), ...rows.flatMap((row) => [line("td", row), ...below(row)]));
  const result = rows.length > 0 ? [table] : [];
  const words = sentences.map((sentence) => make("p", {}, sentence));
  element("answer").replaceChildren(
    make("h2", {}, "The answer"),
    ...(rows.length > SHORT_TABLE ? [...words, ...result] : [...result, ...words]),
    ...remarks.map((remark) => make("p", { className: "hint" }, remark)),
    make("code", {}, formula),
  );
}
