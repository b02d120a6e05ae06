// Each channel scrolling by in a lane of its own, over a band that shows the answers.

import { colourOf, isOneByOne } from "./live-words.js";
import { element, link, state, watch } from "./page.js";

const SECONDS = 10;
const DELAY = 0.15; // seconds behind, so that points are there before they come into sight
const GAP = 2; // seconds with no point, across which no line is drawn
const FLASH = 0.6; // seconds of the band for one gesture or sound
const LANES = 8;
const BAND = 10; // pixels
const FRAME_MILLISECONDS = matchMedia("(prefers-reduced-motion)").matches ? 500 : 30;

const canvas = element("scope");
const pen = canvas.getContext("2d");
const figure = new Intl.NumberFormat(undefined, { maximumSignificantDigits: 4 });
let points = []; // [time, lows, highs], by the server's clock
let answers = []; // [time, label]
let recordings = []; // [time, label]
let offset; // the server's clock less ours
let first = 0; // of the channels in sight
let drawnAt = 0;

const serverTime = () => performance.now() / 1000 + offset;

// One entry from before the screen's edge stays, since it reaches into sight.
function extended(entries, added) {
  const all = [...entries, ...added];
  const visible = all.findIndex(([time]) => time > serverTime() - SECONDS - DELAY);
  return all.slice(visible < 0 ? -1 : Math.max(visible - 1, 0));
}

function clear() {
  [points, answers, recordings, offset] = [[], [], [], undefined];
}
watch(["isNew"], () => state.isNew && clear());
watch(["device"], clear);
const turned = (spans, label) =>
  spans.at(-1)?.[1] === label ? spans : extended(spans, [[state.now, label]]);
watch(["now"], () => {
  offset = Math.max(offset ?? -Infinity, state.now - performance.now() / 1000); // the least late
  const { label = null, isSure } = state.flow.rate ? (state.answer ?? {}) : {};
  if (!isOneByOne()) answers = turned(answers, isSure ? label : null);
  recordings = turned(recordings, state.recording?.label ?? null);
});
watch(["answer"], () => {
  if (!isOneByOne() || !state.answer || state.isNew) return;
  const flash = [state.now - FLASH, state.answer.label];
  answers = extended(answers, [flash, [state.now, null]]);
});
watch(["points"], () => {
  points = extended(points, state.points);
});

function showPaging() {
  const { names, count } = state.channels;
  if (first >= names.length) first = 0;
  element("paging").hidden = count <= LANES;
  const last = Math.min(first + LANES, names.length);
  const unsent = count > names.length ? `, of which the first ${names.length} can be shown` : "";
  element("range").textContent = `Channels ${first + 1} to ${last} of ${count}${unsent}`;
  canvas.parentNode.style.setProperty("--lanes", Math.min(count, LANES));
}
watch(["channels"], showPaging);
element("more-channels").onclick = () => {
  first += LANES;
  showPaging();
};

// Runs of [x, low, high] with no gap or missing value in them.
function stretchesOf(channel, xOf) {
  const gap = Math.max(GAP, 3 / (state.flow.rate || Infinity));
  const stretches = [];
  let last = -Infinity;
  for (const [time, lows, highs] of points) {
    if ((lows[channel] ?? null) === null) {
      last = -Infinity;
      continue;
    }
    if (time - last > gap) stretches.push([]);
    stretches.at(-1).push([xOf(time), lows[channel], highs[channel]]);
    last = time;
  }
  return stretches;
}

function drawLane(channel, top, { width, pitch, xOf, colour }) {
  const stretches = stretchesOf(channel, xOf);
  const every = stretches.flat();
  const least = Math.min(...every.map(([, low]) => low));
  const most = Math.max(...every.map(([, , high]) => high));
  const share = (value) => (most > least ? (value - least) / (most - least) : 0.5);
  const yOf = (value) => top + pitch - 5 - share(value) * (pitch - 22);
  pen.fillStyle = colour("--edge");
  pen.fillRect(0, Math.round(top), width, 1);
  pen.beginPath();
  for (const stretch of stretches) {
    pen.moveTo(stretch[0][0] - 1, yOf(stretch[0][2]));
    for (const [x, , high] of stretch) pen.lineTo(x, yOf(high));
    for (const [x, low] of stretch.reverse()) pen.lineTo(x, yOf(low));
  }
  pen.fillStyle = pen.strokeStyle = colour("--accent");
  pen.fill();
  pen.stroke();
  const latest = points.at(-1)?.[2][channel] ?? null;
  const value = state.words[channel] ?? (latest === null ? "" : figure.format(latest));
  pen.fillStyle = colour("--soft");
  pen.textAlign = "left";
  pen.fillText(
    state.unit === "sound" ? "sound" : state.channels.names[channel],
    0,
    top + 14,
    width / 2,
  );
  pen.textAlign = "right";
  pen.fillText(value, width, top + 14, width / 2);
}

function drawSpans(entries, top, height, { width, xOf, colour }) {
  entries.forEach(([time, label], place) => {
    if (label === null) return;
    const next = entries[place + 1];
    const [left, right] = [xOf(time), next ? xOf(next[0]) : width].map(Math.round);
    pen.fillStyle = colour(colourOf(label));
    pen.fillRect(left, top, right - left, height);
  });
}

function draw(moment) {
  requestAnimationFrame(draw);
  const isLive = link.condition === "up" && offset !== undefined;
  if (!isLive || moment - drawnAt < FRAME_MILLISECONDS) return;
  drawnAt = moment;
  const { clientWidth: width, clientHeight: height } = canvas;
  const size = [width, height].map((length) => Math.round(length * devicePixelRatio));
  if (canvas.width !== size[0] || canvas.height !== size[1]) [canvas.width, canvas.height] = size;
  pen.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  pen.clearRect(0, 0, width, height);
  Object.assign(pen, { font: "12px system-ui, sans-serif", lineWidth: 1.2, lineJoin: "bevel" });
  const [style, end, { names }] = [getComputedStyle(canvas), serverTime() - DELAY, state.channels];
  const view = {
    width,
    pitch: (height - BAND) / Math.min(names.length, LANES),
    xOf: (time) => width * (1 + (time - end) / SECONDS),
    colour: (name) => style.getPropertyValue(name),
  };
  pen.globalAlpha = 0.16;
  drawSpans(recordings, 0, height - BAND, view);
  pen.globalAlpha = 1;
  drawSpans(answers, height - BAND, BAND, view);
  for (let lane = 0; lane < Math.min(names.length - first, LANES); lane++) {
    drawLane(first + lane, lane * view.pitch, view);
  }
}
requestAnimationFrame(draw);
