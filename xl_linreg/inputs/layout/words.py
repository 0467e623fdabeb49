"""The words with which reports name the lines that are not observations. The lists have no capitals or accents."""

import re
import unicodedata

NEVER_A_NAME = re.compile(
    r"(?i)^\W*(?:of which|thereof|o/w|davon(?=.)|darunter|dont|di cui|de l[oa]s (?:cuales|que)|de ell[oa]s"
    r"|waarvan|varav|w tym|в том числе|incl|including|excl|excluding|less(?! than)|memo|sub-?total(?! \w+$))\b"
    r"|\b(?:carried|brought) (?:forward|fwd|over|down)|\w total\W*$|うち|其中"
)
PLAINEST = re.compile(r"otal\W*$|OTAL\W*$|f which|umme\b", re.MULTILINE)  # quick to find among many labels

_LINES = """
    total totals subtotal sum aggregate consolidated combined overall cumulative cum cumul trailing average avg mean
    median minimum maximum highest lowest largest smallest worst stdev std deviation percentile quartile decile quintile
    iqr spread correlation weighted rows budget budgeted plan planned target targets goal quota forecast fcst fcast
    reforecast outlook outturn guidance projected projection estimate estimated expected scenario assumption assumptions
    assumed benchmark norm threshold limit ceiling tolerance capacity breakeven stretch objective sla kpi consensus peer
    peers comparator prior previous prev comparative restated forma annualised annualized normalised adjusted underlying
    ly ytd qtd mtd wtd ltm ttm ntm yoy mom qoq wow cagr lfl versus stly sply b/f c/f b/fwd c/fwd ucl lcl variance var
    difference diff increase decrease movement uplift shortfall surplus deficit percent percentage pct margin multiplier
    conversion attainment achievement fx balance opening closing checksum hash reconciliation reconciling unreconciled
    ledger trailer rounding adjustment adjustments adj accrual accruals provision reclass elimination eliminations elims
    intercompany contingency unallocated unassigned suspense discrepancy residual remainder remaining vat ebit ebitda
    profit allowance calibration example dummy placeholder template memorandum nationwide statewide worldwide
    companywide oecd eu euro eurozone asean brics persons summe gesamt ergebnis vorjahr vormonat soll ziel prognose
    hochrechnung differenz veranderung anteil ubertrag vortrag kumuliert mittel mittelwert anzahl sonstige ubrige
    quartal halbjahr konzern ensemble cumule objectif prevision previsionnel ecart evolution variation solde precedent
    precedente moyenne mediane somme presupuesto objetivo desviacion diferencia variacion acumulado anterior mediana
    promedio suma orcamento variacao soma totale obiettivo previsione scostamento differenza variazione riporto
    begroting doel verschil vorig gemiddelde totalt summa medel snitt riket yhteensa keskiarvo budjetti tavoite razem
    ogołem srednia budzet celkem prumer osszesen atlag toplam ortalama hedef jumlah итого всего план бюджет прогноз
    среднее отклонение остаток
"""
IN_LINES = re.compile(
    r"(?i)[Σ∑Δ∆⌀±]|(?<!\d)%|^[Ø=](?!\w)|:$|^\W*all\b|\bv(?-i:s)\b|\w py\b|\b(?:fy ?|20)\d\d ?[efb]\b|\([ef]\)"
    r"|summe\b|gesamt|ergebnis|saldo|bestand|schnitt\b|vorjahr|totaal|abweich|[合小総总累][計计]|計$|平均"
    r"|予算|预算|目[標标]|前年|同比|差[異异]|全[国國]|합계|소계|평균|목표"
)
"""Symbols, forecast years such as 2026F, and the words of languages that join theirs together."""
ACTUAL = re.compile(r"\b(?:actuals?|act|ist|realizado|réel|réalisé)\b", re.IGNORECASE)
# These count only beside other words of reports, since Carla Best is a person.
_IN_NAMES = """
    best change check national global delta gap mode trend index meta mat bud est spec rolling running world both annual
    growth share count records factor ratio rate
"""
# These name a line when they stand alone in a single row, but are also common as categories.
_WHOLES = """
    other others rest misc miscellaneous unknown blank net gross group company chain network estate portfolio fleet firm
    market industry sector class team cohort range peak standard reference baseline base nominal ideal optimum permit
    required typical weights weighting summary result actual actuals sample test slope intercept report level bound
    autres otros outros overig
"""
LEVELS = frozenset(("region", "area", "division", "district", "country", "state", "county", "group", "parent"))
# These are too common to say much, unless a label has no other words, as in "Same week last year".
_HINTS = """
    regional union europe asia africa america emea apac latam year years yr fy cy py quarter qtr half month months week
    period day daily weekly monthly yearly season date all grand last this next same like full whole top bottom first
    run per of to for and the on in at by from end start not sales revenue cost costs income tax returns refunds
    discount stores branches sites items units central corporate case high low upper lower error max min n sd break even
    number value figure stated weight england wales uk unitedkingdom greatbritain usa unitedstates canada australia
    newzealand ireland india japan deutschland osterreich schweiz france espana italia nederland belgie sverige norge
    danmark polska brasil россия
"""
IN_NAMES, WHOLES, HINTS = frozenset(_IN_NAMES.split()), frozenset(_WHOLES.split()), LEVELS.union(_HINTS.split())
LINES = IN_NAMES.union(_LINES.split())

_MONTH = re.compile(
    r"(?:jan|ene|gen|fe[bv]|mar|mrz|a[pbv]r|ma[iyg]|mei|ju[nli]|giu|lug|a[ou][gu]|ago|se[pt]|o[cku]t|nov|d[ei][czs])"
    r"(?:r?uary?|ch|z|il|[eyitsnl]|ust|t?emb(?:er|re)|ob(?:er|re)|vier|rier|llet)?"
)
_DAY = re.compile(r"(?:mon|tues?|wed(?:nes)?|thu(?:rs?)?|fri|sat(?:ur)?|sun)(?:day)?")
_WORD = re.compile(r"[bc]/f\w*|[^\W\d_]+|\d+")
PERIODS = ("<month>", "<day>", "q")


def words_of(text: str) -> list[str]:
    """With one mark for any number, month or day of the week, and without a footnote's mark such as [p]."""
    plain = "".join(each for each in unicodedata.normalize("NFD", text.lower()) if not unicodedata.combining(each))
    return [
        "#" if word.isdigit() else "<month>" if _MONTH.fullmatch(word) else "<day>" if _DAY.fullmatch(word) else word
        for word in _WORD.findall(re.sub(r"\[\w\]", "", plain))
    ]
