// Makes the controls and figures show what the session says.

import type { Description, Frame, Status } from "../generated/lidka.js";
import { element, setShown, setText } from "./dom.js";
import { grouped, readable } from "./numbers.js";

const speed = element("speed", HTMLInputElement);
const edges = element("edges", HTMLSelectElement);
const pens = element("pens");
let previous: Status | undefined;
let stateNames: string[] = [];

/** Such as `2 (electron tail)`. */
function namedState(state: number): string {
  return stateNames[state] ? `${state} (${stateNames[state]})` : String(state);
}

function pen(color: string, state: number): HTMLElement {
  const [label, input] = [document.createElement("label"), document.createElement("input")];
  Object.assign(input, { type: "radio", name: "pen", value: String(state), ariaLabel: `State ${namedState(state)}` });
  label.title = stateNames[state] ?? "";
  input.style.background = color;
  label.append(input, String(state));
  return label;
}

function describe({ name, author, comments, rule, colors, stateNames: names, ...grid }: Description): void {
  stateNames = names;
  setText("name", name ?? "Untitled");
  setText("author", author ?? "");
  setText("comments", comments);
  // As the forms' defaults, these are what the fields go back to.
  Object.assign(element("rule", HTMLInputElement), { defaultValue: rule, value: rule });
  for (const option of edges.options) option.selected = option.defaultSelected = option.value === (grid.edges ?? "twisted");
  pens.replaceChildren(...colors.map(pen));
}

function showFigures(status: Status): void {
  const { cellPixels, scale, cursor, cursorState } = status;
  const figure = status.isMoving ? readable : grouped;
  setText("generation", figure(status.generation));
  setText("population", figure(status.population));
  setText("scale", scale > 0 ? `1:${readable(String(1n << BigInt(scale)))}` : `${cellPixels}:1`);
  setShown("working", status.isSlow);
  const state = cursorState === undefined ? "" : `  state ${namedState(cursorState)}`;
  setText("cell", cursor ? `x ${readable(cursor.x)}  y ${readable(cursor.y)}${state}` : "");
  const area = status.floating ?? status.selection;
  setText("size", area ? `${status.floating ? "Placing" : "Selected"} ${readable(area.width)} × ${readable(area.height)}` : "");
}

function showTools(status: Status): void {
  for (const tool of ["pan", "draw", "select"]) element(tool).ariaPressed = String(status.tool === tool);
  element("follow").ariaPressed = String(status.isFollowing);
  for (const [id, verb] of [["undo", "Undo"], ["redo", "Redo"]] as const) {
    // A button that is disabled outright would drop the keyboard's focus.
    element(id).ariaDisabled = String(status[id] === undefined);
    element(id).title = status[id] ? `${verb} ${status[id]}` : `Nothing to ${id}`;
  }
  const selecting = status.selection ? "selection" : status.tool;
  const context = status.floating ? "floating" : status.tool === "draw" ? "draw" : selecting;
  if (element("stage").dataset.context !== context) element("stage").dataset.context = context;
  const chosen = pens.querySelector<HTMLInputElement>(`[value="${status.pen}"]`);
  if (chosen && (status.pen !== previous?.pen || !pens.querySelector(":checked"))) chosen.checked = true;
}

function showTime(status: Status): void {
  setText("play", status.isPlaying ? "Pause" : status.isSlow ? "Stop" : "Play");
  setText("speed-text", `${readable(status.generationsPerSecond)} a second`);
  // Only changes are shown, since a frame may be older than the user's last move of a control.
  if (status.speed !== previous?.speed && !speed.matches(":active")) speed.valueAsNumber = status.speed;
  if (status.hasHyperspeed !== previous?.hasHyperspeed) element("hyperspeed", HTMLInputElement).checked = status.hasHyperspeed;
}

export function showFrame({ status, description }: Frame): void {
  if (description) describe(description);
  showFigures(status);
  showTools(status);
  showTime(status);
  previous = status;
}
