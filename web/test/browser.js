// Serves web/dist on loopback, and starts the Chromium that is on PATH or named by $CHROMIUM.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createServer } from "http-server";
import { chromium } from "playwright-core";

export const onPath = (program) => execFileSync("which", [program]).toString().trim();

/** Serves a folder, given relative to this one. */
export async function serve(folder) {
  const { server } = createServer({ root: fileURLToPath(new URL(folder, import.meta.url)) });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${server.address().port}/` };
}

export async function start(folder = "../dist") {
  const { server, url } = await serve(folder);
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? onPath("chromium"),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
  const stop = async () => {
    await browser.close();
    server.close();
  };
  return { browser, url, stop };
}
