// Somebody else's site, with viewers on it.

import { once } from "node:events";
import { createServer } from "node:http";
import { GLIDER } from "./native.js";

/** Serves a page that loads the viewer from `home`, on another origin. */
export async function startHost(home) {
  const html = `<!doctype html><title>Notes</title><script src="${home}viewer.js"></script>
    <lidka-viewer id="first">
      #N A &lt;b&gt; glider
      ${GLIDER.replace("\n", "\n      ")}
    </lidka-viewer>
    <lidka-viewer id="broken">x = 1, y = 1, rule = Nowhere
      o!</lidka-viewer>
    <div style="height: 3000px"></div>
    <lidka-viewer id="last" autoplay>gosper-gun</lidka-viewer>`;
  const server = createServer((_, response) => response.setHeader("Content-Type", "text/html").end(html));
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://localhost:${server.address().port}/` };
}
