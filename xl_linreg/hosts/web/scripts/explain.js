// Explain Error: finds where the selected cell's error starts, calculates that again, and gives the reason.
import { watchCalls } from "./calls.js";
import { askPython } from "./python.js";
import { inExcel, rangeAt, readCells, readExcel } from "./workbook.js";

const MOST_STEPS_BACK = 20;

export async function explainSelection() {
  const selected = await readExcel((context) => describe(context, context.workbook.getActiveCell()));
  let origin = selected;
  for (let steps = 0; steps < MOST_STEPS_BACK && origin.error && !origin.isOurs; steps++) {
    // Excel counts finding no precedents as an error.
    const earlier = await readExcel((context) => precedentWithError(context, origin)).catch(() => null);
    if (!earlier) break;
    origin = earlier;
  }
  const name = selected.address.split("!").at(-1);
  return `${origin === selected ? `${name}:` : `${name} repeats the error in ${origin.address}.`} ${await reasonFor(origin)}`;
}

async function reasonFor({ address, source, formula, isOurs }) {
  const calculate = () => inExcel(async (context) => rangeAt(context, source).calculate());
  const { reasons = [], wasCalled = false } = isOurs ? await watchCalls([source], calculate) : {};
  const [{ value, isError }] = await readCells([address]);
  return reasons[0] ?? askPython("advice", { error: isError ? value : null, formula, was_called: wasCalled });
}

/** A cell, with the `source` of its value: itself, or the cell whose formula spills into it. */
async function describe(context, cell) {
  const parent = cell.load("address,formulas,values,valueTypes").getSpillParentOrNullObject().load("address,formulas");
  await context.sync();
  const source = parent.isNullObject ? cell : parent;
  const formula = String(source.formulas[0][0]);
  const error = cell.valueTypes[0][0] === "Error" ? cell.values[0][0] : null;
  return { address: cell.address, source: source.address, formula, error, isOurs: await askPython("calls_ours", { formula }) };
}

async function precedentWithError(context, { source, error }) {
  const precedents = rangeAt(context, source).getDirectPrecedents().ranges.load("items/address");
  await context.sync();
  for (const { address } of precedents.items) {
    const filled = rangeAt(context, address).getUsedRangeOrNullObject(true).load("values");
    await context.sync();
    const row = filled.isNullObject ? -1 : filled.values.findIndex((cells) => cells.includes(error));
    if (row >= 0) return describe(context, filled.getCell(row, filled.values[row].indexOf(error)));
  }
  return null;
}
