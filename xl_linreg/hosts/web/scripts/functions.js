// One formula's round trip: its arguments out to Python, and the result back in the form that a sheet needs.
import { restoreBlanks } from "./blanks.js";
import { functions } from "./build.json";
import { askPython } from "./python.js";
import { readWorkbook } from "./workbook.js";

const INTERSECTION_MARK = /[^[]@|SINGLE\(/; // but not the @ of Jobs[@Hours]

/** Each is told of every call: the address of its cell, and a promise of its reason for failing, or of null. */
export const callListeners = new Set();

export function registerFunctions() {
  for (const entry of functions) {
    CustomFunctions.associate(entry.name, (...given) => answer(entry, given.slice(0, -1), given.at(-1)));
  }
}

async function answer(entry, given, invocation) {
  const cancellation = new AbortController();
  invocation.onCanceled = () => cancellation.abort();
  const outcome = calculate(entry, given, invocation, cancellation.signal).catch(({ message }) => ({
    cells: [entry.roomForReason ? [{ error: "#VALUE!" }, message] : [{ error: "#VALUE!" }]],
    reason: message,
  }));
  callListeners.forEach((listener) => listener(invocation.address, outcome.then(({ reason }) => reason)));
  const { cells, reason } = await outcome;
  // Excel shows an error's message in the menu of the cell's warning sign.
  const forSheet = (cell) => (cell.error ? new CustomFunctions.Error(cell.error, reason?.slice(0, 255)) : cell);
  return cells.map((row) => row.map(forSheet));
}

async function calculate({ name, isData }, given, invocation, signal) {
  const workbook = await readWorkbook().catch(unanswered("where this workbook's Tables have totals rows"));
  const formula = await workbook.formula(invocation.address);
  const hasTotals = Object.keys(workbook.totals).length > 0;
  if (!invocation.parameterAddresses && hasTotals) {
    throw new Error("This Excel does not say where a range lies, so a Table's totals row could be fitted. Update Excel.");
  }
  const addresses = given.map((_, position) => invocation.parameterAddresses?.[position] || null);
  const { ranges, doubtful } = await restoreBlanks(given, addresses, workbook);
  const caller = invocation.address ?? "";
  const factsOf = async (rows, position) => {
    if (addresses[position] || !formula || !hasManyCells(rows)) return workbook.facts(addresses[position], rows);
    const inputs = await askPython("inputs", { name, formula, caller, position }, [], signal);
    const groups = inputs.map(async (address) => `${address}\x1d${await workbook.facts(address, rows)}\x1d`);
    return (await Promise.all(groups)).join("");
  };
  const facts = await Promise.all(given.map((rows, at) => (isData[at] ? factsOf(rows, at) : "")));
  const details = { name, addresses, totals: workbook.totals, doubtful, formula, caller, facts };
  const calculated = [...given.keys()].filter((position) => !addresses[position] && hasManyCells(given[position]));
  if (formula && (INTERSECTION_MARK.test(formula) || (hasTotals && calculated.length > 0))) {
    const names = await workbook.names().catch(unanswered("what this workbook's names stand for"));
    details.review = { names, calculated };
  }

  const outcome = await askPython("calculate", { ...details, date1904: false }, ranges, signal);
  const date1904 = outcome.dated && (await workbook.date1904().catch(unanswered("which date system this workbook uses")));
  return date1904 ? askPython("calculate", { ...details, date1904 }, ranges, signal) : outcome;
}

function hasManyCells(rows) {
  return rows?.length > 1 || rows?.[0].length > 1;
}

function unanswered(question) {
  return ({ message }) => {
    throw new Error(`Excel did not say ${question} (${message.slice(0, 80)}). Enable editing, and calculate again.`);
  };
}
