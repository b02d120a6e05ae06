// The rules, the model and its export, which the server makes when they are asked for.

import { counted, element, say, state } from "./page.js";

const FEW_RULES = 8; // or one more than the classes

// The response, or nothing after saying why not.
async function ask(name, query) {
  say("Working on it…");
  const address = new URL(`${name}?${new URLSearchParams(query)}`, import.meta.url);
  const response = await fetch(address).catch(() => null);
  if (response?.ok) {
    say("");
    return response;
  }
  const why = response?.status === 400 ? await response.text() : "That could not be fetched.";
  say(why, true);
}

async function download(name, query, saveAs) {
  const response = await ask(name, query);
  if (!response) return;
  const href = URL.createObjectURL(await response.blob());
  Object.assign(document.createElement("a"), { href, download: saveAs }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  element("exported").textContent = decodeURIComponent(response.headers.get("Note") ?? "");
}

async function showRules(most) {
  const response = await ask("rules.json", most ? { most } : {});
  if (!response) return;
  const { how, count, rules } = await response.json();
  const item = (textContent) => Object.assign(document.createElement("li"), { textContent });
  const total = counted(count, "rule", "rules");
  const about = most ? `A summary in ${total}, which may answer otherwise` : total;
  const cut = rules.length < count ? `, of which these are the first ${rules.length}` : "";
  element("how").textContent = `${about}${cut}. ${how}`;
  element("rules").replaceChildren(...rules.map(item));
  element("rules").hidden = false;
}

const fileName = () => (state.hasFile ? state.model : "model.art");

element("all-rules").onclick = () => showRules();
element("few-rules").onclick = () => showRules(Math.max(FEW_RULES, state.classes?.length + 1 || 0));
element("get-model").onclick = () => download("model.art", {}, fileName());
element("exporting").onsubmit = (event) => {
  event.preventDefault();
  const query = { kind: element("kind").value, kilobytes: element("kilobytes").value };
  download("export.zip", query, `${fileName().replace(/\.art$/, "")}-${query.kind}.zip`);
};
