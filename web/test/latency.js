// Times drawing on pattern files in Chromium: from a key to the frame that shows its cell.
// Usage: node latency.js FILE...    Rule files among them are opened with each pattern.

import { basename } from "node:path";
import { start } from "./browser.js";

async function measure() {
  const element = (id) => document.getElementById(id);
  const press = (key) => element("canvas").dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  const change = (id) => new Promise((resolve) => new MutationObserver(resolve).observe(element(id), { childList: true }));
  const times = [];
  const draw = async () => {
    for (let count = 0; count < 60; count++) {
      const started = performance.now();
      ["ArrowRight", "Enter"].forEach(press);
      await change("cell");
      times.push(performance.now() - started);
      await new Promise((resolve) => setTimeout(resolve, 60));
    }
  };
  while (!/^([4-9]|\d\d):1$/.test(element("scale").textContent)) {
    press("+");
    await change("scale");
  }
  press("d");
  await draw();
  element("goal").value = "8";
  element("goal-form").requestSubmit();
  while (element("generation").textContent !== "8") await change("generation");
  await draw();
  times.sort((a, b) => a - b);
  return `median ${times[times.length / 2].toFixed(0)} ms, longest ${times.at(-1).toFixed(0)} ms`;
}

const files = process.argv.slice(2);
const rules = files.filter((file) => file.endsWith(".rule"));
const { browser, url, stop } = await start();
for (const file of files.filter((file) => !rules.includes(file))) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 780 } });
  await page.goto(url);
  await page.locator("#play", { hasText: "Pause" }).waitFor();
  await page.setInputFiles("#file", [file, ...rules]);
  await page.locator("#play", { hasText: "Play" }).waitFor();
  console.log(`${basename(file)}: ${await page.evaluate(measure)}`);
  await page.close();
}
await stop();
