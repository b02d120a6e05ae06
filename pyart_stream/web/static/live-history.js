// Settled changes of answer and alarms, the latest first.

import { causeOf, clock, paint, percent } from "./live-words.js";
import { copyOf, element, state, watch } from "./page.js";

const MOST_EVENTS = 500; // of each kind

const [list, onlyAlarms] = [element("events"), element("only-alarms")];

function eventItem(event) {
  const { label, time, confidence, cause, detail, device } = event;
  const [item, date] = [copyOf("event"), new Date(1000 * time)];
  const day = date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
  item.className = cause ? "alarm" : "change";
  if (!cause) paint(item, label);
  item.querySelector("time").textContent = `${day}, ${clock(time)}`;
  const what = cause ? causeOf(event) : label;
  item.querySelector("bdi").textContent = device ? `${device}: ${what}` : what;
  item.querySelector("small").textContent = cause ? detail : percent(confidence);
  return item;
}

function filter() {
  list.classList.toggle("only-alarms", onlyAlarms.checked);
  list.hidden = !list.querySelector(onlyAlarms.checked ? ".alarm" : "li");
  element("uneventful").hidden = !list.hidden;
}

watch(["isNew"], () => {
  if (!state.isNew) return;
  list.replaceChildren();
  filter();
});
watch(["events"], () => {
  list.prepend(...state.events.map(eventItem).reverse());
  for (const kind of ["alarm", "change"]) {
    for (const old of [...list.getElementsByClassName(kind)].slice(MOST_EVENTS)) old.remove();
  }
  filter();
});
onlyAlarms.onchange = filter;
