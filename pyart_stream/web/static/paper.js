// Draws the ruled paper and its ink, and sends each stroke with the pause that came before it.

import { fitted, pathOf } from "./ink.js";
import { element, send, state, watch } from "./page.js";
import { followPointer } from "./pointer.js";

const LEAST_ROW_PIXELS = 90;
const MOST_POINTS = 2000;

const canvas = element("paper");
let read = []; // strokes that the server has read, and to which more may be added
const unread = new Set(); // those that it has yet to acknowledge
let current = null;
let liftedAt = Number.NEGATIVE_INFINITY;
let gap = 0;
let fading; // a timer that runs until the pause is over

const rowCount = () => Math.max(Math.floor(canvas.clientHeight / LEAST_ROW_PIXELS), 1);
const unitsPerPixel = () => (rowCount() * state.paper.pitch) / canvas.clientHeight;

function draw() {
  if (!state.paper) return;
  canvas.width = canvas.clientWidth * devicePixelRatio;
  canvas.height = canvas.clientHeight * devicePixelRatio;
  const units = unitsPerPixel();
  const [width, height] = [canvas.clientWidth * units, canvas.clientHeight * units];
  const [pen, style] = [canvas.getContext("2d"), getComputedStyle(canvas)];
  pen.scale(devicePixelRatio / units, devicePixelRatio / units);
  pen.lineCap = pen.lineJoin = "round";
  const stroke = (path, colour, pixels, dashes = []) => {
    pen.strokeStyle = style.getPropertyValue(colour);
    pen.lineWidth = pixels * units;
    pen.setLineDash(dashes.map((dash) => dash * units));
    pen.stroke(new Path2D(path));
  };

  for (let row = 0; row < rowCount(); row++) {
    const [top, baseline] = state.paper.lines.map((y) => y + row * state.paper.pitch);
    stroke(`M0 ${top}H${width}`, "--edge", 1);
    stroke(`M0 ${(top + baseline) / 2}H${width}`, "--edge", 1, [4, 8]);
    stroke(`M0 ${baseline}H${width}`, "--soft", 1);
  }
  stroke(pathOf(read), fading ? "--ink" : "--faded", 3);
  stroke(pathOf([...unread, ...(current ? [current] : [])]), "--ink", 3);
  if (state.padInk.length) stroke(pathOf(fitted(state.padInk, width, height)), "--accent", 3);
  element("invitation").hidden = Boolean(
    current || read.length + unread.size + state.padInk.length,
  );
}

function extend(events) {
  const [{ left, top }, units] = [canvas.getBoundingClientRect(), unitsPerPixel()];
  for (const { clientX, clientY } of events) {
    current.push([clientX - left, clientY - top].map((pixels) => Math.round(pixels * units)));
  }
  if (current.length > MOST_POINTS) current = current.filter((_, index) => index % 2 === 0);
  draw();
}

function begin(event) {
  if (!state.paper) return false;
  document.activeElement.blur(); // so that the next key is a correction
  [current, gap] = [[], Math.min((event.timeStamp - liftedAt) / 1000, 1e6)];
  extend([event]);
  return true;
}

function finish(event) {
  const points = current;
  [current, liftedAt] = [null, event.timeStamp];
  clearTimeout(fading);
  fading = setTimeout(() => {
    fading = null;
    draw();
  }, 1000 * state.pause);
  unread.add(points);
  send(["stroke", points, gap], ({ said, refused }) => {
    unread.delete(points);
    if (!said && !refused) read.push(points);
  });
  draw();
}

function cancel() {
  current = null;
  draw();
}

followPointer(canvas, { begin, extend, finish, cancel, erase: () => send(["delete", false]) });

let drawn;
watch([], () => {
  read = state.openStrokes ? read.slice(-state.openStrokes) : [];
  const now = [state.paper, state.padInk, read.at(-1), read.length, unread.size];
  if (!drawn || now.some((part, index) => part !== drawn[index])) draw();
  drawn = now;
});
new ResizeObserver(draw).observe(canvas);
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", draw);
