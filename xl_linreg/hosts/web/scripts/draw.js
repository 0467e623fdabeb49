// Carries out the steps in which Python describes an answer's cells and charts. It decides nothing about them.
import { inExcel } from "./workbook.js";

const EDGES = ["EdgeTop", "EdgeBottom", "EdgeLeft", "EdgeRight", "InsideHorizontal"];
const ALIGNMENTS = { left: "Left", indented: "Left", right: "Right" };
const LOWEST_PRIORITY = -1;

const points = (characters) => (7 * characters + 5) * 0.75;

// Each action gets the step's cells, its content, and the highlight, chart and series that were last added.
const SHEET_ACTIONS = {
  sheet: (cells) => (cells.worksheet.showGridlines = false),
  room: () => {},
  hide: (cells) => (cells.worksheet.visibility = "Hidden"),
  show: (cells) => (cells.worksheet.activate(), cells.select()),
  width: (cells, characters) => (cells.format.columnWidth = points(characters)),
  height: (cells, height) => (cells.format.rowHeight = height),
  print(cells) {
    cells.worksheet.pageLayout.setPrintArea(cells);
    cells.worksheet.pageLayout.zoom = { horizontalFitToPages: 1, verticalFitToPages: 1 };
  },
};

const CELL_ACTIONS = {
  text: (cells, text) => (cells.formulas = [[`'${text}`]]), // the apostrophe keeps =1+1 or 2024 as the text that it is
  number: (cells, number) => (cells.formulas = [[number]]),
  formula: (cells, formula) => (cells.formulas = [[formula]]),
  table: (cells, formula) => (cells.getCell(0, 0).formulas = [[formula]]),
  align(cells, side) {
    cells.format.horizontalAlignment = ALIGNMENTS[side];
    cells.format.verticalAlignment = "Top";
    if (side === "indented") cells.format.indentLevel = 1;
  },
  merge: (cells) => cells.merge(),
  wrap: (cells) => (cells.format.wrapText = true),
  bold: (cells) => (cells.format.font.bold = true),
  italic: (cells) => (cells.format.font.italic = true),
  size: (cells, size) => (cells.format.font.size = size),
  colour: (cells, colour) => (cells.format.font.color = colour),
  fill: (cells, colour) => (cells.format.fill.color = colour),
  box: (cells, color) => EDGES.forEach((edge) => cells.format.borders.getItem(edge).set({ style: "Continuous", color })),
  format: (cells, format) => (cells.numberFormat = [[format]]),
};

const HIGHLIGHT_ACTIONS = {
  highlight(cells, condition, last) {
    const added = cells.conditionalFormats.add("Custom");
    added.custom.rule.formula = condition;
    added.stopIfTrue = true;
    added.priority = LOWEST_PRIORITY;
    last.look = added.custom.format;
  },
  "highlight bold": (_, __, { look }) => (look.font.bold = true),
  "highlight italic": (_, __, { look }) => (look.font.italic = true),
  "highlight colour": (_, colour, { look }) => (look.font.color = colour),
  "highlight fill": (_, colour, { look }) => (look.fill.color = colour),
  "highlight format": (_, format, { look }) => (look.numberFormat = format),
};

const CHART_TYPES = { xy: "XYScatterLines", bars: "BarClustered", columns: "ColumnStacked" };

const CHART_ACTIONS = {
  async chart(cells, kind, last) {
    const corner = cells.getCell(0, 0);
    last.chart = cells.worksheet.charts.add(CHART_TYPES[kind], corner, "Columns");
    last.seriesCount = 0;
    last.chart.setPosition(corner, cells.getLastCell());
    // A chart must be made from some cells, and Excel guesses series from them.
    const guessed = last.chart.series.load("items/name");
    await cells.context.sync();
    [...guessed.items].reverse().forEach((series) => series.delete());
  },
  "chart title": (_, text, { chart }) => (chart.title.text = text),
  "chart x title": (_, text, { chart }) => (chart.axes.categoryAxis.title.text = text),
  "chart y title": (_, text, { chart }) => (chart.axes.valueAxis.title.text = text),
  "chart x format": (_, format, { chart }) => (chart.axes.categoryAxis.numberFormat = format),
  "chart y format": (_, format, { chart }) => (chart.axes.valueAxis.numberFormat = format),
  "chart x step": (_, step, { chart }) => (chart.axes.categoryAxis.majorUnit = step),
  "chart x least": (_, least, { chart }) => (chart.axes.categoryAxis.minimum = least),
  "chart most": (_, most, { chart }) => (chart.axes.categoryAxis.maximum = chart.axes.valueAxis.maximum = most),
  "chart gridlines": (_, colour, { chart }) => (chart.axes.valueAxis.majorGridlines.format.line.color = colour),
  "chart bars"(_, __, { chart }) {
    chart.axes.categoryAxis.reversePlotOrder = true;
    chart.axes.valueAxis.majorGridlines.visible = false;
    chart.axes.valueAxis.visible = false;
    chart.axes.valueAxis.minimum = 0;
  },
  "chart legend": (_, visible, { chart }) => chart.legend.set({ position: "Bottom", visible }),
  "chart unlisted": (_, number, { chart }) => (chart.legend.legendEntries.getItemAt(number - 1).visible = false),
};

const SERIES_ACTIONS = {
  series(cells, name, last) {
    last.chart.series.add(name).setValues(cells);
    last.seriesCount++;
  },
  "series x": (cells, _, { series }) => series.setXAxisValues(cells),
  "series fill"(_, colour, { series }) {
    if (colour) series.format.fill.setSolidColor(colour);
    else series.format.fill.clear();
    series.set({ overlap: 100, gapWidth: 40 }); // each bar belongs to one series, and leaves no room for the other's
  },
  "series labels"(_, format, { series }) {
    series.hasDataLabels = true;
    series.dataLabels.numberFormat = format;
  },
  "series line": (_, color, { series }) => series.format.line.set(color ? { color } : { lineStyle: "None" }),
  "series weight": (_, weight, { series }) => (series.format.line.weight = Math.round(weight)), // Excel refuses 1.75
  "series dashed": (_, dashed, { series }) => (series.format.line.lineStyle = dashed ? "Dash" : "Continuous"),
  "series marker"(_, colour, { series }) {
    series.markerStyle = colour ? "Circle" : "None";
    if (colour) series.markerBackgroundColor = series.markerForegroundColor = colour;
  },
  "series marker size": (_, size, { series }) => (series.markerSize = size),
};

const ACTIONS = { ...SHEET_ACTIONS, ...CELL_ACTIONS, ...HIGHLIGHT_ACTIONS, ...CHART_ACTIONS, ...SERIES_ACTIONS };

/**
 * Gives the ids of the sheets `added`, and what was `lost`: the first failure that the answer can stand without.
 * Excel abandons a batch at its first error, so the steps go in batches of one need.
 */
export function draw(steps) {
  return inExcel(async (context) => {
    // The object that adding a series gives is void after its batch, so the series is looked up each time.
    const last = { get series() { return this.chart.series.getItemAt(this.seriesCount - 1); } };
    const added = new Map();
    let lost = "";
    for (const batch of batchesOf(steps)) {
      const [first, , , , need] = batch[0];
      if (first === "chart") last.chart = null;
      else if (/^(chart|series)/.test(first) && !last.chart) continue;
      try {
        for (const [action, sheet, address, content] of batch) {
          if (action === "sheet") added.set(sheet, context.workbook.worksheets.add(sheet).load("id"));
          await ACTIONS[action](context.workbook.worksheets.getItem(sheet).getRange(address), content, last);
        }
        await context.sync();
      } catch ({ message }) {
        if (need === "answer") {
          await takeBack(context, steps, added);
          throw new Error(`Excel could not add the answer, so nothing was added: ${message}`);
        }
        lost ||= `Excel could not draw ${need === "chart" ? "a chart" : "some formatting"}: ${message}`;
        if (need === "chart") await attempt(context, () => last.chart?.delete()).then(() => (last.chart = null));
      }
    }
    return { added: [...added.values()].map((sheet) => sheet.id), lost };
  });
}

function batchesOf(steps) {
  const kindOf = ([action, , , , need]) => `${need} ${action.match(/^(chart|series|highlight|print|hide|show)/)?.[0]}`;
  const batches = [];
  for (const [at, step] of steps.entries()) {
    if (at === 0 || step[0] === "sheet" || kindOf(step) !== kindOf(steps[at - 1])) batches.push([]);
    batches.at(-1).push(step);
  }
  return batches;
}

// By the objects that were added and not by their names, since a sheet that was there already may have the name.
async function takeBack(context, steps, added) {
  for (const sheet of added.values()) await attempt(context, () => sheet.delete());
  for (const [action, sheet, address] of steps) {
    if (action === "room") await attempt(context, () => context.workbook.worksheets.getItem(sheet).getRange(address).clear());
  }
}

async function attempt(context, action) {
  try {
    action();
    await context.sync();
  } catch {}
}

/** Excel fitted the wrapped rows while their formulas were still busy. */
export async function fitRows(context, steps) {
  for (const [action, sheet, address] of steps) {
    if (action === "wrap") context.workbook.worksheets.getItem(sheet).getRange(address).format.autofitRows();
  }
}
