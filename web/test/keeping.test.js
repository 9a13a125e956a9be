// Work that comes back after a reload, and links.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { cells, GLIDER, lidka, shape } from "./native.js";
import { download, drag, exactly, goTo, isSaved, locator, open, pageTest, press, reload, rle, settle, shows, tool, url } from "./page.js";

const linkTo = (text) => `${url}#pattern=${encodeURIComponent(text)}`;

async function newTab(page, address = url, prepare = () => {}) {
  const tab = await page.context().newPage();
  await tab.addInitScript(prepare);
  await tab.goto(address);
  await shows(tab, "generation", /\d/);
  return tab;
}

/** Replaces all that is stored by these keys and values, if any are given. Gives what is there. */
async function stored(page, entries) {
  const exchange = async (entries) => {
    const result = (request) => new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
    const store = (await result(indexedDB.open("lidka"))).transaction("work", "readwrite").objectStore("work");
    if (entries) store.clear();
    for (const [key, value] of entries ?? []) store.put(typeof value === "string" ? new TextEncoder().encode(value) : value, key);
    const [keys, values] = await Promise.all([result(store.getAllKeys()), result(store.getAll())]);
    return values.map((value, index) => [keys[index], value instanceof Uint8Array ? new TextDecoder().decode(value) : value]);
  };
  return page.evaluate(exchange, entries);
}

pageTest("work comes back after a reload, with what can be undone", async (page) => {
  await open(page, `#N Mine\n${GLIDER}`);
  const opened = await rle(page);
  await goTo(page, "6");
  await press(page, "Zoom in");
  await tool(page, "Draw");
  await drag(page, [-4, 0], [-4, 2]);
  const drawn = await rle(page);
  await press(page, "Acorn");
  await shows(page, "name", "Acorn");
  await press(page, "Undo");
  await shows(page, "name", "Mine");
  await reload(page);
  assert.equal(await rle(page), drawn);
  await press(page, "Undo");
  await press(page, "Undo");
  assert.equal(await rle(page), opened);
  for (let count = 0; count < 3; count++) await press(page, "Redo");
  await shows(page, "name", "Acorn");
});

pageTest("the view and the selection come back too", async (page) => {
  await open(page, GLIDER);
  await press(page, "Zoom in");
  await page.keyboard.press("Control+ArrowRight");
  await isSaved(page);
  await page.keyboard.press("Control+a");
  await shows(page, "size", "Selected");
  const place = (await locator(page))([0, 0]);
  while (!(await stored(page))[0][1].contents.selection) await settle(page);
  await reload(page);
  await shows(page, "size", "Selected 3 × 3");
  await shows(page, "scale", exactly("32:1"));
  assert.deepEqual((await locator(page))([0, 0]), place);
});

pageTest("tabs keep their own work also where the browser has no locks", async (page) => {
  await open(page, GLIDER);
  await isSaved(page);
  const second = await newTab(page, url, () => delete Navigator.prototype.locks);
  for (const [tab, text] of [[page, "2o$2o!"], [second, "10o!"]]) await open(tab, text).then(() => isSaved(tab));
  for (const [tab, text] of [[page, "2o$2o!"], [second, "10o!"]]) assert.equal(shape(await reload(tab).then(() => rle(tab))), text);
});

pageTest("each tab keeps its own work, and a new one takes up what was closed", async (page) => {
  await open(page, `#N First\n${GLIDER}`);
  await isSaved(page);
  const second = await newTab(page);
  await shows(second, "name", "First");
  await open(second, `#N Second\n${GLIDER}`);
  await reload(second);
  await reload(page);
  await shows(second, "name", "Second");
  await shows(page, "name", "First");
  await second.close();
  await page.evaluate(async () => {
    while ((await navigator.locks.query()).held.length > 1);
  });
  await shows(await newTab(page), "name", "Second");
});

pageTest("work saved in version 1 of the format opens whole", async (page) => {
  const { entries, states } = JSON.parse(readFileSync(new URL("saved-work-1.json", import.meta.url), "utf8"));
  await stored(page, entries);
  const tab = await newTab(page);
  await shows(tab, "size", "Selected");
  await press(tab, "Redo");
  for (const state of states.toReversed()) {
    await tab.locator("#working").waitFor({ state: "hidden" });
    assert.equal((await download(tab, "Download RLE")).toString(), state);
    await press(tab, "Undo");
  }
  await open(tab, "x = 1, y = 1, rule = Fade\nB!");
  await shows(tab, "population", exactly("1"));
});

pageTest("work that cannot be read is reported and left as it is", async (page) => {
  const record = ["old", { id: "old", time: 1, contents: { manifest: "?" } }];
  await stored(page, [record]);
  const tab = await newTab(page);
  await shows(tab, "notice.error", "left as it is");
  await open(tab, `#N Mine\n${GLIDER}`);
  await reload(tab);
  await shows(tab, "name", "Mine");
  assert.deepEqual((await stored(tab)).find(([key]) => key === "old"), record);
});

pageTest("storage that is full is reported, with a way to keep the work", async (page) => {
  const device = await page.context().newCDPSession(page);
  const origin = new URL(url).origin;
  await device.send("Storage.overrideQuotaForOrigin", { origin, quotaSize: 1 });
  await open(page, lidka("", "soup", "300x300", "--seed", "1"));
  await shows(page, "unsaved", "storage is full");
  assert.equal(await page.evaluate(() => dispatchEvent(new Event("beforeunload", { cancelable: true }))), false);
  assert.deepEqual(await download(page, "Download it"), await download(page, "Download RLE"));
});

pageTest("storage that is refused is reported, and the page still works", async (page) => {
  const refuse = () => {
    const get = () => {
      throw new DOMException("denied", "SecurityError");
    };
    Object.defineProperties(window, { indexedDB: { get }, sessionStorage: { get } });
  };
  const tab = await newTab(page, linkTo(GLIDER), refuse);
  await shows(tab, "unsaved", "refuses");
  await goTo(tab, "4");
  assert.equal(await rle(tab), cells(lidka(GLIDER, "run", "-g", "4")));
});

pageTest("a link opens paused with nothing before it, and the work under it is an undo away", async (page) => {
  await open(page, "#N Mine\n3o!");
  await isSaved(page);
  const note = () => {
    window.populations = new Set();
    const look = () => window.populations.add(document.getElementById("population")?.textContent ?? "");
    new MutationObserver(look).observe(document, { childList: true, subtree: true });
  };
  const tab = await newTab(page, linkTo(GLIDER), note);
  await settle(tab);
  assert.deepEqual(await tab.evaluate(() => [...window.populations]), ["", "5"]);
  assert.deepEqual([await tab.textContent("#play"), await tab.textContent("#generation")], ["Play", "0"]);
  await isSaved(tab);
  assert.equal((await stored(tab)).filter(([key]) => typeof key === "string").length, 1);
  await press(tab, "Undo");
  await shows(tab, "name", "Mine");
});

pageTest("a reload after sharing keeps the work, not the link's copy of it", async (page) => {
  await open(page, GLIDER);
  await goTo(page, "40");
  await press(page, "Share link");
  await page.waitForURL(/#pattern=/);
  await reload(page);
  await press(page, "Back");
  await shows(page, "generation", exactly("39"));
});

pageTest("edits after sharing survive a reload", async (page) => {
  await open(page, GLIDER);
  await press(page, "Share link");
  await page.waitForURL(/#pattern=/);
  await tool(page, "Draw");
  await drag(page, [0, 0]);
  await reload(page);
  assert.equal(shape(await rle(page)), "2o$2bo$3o!");
});

pageTest("sharing says what a link cannot hold, and offers a file that can", async (page) => {
  await open(page, "x = 3, y = 3, rule = B0123478/S01234678:T20,20\nbo$2bo$3o!");
  await page.selectOption("#edges", "dead");
  await press(page, "Share link");
  await shows(page, "notice", "will run differently");
  const board = await download(page, "Download PBM");
  await goTo(page, "9");
  assert.equal(await rle(page), cells(lidka(board, "run", "-g", "9", "--to", "rle")));
  await open(page, lidka("", "soup", "300x300", "--seed", "1"));
  await press(page, "Share link");
  await shows(page, "notice.error", "too large");
});

pageTest("a damaged link is explained", async (page) => {
  await shows(await newTab(page, `${url}#pattern=%E0%A4%A`), "notice.error", "link is damaged");
});
