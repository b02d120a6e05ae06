// Settled changes of answer and alarms, the latest first; and the alarm that is in force.

import { causeOf, clock, paint, percent } from "./live-words.js";
import { copyOf, element, state, watch } from "./page.js";

const MOST_EVENTS = 500; // of each kind

const [list, onlyAlarms] = [element("events"), element("only-alarms")];

function eventItem(event) {
  const { label, time, confidence, cause, detail } = event;
  const [item, date] = [copyOf("event"), new Date(1000 * time)];
  const day = date.toLocaleDateString(undefined, { month: "short", day: "numeric" });
  item.className = cause ? "alarm" : "change";
  if (!cause) paint(item, label);
  item.querySelector("time").textContent = `${day}, ${clock(time)}`;
  item.querySelector("bdi").textContent = cause ? causeOf(event) : label;
  item.querySelector("small").textContent = cause ? detail : percent(confidence);
  return item;
}

function filter() {
  list.classList.toggle("only-alarms", onlyAlarms.checked);
  list.hidden = !list.querySelector(onlyAlarms.checked ? ".alarm" : "li");
  element("uneventful").hidden = !list.hidden;
}

function showAlarm(event) {
  element("alarm").hidden = !event?.cause;
  if (event?.cause) {
    element("alarm").textContent = causeOf(event) + (event.detail ? `: ${event.detail}` : "");
  }
}

watch(["isNew"], () => {
  if (!state.isNew) return;
  list.replaceChildren();
  showAlarm(null);
  filter();
});
watch(["events"], () => {
  list.prepend(...state.events.map(eventItem).reverse());
  for (const kind of ["alarm", "change"]) {
    for (const old of [...list.getElementsByClassName(kind)].slice(MOST_EVENTS)) old.remove();
  }
  showAlarm(state.events.at(-1));
  filter();
});
onlyAlarms.onchange = filter;
