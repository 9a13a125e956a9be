// The keyboard. Letters count without their case, so Caps Lock changes nothing.

import { COMMANDS } from "./commands.js";
import type { Command } from "./commands.js";
import { attempt, screen, session, showPanel } from "./page.js";
import type { Action } from "./page.js";

const PAN_PIXELS = 40;
const LONG_MOVE_CELLS = 10;
const ARROWS: Record<string, [number, number]> = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const KEYS: Record<string, Command> = {
  " ": "play",
  ".": "step",
  ",": "back",
  home: "reset",
  "]": "faster",
  "[": "slower",
  "+": "zoom-in",
  "=": "zoom-in",
  "-": "zoom-out",
  f: "fit",
  c: "follow",
  g: "show-graph",
  p: "pan",
  d: "draw",
  s: "select",
  r: "turn-right",
  "shift r": "turn-left",
  x: "flip-x",
  y: "flip-y",
  a: "advance",
  delete: "delete",
  backspace: "delete",
  "control z": "undo",
  "control shift z": "redo",
  "control y": "redo",
  "control a": "select-all",
  "control x": "cut",
  "control c": "copy",
};

function isIn({ target }: Event, selector: string): boolean {
  return target instanceof Element && target.matches(selector);
}

export function isTyping(event: Event): boolean {
  return isIn(event, "input[type=text], textarea, select");
}

function arrow([dx, dy]: [number, number], { shiftKey, ctrlKey, metaKey }: KeyboardEvent): unknown {
  const times = ctrlKey || metaKey ? LONG_MOVE_CELLS : 1;
  if (screen.isPanning) return screen.pan(dx * times * PAN_PIXELS, dy * times * PAN_PIXELS);
  return session.arrow(dx * times, dy * times, shiftKey);
}

function actionOf(event: KeyboardEvent): Action | undefined {
  const { shiftKey } = event;
  // On a layout with no Latin letters, a key counts by its place.
  const key = /^\p{L}$/u.test(event.key) && event.key > "\u024f" ? event.code.replace("Key", "") : event.key;
  const control = event.ctrlKey || event.metaKey ? "control " : "";
  if (key === "Escape") {
    const wasOnCanvas = event.target === screen.canvas;
    return () => {
      showPanel(false);
      screen.canvas.focus();
      return wasOnCanvas && session.escape();
    };
  }
  // On many layouts, brackets need AltGr or Option, which also counts as Alt and Control.
  if (isTyping(event) || (event.altKey && !"[]".includes(key))) return undefined;
  if ((key === " " || key === "Enter") && isIn(event, "button, summary, a, input:not([type=range])")) return undefined;
  if ((key in ARROWS || key === "Home") && isIn(event, "input, [data-scrolls]")) return undefined;
  if (control && key.toLowerCase() === "c" && getSelection()?.isCollapsed === false) return undefined;

  const direction = ARROWS[key];
  if (direction) return () => arrow(direction, event);
  if (key === "Enter") return () => session.enter();
  if (/^\d$/.test(key) && !control) return () => Promise.all([session.setPen(Number(key)), COMMANDS.draw()]);
  const name = (prefix: string): Command | undefined => KEYS[`${event.altKey ? "" : control}${prefix}${key.toLowerCase()}`];
  const command = (shiftKey ? name("shift ") : undefined) ?? (shiftKey && control ? undefined : name(""));
  return command && COMMANDS[command];
}

export function listenToKeys(): void {
  let unanswered = 0;
  document.addEventListener("keydown", (event) => {
    const action = actionOf(event);
    if (!action) return;
    event.preventDefault();
    // A held key must not pile up work that goes on after it is let go.
    if (event.repeat && unanswered > 0) return;
    attempt(async () => {
      unanswered++;
      try {
        await action();
      } finally {
        unanswered--;
      }
    });
  });
}
