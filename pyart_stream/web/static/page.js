// What every part of a page shares: the server's state, requests, and the line for messages.
// Text from the user or the server only ever becomes text nodes.

import { Link } from "./link.js";

const DOUBLE_TAP = { milliseconds: 400, pixels: 30 };

export const link = new Link();
export const state = {};
export const element = (id) => document.getElementById(id);
export const copyOf = (id) => element(id).content.firstElementChild.cloneNode(true);
export const counted = (count, one, many) =>
  `${count.toLocaleString()} ${count === 1 ? one : many}`;

const watchers = [];

// Calls `show` when any of the named parts of the state changes; with no names, at every event.
export function watch(names, show) {
  watchers.push({ names, show });
}

// Unchanged text is left alone, so that it can be selected and is not read out again.
export function setText(node, text) {
  if (node.textContent !== text) node.textContent = text;
}

// Items that are in place stay there, so that a tap or typing in one is not lost.
export function showInOrder(list, items) {
  const wanted = new Set(items);
  for (const item of [...list.children]) if (!wanted.has(item)) item.remove();
  let next = list.firstElementChild;
  for (const item of items) {
    if (item === next) next = item.nextElementSibling;
    else list.insertBefore(item, next);
  }
}

export function say(text, isAlarm = false) {
  element("message").textContent = text;
  element("message").classList.toggle("alarm", isAlarm);
}

export function send(request, onReply) {
  link.send(request, (reply) => {
    say(reply.refused ?? reply.said ?? "", "refused" in reply);
    onReply?.(reply);
  });
}

export function start() {
  link.start((news) => {
    Object.assign(state, news);
    for (const { names, show } of watchers) {
      if (!names.length || names.some((name) => name in news)) show();
    }
  });
}

// The first tap may have changed what lies under the finger, so the second does nothing,
// unless both are on one control that is meant to be repeated.
let lastTap;
function ignoreSecondTap(event) {
  const control = event.target.closest("button, [data-repeats]");
  if (!control) lastTap = null;
  if (!control || !event.detail) return;
  const { timeStamp, clientX: x, clientY: y } = event;
  const isSecond =
    lastTap &&
    timeStamp - lastTap.timeStamp < DOUBLE_TAP.milliseconds &&
    Math.hypot(x - lastTap.x, y - lastTap.y) < DOUBLE_TAP.pixels;
  if (isSecond && !(control === lastTap.control && "repeats" in control.dataset)) {
    event.preventDefault();
    event.stopPropagation();
  }
  lastTap = { control, timeStamp, x, y };
  control.blur(); // so that the space bar does not press it again
}
document.addEventListener("click", ignoreSecondTap, true);
