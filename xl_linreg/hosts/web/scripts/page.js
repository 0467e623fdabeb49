// What the pane's screens share. Text from the workbook or from Python goes in only as text, never as HTML.

export const element = (id) => document.getElementById(id);

export function make(tag, properties = {}, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

export function say(id, text, isProblem = false) {
  element(id).textContent = text;
  element(id).classList.toggle("problem", isProblem);
}

let opener = null;

/** Show one screen, and move the keyboard's focus to it. Home gives it back to the button that left it. */
export function showScreen(id, title = "") {
  if (!element("home").hidden) opener = document.activeElement;
  for (const screen of document.querySelectorAll("main > section")) screen.hidden = screen.id !== id;
  element("top").hidden = id === "home";
  element("title").textContent = title;
  (id === "home" ? opener : element("title")).focus();
}

/** Run `action` for a button, with its outcome as a message. The button keeps the focus, which a disabled one loses. */
export async function whileBusy(button, messageId, action) {
  if (button.ariaBusy === "true") return;
  button.ariaBusy = "true";
  say(messageId, "Working…");
  try {
    say(messageId, (await action()) ?? "");
  } catch (error) {
    say(messageId, error.message, true);
  }
  button.ariaBusy = "false";
}
