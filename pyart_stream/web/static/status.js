// Whether the server answers, and what has become of the changes that it has not acknowledged.

import { counted, element, link, setText, state, watch } from "./page.js";

const NAMES = { connecting: "Connecting", down: "Not connected", moved: "Address changed" };

function trouble() {
  if (link.condition === "moved") {
    const lost = link.lost ? ` ${counted(link.lost, "change", "changes")} may be lost.` : "";
    return `The address has changed. Open the one that pyart-stream printed last.${lost}`;
  }
  if (link.condition === "down") {
    const waiting = counted(link.pending, "change waits", "changes wait");
    return `No answer from pyart-stream. ${link.pending ? `${waiting} in this tab.` : "Retrying."}`;
  }
  return state.saveError ? `Not saved yet: ${state.saveError}` : "";
}

watch([], () => {
  const [status, text] = [element("status"), trouble()];
  const name = NAMES[link.condition] ?? (text ? "Not saved" : (state.model ?? ""));
  setText(status, name);
  const isWaiting = link.pending || link.condition === "connecting";
  status.className = text ? "alarm" : isWaiting ? "waiting" : "saved";
  setText(element("trouble"), text);
  element("trouble").hidden = !text;
});
