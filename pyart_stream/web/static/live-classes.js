// The classes, what each still needs, and the examples of the one that is open.

import { clock, examplesIn, isOneByOne, lessonWord, paint, percent } from "./live-words.js";
import { copyOf, counted, element, send, showInOrder, state, watch } from "./page.js";

const WIDTH = 200; // of a picture

const list = Object.assign(document.createElement("ul"), { id: "examples" });
let classes = new Map(); // items, by label
let examples = new Map(); // items, by the lesson's number

function advice({ isKnown, lessons, examples, lacking, takenFor }) {
  if (!lessons) return isKnown ? "Taught elsewhere, so it cannot be judged" : "All were removed";
  const word = lessonWord();
  const has =
    counted(lessons, word, `${word}s`) + (isOneByOne() ? "" : `, ${examplesIn(examples)}`);
  if (takenFor !== null) return `${has}. Needs more: taken for “${takenFor}”`;
  return lacking ? `${has}. Needs ${lacking} more` : has;
}

function classItem(facts) {
  const { label, right, needsMore } = facts;
  const item = classes.get(label) ?? copyOf("class");
  paint(item, label);
  item.querySelector("bdi").textContent = label;
  item.querySelector("b").textContent = right === null ? "" : percent(right);
  item.querySelector("small").textContent = advice(facts);
  item.classList.toggle("needy", needsMore);
  item.firstElementChild.onclick = () => {
    if (!state.refusal) element("label").value = label;
    send(["look", state.examples.of === label ? null : label]);
  };
  return [label, item];
}

// Out along the upper edge, and back along the lower.
function outline(lows, highs) {
  const corners = (edge) =>
    (edge.length > 1 ? edge : [edge[0], edge[0]])
      .map((y, place, all) => [Math.round((WIDTH * place) / (all.length - 1)), y])
      .filter(([, y]) => y !== null)
      .map(([x, y]) => `${x} ${-y}`);
  const all = [...corners(highs), ...corners(lows).reverse()];
  return all.length ? `M${all.join("L")}z` : "";
}

function draw(svg, [lows, highs]) {
  const paths = lows.map((low, channel) => {
    const path = document.createElementNS(svg.namespaceURI, "path");
    path.setAttribute("d", outline(low, highs[channel]));
    return path;
  });
  svg.replaceChildren(...paths);
}

function exampleItem({ number, time, count, removed, picture, right, takenFor }) {
  const item = examples.get(number) ?? copyOf("example");
  const button = item.querySelector("button");
  draw(item.querySelector("svg"), picture ?? [[], []]);
  const size = isOneByOne() && count === 1 ? "" : `, ${examplesIn(count)}`;
  const verdict = takenFor === null ? `${percent(right)} right` : `Taken for “${takenFor}”`;
  item.querySelector("span").textContent = clock(time) + size;
  item.querySelector("small").textContent = removed ? "Removed" : right === null ? "" : verdict;
  item.title = `Lesson ${number}, ${new Date(1000 * time).toLocaleString()}`;
  item.classList.toggle("gone", removed);
  item.classList.toggle("needy", takenFor !== null);
  button.textContent = removed ? "Restore" : "Remove";
  button.hidden = Boolean(state.refusal);
  button.onclick = () => send(["mend", number, !removed]);
  return [number, item];
}

watch(["classes", "examples", "labels"], () => {
  classes = new Map(state.classes.map(classItem));
  showInOrder(element("classes"), [...classes.values()]);
  examples = new Map(state.examples.list.map(exampleItem));
  showInOrder(list, [...examples.values()]);
  const open = classes.get(state.examples.of);
  for (const item of classes.values()) {
    item.firstElementChild.setAttribute("aria-expanded", item === open);
  }
  if (!open) list.remove();
  else if (list.parentNode !== open) open.append(list);
});
