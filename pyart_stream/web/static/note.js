// The note's text and this page's caret in it.

import { element, send, state, watch } from "./page.js";

const text = element("text");
const caret = Object.assign(document.createElement("i"), { id: "caret" });
let cells = []; // an element for each
let selected;

export const noteText = () => text.textContent;

// A cell that is read again keeps its element, so that a tap which has begun on it is not lost.
function showSplice() {
  const { head, tail, cells: changed } = state.splice;
  const [gone, later] = [cells.slice(head, cells.length - tail), cells.slice(cells.length - tail)];
  const old = new Map(gone.map((cell) => [cell.dataset.id, cell]));
  const added = changed.map(([id, letters, kind]) => {
    const cell = old.get(`${id}`) ?? document.createElement("span");
    old.delete(`${id}`);
    [cell.dataset.id, cell.dataset.kind] = [id, kind];
    if (cell.textContent !== letters) cell.textContent = letters;
    return cell;
  });
  for (const cell of [caret, ...old.values()]) cell.remove();
  let next = later[0] ?? null;
  for (const cell of [...added].reverse()) {
    if (cell.parentNode !== text || cell.nextSibling !== next) text.insertBefore(cell, next);
    next = cell;
  }
  cells = [...cells.slice(0, head), ...added, ...later];
  text.classList.toggle("empty", !cells.length);
}

function showCaret() {
  const { place, selects } = state.caret;
  text.insertBefore(caret, cells[place] ?? null);
  selected?.classList.remove("selected");
  selected = selects ? cells[place - 1] : null;
  selected?.classList.add("selected");
  const [own, frame] = [caret.getBoundingClientRect(), text.getBoundingClientRect()];
  text.scrollTop += Math.max(own.bottom + 6 - frame.bottom, Math.min(own.top - 6 - frame.top, 0));
}

// Puts the caret in the gap nearest to a point, on the nearest line.
function placeAt(x, y) {
  let best;
  for (const cell of cells) {
    const { left, right, top, bottom } = cell.getClientRects()[0] ?? {};
    const distance = 1e4 * Math.abs(y - (top + bottom) / 2) + Math.abs(x - (left + right) / 2);
    const isAfter = x > (left + right) / 2 && cell.textContent !== "\n";
    if (distance < (best?.distance ?? Number.POSITIVE_INFINITY)) best = { cell, distance, isAfter };
  }
  if (!best) return;
  const isBelow = y > cells.at(-1).getBoundingClientRect().bottom;
  const [cell, isAfter] = isBelow ? [cells.at(-1), true] : [best.cell, best.isAfter];
  send(["place", Number(cell.dataset.id), isAfter ? "after" : "before"]);
}

export function moveCaret(lines, x) {
  const { left, top, bottom } = caret.getBoundingClientRect();
  const pitch = Number.parseFloat(getComputedStyle(text).lineHeight);
  placeAt(x ?? left, (top + bottom) / 2 + lines * pitch);
}

text.addEventListener("click", ({ target, clientX, clientY }) => {
  const hasInk = target.dataset.kind && target.dataset.kind !== "typed";
  if (hasInk) send(["place", Number(target.dataset.id), "on"]);
  else placeAt(clientX, clientY);
});

watch(["splice"], showSplice);
watch(["splice", "caret"], showCaret);
