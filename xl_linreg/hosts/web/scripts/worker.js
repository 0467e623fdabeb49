// Runs Python, off the thread that talks to Excel. It posts {} once started, then {answer} for each request.
// {fault} means that Python is unusable, and python.js replaces the worker.
import { files } from "./build.json";
import * as tails from "./tails.js";

const located = (file) => new URL(file, location.href).href;

async function download(file) {
  const response = await fetch(located(file));
  if (!response.ok) throw new Error(`${file.split("?")[0]} gave status ${response.status}`);
  return response.arrayBuffer();
}

/** For use in the middle of a calculation, which cannot await. It gives null if the file does not come. */
function downloadNow(file) {
  const request = new XMLHttpRequest();
  request.open("GET", located(file), false);
  request.responseType = "arraybuffer";
  try {
    request.send();
  } catch {
    return null;
  }
  return request.status === 200 ? request.response : null;
}

async function loadPython() {
  const { loadPyodide } = await import(located(files.pyodide));
  return loadPyodide();
}

async function start() {
  const [python, numpy, core] = await Promise.all([loadPython(), download(files.numpy), download(files.core)]);
  python.registerJsModule("stdlib_tails", { ...tails });
  python.unpackArchive(numpy, "wheel");
  python.unpackArchive(core, "zip");
  const { serve, fetch_calendars_on_import } = python.pyimport("xl_linreg.hosts.web.bridge");
  fetch_calendars_on_import(() => {
    const wheels = [files.python_dateutil, files.holidays].map(downloadNow);
    if (wheels.includes(null)) return false;
    wheels.forEach((wheel) => python.unpackArchive(wheel, "wheel"));
    return true;
  });
  self.onmessage = ({ data }) => {
    try {
      postMessage({ answer: serve(...data) });
    } catch (fault) {
      report(fault);
    }
  };
  postMessage({});
}

function report(fault) {
  console.error(fault);
  postMessage({ fault: String(fault?.message ?? fault).trim().split("\n").at(-1) }); // a traceback ends with its cause
}

// When its WebAssembly is missing, has the wrong media type or is too new for the browser, Pyodide only logs a warning
// and never finishes loading.
const { instantiateStreaming } = WebAssembly;
WebAssembly.instantiateStreaming = (...given) =>
  instantiateStreaming(...given).catch((fault) => {
    report(fault);
    throw fault;
  });
self.onunhandledrejection = (event) => {
  event.preventDefault();
  report(event.reason);
};

start().catch(report);
