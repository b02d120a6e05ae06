// What each class was taken for, by models that went without the lesson in question.

import { lessonWord, percent } from "./live-words.js";
import { element, state, watch } from "./page.js";

const MOST_COLUMNS = 24;

function cell(tag, text, properties = {}) {
  return Object.assign(document.createElement(tag), { textContent: text, ...properties });
}

function row(cells) {
  const line = document.createElement("tr");
  line.append(...cells);
  return line;
}

function shareCell(share, isRight) {
  const made = cell("td", share ? percent(share) : "·", { className: isRight ? "right" : "wrong" });
  made.style.setProperty("--share", percent(0.45 * share));
  return made;
}

function matrix(judged) {
  const answers = judged.flatMap((facts) => facts.answers.map(([label]) => label));
  const columns = [...new Set([...judged.map(({ label }) => label), ...answers])];
  if (!judged.length || columns.length > MOST_COLUMNS) return [];
  const lines = judged.map(({ label, answers }) => {
    const shares = new Map(answers);
    const cells = columns.map((column) => shareCell(shares.get(column) ?? 0, column === label));
    return row([cell("th", label, { scope: "row" }), ...cells]);
  });
  const heads = columns.map((label) => cell("th", label, { scope: "col" }));
  return [row([cell("th", "taken for →", { className: "soft" }), ...heads]), ...lines];
}

watch(["classes", "isJudging"], () => {
  const judged = state.classes.filter(({ right }) => right !== null);
  const mean = judged.reduce((sum, { right }) => sum + right, 0) / judged.length;
  const [lines, word] = [matrix(judged), lessonWord()];
  element("matrix").replaceChildren(...lines);
  element("matrix-frame").hidden = !lines.length;
  const overall = judged.length ? `${percent(mean)} right` : "";
  element("overall").textContent = state.isJudging ? "Working it out…" : overall;
  element("method").textContent = judged.length
    ? `Each ${word} is answered by a model that was taught without it.`
    : `This needs two classes, and two ${word}s of each.`;
});
