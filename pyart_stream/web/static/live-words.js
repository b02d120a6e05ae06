// The words and colours that the parts of the live page share.

import { counted, state } from "./page.js";

const COLOURS = 8;
const CAUSES = {
  silent: "The source is silent",
  missing: "Readings are missing",
  stuck: "A sensor is stuck",
  unusual: "Unlike what was taught",
};

export const percent = (share) => `${Math.round(100 * share)}%`;
export const clock = (seconds) => new Date(1000 * seconds).toLocaleTimeString();
export const causeOf = ({ cause }) => CAUSES[cause] ?? cause;
export const examplesIn = (count) => counted(count, state.unit, `${state.unit}s`);

// Each gesture or sound is a lesson by itself.
export const isOneByOne = () => ["gesture", "sound"].includes(state.unit);
export const lessonWord = () => (isOneByOne() ? state.unit : "recording");

// The name of a custom property.
export function colourOf(label) {
  const place = state.labels?.indexOf(label) ?? -1;
  return place < 0 ? "--faded" : `--class-${place % COLOURS}`;
}

export function paint(node, label) {
  node.style.setProperty("--class", `var(${colourOf(label)})`);
}
