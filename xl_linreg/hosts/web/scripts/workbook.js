// What a formula's arguments do not tell: its text, the date system, totals rows, names, and which cells are blank.

const COUNTS_FROM_1904 = { 36526: false, 35064: true }; // by the serial day of 1 January 2000
const MOST_CELLS_FOR_FORMULAS = 50_000; // Excel on the web answers a request with at most 5 MB
const MOST_CELLS_BESIDE = 5_000;

const TURN_MS = 5_000;
const ASK_AGAIN_MS = 20_000;
const PATIENCE_MS = 120_000;

let nextReading = null;
let lastTurn = Promise.resolve();

/**
 * Excel fails requests when many are open at once, so ours take turns. They wait while a cell is being edited.
 * Excel sometimes never answers one, so a turn ends in time, and so does the wait. `tracked` is a range to use again.
 */
export function inExcel(request, tracked = undefined) {
  const options = { delayForCellEdit: true, ...(tracked && { previousObjects: tracked }) };
  const result = lastTurn.then(() => Excel.run(options, request));
  lastTurn = within(TURN_MS, result).catch(() => {});
  return within(PATIENCE_MS, result);
}

/** For a request that changes nothing, and so can be made again while the first goes unanswered. */
export function readExcel(request) {
  let repeating;
  return new Promise((resolve, reject) => {
    const ask = () => inExcel(request).then(resolve, reject);
    repeating = setInterval(ask, ASK_AGAIN_MS);
    ask();
  }).finally(() => clearInterval(repeating));
}

function within(milliseconds, promise) {
  let timer;
  const late = new Promise((_, reject) => {
    timer = setTimeout(() => reject(new Error("Excel is not answering. If a cell is being edited, press Enter")), milliseconds);
  });
  return Promise.race([promise, late]).finally(() => clearTimeout(timer));
}

/** The range at an address such as 'Bob''s jobs'!A1:B9. */
export function rangeAt(context, address) {
  const mark = address.lastIndexOf("!");
  const sheet = address.slice(0, mark).replace(/^'(.*)'$/s, (_, name) => name.replaceAll("''", "'"));
  return context.workbook.worksheets.getItem(sheet).getRange(address.slice(mark + 1));
}

export function readCells(addresses) {
  return readExcel(async (context) => {
    const cells = addresses.map((address) => rangeAt(context, address).load("values,valueTypes"));
    await context.sync();
    return cells.map((cell) => ({ value: cell.values[0][0], isError: cell.valueTypes[0][0] === "Error" }));
  });
}

/**
 * A reading of the workbook, made after this call and so never stale. The formulas of one recalculation share it.
 * It has the addresses of the `totals` rows, by Table. On request it reads, once, `date1904()`, the defined `names()`, or
 * a range's `property(address, name)`, which is null if Excel cannot give it. A cell's `formula(address)` is then "",
 * and so are the `facts(address, rows)` of a range.
 */
export function readWorkbook() {
  if (nextReading) return nextReading;
  const reading = readExcel((context) => {
    if (nextReading === reading) nextReading = null;
    return read(context);
  });
  reading.catch(() => {
    if (nextReading === reading) nextReading = null;
  });
  return (nextReading = reading);
}

async function read(context) {
  const tables = context.workbook.tables.load("items/name,items/showTotals");
  await context.sync();
  const withTotals = tables.items.filter((table) => table.showTotals);
  const rows = withTotals.map((table) => table.getTotalRowRange().load("address"));
  if (rows.length > 0) await context.sync();

  const known = new Map();
  const once = (key, request) => known.get(key) ?? known.set(key, readExcel(request)).get(key);
  return {
    totals: Object.fromEntries(withTotals.map((table, at) => [table.name, rows[at].address])),
    formula: formulaReader(),
    facts: (address, rows) => (isSmallRange(address, rows) ? once(`facts ${address}`, (later) => facts(later, address)).catch(() => "") : ""),
    names: () => once("names", definedNames),
    date1904: () => once("date system", countsFrom1904),
    property: (address, name) => once(`${name} ${address}`, (later) => property(later, address, name)).catch(() => null),
  };
}

// Every call needs its formula, so those that are asked for together share one request.
function formulaReader() {
  let batch = null;
  return async (address) => {
    if (!address) return "";
    if (!batch) {
      const addresses = [];
      const formulas = readExcel(async (context) => {
        if (batch?.addresses === addresses) batch = null;
        const cells = addresses.map((each) => rangeAt(context, each).load("formulas"));
        await context.sync();
        return cells.map((cell) => String(cell.formulas[0][0]));
      });
      batch = { addresses, formulas: formulas.catch(() => []) };
    }
    const { addresses, formulas } = batch;
    const at = addresses.push(address) - 1;
    return (await formulas)[at] ?? "";
  };
}

/** Each name's definition. A sheet's own names are spelled Sheet1!Rate. */
async function definedNames(context) {
  const sheets = context.workbook.worksheets.load("items/name");
  await context.sync();
  const owners = [["", context.workbook], ...sheets.items.map((sheet) => [`${sheet.name}!`, sheet])];
  const lists = owners.map(([prefix, owner]) => [prefix, owner.names.load("items/name,items/formula")]);
  await context.sync();
  return Object.fromEntries(lists.flatMap(([prefix, { items }]) => items.map((each) => [prefix + each.name, String(each.formula)])));
}

// Workbook.use1904DateSystem is only a preview, but DATE counts in the workbook's own system.
// Excel takes a call of a worksheet function for a change, which can empty Undo. So ask only when the answer matters.
async function countsFrom1904(context) {
  const day = context.workbook.functions.date(2000, 1, 1).load("value");
  await context.sync();
  if (!(day.value in COUNTS_FROM_1904)) throw new Error(`DATE gave ${day.value}`);
  return COUNTS_FROM_1904[day.value];
}

function isSmallRange(address, rows) {
  const cells = address && rows ? rows.length * rows[0].length : 0;
  return cells > 1 && cells <= MOST_CELLS_FOR_FORMULAS && /\d:/.test(address);
}

/** A range's formulas and the cells beside it, in the form of hosts/origins.py. Python judges them. */
async function facts(context, address) {
  const range = rangeAt(context, address).load("formulas,rowIndex,columnIndex,rowCount,columnCount");
  await context.sync();
  const entry = (cell, row, column) => (String(cell).startsWith("=") ? `${row + 1} ${column + 1}\x1f${cell}\x1f` : "");
  const formulas = range.formulas.map((cells, row) => cells.map((cell, column) => entry(cell, row, column)).join("")).join("");

  // Labels stand to the left of a range, or above a single row.
  const { rowIndex: top, columnIndex: left, rowCount: height, columnCount: width } = range;
  const depth = Math.min(height > 1 ? left : top, Math.floor(MOST_CELLS_BESIDE / (height > 1 ? height : width)));
  if (depth === 0) return formulas;
  const place = height > 1 ? [top, left - depth, height, depth] : [top - depth, left, depth, width];
  const beside = range.worksheet.getRangeByIndexes(...place).load("address,formulas");
  await context.sync();
  return `${formulas}\x1e${[beside.address, ...beside.formulas.flat()].join("\x1f")}`;
}

async function property(context, address, name) {
  const range = rangeAt(context, address).load(name);
  await context.sync();
  return range[name];
}
