// Joins the page's controls to the engine.

import { Client } from "./client.js";
import { attempt, element, notify, onClick, readable, setText, showError } from "./dom.js";
import type { Builtin, Bytes, Change, Description, Edges } from "./engine.js";
import * as exports from "./exports.js";
import { followGestures } from "./gestures.js";
import { Player } from "./player.js";
import { Screen } from "./screen.js";

const FIRST_PATTERN = "gosper-gun";
const SOUP_SIDE = 128;
const KEY_PAN_PIXELS = 40;
const MOST_COMMENT_CHARACTERS = 20_000;

const client = new Client();
const screen = new Screen(client);
const player = new Player(client, screen);
const rule = element("rule", HTMLInputElement);
const edges = element("edges", HTMLSelectElement);
const pencil = element("pencil", HTMLInputElement);
const file = element("file", HTMLInputElement);
let shownEdges = "open";

async function change(request: Change, bytes?: Bytes): Promise<void> {
  // A step that was asked for meanwhile would fall on the new pattern.
  const wasPlaying = player.reset();
  try {
    const { value: pattern } = await client.ask<Description>(request, bytes);
    exports.stopIdentifying();
    screen.refresh();
    setText("name", pattern.name ?? "Untitled");
    setText("author", pattern.author ?? "");
    setText("comments", pattern.comments.join("\n").slice(0, MOST_COMMENT_CHARACTERS));
    notify(pattern.warnings.join("\n"));
    rule.value = pattern.rule;
    shownEdges = pattern.edges ?? "twisted";
  } catch (error) {
    if (wasPlaying) player.play();
    throw error;
  } finally {
    edges.value = shownEdges;
  }
}

function openText(text: string): Promise<void> {
  return change({ do: "open" }, new TextEncoder().encode(text));
}

async function openFile(source: File): Promise<void> {
  try {
    await change({ do: "open" }, new Uint8Array(await source.arrayBuffer()));
  } catch (error) {
    notify(`${source.name}: ${(error as Error).message}`, "error");
  }
}

function openTransfer(event: Event, transfer: DataTransfer | null): void {
  event.preventDefault();
  const source = transfer?.files[0];
  const text = transfer?.getData("text/plain") ?? "";
  attempt(() => (source ? openFile(source) : openText(text)));
}

async function openFirst(): Promise<void> {
  await openText(FIRST_PATTERN);
  player.play();
  const linked = exports.linkedPattern();
  if (linked !== undefined) await openText(linked).then(() => player.play());
}

async function listBuiltins(): Promise<void> {
  const { value: builtins } = await client.ask<Builtin[]>({ do: "builtins" });
  for (const { name, title, description } of builtins) {
    const button = document.createElement("button");
    Object.assign(button, { textContent: title, title: description });
    button.addEventListener("click", () => attempt(() => openText(name).then(() => player.play())));
    element("builtins", HTMLElement).append(button);
  }
}

async function fit(): Promise<void> {
  await client.ask({ do: "fit" });
  screen.refresh();
}

function zoom(steps: number): void {
  screen.zoom(steps, screen.canvas.width >> 1, screen.canvas.height >> 1, true);
}

function onSubmit(id: string, action: () => unknown): void {
  element(id, HTMLFormElement).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(action);
  });
}

function isTyping({ target }: Event): boolean {
  return target instanceof Element && target.matches("input[type=text], textarea, select");
}

const KEYS: Record<string, () => unknown> = {
  " ": () => player.toggle(),
  ".": () => player.step(1),
  ",": () => player.step(-1),
  "]": () => player.changeSpeed(1),
  "[": () => player.changeSpeed(-1),
  "+": () => zoom(1),
  "=": () => zoom(1),
  "-": () => zoom(-1),
  f: fit,
  d: () => pencil.click(),
  ArrowLeft: () => screen.pan(-KEY_PAN_PIXELS, 0),
  ArrowRight: () => screen.pan(KEY_PAN_PIXELS, 0),
  ArrowUp: () => screen.pan(0, -KEY_PAN_PIXELS),
  ArrowDown: () => screen.pan(0, KEY_PAN_PIXELS),
  Escape: exports.stopIdentifying,
};

document.addEventListener("keydown", (event) => {
  const action = KEYS[event.key];
  const ownKeys = event.key === " " ? "button, summary, input" : "input[type=range]";
  const isControlsOwn = event.target instanceof Element && event.target.matches(ownKeys);
  const isShortcut = event.ctrlKey || event.metaKey || event.altKey;
  if (!action || isTyping(event) || isControlsOwn || isShortcut) return;
  event.preventDefault();
  attempt(action);
});
document.addEventListener("paste", (event) => {
  if (!isTyping(event)) openTransfer(event, event.clipboardData);
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => openTransfer(event, event.dataTransfer));
window.addEventListener("hashchange", () => attempt(openFirst));

onClick("play", () => player.toggle());
onClick("step", () => player.step(1));
onClick("back", () => player.step(-1));
onClick("zoom-in", () => zoom(1));
onClick("zoom-out", () => zoom(-1));
onClick("fit", fit);
onClick("dismiss", exports.stopIdentifying);
onClick("open", () => file.click());
onClick("clear", () => change({ do: "clear" }).then(() => (pencil.checked = true)));
onClick("soup", async () => {
  await change({ do: "soup", size: SOUP_SIDE, seed: Math.floor(Math.random() * 2 ** 32) });
  player.play();
});
onClick("identify", () => exports.identify(client));
onClick("download-rle", () => exports.downloadRle(client));
onClick("download-png", () => exports.downloadPng(screen));
onClick("share", () => exports.share(client));
onSubmit("rule-form", () => change({ do: "setRule", rule: rule.value }));
onSubmit("goal-form", () => player.goTo(element("goal", HTMLInputElement).value));
onSubmit("text-form", () => openText(element("text", HTMLTextAreaElement).value));
edges.addEventListener("change", () => {
  attempt(() => change({ do: "setEdges", edges: edges.value as Edges }));
});
file.addEventListener("change", () => {
  const source = file.files?.[0];
  if (source) attempt(() => openFile(source).finally(() => (file.value = "")));
});

followGestures(screen, {
  isActive: () => pencil.checked,
  stroke: (kind, { x, y }) => {
    if (kind === "startStroke") player.pause();
    client.ask({ do: kind, x, y }).then(() => screen.refresh(), showError);
  },
});

screen.onStatus = ({ generation, population, cellPixels, scale }) => {
  setText("generation", readable(generation));
  setText("population", readable(population));
  setText("scale", scale > 0 ? `1:${readable(String(1n << BigInt(scale)))}` : `${cellPixels}:1`);
};

function animate(now: number): void {
  player.tick(now);
  screen.tick();
  requestAnimationFrame(animate);
}

requestAnimationFrame(animate);
attempt(() => Promise.all([listBuiltins(), openFirst()]));
