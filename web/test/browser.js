// Serves web/dist on loopback, and starts the Chromium that is on PATH or named by $CHROMIUM.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { createServer } from "http-server";
import { chromium } from "playwright-core";

export async function start() {
  const { server } = createServer({ root: fileURLToPath(new URL("../dist", import.meta.url)) });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const browser = await chromium.launch({
    executablePath: process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim(),
    args: ["--disable-gpu", "--disable-quic", "--disable-background-networking"],
  });
  const stop = async () => {
    await browser.close();
    server.close();
  };
  return { browser, url: `http://127.0.0.1:${server.address().port}/`, stop };
}
