// Mouse, pen and touch on the canvas: drawing, dragging, pinching and the wheel.

import type { Screen } from "./screen.js";

interface Point {
  x: number;
  y: number;
}

export interface Pencil {
  isActive(): boolean;
  stroke(kind: "startStroke" | "extendStroke", point: Point): void;
}

const WHEEL_PIXELS_PER_STEP = 100;
const WHEEL_LINE_PIXELS = 40;

function middle(points: Point[]): Point {
  const mean = (axis: keyof Point): number =>
    Math.round(points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  return { x: mean("x"), y: mean("y") };
}

function spread([a, b]: Point[]): number {
  return a && b ? Math.max(Math.hypot(a.x - b.x, a.y - b.y), 1) : 1;
}

export function followGestures(screen: Screen, pencil: Pencil): void {
  const { canvas } = screen;
  const pointers = new Map<number, Point>();
  // A touch draws only once it moves or lifts, since it may be the first finger of a pinch.
  let stroke: { start: Point; hasBegun: boolean } | undefined;
  let wheelPixels = 0;
  const pointOf = (event: MouseEvent): Point => {
    const { left, top } = canvas.getBoundingClientRect();
    return { x: Math.floor(event.clientX - left), y: Math.floor(event.clientY - top) };
  };
  const beginStroke = (): void => {
    if (stroke?.hasBegun !== false) return;
    stroke.hasBegun = true;
    pencil.stroke("startStroke", stroke.start);
  };

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, pointOf(event));
    screen.isPinched = pointers.size > 1;
    const draws = pencil.isActive() && event.button === 0 && pointers.size === 1;
    stroke = draws ? { start: pointOf(event), hasBegun: false } : undefined;
    if (event.pointerType !== "touch") beginStroke();
  });

  canvas.addEventListener("pointermove", (event) => {
    if (!pointers.has(event.pointerId)) return;
    const before = [...pointers.values()];
    const after = [...pointers.set(event.pointerId, pointOf(event)).values()];
    const [from, to] = [middle(before), middle(after)];
    if (stroke) {
      beginStroke();
      return pencil.stroke("extendStroke", to);
    }
    screen.pan(from.x - to.x, from.y - to.y);
    if (screen.isPinched) screen.zoom(Math.log2(spread(after) / spread(before)), to.x, to.y, false);
  });

  for (const type of ["pointerup", "pointercancel"] as const) {
    canvas.addEventListener(type, (event) => {
      if (type === "pointerup") beginStroke();
      stroke = undefined;
      pointers.delete(event.pointerId);
      screen.isPinched = pointers.size > 1;
    });
  }

  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  const onWheel = (event: WheelEvent): void => {
    event.preventDefault();
    // A pinch on a touchpad comes as a slow wheel with the control key.
    const unit = event.deltaMode === event.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PIXELS;
    wheelPixels -= event.deltaY * unit * (event.ctrlKey ? 3 : 1);
    if (Math.abs(wheelPixels) < WHEEL_PIXELS_PER_STEP) return;
    const { x, y } = pointOf(event);
    screen.zoom(Math.sign(wheelPixels), x, y, true);
    wheelPixels = 0;
  };
  canvas.addEventListener("wheel", onWheel, { passive: false });
}
