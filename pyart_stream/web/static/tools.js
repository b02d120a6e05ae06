// The buttons and keys that edit the note.

import { isLearning } from "./choices.js";
import { moveCaret, noteText } from "./note.js";
import { element, link, say, send, state, watch } from "./page.js";

const retrace = (way) => state.history && send([way, state.history.version]);

const ACTIONS = {
  left: () => send(["move", -1]),
  right: () => send(["move", 1]),
  space: () => send(["insert", " "]),
  line: () => send(["insert", "\n"]),
  delete: () => send(["delete", false]),
  clear: () => send(["clear"]),
  undo: () => retrace("undo"),
  redo: () => retrace("redo"),
  copy,
};
const KEYS = new Map(
  Object.entries({
    " ": ACTIONS.space,
    Enter: ACTIONS.line,
    Backspace: ACTIONS.delete,
    Delete: () => send(["delete", true]),
    Escape: () => send(["move", 0]),
    ArrowLeft: ACTIONS.left,
    ArrowRight: ACTIONS.right,
    ArrowUp: () => moveCaret(-1),
    ArrowDown: () => moveCaret(1),
    Home: () => moveCaret(0, 0),
    End: () => moveCaret(0, innerWidth),
  }),
);

// ---- Copying, which waits until the last stroke has been read ----

let wantsCopy = false;

function copy() {
  wantsCopy = link.pending > 0 && link.condition === "up";
  if (wantsCopy) return;
  if (link.pending) return say("Not copied: the last changes have not been read yet.", true);
  const fill = (event) => {
    event.clipboardData.setData("text/plain", noteText());
    event.preventDefault();
  };
  // navigator.clipboard is absent over plain HTTP from another machine.
  document.addEventListener("copy", fill);
  const isCopied = document.execCommand("copy");
  document.removeEventListener("copy", fill);
  say(isCopied ? "Copied." : "Not copied: the browser refused. Try again.", !isCopied);
}

// ---- Keys ----

function shortcut({ key, shiftKey }) {
  if (key.toLowerCase() === "z") return shiftKey ? ACTIONS.redo : ACTIONS.undo;
  return key === "y" && ACTIONS.redo;
}

function actionFor(event) {
  const { key, target } = event;
  const isAltGraph = event.getModifierState("AltGraph");
  if (target.matches("input, select") || event.isComposing) return null;
  if (event.altKey && !isAltGraph) return null;
  if ((event.ctrlKey || event.metaKey) && !isAltGraph) return shortcut(event);
  if (target.matches("button") && (key === " " || key === "Enter")) return null;
  return KEYS.get(key) ?? ([...key].length === 1 && (() => send(["key", key, isLearning()])));
}

document.addEventListener("keydown", (event) => {
  const action = actionFor(event);
  if (!action) return;
  event.preventDefault();
  action();
});

document.addEventListener("paste", ({ target, clipboardData }) => {
  if (!target.matches?.("input")) send(["insert", clipboardData.getData("text/plain")]);
});

for (const [id, action] of Object.entries(ACTIONS)) element(id).onclick = action;

watch([], () => wantsCopy && copy());
watch(["history"], () => {
  for (const way of ["undo", "redo"]) {
    const [button, name] = [element(way), state.history[way]];
    button.disabled = !name;
    button.title = button.querySelector("small").textContent = name ?? "";
  }
});
