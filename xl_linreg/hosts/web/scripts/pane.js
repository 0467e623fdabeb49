// The pane's first screen, its tools, and the page as an ordinary browser shows it.
import { functions, questions, version } from "./build.json";
import { runCheck } from "./check.js";
import { explainSelection } from "./explain.js";
import { element, make, say, showScreen, whileBusy } from "./page.js";
import { startPython, watchStatus } from "./python.js";
import { connectQuestionScreen, openQuestion } from "./question.js";
import { matching } from "./search.js";

const STATUS = { starting: "Starting Python. The first time, this downloads about 12 MB.", ready: "" };

export function showOutsideExcel(lacksOffice) {
  followTheme();
  say("status", lacksOffice ? "Microsoft's office.js could not be loaded. Check your connection, and open this pane again." : "", true);
  element("outside").hidden = lacksOffice;
  element("functions").hidden = false;
  const example = ({ text, example }) => make("details", {}, make("summary", {}, text), make("code", {}, example));
  element("examples").replaceChildren(...questions.filter((question) => question.example).map(example));
  showFunctions();
}

export function showInExcel() {
  followTheme();
  addEventListener("focus", followTheme);
  watchStatus((status, reason) => say("status", reason ?? STATUS[status], status === "failed"));
  startPython();
  showFunctions();
  showQuestions();
  connectQuestionScreen();
  element("outside").hidden = element("functions").hidden = true;
  element("home").hidden = false;

  element("search").oninput = showQuestions;
  element("search").onkeydown = ({ key }) => {
    const first = element("questions").querySelector("button");
    if (key === "ArrowDown" || key === "Enter") first?.focus();
  };
  element("back").onclick = () => showScreen("home");
  addEventListener("keydown", ({ key }) => key === "Escape" && element("home").hidden && showScreen("home"));
  element("open-functions").onclick = () => showScreen("functions", "Functions");
  element("open-check").onclick = () => showScreen("checking", "Run Check");
  element("open-explain").onclick = () => (showScreen("explaining", "Explain Error"), element("explain").click());
  onClick("explain", "explain-message", explainSelection);
  onClick("check", "check-message", async () => {
    element("result").hidden = true;
    await runCheck((report) => {
      element("report").textContent = report;
      element("result").hidden = false;
    });
  });
  onClick("copy", "check-message", async () => {
    getSelection().selectAllChildren(element("report"));
    // Excel on the web does not let an add-in use navigator.clipboard.
    return document.execCommand("copy") ? "Copied." : "The report is selected. Copy it with the keyboard.";
  });
}

/** Office's theme, which need not be the system's. Where Office does not tell it, the system's stands in. */
function followTheme() {
  const background = globalThis.Office?.context?.officeTheme?.bodyBackgroundColor;
  const isDark = background ? parseInt(background.slice(3, 5), 16) < 128 : matchMedia("(prefers-color-scheme: dark)").matches;
  document.documentElement.dataset.theme = isDark ? "dark" : "light";
}

function showQuestions() {
  const found = matching(element("search").value);
  const groups = new Map();
  for (const question of found ?? questions) {
    const group = found ? "Best matches" : question.group;
    const button = make("button", { className: "item", onclick: () => openQuestion(question) }, question.text);
    if (!question.example) button.append(make("small", {}, "Not sure what to ask? Get a one-page summary."));
    groups.set(group, [...(groups.get(group) ?? []), button]);
  }
  element("questions").replaceChildren(...[...groups].flatMap(([group, buttons]) => [make("h2", {}, group), ...buttons]));
  say("found", found?.length === 0 ? "No question has those words. Try another, such as forecast, drivers or gap." : "");
}

function showFunctions() {
  element("version").textContent = `xl-linreg ${version}`;
  const described = ({ name, summary, signature, parameters, example }) => {
    const help = parameters.flatMap(([parameter, text]) => [make("dt", {}, parameter), make("dd", {}, text)]);
    const parts = [make("p", {}, summary), make("code", {}, signature), make("dl", {}, ...help), make("code", {}, example)];
    return make("details", {}, make("summary", {}, name), ...parts);
  };
  element("function-list").replaceChildren(...functions.map(described));
}

function onClick(id, messageId, action) {
  element(id).onclick = () => whileBusy(element(id), messageId, () => (startPython(), action()));
}
