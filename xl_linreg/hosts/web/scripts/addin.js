// The add-in's one page is both the home of the worksheet functions and the task pane.
import { registerFunctions } from "./functions.js";
import { showInExcel, showOutsideExcel } from "./pane.js";

// First, so that formulas work even if a cached page does not match this script.
if (globalThis.CustomFunctions) registerFunctions();

// Excel names itself in the page's address or its frame's name. Elsewhere office.js may be slow, or never load.
const expectsExcel = `${location.search}${window.name}`.match(/host_?Info/i);
if (!expectsExcel || !globalThis.Office) showOutsideExcel(Boolean(expectsExcel));
globalThis.Office?.onReady(({ host }) => (host ? showInExcel() : showOutsideExcel(false)));
