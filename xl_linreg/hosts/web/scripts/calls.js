// Lets a button see what becomes of some cells' calls of our functions.
import { callListeners } from "./functions.js";
import { readCells } from "./workbook.js";

const POLL_MS = 150;
const QUIET_MS = 5_000; // with no call for so long, none is coming
// office.js holds a result back for a while, and until then its cell shows #BUSY!, under another name in each language.
const SETTLED_ERRORS = ["#N/A", "#VALUE!", "#NUM!", "#DIV/0!", "#NULL!", "#REF!", "#NAME?", "#SPILL!", "#CALC!"];

const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

const unquoted = (address) => address.replaceAll("'", "");

/**
 * Run `action`, which makes Excel calculate the cells at `addresses`, and wait until they settle. Gives what the action
 * gave as `done`, whether any function `wasCalled`, and for each cell the first of its calls' `reasons` and what is `shown`.
 */
export async function watchCalls(addresses, action) {
  const reasons = addresses.map(() => null);
  let [open, wasCalled, lastNews] = [0, false, 0];
  const listener = async (caller, reason) => {
    const at = addresses.map(unquoted).indexOf(unquoted(caller ?? ""));
    if (at < 0) return;
    [open, wasCalled] = [open + 1, true];
    const found = await reason;
    reasons[at] ??= found;
    [open, lastNews] = [open - 1, performance.now()];
  };
  callListeners.add(listener);
  try {
    const done = await action();
    for (lastNews = performance.now(); ; ) {
      await sleep(POLL_MS);
      if (open > 0) continue;
      const shown = await readCells(addresses);
      const isSettled = wasCalled && shown.every(({ value, isError }) => !isError || SETTLED_ERRORS.includes(value));
      if (open === 0 && (isSettled || performance.now() - lastNews > QUIET_MS)) return { done, wasCalled, reasons, shown };
    }
  } finally {
    callListeners.delete(listener);
  }
}
