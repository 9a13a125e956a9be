// Using the built page in headless Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { start } from "./browser.js";
import { cells } from "./native.js";

export const { browser, url, stop } = await start();
after(stop);

export const shows = (page, id, text) => page.locator(`#${id}`).filter({ hasText: text }).waitFor();
export const exactly = (text) => new RegExp(`^${text}$`);
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();
export const isPressed = (page, id, state = true) => page.locator(`#${id}[aria-pressed=${state}]`).waitFor();
export const file = (name, text) => ({ name, mimeType: "text/plain", buffer: Buffer.from(text) });

export function pageTest(name, body, options = {}) {
  test(name, async (t) => {
    const permissions = ["clipboard-read", "clipboard-write"];
    const context = await browser.newContext({ viewport: { width: 1200, height: 760 }, colorScheme: "dark", permissions, ...options });
    t.after(() => context.close());
    const page = await context.newPage();
    const faults = [];
    context.on("weberror", (fault) => faults.push(fault.error().message));
    context.on("request", (request) => request.url().includes(url) || faults.push(request.url()));
    await page.goto(url);
    await shows(page, "generation", /\d/);
    await page.evaluate(() => navigator.clipboard.writeText(""));
    await body(page);
    assert.deepEqual(faults, []);
  });
}

/** Opens a pattern as a file, and waits until it is shown. */
export async function open(page, text) {
  await page.setInputFiles("#file", file("pattern.txt", text));
  await page.waitForFunction(() => document.getElementById("file").value === "");
  await settle(page);
}

/** Waits until the page shows a frame that was asked for after now. */
export async function settle(page) {
  for (let round = 0; round < 2; round++) {
    await page.evaluate(() => {
      document.getElementById("scale").textContent = "";
      document.getElementById("canvas").dispatchEvent(new PointerEvent("pointerleave"));
    });
    await shows(page, "scale", ":");
  }
}

/** Waits until the page would let itself be left without asking. */
export async function isSaved(page) {
  await settle(page);
  await page.waitForFunction(() => dispatchEvent(new Event("beforeunload", { cancelable: true })));
}

export async function reload(page) {
  await isSaved(page);
  await page.reload();
  await shows(page, "generation", /\d/);
}

/** Gives a function that lists the texts that an element has had since now. */
export async function watch(page, id) {
  const texts = await page.locator(`#${id}`).evaluateHandle((element) => {
    const texts = [];
    new MutationObserver(() => texts.push(element.textContent)).observe(element, { childList: true });
    return texts;
  });
  return () => texts.jsonValue();
}

/** Gives a function from a cell to a point on it, found from what the page says is under the mouse. */
export async function locator(page) {
  await settle(page);
  const { x, y, width, height } = await page.locator("#canvas").boundingBox();
  const middle = [x + width / 2, y + height / 2].map(Math.round);
  await page.mouse.move(...middle);
  await shows(page, "cell", "state");
  const under = (await page.textContent("#cell")).match(/-?\d+/g).map(Number);
  const pixels = parseInt(await page.textContent("#scale"));
  return (cell) => middle.map((at, axis) => at + (cell[axis] - under[axis]) * pixels);
}

/** Drags the mouse through cells, or clicks if there is only one. */
export async function drag(page, first, ...rest) {
  const pointOf = await locator(page);
  await page.mouse.move(...pointOf(first));
  await page.mouse.down();
  for (const cell of rest) await page.mouse.move(...pointOf(cell), { steps: 3 });
  await page.mouse.up();
}

/** Waits until the clipboard has some text, and gives it. */
export async function clipboard(page) {
  const read = async () => {
    for (let frame = 0; frame < 1000; frame++) {
      const text = await navigator.clipboard.readText();
      if (text) return text;
      await new Promise(requestAnimationFrame);
    }
    throw new Error("nothing was copied");
  };
  return page.evaluate(read);
}

export async function tool(page, name) {
  await press(page, name);
  await isPressed(page, name.toLowerCase());
}

export async function transfer(page, type, content, fileName) {
  const dispatch = ([type, content, fileName]) => {
    const data = new DataTransfer();
    if (fileName) data.items.add(new File([new Uint8Array(content)], fileName));
    else data.setData("text/plain", content);
    const event =
      type === "paste" ? new ClipboardEvent(type, { clipboardData: data }) : new DragEvent(type, { dataTransfer: data });
    document.dispatchEvent(event);
  };
  await page.evaluate(dispatch, [type, fileName ? [...content] : content, fileName]);
}

export const paste = (page, text) => transfer(page, "paste", text);

export async function goTo(page, generation, shown = generation) {
  await page.fill("#goal", generation);
  await press(page, "Go");
  await shows(page, "generation", exactly(shown));
}

export async function download(page, name) {
  // Chromium drops the downloads beyond ten in a second.
  await page.waitForTimeout(110);
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFileSync(await file.path());
}

export const rle = async (page) => cells((await download(page, "Download RLE")).toString());

/** The box around the bright pixels of the canvas, once it has stopped changing. */
export async function brightBox(page) {
  const measure = async () => {
    for (let frame = 0; frame < 25; frame++) await new Promise(requestAnimationFrame);
    const canvas = document.getElementById("canvas");
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    const [xs, ys] = [[], []];
    for (let pixel = 0; pixel < data.length / 4; pixel++) {
      if (data[4 * pixel + 1] < 128) continue;
      xs.push(pixel % canvas.width);
      ys.push(Math.floor(pixel / canvas.width));
    }
    return { x: Math.min(...xs), y: ys[0], width: Math.max(...xs) - Math.min(...xs) + 1 };
  };
  return page.evaluate(measure);
}
