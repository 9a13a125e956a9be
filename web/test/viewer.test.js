// `<lidka-viewer>` on another site.

import assert from "node:assert/strict";
import { test } from "node:test";
import { startHost } from "./host.js";
import { cells, GLIDER, lidka } from "./native.js";
import { browser, rle, shows, url } from "./page.js";

async function visit(t, prepare) {
  const [host, context] = await Promise.all([startHost(url), browser.newContext()]);
  t.after(() => context.close().then(() => host.server.close()));
  await prepare(context);
  const page = await context.newPage();
  await page.goto(host.url);
  return page;
}

test("viewers share one engine, rest out of view, and lead to the editor", async (t) => {
  const engines = [];
  const page = await visit(t, (context) => context.on("request", (it) => it.url().endsWith(".wasm") && engines.push(it)));
  const generation = async (id) => Number((await page.textContent(`#${id} #generation`)).replace(/\D/g, ""));
  await shows(page, "first #generation", "Generation 0");
  await shows(page, "broken #message", "Nowhere");
  assert.equal(await page.getAttribute("#first canvas", "aria-label"), "A <b> glider");
  await page.click("#first #play");
  await shows(page, "first #generation", /\d\d/);
  assert.equal(await page.textContent("#last #generation"), "");

  await page.locator("#last").scrollIntoViewIfNeeded();
  await shows(page, "last #generation", /\d\d/);
  const left = await generation("first");
  await shows(page, "last #generation", /[3-9]\d/);
  assert.equal(await generation("first"), left);
  await page.click("#first #reset");
  await shows(page, "first #generation", "Generation 0");
  assert.equal(engines.length, 1);

  const [editor] = await Promise.all([page.context().waitForEvent("page"), page.click("#first #edit")]);
  await shows(editor, "name", "A <b> glider");
  assert.equal(await rle(editor), cells(lidka(GLIDER, "run", "-g", "0")));
});

test("a viewer takes new text, and an indented picture keeps its shape", async (t) => {
  const page = await visit(t, () => {});
  await shows(page, "broken #message", "Nowhere");
  await page.locator("#broken").evaluate((viewer) => (viewer.textContent = "\n     O\n      O\n    OOO\n  "));
  await page.locator("#broken #message").waitFor({ state: "hidden" });
  const link = await page.getAttribute("#broken #edit", "href");
  assert.equal(decodeURIComponent(link.split("#pattern=")[1]), " O\n  O\nOOO");
});

for (const name of ["lidka.wasm", "relay.html"]) {
  test(`a viewer says so if ${name} cannot be loaded`, async (t) => {
    const page = await visit(t, (context) => context.route(`**/${name}`, (route) => route.fulfill({ status: 404, body: "gone" })));
    await shows(page, "first #message", "could not be loaded");
  });
}
