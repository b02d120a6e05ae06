// The handwriting page. The server owns the note and the model; these modules show them.

import "./status.js";
import "./paper.js";
import "./note.js";
import "./choices.js";
import "./classes.js";
import "./tools.js";
import { say, start, state, watch } from "./page.js";

watch(["padNews"], () => state.padNews && say(state.padNews));
say("Print on the lines. Tap a letter to put it right.");
start();
