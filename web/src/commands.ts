// What each button does, by its id. The keys use the same names.

import type { Tool } from "../generated/lidka.js";
import { copy, pasteFromClipboard } from "./clipboard.js";
import { element, setShown } from "./dom.js";
import { closeReport, download, identify, share } from "./exports.js";
import { drawGraph } from "./graph.js";
import { chooseFiles } from "./opening.js";
import { notify, screen, session, showPanel } from "./page.js";
import type { Action } from "./page.js";
import { hasWork } from "./start.js";

const seed = (): number => Math.floor(Math.random() * 2 ** 32);

function chooseTool(tool: Tool): Promise<void> {
  showPanel(false);
  screen.canvas.focus();
  screen.expectPanning(tool === "pan");
  return session.setTool(tool);
}

function changeSpeed(doublings: number): Promise<void> {
  const slider = element("speed", HTMLInputElement);
  slider.valueAsNumber += doublings;
  return session.setSpeed(slider.valueAsNumber);
}

/** Turns a button's state over, and gives the new one. */
function toggle(id: string, state: "ariaPressed" | "ariaExpanded"): boolean {
  const isOn = element(id)[state] !== "true";
  element(id)[state] = String(isOn);
  return isOn;
}

/** A small screen has room for only one of the two. */
function expand(id: string, other: string): void {
  if (toggle(id, "ariaExpanded")) element(other).ariaExpanded = "false";
}

export const COMMANDS = {
  pan: () => chooseTool("pan"),
  draw: () => chooseTool("draw"),
  select: () => chooseTool("select"),
  undo: () => session.undo(),
  redo: () => session.redo(),
  menu: () => expand("menu", "more"),

  reset: async () => {
    if (!(await session.reset())) notify("The pattern has not run since it was opened, or since its rule or edges changed.");
  },
  back: () => session.goBy(-1),
  play: () => session.playOrPause(),
  step: () => session.goBy(1),
  more: () => expand("more", "menu"),
  faster: () => changeSpeed(1),
  slower: () => changeSpeed(-1),

  fit: () => session.fit(),
  "zoom-in": () => screen.zoom(1),
  "zoom-out": () => screen.zoom(-1),
  follow: async () => {
    const isOn = screen.status?.isFollowing !== true;
    const speed = await session.follow(isOn);
    if (isOn) notify(speed ? `Following a ship at ${speed}.` : "Keeping the whole pattern in view. To follow one ship, select it first.");
  },
  "show-graph": () => {
    setShown("graph", toggle("show-graph", "ariaPressed"));
    drawGraph();
  },

  "select-all": () => Promise.all([chooseTool("select"), session.selectAll()]),
  cut: () => copy(true),
  copy: () => copy(false),
  paste: () => pasteFromClipboard(hasWork()),
  delete: () => session.remove(),
  "turn-right": () => session.turn("clockwise"),
  "turn-left": () => session.turn("counterclockwise"),
  "flip-x": () => session.turn("flipX"),
  "flip-y": () => session.turn("flipY"),
  fill: () => session.fillSelection(seed()),
  advance: () => session.advanceSelection(),
  deselect: () => session.escape(),
  place: () => session.place(),
  "open-floating": () => session.openFloating(),
  cancel: () => session.escape(),

  open: chooseFiles,
  soup: () => {
    showPanel(false);
    return session.openSoup(seed()).then(() => session.playOpened());
  },
  clear: () => Promise.all([session.clear(), chooseTool("draw")]),
  identify,
  "close-report": closeReport,
  share,
  "download-rle": () => download("rle"),
  "download-unsaved": () => download("rle"),
  "download-mc": () => download("mc"),
  "download-png": () => download("png"),
  "download-gif": () => download("gif"),
  dismiss: () => notify(""),
} satisfies Record<string, Action>;

export type Command = keyof typeof COMMANDS;
