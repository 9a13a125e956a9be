// Uses the built page in headless Chromium, and checks its cells against the `lidka` command.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { after, test } from "node:test";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { start } from "./browser.js";

const LIDKA = process.env.LIDKA ?? fileURLToPath(new URL("../../target/debug/lidka", import.meta.url));
const GLIDER = "x = 3, y = 3\nbo$2bo$3o!";
const { browser, url, stop } = await start();
after(stop);

const lidka = (input, ...args) => execFileSync(LIDKA, args, { input, maxBuffer: 1 << 26 }).toString();
/** Rule, position, generation and cells, without the comments. */
const cells = (rle) => rle.replace(/^#(?!CXRLE).*\n/gm, "");
const shows = (page, id, text) => page.locator(`#${id}`).filter({ hasText: text }).waitFor();
const exactly = (text) => new RegExp(`^${text}$`);
const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

function pageTest(name, body, options = {}) {
  test(name, async () => {
    const context = await browser.newContext({ viewport: { width: 1100, height: 700 }, ...options });
    const page = await context.newPage();
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    context.on("request", (request) => request.url().includes(url) || faults.push(request.url()));
    await page.goto(url);
    await shows(page, "name", "Gosper");
    await body(page);
    await context.close();
    assert.deepEqual(faults, []);
  });
}

async function transfer(page, type, content, fileName) {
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

const paste = (page, text) => transfer(page, "paste", text);

async function goTo(page, generation, shown = generation) {
  await page.fill("#goal", generation);
  await press(page, "Go");
  await shows(page, "generation", exactly(shown));
}

async function download(page, name) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, name)]);
  return readFileSync(await file.path());
}

const rle = async (page) => cells((await download(page, "Download RLE")).toString());

/** The box around the bright pixels of the canvas, once it has stopped changing. */
async function brightBox(page) {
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

pageTest("it opens on a running pattern, with the built-in ones a click away", async (page) => {
  await shows(page, "generation", /\d\d/);
  await press(page, "Acorn");
  await shows(page, "name", "Acorn");
  await goTo(page, "5206", "5,206");
  await shows(page, "population", exactly("633"));
  assert.equal(await rle(page), cells(lidka("", "run", "acorn", "-g", "5206")));
});

pageTest("every family of rules and grids gives the cells of the native engine", async (page) => {
  const grids = ["", ":T100,70", ":P100,70"];
  const rules = ["B3/S23", "B36/S23", "B2-a/S12", "B026/S1", "345/2/4", "Bosco", "LifeHistory"];
  for (const rule of [...rules.flatMap((rule) => grids.map((grid) => rule + grid)), "B3/S23:K100*,70"]) {
    const soup = lidka("", "soup", "100x70", "--seed", "7", "--rule", rule);
    await paste(page, soup);
    await shows(page, "generation", exactly("0"));
    await goTo(page, "101");
    assert.equal(await rle(page), cells(lidka(soup, "run", "-g", "101")), rule);
  }
});

pageTest("huge generations are exact", async (page) => {
  await paste(page, GLIDER);
  await goTo(page, "2^200", "1.606e60");
  assert.equal(await rle(page), cells(lidka(GLIDER, "run", "-g", "2^200")));
  await press(page, "Gosper glider gun");
  await shows(page, "population", /^\d\d$/);
  await goTo(page, "3e13", "30,000,000,000,000");
  await shows(page, "population", exactly("5,000,000,000,036"));
});

pageTest("a step back brings back cells that died", async (page) => {
  await paste(page, "2o!");
  await press(page, "Step");
  await shows(page, "population", exactly("0"));
  await press(page, "Back");
  await shows(page, "population", exactly("2"));
  await press(page, "Back");
  await shows(page, "notice", "no way back before generation 0");
});

pageTest("drawn cells run, and are identified", async (page) => {
  await press(page, "Clear");
  await shows(page, "population", exactly("0"));
  await page.mouse.move(300, 300);
  await page.mouse.down();
  await page.mouse.move(332, 300);
  await page.mouse.up();
  await shows(page, "population", exactly("3"));
  await press(page, "Identify");
  await shows(page, "notice", /blinker/i);
  await press(page, "Step");
  await shows(page, "generation", exactly("1"));
  assert.match(await rle(page), /\no\$o\$o!/);
});

pageTest("the rule and the edges can be changed", async (page) => {
  await paste(page, GLIDER);
  await page.selectOption("#edges", "wrap");
  await page.waitForFunction(() => document.getElementById("rule").value === "B3/S23:T48,48");
  await goTo(page, "1e18", "1.000e18");
  await shows(page, "population", exactly("5"));
  await page.selectOption("#edges", "dead");
  // It is a board now, whose size is not part of its rule.
  await page.waitForFunction(() => document.getElementById("rule").value === "B3/S23");
  await goTo(page, "2e18", "2.000e18");
  await shows(page, "population", exactly("4"));
  await page.fill("#rule", "HighLife");
  await press(page, "Set");
  assert.match(await rle(page), /rule = B36\/S23:P48,48/);
  await page.fill("#rule", "B9/S");
  await press(page, "Set");
  await shows(page, "notice.error", "9");
});

pageTest("a table that came with the pattern stays with it", async (page) => {
  const table = "@RULE Maze\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n1,0,0,0,0,0\n";
  await paste(page, `x = 1, y = 1, rule = Maze\no!\n${table}`);
  await shows(page, "population", exactly("1"));
  await page.selectOption("#edges", "wrap");
  await page.waitForFunction(() => document.getElementById("rule").value.startsWith("Maze:T"));
  await press(page, "Set");
  const saved = await rle(page);
  assert.ok(saved.includes("rule = Maze:T") && saved.endsWith(table), saved);
  // Under the rule that has this name elsewhere, one cell would stay where it is.
  await press(page, "Identify");
  await shows(page, "notice", lidka(saved, "identify").split("\n")[0]);
});

pageTest("a dropped file opens, its text stays text, and a bad one is named", async (page) => {
  const markup = "<img src=x onerror=alert(1)>";
  await transfer(page, "drop", gzipSync(`#N ${markup}\n#O ${markup}\n#C ${markup}\n${GLIDER}`), "g.rle.gz");
  for (const id of ["name", "author", "comments"]) await shows(page, id, markup);
  assert.equal(await page.locator("aside section img").count(), 0);
  await page.setInputFiles("#file", { name: "lost.rle", mimeType: "text/plain", buffer: Buffer.from("<html>404</html>") });
  await shows(page, "notice.error", /lost\.rle: .*not a pattern/);
  await shows(page, "population", exactly("5"));
});

pageTest("a link holds the pattern, and a picture can be saved", async (page) => {
  await paste(page, `#N Mine\n${GLIDER}`);
  await press(page, "Share link");
  await page.waitForURL(/#pattern=/);
  await page.reload();
  await shows(page, "name", "Mine");
  await goTo(page, "0");
  assert.equal(await rle(page), cells(lidka(GLIDER, "run", "-g", "0")));
  assert.equal((await download(page, "Download PNG")).toString("latin1", 1, 4), "PNG");
  await paste(page, lidka("", "soup", "300x300", "--seed", "1"));
  await press(page, "Share link");
  await shows(page, "notice.error", "too large");
});

pageTest("it answers during a step that would never end", async (page) => {
  const soup = lidka("", "soup", "300x300", "--seed", "1", "--rule", "B34/S34:T300,300");
  await paste(page, soup);
  await page.fill("#goal", "1e15");
  await press(page, "Go");
  await page.locator("#working").waitFor();
  await press(page, "Zoom in");
  await shows(page, "scale", exactly("2:1"));
  await press(page, "Stop");
  await page.locator("#working").waitFor({ state: "hidden" });
  const stopped = await rle(page);
  assert.equal(stopped, cells(lidka(soup, "run", "-g", /Gen=(\d+)/.exec(stopped)[1])));
});

pageTest("hyperspeed runs away", async (page) => {
  await page.check("#hyperspeed");
  await shows(page, "generation", /(,\d{3}){3}/);
});

pageTest("mouse and keyboard pan and zoom", async (page) => {
  await paste(page, "2o$2o!");
  await shows(page, "population", exactly("4"));
  const start = await brightBox(page);
  await page.mouse.move(200, 200);
  await page.mouse.down();
  await page.mouse.move(230, 250);
  await page.mouse.up();
  await page.keyboard.press("ArrowLeft");
  assert.deepEqual(await brightBox(page), { ...start, x: start.x + 70, y: start.y + 50 });
  await page.mouse.wheel(0, 100);
  await shows(page, "scale", exactly("8:1"));
  await page.keyboard.press("f");
  await shows(page, "scale", exactly("16:1"));
  assert.deepEqual(await brightBox(page), start);
});

pageTest(
  "on a phone it fits, every control has a label, and a pinch zooms",
  async (page) => {
    const inspect = () => ({
      overflow: document.documentElement.scrollWidth - innerWidth,
      unlabelled: [...document.querySelectorAll("button, input, select, textarea")]
        .filter((control) => !(control.ariaLabel || control.labels.length || (control.matches("button") && control.textContent)))
        .map((control) => control.id),
    });
    assert.deepEqual(await page.evaluate(inspect), { overflow: 0, unlabelled: [] });
    await paste(page, GLIDER);
    await shows(page, "scale", exactly("16:1"));
    const device = await page.context().newCDPSession(page);
    for (const [type, gap] of [["touchStart", 40], ["touchMove", 60], ["touchMove", 80], ["touchEnd", 0]]) {
      const touchPoints = gap ? [-gap, gap].map((dx, id) => ({ x: 190 + dx, y: 200, id })) : [];
      await device.send("Input.dispatchTouchEvent", { type, touchPoints });
    }
    await shows(page, "scale", exactly("32:1"));
  },
  { viewport: { width: 375, height: 740 }, hasTouch: true, isMobile: true },
);
