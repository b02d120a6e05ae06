// The live page. The server owns the run; these modules show it.

import "./status.js";
import "./live-now.js";
import "./live-scope.js";
import "./live-record.js";
import "./live-classes.js";
import "./live-apart.js";
import "./live-history.js";
import "./live-files.js";
import { link, say, start, state, watch } from "./page.js";

// The server sends more points only when it knows that these have come, and goes on recording
// only while it hears from us.
watch(["now"], () => link.aside(["seen", state.points?.at(-1)[0] ?? 0]));
watch(["notice"], () => {
  const { said, refused } = state.notice ?? {};
  if (said || refused) say(refused ?? said, Boolean(refused));
});
start();
