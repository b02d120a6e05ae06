// One button records: for as long as it is held, or from one tap to the next.

import { examplesIn, isOneByOne } from "./live-words.js";
import { element, link, say, send, setText, state, watch } from "./page.js";

const HOLD_MILLISECONDS = 500;
const KEYS = [" ", "Enter"];

const [button, field] = [element("record"), element("label")];
let pressedAt = null; // of the press that began the recording, while it lasts
let wish = null; // whether to record, until the server says the same

const isRecording = () => wish ?? Boolean(state.recording);

function record(label) {
  wish = label !== null;
  send(["record", label], ({ refused }) => {
    if (refused) wish = null;
  });
}

function press({ timeStamp }) {
  const label = field.value.trim();
  if (button.disabled) return;
  if (isRecording()) return record(null);
  if (!label) {
    say("First name the class, or choose one.", true);
    return field.focus();
  }
  pressedAt = timeStamp;
  record(label);
}

function release({ timeStamp, type }) {
  const isTap = type.endsWith("up") && timeStamp - pressedAt < HOLD_MILLISECONDS;
  if (pressedAt !== null && !isTap) record(null);
  pressedAt = null;
}

button.addEventListener("pointerdown", (event) => {
  if (event.button !== 0) return;
  event.preventDefault(); // the focus stays where `press` puts it
  button.focus();
  button.setPointerCapture(event.pointerId);
  press(event);
});
for (const type of ["pointerup", "pointercancel", "blur"]) button.addEventListener(type, release);
for (const [type, act] of Object.entries({ keydown: press, keyup: release })) {
  button.addEventListener(type, (event) => {
    if (!KEYS.includes(event.key)) return;
    event.preventDefault();
    if (!event.repeat) act(event);
  });
}
button.addEventListener("click", (event) => {
  if (event.detail || event.pointerType) return; // what is left is a screen reader's click
  press(event);
  pressedAt = null;
});
button.addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("keydown", ({ key }) => key === "Escape" && isRecording() && record(null));
element("naming").onsubmit = (event) => {
  event.preventDefault();
  button.focus();
};

function hint() {
  if (state.refusal) return state.refusal;
  if (state.recording) {
    return `Recording “${state.recording.label}”: ${examplesIn(state.recording.count)} so far.`;
  }
  const then = isOneByOne() ? ` Then make the ${state.unit}, with a rest after each.` : "";
  return `Hold to record, or tap to start and tap to stop.${then}`;
}

watch([], () => {
  const isUp = link.condition === "up";
  if (!isUp || (!link.pending && wish === Boolean(state.recording))) wish = null;
  // A request made with no connection would start a recording at some later time.
  button.disabled = !isUp || !state.unit || Boolean(state.refusal);
  field.disabled = Boolean(state.refusal);
  button.setAttribute("aria-pressed", isRecording());
  setText(button, isRecording() ? "Stop" : "Record");
  setText(element("hint"), state.unit ? hint() : "");
});
