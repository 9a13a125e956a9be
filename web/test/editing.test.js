// Drawing, selecting, pasting and undoing, with the mouse.

import assert from "node:assert/strict";
import { cells, GLIDER, lidka, shape } from "./native.js";
import { clipboard, drag, exactly, goTo, isPressed, open, pageTest, paste, press, rle, settle, shows, tool } from "./page.js";

const placed = (x, y, body) => cells(lidka(`#CXRLE Pos=${x},${y}\nx = 0, y = 0, rule = B3/S23\n${body}`, "run", "-g", "0"));

pageTest("undo and redo cover every kind of change", async (page) => {
  await open(page, GLIDER);
  const changes = [
    () => tool(page, "Draw").then(() => drag(page, [6, 0], [6, 3], [9, 3])),
    () => press(page, "Add Block").then(() => shows(page, "size", "Placing")).then(() => drag(page, [-6, -6])),
    () => goTo(page, "7"),
    () => page.fill("#rule", "HighLife").then(() => press(page, "Set")),
    () => page.selectOption("#edges", "wrap"),
    () => press(page, "Clear"),
    () => open(page, "3o!"),
  ];
  const states = [await rle(page)];
  for (const change of changes) {
    await change();
    states.push(await rle(page));
  }
  assert.equal(new Set(states).size, states.length);
  for (const state of states.toReversed().slice(1)) {
    await press(page, "Undo");
    assert.equal(await rle(page), state);
  }
  for (const state of states.slice(1)) {
    await page.keyboard.press("Control+Shift+Z");
    assert.equal(await rle(page), state);
  }
});

pageTest("reset gives the pattern as it was before it ran", async (page) => {
  await open(page, GLIDER);
  await tool(page, "Draw");
  await drag(page, [3, 1]);
  const drawn = await rle(page);
  await press(page, "Play");
  await shows(page, "generation", /\d\d/);
  await press(page, "Reset");
  await shows(page, "generation", exactly("0"));
  assert.equal(await rle(page), drawn);
});

pageTest("a selection is moved, turned, flipped, advanced, filled and deleted", async (page) => {
  const block = "$$10b2o$10b2o!";
  await open(page, `bo$2bo$3o${block}`);
  await tool(page, "Select");
  await drag(page, [0, 0], [2, 2]);
  await shows(page, "size", "Selected 3 × 3");
  await shows(page, "cell", /x 2\s+y 2\s+state 1/);
  await drag(page, [1, 1], [11, 4], [4, 1]);
  assert.equal(await rle(page), placed(0, 0, `4bo$5bo$3b3o${block}`));
  for (const [name, body] of [
    ["Rotate right", "3bo$3bobo$3b2o"],
    ["Flip left to right", "5bo$3bobo$4b2o"],
    ["Flip top to bottom", "4b2o$3bobo$5bo"],
    ["Rotate left", "3b3o$3bo$4bo"],
  ]) {
    await press(page, name);
    assert.equal(await rle(page), placed(0, 0, body + block), name);
  }
  await press(page, "Advance");
  assert.equal(await rle(page), placed(0, -1, `4bo$3b2o$3bobo$${block}`));
  await press(page, "Delete");
  assert.equal(await rle(page), placed(10, 4, "2o$2o!"));
  await drag(page, [-12, -10], [7, 9]);
  await press(page, "Random fill");
  await shows(page, "population", /^(1[5-9]|2[0-5])\d$/);
  await press(page, "Delete");
  await shows(page, "population", exactly("4"));
});

pageTest("the clipboard trades RLE, and a paste floats until it is placed", async (page) => {
  await open(page, GLIDER);
  await page.keyboard.press("Control+a");
  await press(page, "Cut");
  await shows(page, "population", exactly("0"));
  assert.equal(shape(lidka(await clipboard(page), "run", "-g", "0")), shape(GLIDER));
  await page.keyboard.press("Control+v");
  await shows(page, "size", "Placing 3 × 3");
  await page.keyboard.press("x");
  await drag(page, [6, 1]);
  assert.equal(await rle(page), placed(5, 0, "bo$o$3o!"));

  await page.evaluate(() => navigator.clipboard.writeText("#C From a forum\r\nx = 3, y = 1, rule = B36/S23\r\n3o!\r\n"));
  await press(page, "Paste");
  await shows(page, "notice", "is for B36/S23");
  await press(page, "Cancel");
  assert.equal(await rle(page), placed(5, 0, "bo$o$3o!"));
  await press(page, "Paste");
  await press(page, "Open instead");
  await shows(page, "comments", "From a forum");
});

pageTest("a paste opens when there is no work to float over", async (page) => {
  await paste(page, `#N Mine\n${GLIDER}`);
  await shows(page, "name", "Mine");
  await paste(page, "#N Wire\nx = 3, y = 1, rule = WireWorld\nABC!");
  await shows(page, "notice", "opened by itself");
  await shows(page, "name", "Wire");
});

pageTest("a paste with no header takes the present rule, and says what the grid has no room for", async (page) => {
  await open(page, "x = 1, y = 1, rule = WireWorld:T10,10\nA!");
  await press(page, "Clear");
  await paste(page, "12C!");
  await shows(page, "size", "Placing 12 × 1");
  await drag(page, [0, 0]);
  await shows(page, "notice", "beyond the grid's edge: 2");
  assert.match(await rle(page), /WireWorld:T10,10\n10C!/);
});

pageTest("cutting while it plays copies the cells that it removes", async (page) => {
  await press(page, "Random soup");
  await page.locator("#speed").fill("10");
  await shows(page, "generation", /\d{3}/);
  await page.keyboard.press("Control+a");
  await page.keyboard.press("Control+x");
  const cut = await clipboard(page);
  await page.evaluate(() => navigator.clipboard.writeText(""));
  await press(page, "Undo");
  await press(page, "Copy");
  assert.equal(await clipboard(page), cut);
});

pageTest("any state can be drawn, in the rule's colours", async (page) => {
  await open(page, "x = 1, y = 1, rule = WireWorld\nA!");
  await tool(page, "Draw");
  const conductor = page.getByRole("radio", { name: "State 3" });
  await conductor.check();
  await drag(page, [1, 0], [4, 0]);
  await page.keyboard.press("2");
  await drag(page, [-1, 0]);
  await page.keyboard.press("0");
  await drag(page, [4, 0]);
  assert.equal(shape(await rle(page)), "BA3C!");
  const isOnCanvas = (swatch) => {
    const canvas = document.getElementById("canvas");
    const pixel = canvas.getContext("2d").getImageData(canvas.width / 2 + 32, canvas.height / 2, 1, 1).data;
    return getComputedStyle(swatch).backgroundColor === `rgb(${pixel.slice(0, 3).join(", ")})`;
  };
  assert.ok(await conductor.evaluate(isOnCanvas));
});

pageTest("a gun and an eater are put together, broken, mended by undo and shared", async (page) => {
  await press(page, "Clear");
  await isPressed(page, "draw");
  for (const [name, cell] of [["Gosper glider gun", [18, 4]], ["Eater 1", [27, 13]]]) {
    await press(page, `Add ${name}`);
    await shows(page, "size", "Placing");
    await drag(page, cell);
  }
  await press(page, "Identify");
  await shows(page, "report", /period\D+30/);
  const whole = await rle(page);
  await drag(page, [25, 11]);
  await page.locator("#report").waitFor({ state: "hidden" });
  await goTo(page, "300");
  assert.notEqual(shape(await rle(page)), shape(lidka(whole, "run", "-g", "300")));
  await press(page, "Undo");
  await press(page, "Undo");
  await press(page, "Share link");
  await shows(page, "notice", "The link is copied");
  const link = await clipboard(page);
  assert.equal(cells(decodeURIComponent(link.split("#pattern=")[1])), whole);
});

pageTest("under a hexagonal rule, the pointer draws and selects the hexagon that it is on", async (page) => {
  await open(page, "x = 1, y = 1, rule = B2/S34H\no!");
  await shows(page, "scale", exactly("16:1"));
  const box = await page.locator("#canvas").boundingBox();
  const offset = ([x, y]) => [Math.floor(box.width / 2) + 16 * x - 8 * y, Math.floor(box.height / 2) + 14 * y];
  const moveTo = (cell) => page.mouse.move(box.x + offset(cell)[0], box.y + offset(cell)[1]);
  const stroke = async (from, to) => {
    await moveTo(from);
    await page.mouse.down();
    await moveTo(to);
    await page.mouse.up();
    await settle(page);
  };
  const isLit = (cell) =>
    page.evaluate(([x, y]) => document.getElementById("canvas").getContext("2d").getImageData(x, y, 1, 1).data[0] > 200, offset(cell));

  await tool(page, "Draw");
  await stroke([5, 7], [5, 7]);
  await stroke([-2, -9], [-2, -9]);
  assert.deepEqual([await isLit([5, 7]), await isLit([-2, -9]), await isLit([6, 7])], [true, true, false]);
  assert.equal(shape(await rle(page)), "o9$2bo7$7bo!");

  await tool(page, "Select");
  await stroke([0, 0], [5, 7]);
  await page.keyboard.press("Delete");
  await shows(page, "population", exactly("1"));
  assert.ok(await isLit([-2, -9]));
});
