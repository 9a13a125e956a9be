// For the benchmark: steps a pattern file in Chromium, and prints the seconds and the population.
// Usage: node rate.js FILE GENERATIONS

import { readFileSync } from "node:fs";
import { start } from "./browser.js";

const [file, generations] = process.argv.slice(2);
const { browser, url, stop } = await start();
const page = await browser.newPage();
await page.goto(`${url}icon.svg`);
const measure = async ([text, generation]) => {
  const engine = await (await import("./engine.js")).Engine.start();
  let best = Infinity;
  // The first runs give the browser time to optimise.
  for (let run = 0; run < 6; run++) {
    engine.ask({ do: "open" }, new TextEncoder().encode(text));
    engine.ask({ do: "goTo", generation });
    const started = performance.now();
    while (engine.ask({ do: "work", nanoseconds: 4e6 }).value);
    best = Math.min(best, performance.now() - started);
  }
  return `${best / 1000} ${engine.ask({ do: "draw" }).value.population}`;
};
console.log(await page.evaluate(measure, [readFileSync(file, "utf8"), generations]));
await stop();
