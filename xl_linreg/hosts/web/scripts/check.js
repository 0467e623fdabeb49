// Run Check: tries formulas with known answers in the user's own Excel, each on a new sheet that is then deleted.
import { blanksArriveAs } from "./blanks.js";
import { version } from "./build.json";
import { watchCalls } from "./calls.js";
import { insert } from "./insert.js";
import { askPython } from "./python.js";
import { readTable } from "./table.js";
import { inExcel, rangeAt } from "./workbook.js";

const BLANKS = {
  null: "This Excel tells a blank from 0.",
  zero: "This Excel passes a blank as 0. Ranges are looked up on the sheet, and a calculated array with a 0 is refused.",
  unknown: "It is not known whether this Excel tells a blank from 0.",
};

/** Calls `show` with the report so far, after each line. The report holds nothing from the user's workbook. */
export async function runCheck(show) {
  const lines = [`xl-linreg ${version}`, `Excel ${Office.context.diagnostics.version} on ${Office.context.platform}`];
  let failures = 0;
  const check = async (name, attempt) => {
    const problem = await attempt().catch((error) => error.message);
    failures += problem ? 1 : 0;
    lines.push(problem ? `FAILED  ${name}: ${problem}` : `ok      ${name}`);
    show(lines.join("\n"));
  };

  let trials = null;
  await check("Python starts", async () => void (trials = await askPython("trials", {})));
  if (trials) {
    for (const [number, trial] of trials.formulas.entries()) await check(trial.name, () => onNewSheet(trial, (cell) => tryFormula(trial, number, cell)));
    await check(trials.analysis.name, () => onNewSheet(trials.analysis, tryAnalysis));
  }
  lines.push("", BLANKS[blanksArriveAs()]);
  lines.push(failures ? `Paste this whole report into a bug report.\n${navigator.userAgent}` : "Every check passed.");
  show(lines.join("\n"));
}

/** `attempt` gets the address of a free cell, and the list of the sheets to delete afterwards. It gives any problem. */
async function onNewSheet(trial, attempt) {
  const { id, address } = await inExcel(addSheet);
  const sheets = [id];
  try {
    await inExcel(async (context) => fill(context.workbook.worksheets.getItem(id), trial));
    return await attempt(address, sheets);
  } finally {
    await inExcel(async (context) => sheets.reverse().forEach((each) => context.workbook.worksheets.getItem(each).delete()));
  }
}

async function tryFormula(trial, number, address) {
  const enter = async (context) => void (rangeAt(context, address).formulas = [[trial.formula]]);
  const { reasons, shown } = await watchCalls([address], () => inExcel(enter));
  const problem = await askPython("verdict", { number, found: shown[0].value });
  return problem && [problem, ...reasons.filter(Boolean)].join(" ");
}

async function tryAnalysis(address, sheets) {
  const corner = await inExcel(async (context) => rangeAt(context, address).worksheet.getRange("A1").track());
  const { table, values } = await readTable(corner);
  const { added, lost, problem } = await insert({ question: "analyse", chosen: {}, table }, values, false);
  sheets.push(...added);
  return [lost, problem].filter(Boolean).join(" ");
}

async function addSheet(context) {
  const protection = context.workbook.protection.load("protected");
  await context.sync();
  if (protection.protected) throw new Error("This workbook's structure is protected. Run the check in a new workbook.");
  const sheet = context.workbook.worksheets.add().load("id");
  const cell = sheet.getRange("D1").load("address");
  await context.sync();
  return { id: sheet.id, address: cell.address };
}

function fill(sheet, { rows, totals = [] }) {
  if (rows.length === 0) return;
  const cells = sheet.getRange(`A1:B${rows.length}`);
  cells.formulas = rows;
  if (totals.length === 0) return;
  sheet.tables.add(cells, true).showTotals = true;
  sheet.getRange(`A${rows.length + 1}:B${rows.length + 1}`).formulas = [totals];
}
