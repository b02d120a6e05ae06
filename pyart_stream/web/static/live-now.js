// The answer, its confidence, any alarm, and whether readings arrive.

import { causeOf, isOneByOne, paint, percent } from "./live-words.js";
import { element, link, send, setText, state, watch } from "./page.js";

const hasAnswer = () => state.answer && state.answer.label !== null;

function flowText() {
  if (!state.flow) return "Waiting for the source";
  const { rate, bad, silence } = state.flow;
  const unreadable = `${bad.toLocaleString()} a second cannot be read`;
  if (rate) {
    const what = state.unit === "sound" ? "samples" : "rows";
    return `${rate.toLocaleString()} ${what} a second${bad ? `, and ${unreadable}` : ""}`;
  }
  if (bad) return `Only bad rows: ${unreadable}`;
  return silence === null ? "No readings yet" : `Silent for ${silence.toLocaleString()} s`;
}

function noAnswer() {
  if (!state.flow) return "Waiting";
  if (!state.isTaught) return "Not taught yet";
  return state.answer ? "No answer" : `Waiting for a ${state.unit}`;
}

watch([], () => {
  const { label = null, confidence = 0, isSure = false } = hasAnswer() ? state.answer : {};
  const isFlowing = link.condition === "up" && state.flow?.rate > 0;
  setText(element("answer").lastChild, label ?? noAnswer());
  setText(element("confidence"), label === null ? "" : percent(confidence));
  element("meter").value = confidence;
  element("answer").classList.toggle("unsure", !(isSure && isFlowing));
  paint(element("now"), isSure && isFlowing ? label : null);
  const flow = link.condition === "down" ? "Not connected" : flowText();
  setText(element("flow"), state.source ? `${flow} · ${state.source}` : flow);
  element("flow").dataset.flow = !isFlowing ? "none" : state.flow.bad ? "poor" : "good";
});

// The same gesture twice would otherwise look like one.
watch(["answer"], () => {
  if (isOneByOne()) element("answer").animate({ opacity: [0.2, 1] }, 400);
});

watch(["change", "flow"], () => {
  const { cause, detail } = state.change ?? {};
  element("alarm").hidden = !cause || (cause === "silent" && state.flow.rate > 0);
  if (cause) setText(element("alarm"), causeOf(state.change) + (detail ? `: ${detail}` : ""));
});

watch(["devices"], () => {
  element("device").replaceChildren(...state.devices.map((name) => new Option(name, name)));
  element("fleet").hidden = !state.devices.length;
});
watch(["devices", "device", "recording"], () => {
  element("device").value = state.device;
  element("device").disabled = Boolean(state.recording);
});
element("device").onchange = ({ target }) => send(["device", target.value]);

watch(["simulator"], () => {
  const [{ poses, pose }, choice] = [state.simulator, element("pose")];
  if (!choice.length) choice.append(...poses.map((each) => new Option(each)));
  if (document.activeElement !== choice) choice.value = pose;
  element("simulator").hidden = false;
});
element("pose").onchange = ({ target }) => send(["pose", target.value]);
