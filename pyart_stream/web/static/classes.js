// The list of classes, and one class's lessons. Looking at them changes nothing.

import { correct, isLearning } from "./choices.js";
import { showPictures } from "./ink.js";
import { copyOf, counted, element, send, showInOrder, state, watch } from "./page.js";

const LONG_LABEL = 7;

const { compare } = new Intl.Collator(undefined, { numeric: true });
const isMark = (label) => !/^[\p{L}\p{N}]/u.test(label);
const byName = (one, other) => isMark(one) - isMark(other) || compare(one, other);
const classes = new Map(); // by label: what the server says of it, and its `item`
let examples = new Map(); // items, by the lesson's number

function newItem(label) {
  const item = copyOf("class");
  item.classList.toggle("long", label.length > LONG_LABEL);
  item.querySelector("bdi").textContent = label;
  item.querySelector("button").onclick = () => send(["look", label]);
  return item;
}

function showClasses() {
  const { changed, labels } = state.classes;
  for (const [label, facts] of changed) {
    const item = classes.get(label)?.item ?? newItem(label);
    showPictures(item.querySelector("svg"), facts.pictures);
    item.classList.toggle("own", facts.isOwn);
    item.classList.toggle("gone", !facts.isKnown);
    classes.set(label, { ...facts, item });
  }
  const listed = new Set(labels);
  for (const label of classes.keys()) if (!listed.has(label)) classes.delete(label);
  const sorted = [...labels].sort(byName).map((label) => classes.get(label));
  showInOrder(
    element("classes"),
    sorted.map(({ item }) => item),
  );
  const known = sorted.filter(({ isKnown }) => isKnown).length;
  element("count").textContent = counted(known, "class", "classes");
  element("nothing").hidden = labels.length > 0;
}

function exampleItem({ number, pictures, removed, time }) {
  const item = examples.get(number) ?? copyOf("example");
  const [field, remove] = [item.querySelector("input"), item.querySelector(".remove")];
  showPictures(item.querySelector("svg"), pictures);
  item.title = `Lesson ${number}, ${new Date(1000 * time).toLocaleString()}`;
  item.classList.toggle("gone", removed);
  remove.textContent = removed ? "Restore" : "Remove";
  remove.onclick = () => send(["mend", number, null, !removed]);
  item.querySelector("form").onsubmit = (event) => {
    event.preventDefault();
    send(["mend", number, field.value.trim(), false]);
  };
  return [number, item];
}

function showExamples() {
  examples = new Map(state.examples.map(exampleItem));
  showInOrder(element("examples"), [...examples.values()]);
}

function showDetail() {
  const label = state.lookedAt;
  const opens = label !== null && element("detail").hidden;
  element("overview").hidden = label !== null;
  element("detail").hidden = label === null;
  if (label === null) return;
  const { isKnown, wasForgotten } = classes.get(label) ?? {};
  const count = state.examples.filter(({ removed }) => !removed).length;
  const yours = `${counted(count, "example", "examples")} of yours.`;
  element("name").textContent = label;
  element("about").textContent = `${wasForgotten ? "This class was forgotten. " : ""}${yours}`;
  element("forget").disabled = !isKnown;
  element("bring-back").hidden = !wasForgotten;
  element("assign").hidden = !state.target?.picture;
  const verb = isLearning() ? "Teach" : "Fix";
  element("assign").textContent = `${verb} “${state.target?.character.text}” as this`;
  if (opens) element("detail").scrollIntoView({ block: "nearest" });
}

element("back").onclick = () => send(["look", null]);
element("forget").onclick = () => send(["forget", state.lookedAt]);
element("bring-back").onclick = () => send(["bring back", state.lookedAt]);
element("assign").onclick = () => correct(state.target.id, "character", state.lookedAt);
element("learn").addEventListener("change", () => state.classes && showDetail());

watch(["classes"], showClasses);
watch(["examples"], showExamples);
watch(["lookedAt", "classes", "examples", "target"], showDetail);
