// Mouse, pen and touch on the canvas: editing, dragging, pinching and the wheel.

import type { Session } from "./client.js";
import type { Screen } from "./screen.js";

interface Point {
  x: number;
  y: number;
}

const WHEEL_PIXELS_PER_STEP = 100;
const WHEEL_LINE_PIXELS = 40;
/** A finger may be the first of a pinch. It edits once it lifts, or has moved this far and stayed this long. */
const TOUCH_SLOP_PIXELS = 10;
const PINCH_START_MILLISECONDS = 200;

function middle(points: Point[]): Point {
  const mean = (axis: keyof Point): number =>
    Math.round(points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return { x: mean("x"), y: mean("y") };
}

function distance([a, b]: Point[]): number {
  return a && b ? Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1) : 1;
}

function pointOf(canvas: HTMLCanvasElement, event: MouseEvent): Point {
  const { left, top } = canvas.getBoundingClientRect();
  return { x: Math.floor(event.clientX - left), y: Math.floor(event.clientY - top) };
}

export function listenToPointers(screen: Screen, session: Session): void {
  const { canvas } = screen;
  const pointers = new Map<number, Point>();
  // `path` has the points that the engine has not been told of.
  let edit: { start: Point; path: Point[]; time: number; hasBegun: boolean } | undefined;
  const sendEdit = (): void => {
    if (!edit) return;
    if (!edit.hasBegun) screen.tell(session.press(edit.start.x, edit.start.y));
    edit.hasBegun = true;
    for (const { x, y } of edit.path.splice(0)) screen.tell(session.drag(x, y));
  };
  const endEdit = (event: PointerEvent): void => {
    if (edit?.hasBegun) screen.tell(session.release(event.pointerType === "touch"));
    edit = undefined;
  };

  canvas.addEventListener("pointerdown", (event) => {
    const start = pointOf(canvas, event);
    canvas.setPointerCapture(event.pointerId);
    screen.isPinched = pointers.set(event.pointerId, start).size > 1;
    endEdit(event);
    if (screen.isPinched || event.button !== 0) return;
    if (screen.isPanning) return screen.tell(session.hover(start.x, start.y));
    edit = { start, path: [], time: event.timeStamp, hasBegun: false };
    if (event.pointerType !== "touch") sendEdit();
  });

  canvas.addEventListener("pointermove", (event) => {
    const point = pointOf(canvas, event);
    if (!pointers.has(event.pointerId)) return screen.tell(session.hover(point.x, point.y));
    const before = [...pointers.values()];
    const after = [...pointers.set(event.pointerId, point).values()];
    if (edit) {
      const hasMoved = edit.path.length > 0 || distance([edit.start, point]) > TOUCH_SLOP_PIXELS;
      if (edit.hasBegun || hasMoved) edit.path.push(point);
      if (edit.hasBegun || (hasMoved && event.timeStamp - edit.time > PINCH_START_MILLISECONDS)) sendEdit();
      return;
    }
    const [from, to] = [middle(before), middle(after)];
    screen.pan(from.x - to.x, from.y - to.y);
    if (screen.isPinched) screen.zoom(Math.log2(distance(after) / distance(before)), to.x, to.y, false);
  });

  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, (event) => {
      if (type === "pointerup") sendEdit();
      endEdit(event);
      pointers.delete(event.pointerId);
      screen.isPinched = pointers.size > 1;
    });
  }

  canvas.addEventListener("pointerleave", (event) => {
    if (event.pointerType !== "touch") screen.tell(session.leave());
  });
}

/** Zooms by the wheel, for the events that `isWanted` accepts. */
export function listenToWheel(screen: Screen, isWanted: (event: WheelEvent) => boolean): void {
  let pixels = 0;
  const onWheel = (event: WheelEvent): void => {
    if (!isWanted(event)) return;
    event.preventDefault();
    // A pinch on a touchpad comes as a slow wheel with the control key.
    const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
    pixels -= event.deltaY * unit * (event.ctrlKey ? 3 : 1);
    if (Math.abs(pixels) < WHEEL_PIXELS_PER_STEP) return;
    const { x, y } = pointOf(screen.canvas, event);
    screen.zoom(Math.sign(pixels), x, y);
    pixels = 0;
  };
  screen.canvas.addEventListener("wheel", onWheel, { passive: false });
}
