"""Sales against advertising spend, along the six steps of CRISP-DM."""

from xl_linreg.presentation import charts, tables
from xl_linreg.presentation.charts import Chart, Series
from xl_linreg.presentation.plan import CHART_ROWS, FormulaText, SheetPlan
from xl_linreg.presentation.regions import Region
from xl_linreg.presentation.styles import AMOUNT, FINE_PERCENT, NUMBER, P_VALUE, SHARE, STATISTIC, TEXT, WHOLE, Style
from xl_linreg.workbooks.templates.parts import ROOM, data_table, data_warning, repeat_data_warning, scores, when_filled
from xl_linreg.workbooks.writer import WorkbookPlan

_CHANNELS = ["TV", "Radio", "Newspaper"]
_TV_ALONE = "Sales, TV"
_CHOSEN = "Sales, Spend, Model"
_DESCENT_STEPS = 40  # a set number keeps the table's size, which LibreOffice needs
_LINES = ["First guess", "Second guess", "The mean", "Best line"]


def fill(book: WorkbookPlan) -> None:
    book.introduce(
        "Does advertising go with higher sales?",
        "This workbook follows the six steps of CRISP-DM, the cross-industry standard process for data mining: "
        "business understanding, data understanding, preparation, modelling, evaluation and deployment.",
        "The 36 markets are constructed for teaching, from TV spend, radio spend and random noise. "
        "They are not real results.",
    )
    data = book.sheet("Data", "Spend and sales by market", "One row for each market.", [14] * 5)
    business = book.sheet("1 Business", "Step 1: Business understanding", "The decision to be made.", [100])
    look = book.sheet("2 Understanding", "Step 2: Data understanding", "Is there a relationship?", [24, *[14] * 5])
    prepare = book.sheet("3 Preparation", "Step 3: Preparation", "Is the data fit to use?", [24, *[14] * 5])
    guesses = book.sheet("4a Guesses", "Step 4a: Modelling by guesswork", "Four lines, scored.", [16, *[13] * 6])
    descent = book.sheet("4b Descent", "Step 4b: Modelling by descent", "Improving a guess.", [24, *[14] * 5])
    several = book.sheet("4c Channels", "Step 4c: Modelling all channels", "Which channels count?", [28, *[11] * 7, 36])
    returns = book.sheet("4d Returns", "Step 4d: What each channel brought in", "And its return.", [16, *[13] * 6])
    evaluate = book.sheet("5 Evaluation", "Step 5: Evaluation", "Can the model be trusted?", tables.FINDINGS_WIDTHS)
    deploy = book.sheet("6 Deployment", "Step 6: Deployment", "Sales for a planned budget.", [*[12] * 6, 44])
    words = book.sheet("Explanation", "The chosen model in words", "What to report.", tables.EXPLANATION_WIDTHS)

    data.paragraph("Spend and sales are in thousands, over the same period.")
    warning = Region(data.name, data.reserve(1), 0)
    table = data_table(data, "advertising.csv", [*[NUMBER] * 4, Style("#,##0.0")], "markets")
    data_warning(data, table, at=warning, labels=1)
    for column, name in enumerate([*_CHANNELS, "Sales"], 1):
        data.define(name, table.column(column).from_row_one)
    data.define("Spend", table.column(1, 3).from_row_one)
    markets = Series("Markets", table.column(1), table.column(4))

    _business(business)
    _understanding(look, markets)
    _preparation(prepare)
    scoring = book.sheet("Workings", "Each line's sales for each market", "What step 4a scores.", [14] * 6)
    _descent(descent, _guesses(guesses, scoring, table, markets))
    _channels(several)
    _returns(returns)
    evaluate.paragraph(
        "LINCHECK tests the model chosen in step 4c. Settle any Problem or Warning before you use it. "
        "Row numbers are those of the Data sheet."
    )
    evaluate.skip()
    tables.findings(evaluate, _CHOSEN)
    _deployment(deploy, table)
    words.skip()
    tables.explanation(words, _CHOSEN, terms=3)


def _business(sheet: SheetPlan) -> None:
    sheet.paragraph(
        "A company sells one product in many markets and advertises on TV, on radio and in newspapers. "
        "It must decide how to divide next year's budget."
    )
    sheet.section("The questions")
    sheet.paragraph("1. Is there any relationship between advertising and sales? If not, the money is better kept.")
    sheet.paragraph("2. How much higher are sales for each extra thousand spent, and in which channels?")
    sheet.paragraph("3. What sales should we expect from a planned budget, and how far off could that be?")
    sheet.section("What would count as success")
    sheet.paragraph("A model that predicts markets it has not seen clearly better than average sales would.")
    sheet.section("What this data cannot show")
    sheet.paragraph(
        "That advertising causes the sales. If bigger markets were given bigger budgets, spend and sales would "
        "rise together anyway. To settle that, change the budget in markets picked at random."
    )


def _understanding(sheet: SheetPlan, markets: Series) -> None:
    sheet.paragraph("Look before you model. Do the points slope, bend, or form a shapeless cloud?")
    repeat_data_warning(sheet)
    sheet.chart(Chart("Sales against TV spend", "TV spend", "Sales", [markets], y_format="#,##0"))
    sheet.section("Is there a relationship at all?")
    sheet.paragraph(
        "R² is the share of the variation in sales that a line explains. The p-value is how often chance alone "
        "would give so strong a pattern: below 0.01, chance is a poor explanation."
    )
    sheet.table(
        [("Channel", TEXT), ("R²", SHARE), ("p-value", P_VALUE)],
        [
            [label, FormulaText(f"=RSQUARED(Sales, {name})"), FormulaText(f'=LINSTAT(Sales, {name}, "f p-value")')]
            for label, name in [*[(f"{name} alone", name) for name in _CHANNELS], ("All three together", "Spend")]
        ],
    )


def _preparation(sheet: SheetPlan) -> None:
    sheet.paragraph("Count each column, and look for gaps and for values too small or too large to be true.")
    repeat_data_warning(sheet)
    summaries = {"Numbers": "COUNT", "Smallest": "MIN", "Mean": "AVERAGE", "Largest": "MAX"}
    sheet.table(
        [("Column", TEXT), *zip(summaries, [WHOLE, AMOUNT, AMOUNT, AMOUNT])],
        [
            [name, *[FormulaText(f"={summary}({name})") for summary in summaries.values()]]
            for name in [*_CHANNELS, "Sales"]
        ],
    )
    sheet.skip()
    sheet.field("Markets used", FormulaText('=LINSTAT(Sales, Spend, "n")'), WHOLE)
    sheet.field("Markets left out", FormulaText('=LINSTAT(Sales, Spend, "rows left out")'), WHOLE)
    sheet.field("Markets for TV alone", FormulaText(f'=LINSTAT({_TV_ALONE}, "n")'), WHOLE, "RowsInFit")
    sheet.section("Decisions")
    sheet.paragraph("The market's number is a label and measures nothing, so it stays out of every model.")
    sheet.paragraph("A market with a blank is left out. Type 0 only where nothing was spent.")
    sheet.paragraph("An unusual market stays in, unless you find that its figures are wrong.")


def _guesses(sheet: SheetPlan, scoring: SheetPlan, table: Region, markets: Series) -> Region:
    """Returns the cell that holds the best line's RSS."""
    sheet.one_page = True
    sheet.paragraph("y = a + bx + e", "section")
    sheet.paragraph(
        "y is sales and x is TV spend. a is sales with no TV, b is the extra sales for each unit of spend, "
        "and e is the error: all that the line misses. In the live workbook, try your own a and b."
    )
    repeat_data_warning(sheet)
    guessed = sheet.table(
        [("Line", TEXT), ("a", STATISTIC.playing("input")), ("b", STATISTIC.playing("input"))],
        [[_LINES[0], 1, 1], [_LINES[1], 2, 0.5]],
    )
    best = [FormulaText(f'=LINSTAT({_TV_ALONE}, "{name}")') for name in ("intercept", "slope")]
    sheet.rows([TEXT, STATISTIC, STATISTIC], [[_LINES[2], FormulaText("=AVERAGE(Sales)"), 0], [_LINES[3], *best]])

    def sales_on(line: int, spend: str) -> str:
        return f"{guessed.cell(line, 1)}+{guessed.cell(line, 2)}*{spend}"

    sheet.section("One market settles nothing")
    x = sheet.field("TV spend, x", FormulaText(f"={table.cell(0, 1)}"), NUMBER, remark="The first market in the data.")
    y = sheet.field("Sales, y", FormulaText(f"={table.cell(0, 4)}"), NUMBER)
    sheet.skip()
    one = sheet.below_headings(2, 3)
    sheet.table(
        [("Line", TEXT), ("a + bx", AMOUNT), ("Misses by", AMOUNT)],
        [
            [
                name,
                FormulaText(f"={sales_on(line, x.local)}"),
                FormulaText(f"=ABS({y.local}-{one.cell(line, 1).local})"),
            ]
            for line, name in enumerate(_LINES[:2])
        ],
    )
    sheet.paragraph("A line can pass close to one point and far from all the rest, so score it on every market.")

    scoring.paragraph("a + bx for every market, with each line's a and b from step 4a.", "remark")
    scoring.skip()
    spends = [table.relative(market, 1) for market in range(ROOM)]
    predicted = scoring.table(
        [(heading, AMOUNT) for heading in ["TV", "Sales", *_LINES]],
        [
            [
                when_filled(f"{spend},{table.relative(market, 4)}", 2, step)
                for step in [spend, table.relative(market, 4), *[sales_on(line, spend) for line in range(4)]]
            ]
            for market, spend in enumerate(spends)
        ],
    )
    scoring.keep_headings_in_view(predicted)
    scoring.print_first_rows(predicted)

    sheet.section("Every market")
    sheet.paragraph(
        "RSS adds up the squared misses, and RMSE is the root of their mean. R² compares a line with the mean, "
        "so it is negative for a line that does worse. No line has a smaller RSS than the best line."
    )
    measures = {"RSS": WHOLE, "RMSE": AMOUNT, "R²": SHARE}
    actual = str(predicted.column(1))
    rows = [[name, *scores(actual, str(predicted.column(line)), measures)] for line, name in enumerate(_LINES, 2)]
    scored = sheet.table([("Line", TEXT), *measures.items()], rows)

    sheet.skip()
    chart_row = sheet.reserve(CHART_ROWS)
    sheet.section("The lines' ends, for the chart")
    ends = sheet.below_headings(2, 5)
    sheet.table(
        [(heading, AMOUNT) for heading in ["TV spend", *_LINES]],
        [
            [
                FormulaText(f"={end}(TV)"),
                *[FormulaText(f"={sales_on(line, ends.cell(row).local)}") for line in range(4)],
            ]
            for row, end in enumerate(["MIN", "MAX"])
        ],
    )
    lines = [
        Series(name, ends.column(0), ends.column(line), look)
        for line, (name, look) in enumerate(zip(_LINES, [charts.DASHED, charts.DOTTED, charts.LIMIT, charts.LINE]), 1)
    ]
    sheet.chart(Chart("Four lines", "TV spend", "Sales", [markets, *lines], "#,##0", "#,##0"), row=chart_row)
    return scored.cell(3, 1)


def _descent(sheet: SheetPlan, best_rss: Region) -> None:
    sheet.paragraph(
        "Gradient descent starts from a = 0 and b = 0, and keeps nudging both in the direction that lowers RSS "
        "fastest. For a straight line a formula gives the best answer at once, the closed form, and descent "
        "arrives at the same place."
    )
    repeat_data_warning(sheet)
    chart_row = sheet.reserve(CHART_ROWS)
    sheet.section("Where it ends")
    top = sheet.reserve(3)
    sheet.page_break()
    sheet.section("Step by step")
    path = sheet.spill(
        f'=LINDESCENT({_TV_ALONE}, "steps={_DESCENT_STEPS}")', [WHOLE, AMOUNT, SHARE, SHARE], _DESCENT_STEPS + 1
    )
    sheet.row = top
    ends = sheet.table(
        [("Step", WHOLE), ("RSS by descent", AMOUNT), ("Closed form", AMOUNT)],
        [
            [FormulaText(f"={cell}") for cell in (path.cell(step, 0).local, path.cell(step, 1).local, best_rss)]
            for step in (0, _DESCENT_STEPS)
        ],
    )
    series = [
        Series("Gradient descent", path.column(0), path.column(1), charts.JOINED_POINTS),
        Series("Closed-form answer", ends.column(0), ends.column(2), charts.DASHED),
    ]
    chart = Chart("RSS falls to the closed-form answer", "Step", "RSS (log scale)", series, "0", "#,##0", log_y=True)
    sheet.chart(chart, row=chart_row)


def _channels(sheet: SheetPlan) -> None:
    sheet.one_page = True
    sheet.paragraph(
        "With several channels, each gets its own b: the extra sales for one more unit of its spend, with the other "
        "channels held level. Where Lower and Upper lie either side of zero, the data shows no clear effect."
    )
    sheet.skip()
    tables.coefficients(sheet, "Sales, Spend", terms=4, estimate=STATISTIC)
    sheet.section("Which channel matters most?")
    sheet.paragraph("Each channel's part of R², and its share of all that the channels explain together.")
    shares = '=LINDRIVERS(Sales, Spend, "show=Driver, R² part, Share")'
    sheet.spill(shares, [TEXT, FINE_PERCENT, FINE_PERCENT.playing("answer")], len(_CHANNELS))
    sheet.section("Which channels earn their place?")
    sheet.paragraph(
        "R² never falls when a channel is added, so judge by Validation RMSE: the size of the misses on markets that "
        "were held back. The model terms=none predicts the mean."
    )
    subsets = [" + ".join(_CHANNELS[:count]) for count in (1, 2, 3)]
    candidates = sheet.table([("Candidates", TEXT.playing("input"))], [[f"terms={terms}"] for terms in subsets])
    sheet.skip()
    tables.comparison(sheet, f"Sales, Spend, {candidates.local}", models=4)
    sheet.section("The model for steps 5 and 6")
    sheet.define("Model", sheet.table([("Chosen model", TEXT.playing("input"))], [[f"terms={subsets[1]}"]]))


def _returns(sheet: SheetPlan) -> None:
    sheet.one_page = True
    sheet.paragraph(
        "Start is the total of sales that the model expects with no advertising at all. Each channel's Amount is its "
        "contribution to the total with the spend as it was, End. Per unit is its return: the sales for each 1 spent. "
        "Where Lower and Upper lie either side of zero, the channel may have brought in nothing."
    )
    sheet.skip()
    headings, nothing = ",".join(f'"{name}"' for name in _CHANNELS), ",".join("0" * len(_CHANNELS))
    options = "total=yes; show=Step, Amount, Lower, Upper, Per unit"
    steps = sheet.spill(
        f'=LINBRIDGE(Sales, Spend, {{{headings};{nothing}}}, , "{options}")',
        [TEXT, WHOLE, WHOLE, WHOLE, AMOUNT.playing("answer")],
        len(_CHANNELS) + 2,
    )
    sheet.skip()
    parts = steps.rows(0, len(_CHANNELS) + 1)
    bars = Series("Sales", parts.column(0), parts.column(1), charts.BARS)
    sheet.chart(
        Chart("Sales with no advertising, and from each channel", "", "Sales", [bars], y_format="#,##0", kind="bars")
    )


def _deployment(sheet: SheetPlan, table: Region) -> None:
    sheet.paragraph(
        "Type a budget on each row. Lower and Upper give the 95% prediction interval for one market's sales. "
        "Only the channels in the chosen model count. Add actual results to the live workbook as they come in."
    )
    sheet.skip()
    columns = [(FormulaText(f"={table.headed.cell(0, column)}"), NUMBER.playing("input")) for column in (1, 2, 3)]
    plans = sheet.table(columns, [[100, 20, 20], [120, 10, 10], [80, 35, 25], [300, 20, 20], *[[None] * 3] * 6])
    sheet.accept_numbers(plans)
    tables.predictions(sheet, "Sales, Spend", plans, 'Model&"; interval=prediction"')
