// The server owns the text and the model. This draws them, and sends ink and requests.

const PAPER_UNITS = 1000; // the paper's height, in the units that ink is sent in
const ANSWERS = 3;
const DOUBTFUL_BELOW = 0.5;
const RECONNECT_MILLISECONDS = 1000;
const PALM_MILLISECONDS = 5000; // a touch this soon after a pen was seen is a resting hand
const ERASER_BUTTON = 5;

const element = (id) => document.getElementById(id);
const copyOf = (id) => element(id).content.firstElementChild.cloneNode(true);
const paper = element("paper");

const state = { text: [], answers: [], padInk: [], settledStrokes: 0 };
const classItems = new Map(); // by label
let socket;
let strokes = []; // those written here that are not yet part of a character
let droppedStrokes = 0;
let pointer = null; // the event that began the stroke being written
let penSeenAt = Number.NEGATIVE_INFINITY;
let padView = null;

// ---- The server ----

const isConnected = () => socket.readyState === WebSocket.OPEN;

function send(...request) {
  if (isConnected()) socket.send(JSON.stringify(request));
}

function connect() {
  const address = new URL(`ink${location.search}`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  socket = new WebSocket(address);
  socket.onmessage = ({ data }) => receive(JSON.parse(data));
  socket.onclose = () => {
    [strokes, droppedStrokes, pointer] = [[], 0, null];
    showStatus();
    drawPaper();
    setTimeout(connect, RECONNECT_MILLISECONDS);
  };
}

function receive(news) {
  if ("error" in news) return showHint(news.error);
  Object.assign(state, news);
  const finished = strokes.length - (pointer ? 1 : 0);
  const settled = Math.min(state.settledStrokes - droppedStrokes, finished);
  droppedStrokes += strokes.splice(0, settled).length;
  if ("pictures" in news) showClasses(news);
  if ("text" in news || "earlier" in news || "selected" in news) showText();
  if ("revision" in news) showAnswers();
  showStatus();
  drawPaper();
}

// ---- The paper ----

function boundsOf(ink) {
  const box = { left: Infinity, right: -Infinity, top: Infinity, bottom: -Infinity };
  for (const [x, y] of ink.flat()) {
    box.left = Math.min(box.left, x);
    box.right = Math.max(box.right, x);
    box.top = Math.min(box.top, y);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

// A pad has units of its own, so the view follows its ink, and moves only when it must.
function fitted(ink, width) {
  const { left, right, top, bottom } = boundsOf(ink);
  const size = Math.max(bottom - top, ((right - left) * PAPER_UNITS) / width, 1e-9);
  const isInside = ({ x, y, height }) =>
    Math.max(y - top, bottom - y) < height * 0.48 &&
    Math.max(x - left, right - x) < ((height * width) / PAPER_UNITS) * 0.48;
  const isFinished = ink !== state.padInk;
  if (!padView || !isInside(padView) || (isFinished && size < padView.height / 4)) {
    const height = isFinished ? size * 1.8 : Math.max(size * 1.8, padView?.height ?? 0);
    padView = { x: (left + right) / 2, y: (top + bottom) / 2, height };
  }
  const { x: middleX, y: middleY, height } = padView;
  const scale = PAPER_UNITS / height;
  const place = ([x, y]) => [
    width / 2 + (x - middleX) * scale,
    PAPER_UNITS / 2 + (y - middleY) * scale,
  ];
  return ink.map((stroke) => stroke.map(place));
}

// Ink from a wider screen may lie beyond this paper's edge.
function inSight(ink, width) {
  const { left, right } = boundsOf(ink);
  const shift = right > width ? (width - left - right) / 2 : 0;
  return ink.map((stroke) => stroke.map(([x, y]) => [x + shift, y]));
}

function pathOf(ink) {
  const between = ([x, y], [nextX, nextY] = [x, y]) => `${(x + nextX) / 2} ${(y + nextY) / 2}`;
  const curves = (stroke) => stroke.map((point, i) => `Q${point} ${between(point, stroke[i + 1])}`);
  return ink.map((stroke) => `M${stroke[0]}${curves(stroke).join("")}h0.001`).join("");
}

function drawPaper() {
  paper.width = paper.clientWidth * devicePixelRatio;
  paper.height = paper.clientHeight * devicePixelRatio;
  const scale = paper.height / PAPER_UNITS;
  const width = paper.width / scale;
  const pen = paper.getContext("2d");
  pen.scale(scale, scale);
  pen.lineCap = pen.lineJoin = "round";
  const draw = (path, colour, thickness, dashes = []) => {
    pen.strokeStyle = getComputedStyle(paper).getPropertyValue(colour);
    pen.lineWidth = thickness;
    pen.setLineDash(dashes);
    pen.stroke(new Path2D(path));
  };

  if (state.lines) {
    const [top, baseline] = state.lines;
    draw(`M0 ${top}H${width}`, "--edge", 4);
    draw(`M0 ${(top + baseline) / 2}H${width}`, "--edge", 4, [12, 24]);
    draw(`M0 ${baseline}H${width}`, "--soft", 4);
  }
  const live = [...strokes, ...(state.padInk.length ? fitted(state.padInk, width) : [])];
  if (live.length) {
    draw(pathOf(live), "--ink", 16);
  } else if (state.ink) {
    const place = state.ink.lines ? inSight : fitted;
    draw(pathOf(place(state.ink.strokes, width)), "--accent", 16);
  }
  element("invitation").hidden = Boolean(live.length || state.ink || element("text").firstChild);
}

function addPoint(event) {
  const { left, top, height } = paper.getBoundingClientRect();
  const point = [event.clientX - left, event.clientY - top].map((pixels) =>
    Math.round((pixels * PAPER_UNITS) / height),
  );
  strokes.at(-1).push(point);
  send("pen", ...point, true);
}

function liftPen({ pointerId }) {
  if (pointerId !== pointer?.pointerId) return;
  pointer = null;
  send("pen", 0, 0, false);
}

paper.addEventListener("pointerdown", (event) => {
  const isPalm = event.pointerType === "touch" && event.timeStamp - penSeenAt < PALM_MILLISECONDS;
  if (event.pointerType === "pen" && pointer?.pointerType === "touch") {
    liftPen(pointer); // the hand landed first
    send("delete");
  }
  if (event.button === ERASER_BUTTON) send("delete");
  if (pointer || isPalm || event.button !== 0 || !isConnected()) return;
  document.activeElement.blur(); // so that the next key is a label
  paper.setPointerCapture(event.pointerId);
  pointer = event;
  strokes.push([]);
  addPoint(event);
  drawPaper();
});

paper.addEventListener("pointermove", (event) => {
  if (event.pointerType === "pen") penSeenAt = event.timeStamp;
  if (event.pointerId !== pointer?.pointerId) return;
  const moves = event.getCoalescedEvents?.(); // absent over plain HTTP from another machine
  for (const move of moves?.length ? moves : [event]) addPoint(move);
  drawPaper();
});

paper.addEventListener("pointerup", liftPen);
paper.addEventListener("pointercancel", liftPen);
paper.addEventListener("contextmenu", (event) => event.preventDefault());
new ResizeObserver(drawPaper).observe(paper);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", drawPaper);

// ---- The text, the answers and the classes. Labels only ever become text nodes. ----

function showStatus() {
  const trouble = !isConnected()
    ? "Not connected. Start pyart-stream pad, and open the address it prints."
    : state.saveError && `Not saved yet: ${state.saveError}`;
  element("status").textContent =
    trouble || [state.padNews, state.model].filter(Boolean).join(" · ");
  element("status").classList.toggle("alarm", Boolean(trouble));
}

function showHint(error) {
  let hint = "Write on the lines. It is read as the pen lifts.";
  if (state.canTeach && !state.answers.length) hint = "What is it? Press its key, or type a label.";
  else if (state.canTeach) hint = "Wrong? Tap the right one, or press its key.";
  element("hint").textContent = error ?? state.done ?? hint;
  element("hint").classList.toggle("alarm", Boolean(error));
}

function showText() {
  const buttons = state.text.map(({ id, label, confidence, taught }) => {
    const button = document.createElement("button");
    button.textContent = label;
    button.classList.toggle("taught", taught);
    button.classList.toggle("doubtful", !taught && confidence < DOUBTFUL_BELOW);
    button.classList.toggle("selected", id === state.selected);
    button.onclick = () => send("select", id);
    return button;
  });
  const text = element("text");
  text.replaceChildren(...(state.earlier ? [state.earlier] : []), ...buttons);
  const selected = text.querySelector(".selected")?.getBoundingClientRect();
  const frame = text.getBoundingClientRect();
  if (selected) {
    text.scrollLeft += Math.max(
      selected.right - frame.right,
      Math.min(selected.left - frame.left, 0),
    );
  } else {
    text.scrollLeft = text.scrollWidth;
  }
}

function answerButton([label, share] = []) {
  const button = copyOf("answer");
  button.disabled = label === undefined;
  if (button.disabled) return button;
  const percent = `${Math.round(share * 100)}%`;
  button.querySelector("bdi").textContent = label;
  button.querySelector(".share").textContent = percent;
  button.querySelector(".bar").style.width = percent;
  button.classList.toggle("long", [...label].length > 2);
  button.title = `Teach it as “${label}”`;
  button.onclick = () => send("teach", label);
  return button;
}

function showAnswers() {
  const buttons = Array.from({ length: ANSWERS }, (_, rank) => answerButton(state.answers[rank]));
  element("answers").replaceChildren(...buttons);
  element("submit").disabled = !state.canTeach;
  element("undo").disabled = !state.canUndo;
  showHint();
}

function classItem(label, pictures) {
  const item = copyOf("class");
  const [tile, forget] = item.querySelectorAll("button");
  const svg = item.querySelector("svg");
  for (const picture of pictures) {
    const path = document.createElementNS(svg.namespaceURI, "path");
    path.setAttribute("d", pathOf(JSON.parse(picture)));
    svg.append(path);
  }
  item.querySelector("bdi").textContent = label;
  tile.title = `Teach it as “${label}”`;
  tile.onclick = () => send("teach", label);
  forget.title = forget.ariaLabel = `Forget “${label}”`;
  forget.onclick = () => send("forget", label);
  return item;
}

// Only the pictures that have changed are sent.
function showClasses({ classes, pictures }) {
  for (const [label, drawn] of Object.entries(pictures)) {
    const item = classItem(label, drawn);
    classItems.get(label)?.replaceWith(item);
    classItems.set(label, item);
  }
  if (classes) element("classes").replaceChildren(...classes.map((label) => classItems.get(label)));
  const { length } = state.classes;
  element("count").textContent = length ? `${length} ${length === 1 ? "class" : "classes"}` : "";
  element("nothing").hidden = length > 0;
}

// ---- Buttons and keys ----

for (const action of ["space", "delete", "clear", "undo"]) {
  element(action).onclick = () => send(action);
}

// navigator.clipboard is absent over plain HTTP from another machine.
element("copy").onclick = () => {
  const copy = (event) => {
    event.clipboardData.setData("text/plain", element("text").textContent);
    event.preventDefault();
    element("hint").textContent = "Copied.";
  };
  document.addEventListener("copy", copy);
  document.execCommand("copy");
  document.removeEventListener("copy", copy);
};

element("teach").onsubmit = (event) => {
  event.preventDefault();
  send("teach", element("label").value.trim());
  element("label").value = "";
  element("label").blur();
};

function neighbour(step) {
  const entry = state.text[state.text.findIndex(({ id }) => id === state.selected) + step];
  return entry && ["select", entry.id];
}

function requestFor(event) {
  const { key } = event;
  if ((event.ctrlKey || event.metaKey) && !event.getModifierState("AltGraph")) {
    return key === "z" && ["undo"];
  }
  if (event.target.matches("button") && (key === " " || key === "Enter")) return null;
  if (key === " ") return ["space"];
  if (key === "Backspace") return ["delete"];
  if (key === "ArrowLeft") return neighbour(-1);
  if (key === "ArrowRight") return neighbour(1);
  if (key === "Enter") return state.answers.length > 0 && ["teach", state.answers[0][0]];
  return [...key].length === 1 && !event.repeat && ["teach", key];
}

document.addEventListener("keydown", (event) => {
  const request = event.target !== element("label") && requestFor(event);
  if (!request) return;
  event.preventDefault();
  send(...request);
});

// After a tap, the space bar should write a space and not press that button again.
document.addEventListener(
  "click",
  (event) => event.detail && event.target.closest("button")?.blur(),
);

connect();
showAnswers();
