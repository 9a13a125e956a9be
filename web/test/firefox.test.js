// A short pass in the Firefox that is on PATH or named by $FIREFOX. Playwright drives only its own.

import assert from "node:assert/strict";
import { after, test } from "node:test";
import puppeteer from "puppeteer-core";
import { onPath, serve } from "./browser.js";
import { startHost } from "./host.js";
import { cells, GLIDER, lidka } from "./native.js";

const { server, url } = await serve("../dist");
const host = await startHost(url);
const browser = await puppeteer.launch({ browser: "firefox", executablePath: process.env.FIREFOX ?? onPath("firefox-esr") });
after(() => browser.close().then(() => [server, host.server].forEach((it) => it.close())));

const shows = (page, id, text) => page.waitForFunction((id, text) => document.getElementById(id).textContent === text, {}, id, text);

async function control(page, key) {
  await page.keyboard.down("Control");
  await page.keyboard.press(key);
  await page.keyboard.up("Control");
}

test("a link is edited, run, reloaded, undone and shared", async () => {
  const page = await browser.newPage();
  await page.setViewport({ width: 1200, height: 760 });
  await page.goto(`${url}#pattern=${encodeURIComponent(GLIDER)}`);
  await shows(page, "population", "5");
  await page.click("#canvas");
  await control(page, "a");
  await shows(page, "size", "Selected 3 × 3");
  await control(page, "x");
  await shows(page, "population", "0");
  await control(page, "v");
  await shows(page, "size", "Placing 3 × 3");
  await page.keyboard.press("Enter");
  await page.click("#draw");
  await page.waitForSelector("#draw[aria-pressed=true]");
  await page.mouse.click(200, 300);
  await shows(page, "population", "6");
  await page.type("#goal", "1000\n");
  await shows(page, "generation", "1,000");
  await page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await page.click("#clear");
  await shows(page, "population", "0");
  await page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
  await page.reload();
  await shows(page, "population", "0");
  await page.click("#undo");
  await shows(page, "generation", "1,000");
  await page.click("#share");
  const fragment = await (await page.waitForFunction(() => location.hash)).jsonValue();
  assert.equal(cells(decodeURIComponent(fragment.replace("#pattern=", ""))), cells(lidka(GLIDER, "run", "-g", "1000")));
  await page.click("#identify");
  await page.waitForFunction(() => document.getElementById("report-text").textContent.includes("glider"));
});

test("a viewer plays on another site", async () => {
  const page = await browser.newPage();
  await page.goto(host.url);
  await page.$eval("#last", (viewer) => viewer.scrollIntoView());
  const played = () => /\d\d/.exec(document.getElementById("last").shadowRoot.getElementById("generation").textContent)?.[0];
  assert.ok(Number(await (await page.waitForFunction(played)).jsonValue()) >= 10);
});
