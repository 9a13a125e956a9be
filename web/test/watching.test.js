// Opening, running and downloading patterns. Cells are checked against the `lidka` command.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { gzipSync } from "node:zlib";
import { cells, GLIDER, lidka, render } from "./native.js";
import { brightBox, download, drag, exactly, file, goTo, isPressed, open, pageTest, press, reload, rle, settle, shows, transfer, watch } from "./page.js";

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
    await open(page, soup);
    await shows(page, "generation", exactly("0"));
    await goTo(page, "101");
    assert.equal(await rle(page), cells(lidka(soup, "run", "-g", "101")), rule);
  }
});

pageTest("huge generations are exact", async (page) => {
  await open(page, GLIDER);
  await goTo(page, "2^200", (2n ** 200n).toLocaleString("en-US"));
  assert.equal(await rle(page), cells(lidka(GLIDER, "run", "-g", "2^200")));
  await press(page, "Gosper glider gun");
  await shows(page, "population", /^\d\d$/);
  await goTo(page, "3e13", "30,000,000,000,000");
  await shows(page, "population", exactly("5,000,000,000,036"));
});

pageTest("a step back brings back cells that died", async (page) => {
  await open(page, "2o!");
  await press(page, "Step");
  await shows(page, "population", exactly("0"));
  await press(page, "Back");
  await shows(page, "population", exactly("2"));
  await press(page, "Back");
  await shows(page, "notice", "no way back before generation 0");
});

pageTest("drawn cells run, and are identified", async (page) => {
  await press(page, "Clear");
  await isPressed(page, "draw");
  await drag(page, [0, 0], [2, 0]);
  await shows(page, "population", exactly("3"));
  await press(page, "Identify");
  await shows(page, "report", /blinker.*heat: +4.*volatility: +0\.80/is);
  await press(page, "Step");
  await shows(page, "generation", exactly("1"));
  assert.match(await rle(page), /\no\$o\$o!/);
});

pageTest("the rule and the edges can be changed", async (page) => {
  await open(page, GLIDER);
  await page.selectOption("#edges", "wrap");
  await page.waitForFunction(() => document.getElementById("rule").value === "B3/S23:T48,48");
  await goTo(page, "1e18", "1,000,000,000,000,000,000");
  await shows(page, "population", exactly("5"));
  await page.selectOption("#edges", "dead");
  // It is a board now, whose size is not part of its rule.
  await page.waitForFunction(() => document.getElementById("rule").value === "B3/S23");
  await goTo(page, "2e18", "2,000,000,000,000,000,000");
  await shows(page, "population", exactly("4"));
  await page.fill("#rule", "HighLife");
  await press(page, "Set");
  assert.match(await rle(page), /rule = B36\/S23:P48,48/);
  await page.fill("#rule", "B9/S");
  await press(page, "Set");
  await shows(page, "notice.error", "9");
  assert.equal(await page.inputValue("#rule"), "B36/S23");
});

pageTest("a table that came with the pattern stays with it", async (page) => {
  const table = "@RULE Maze\n@TABLE\nn_states:2\nneighborhood:vonNeumann\nsymmetries:none\n0,1,0,0,0,1\n1,0,0,0,0,0\n";
  await open(page, `x = 1, y = 1, rule = Maze\no!\n${table}`);
  await shows(page, "population", exactly("1"));
  await page.selectOption("#edges", "wrap");
  await page.waitForFunction(() => document.getElementById("rule").value.startsWith("Maze:T"));
  await press(page, "Set");
  const saved = await rle(page);
  assert.ok(saved.includes("rule = Maze:T") && saved.endsWith(table), saved);
  // Under the rule that has this name elsewhere, one cell would stay where it is.
  await press(page, "Identify");
  await shows(page, "report", lidka(saved, "identify").split("\n")[0]);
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

pageTest("it answers during a step that would never end", async (page) => {
  const soup = lidka("", "soup", "300x300", "--seed", "1", "--rule", "B34/S34:T300,300");
  await open(page, soup);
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

pageTest("hyperspeed runs away, and starts again from single steps", async (page) => {
  await page.check("#hyperspeed");
  await shows(page, "generation", /(,\d{3}){2}/);
  await goTo(page, "0");
  const seen = await watch(page, "generation");
  await press(page, "Play");
  await shows(page, "generation", /,/);
  assert.deepEqual((await seen()).slice(0, 3), ["1", "2", "3"]);
});

pageTest("going back from far away shows no generation in between", async (page) => {
  const soup = lidka("", "soup", "300x300", "--seed", "1", "--rule", "B34/S34:T300,300");
  await open(page, soup);
  await goTo(page, "20000", "20,000");
  const seen = await watch(page, "generation");
  await press(page, "Back");
  await shows(page, "generation", exactly("19,999"));
  assert.deepEqual(await seen(), ["19,999"]);
  assert.equal(await rle(page), cells(lidka(soup, "run", "-g", "19999")));
});

pageTest("a report is about the pattern before it ran, and stays", async (page) => {
  await press(page, "R-pentomino");
  await shows(page, "name", "pentomino");
  await shows(page, "generation", /\d\d/);
  await press(page, "Identify");
  await shows(page, "report", /1,?103/);
  await press(page, "Fit");
  await press(page, "Step");
  assert.ok(await page.isVisible("#report"));
});

pageTest("states that a rule lacks are converted only on request", async (page) => {
  await open(page, "x = 3, y = 1, rule = /2/3\nABA!");
  await page.fill("#rule", "Life");
  await press(page, "Set");
  await shows(page, "notice", "states that Life lacks");
  assert.equal(await page.inputValue("#rule"), "/2/3");
  await press(page, "Convert the cells");
  await shows(page, "population", exactly("2"));
  assert.equal(await page.inputValue("#rule"), "B3/S23");
});

pageTest("a zip bundle offers its patterns, and brings its rule and the names of its states", async (page) => {
  await page.setInputFiles("#file", file("two.zip", await readFile(new URL("two-patterns.zip", import.meta.url))));
  await press(page, "more/second.rle");
  await shows(page, "name", "Second");
  await press(page, "Draw");
  await page.getByRole("radio", { name: "State 2 (ember)" }).waitFor();
});

pageTest("a rule file can come after its pattern, with it or before it", async (page) => {
  const table = (name) => `@RULE ${name}\n@TABLE\nn_states:3\nneighborhood:vonNeumann\nsymmetries:rotate4\n0,1,0,0,0,2\n2,0,0,0,0,1\n`;
  const pattern = (name) => `#N ${name}\nx = 3, y = 1, rule = ${name}\nA.B!\n`;
  const check = async (name) => {
    await shows(page, "name", name);
    await goTo(page, "5");
    assert.equal(await rle(page), cells(lidka(pattern(name) + table(name), "run", "-g", "5")));
  };
  await page.setInputFiles("#file", file("a.rle", pattern("Qafter")));
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, "Open Qafter.rule")]);
  await chooser.setFiles(file("Qafter.rule", table("Qafter")));
  await check("Qafter");
  await page.setInputFiles("#file", [file("b.rle", pattern("Together")), file("Together.rule", table("Together"))]);
  await check("Together");
  await transfer(page, "drop", Buffer.from(table("Earlier")), "Earlier.rule");
  await shows(page, "notice", "Patterns in Earlier");
  await open(page, pattern("Earlier"));
  await check("Earlier");
  await download(page, "Download macrocell");
  assert.equal((await download(page, "Download the rule file")).toString(), table("Earlier"));
  await reload(page);
  await open(page, pattern("Qafter"));
  await check("Qafter");
});

pageTest("downloads hold the pattern wherever it has gone", async (page) => {
  await open(page, GLIDER);
  await goTo(page, "400");
  await page.keyboard.press("Control+ArrowLeft");
  await page.keyboard.press("Control+ArrowLeft");
  assert.deepEqual(await download(page, "Download PNG"), render(GLIDER, "png", "-g", "400"));
  assert.deepEqual(await download(page, "Download GIF"), render(GLIDER, "gif", "-g", "400"));
  await press(page, "Gosper glider gun");
  await shows(page, "name", "Gosper");
  await goTo(page, "2^40", "1,099,511,627,776");
  const large = await download(page, "Download RLE");
  await shows(page, "notice", "this is a macrocell file");
  assert.equal(cells(large.toString()), cells(lidka("", "run", "gosper-gun", "-g", "2^40", "--to", "mc")));
  assert.deepEqual(await download(page, "Download macrocell"), large);
});

pageTest("the graph follows the population, forward and back", async (page) => {
  await open(page, "b2o$2o$bo!");
  await press(page, "Graph");
  for (const generation of ["1", "2", "3"]) await goTo(page, generation);
  await shows(page, "graph", /Population 5 to 9\s+Generation 0 to 3/);
  assert.equal(await page.getAttribute("#graph polyline", "points"), "0,1000 333,750 666,500 1000,0");
  await press(page, "Back");
  await shows(page, "graph", /Population 5 to 7\s+Generation 0 to 2/);
});

pageTest("the camera stays on a ship until the view is moved", async (page) => {
  await open(page, GLIDER);
  await press(page, "Follow");
  await shows(page, "notice", "c/4 diagonal");
  const before = await brightBox(page);
  await goTo(page, "4e9", "4,000,000,000");
  assert.deepEqual(await brightBox(page), before);
  await page.keyboard.press("ArrowLeft");
  await isPressed(page, "follow", false);
});

pageTest("the theme follows the system's", async (page) => {
  const colors = () => {
    const [cell] = document.getElementById("canvas").getContext("2d").getImageData(3, 3, 1, 1).data;
    return [cell > 128, Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) > 128].join();
  };
  assert.equal(await page.evaluate(colors), "false,false");
  await page.emulateMedia({ colorScheme: "light" });
  await settle(page);
  assert.equal(await page.evaluate(colors), "true,true");
});

pageTest("an engine that is slow or missing is explained", async (page) => {
  let resolve;
  const request = new Promise((given) => (resolve = given));
  await page.context().route("**/lidka.wasm", resolve);
  await page.reload({ waitUntil: "commit" });
  await shows(page, "loading", "Loading the engine");
  assert.equal(await page.textContent("#population"), "");
  await (await request).fulfill({ status: 404, body: "<html>" });
  await shows(page, "loading", "could not be loaded");
});
