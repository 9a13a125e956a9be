// A page may start a worker only from its own site. So embedded viewers get theirs through this
// hidden frame, which passes their ports on.

import { startWorker } from "./client.js";

const worker = startWorker(() => parent.postMessage("failed", "*"));
addEventListener("message", ({ source, ports }) => {
  if (source === parent && ports.length === 1) worker.postMessage(null, [...ports]);
});
parent.postMessage("ready", "*");
