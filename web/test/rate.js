// For the benchmark: steps a pattern file in Chromium, and prints the seconds and the population.
// Usage: node rate.js FILE GENERATIONS

import { readFileSync } from "node:fs";
import { start } from "./browser.js";

const [file, generations] = process.argv.slice(2);
const { browser, url, stop } = await start("..");
const page = await browser.newPage();
await page.goto(`${url}dist/icon.svg`);
const measure = async ([text, generation]) => {
  const engine = await import("/generated/lidka.js");
  await engine.default({ module_or_path: "/dist/lidka.wasm" });
  const session = new engine.Session();
  let best = Infinity;
  // The first runs give the browser time to optimise.
  for (let run = 0; run < 6; run++) {
    session.open(new TextEncoder().encode(text), "", "first");
    session.goTo(generation);
    const started = performance.now();
    while (session.work());
    best = Math.min(best, performance.now() - started);
  }
  return `${best / 1000} ${session.frame().status.population}`;
};
console.log(await page.evaluate(measure, [readFileSync(file, "utf8"), generations]));
await stop();
