// Other readings of the character before the caret and of its word, and the field for any other.

import { showPictures } from "./ink.js";
import { copyOf, element, send, state, watch } from "./page.js";

const CHOICES = 4;

const [scope, field] = [element("scope"), element("label")];
export const isLearning = () => element("learn").checked;

export function correct(id, what, text, onReply) {
  send(["correct", id, what, text, isLearning()], onReply);
}

// The buttons stay, and a press means what its button showed when it began.
function choiceButtons(what) {
  const buttons = Array.from({ length: CHOICES }, () => copyOf("choice"));
  buttons.forEach((button, rank) => {
    const meaning = () => [state.target?.id, what, state.target?.[what].choices[rank]];
    let pressed;
    button.onpointerdown = () => {
      pressed = meaning();
    };
    button.onclick = ({ detail }) => correct(...(detail ? pressed : meaning()));
  });
  element(what).append(...buttons);
  return buttons;
}

const rows = { character: choiceButtons("character"), word: choiceButtons("word") };

function showChoices() {
  for (const [what, buttons] of Object.entries(rows)) {
    const { text, choices = [] } = state.target?.[what] ?? {};
    buttons.forEach((button, rank) => {
      button.disabled = rank >= choices.length;
      button.title = button.firstChild.textContent = choices[rank] ?? "";
      button.setAttribute("aria-pressed", !button.disabled && choices[rank] === text);
    });
  }
  showPictures(element("ink"), state.target?.picture ? [state.target.picture] : []);
  showForm();
}

const inserts = () => scope.value === "insert" || !state.target;

function showForm() {
  const old = state.target?.[scope.value === "character" ? "character" : "word"].text;
  field.placeholder = inserts() ? "Type text" : `“${old}” is…`;
  element("submit").textContent = inserts() ? "Insert" : isLearning() ? "Teach" : "Fix";
}

element("correct").onsubmit = (event) => {
  event.preventDefault();
  const text = field.value;
  const keepIfRefused = ({ refused }) => {
    if (refused) field.value ||= text;
  };
  field.value = "";
  field.blur();
  if (inserts()) send(["insert", text], keepIfRefused);
  else correct(state.target.id, scope.value, text, keepIfRefused);
};
scope.onchange = element("learn").onchange = showForm;
watch(["target"], showChoices);
