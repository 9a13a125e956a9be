// The keyboard alone, fingers, and small screens.

import assert from "node:assert/strict";
import { GLIDER, shape } from "./native.js";
import { brightBox, clipboard, exactly, isPressed, open, pageTest, press, rle, settle, shows } from "./page.js";

const PHONE = { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true };

async function type(page, keys) {
  for (const key of keys.split(" ")) await page.keyboard.press(key.replace(/(Left|Right|Up|Down)$/, "Arrow$1"));
}

async function tabTo(page, name) {
  const target = page.getByRole("button", { name, exact: true });
  for (let count = 0; count < 150; count++) {
    if (await target.evaluate((button) => button === document.activeElement)) return;
    await page.keyboard.press("Tab");
  }
  assert.fail(`Tab never reaches ${name}`);
}

/** Puts fingers at each list of points in turn, and lifts them. */
async function touch(page, ...moments) {
  const device = await page.context().newCDPSession(page);
  for (const [index, points] of [...moments, []].entries()) {
    const change = Math.sign(points.length - (moments[index - 1]?.length ?? 0));
    const touchPoints = points.map(([x, y], id) => ({ x, y, id }));
    await device.send("Input.dispatchTouchEvent", { type: ["touchEnd", "touchMove", "touchStart"][change + 1], touchPoints });
  }
}

const tap = (page, name) => page.getByRole("button", { name, exact: true }).tap();

pageTest("mouse and keyboard pan and zoom", async (page) => {
  await open(page, "2o$2o!");
  const start = await brightBox(page);
  await page.mouse.move(200, 200);
  await page.mouse.down();
  await page.mouse.move(230, 250);
  await page.mouse.up();
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await brightBox(page), { ...start, x: start.x + 70, y: start.y + 50 });
  await page.mouse.wheel(0, 100);
  await shows(page, "scale", exactly("8:1"));
  // Caps Lock gives capitals without Shift.
  await page.keyboard.press("F");
  await shows(page, "scale", exactly("16:1"));
  assert.deepEqual(await brightBox(page), start);
  await page.keyboard.press("D");
  await isPressed(page, "draw");
});

pageTest("after a click on a button, Space plays or pauses", async (page) => {
  await press(page, "Random soup");
  await shows(page, "name", "Random soup");
  await shows(page, "play", "Pause");
  await page.keyboard.press("Space");
  await shows(page, "play", "Play");
  await press(page, "Undo");
  await shows(page, "name", "Gosper");
});

pageTest("a pattern is built by keyboard alone", async (page) => {
  await tabTo(page, "Clear");
  await type(page, "Enter");
  await isPressed(page, "draw");
  await type(page, "Enter Right Down Enter Down Shift+Left Shift+Left s");
  await isPressed(page, "select");
  await type(page, "Shift+Right Shift+Right Shift+Up Shift+Up Control+c");
  await shows(page, "size", "Selected 3 × 3");
  await type(page, "y Left Escape");
  await clipboard(page);
  await type(page, "Control+v");
  await shows(page, "size", "Placing 3 × 3");
  await type(page, "Control+Right Down Enter");
  await tabTo(page, "Add Block");
  await type(page, "Space");
  await shows(page, "size", "Placing 2 × 2");
  await type(page, "Control+Up Enter Control+z");
  assert.equal(shape(await rle(page)), "3o9bo$2bo10bo$bo9b3o!");
});

pageTest(
  "a pattern is built by touch",
  async (page) => {
    await tap(page, "Patterns and rule");
    await tap(page, "Clear");
    await isPressed(page, "draw");
    await settle(page);
    assert.equal(await page.textContent("#scale"), "8:1");
    await touch(page, [[100, 300]], [[108, 300]], [[116, 300]]);
    await touch(page, [[116, 292]]);
    await shows(page, "population", exactly("4"));
    await tap(page, "Select");
    await isPressed(page, "select");
    await touch(page, [[100, 292]], [[116, 300]]);
    await shows(page, "size", "Selected 3 × 2");
    await tap(page, "Copy");
    await clipboard(page);
    await tap(page, "Paste");
    await shows(page, "size", "Placing");
    await tap(page, "Flip left to right");
    await touch(page, [[148, 316]]);
    await touch(page, [[200, 400]], [[200, 384]]);
    await shows(page, "population", exactly("4"));
    await tap(page, "Place");
    await shows(page, "population", exactly("8"));
    await tap(page, "Patterns and rule");
    assert.equal(shape(await rle(page)), "2bo2bo$3o2b3o!");
  },
  PHONE,
);

pageTest(
  "a pinch only zooms, even if the first finger moves",
  async (page) => {
    await open(page, GLIDER);
    await tap(page, "Draw");
    await isPressed(page, "draw");
    await touch(page, [[148, 200]], [[150, 200]], [[150, 200], [230, 200]], [[130, 200], [250, 200]], [[110, 200], [270, 200]]);
    await shows(page, "scale", exactly("32:1"));
    assert.equal(await page.getAttribute("#undo", "title"), "Undo opening");
  },
  PHONE,
);

// The second is a laptop's window at 200% zoom.
for (const viewport of [{ width: 320, height: 568 }, { width: 640, height: 330 }]) {
  pageTest(
    `at ${viewport.width} by ${viewport.height}, all is labelled and in reach, and focus shows`,
    async (page) => {
      await open(page, GLIDER);
      await page.keyboard.press("Control+a");
      const inspect = () => {
        const isInSight = (control) => {
          const { x, y, width, height } = control.getBoundingClientRect();
          return control.contains(document.elementFromPoint(x + width / 2, y + height / 2));
        };
        const { activeElement: focus, documentElement: root } = document;
        const isControl = focus.matches("button, input, select, textarea");
        return {
          overflow: [root.scrollWidth - innerWidth, root.scrollHeight - innerHeight],
          hidden: [document.getElementById("play"), ...(isControl ? [focus] : [])].filter((it) => !isInSight(it)).map((it) => it.outerHTML),
          isLabelled: !isControl || Boolean(focus.ariaLabel || focus.labels.length || focus.textContent),
        };
      };
      for (const [name, stops] of [["Speed and generation", 40], ["Patterns and rule", 110]]) {
        await press(page, name);
        for (let count = 0; count < stops; count++) {
          await page.keyboard.press("Tab");
          assert.deepEqual(await page.evaluate(inspect), { overflow: [0, 0], hidden: [], isLabelled: true });
        }
      }
    },
    { viewport },
  );
}
