// The canvas. The engine draws whole frames at powers of two; in between, the last frame is moved
// and scaled here, so that panning and zooming follow the hand whatever the engine is doing.

import type { Frame, Outline, Status } from "../generated/lidka.js";
import type { Session } from "./client.js";

type Move = { dx: number; dy: number } | { steps: number; x: number; y: number };

const LARGEST_CELL_PIXELS = 64;
const ZOOM_EASING = 0.72;
/** These show on dark and on light cells. */
const OUTLINE_COLORS = { selection: "#2f8cff", floating: "#14b86e", cursor: "#ff4880" };
const SELECTION_FILL = "#2f8cff26";

export class Screen {
  onFrame: (frame: Frame) => void = () => {};
  onError: (error: unknown) => void = () => {};
  /** While this is true, a zoom between two powers of two stays where it is. */
  isPinched = false;
  status: Status | undefined;
  /** Whether dragging and the arrow keys move the view, and do not edit. */
  isPanning = true;

  private readonly picture = document.createElement("canvas");
  /** Moves that the engine has been told of, and that the picture does not show yet. */
  private moves: Move[] = [];
  /** What is left of a zoom, as a power of two about a point. It eases to nothing. */
  private rest = { power: 0, x: 0, y: 0 };
  private needsFrame = false;
  private isToolOutdated = false;
  private isDrawing = false;
  private needsPaint = false;
  private hasFailed = false;
  private isActive = false;
  private isScheduled = false;

  constructor(
    readonly canvas: HTMLCanvasElement,
    private readonly session: Session,
  ) {
    this.resize();
    new ResizeObserver(() => this.resize()).observe(canvas);
    const light = matchMedia("(prefers-color-scheme: light)");
    const setTheme = (): void => this.tell(session.setLightTheme(light.matches));
    light.addEventListener("change", setTheme);
    setTheme();
  }

  /** Frames are fetched, and so the pattern plays, only while the screen is active. */
  setActive(isActive: boolean): void {
    this.isActive = isActive;
    this.refresh();
  }

  /** Asks for a new frame. */
  refresh(): void {
    this.needsFrame = true;
    this.schedule();
  }

  /** Shows the effect of a call that has just been made, or why it failed. */
  tell(call: Promise<unknown>): void {
    call.catch((error) => this.onError(error));
    this.refresh();
  }

  /** Call on a change of tool, since input may come before the frame that shows it. */
  expectPanning(isPanning: boolean): void {
    this.isPanning = isPanning && !this.status?.floating;
    this.isToolOutdated = true;
  }

  pan(dx: number, dy: number): void {
    if (dx === 0 && dy === 0) return;
    this.moves.push({ dx, dy });
    this.needsPaint = true;
    this.tell(this.session.pan(dx, dy));
  }

  /** Zooms by `power` powers of two about a point; `glides` animates instead of following. */
  zoom(power: number, x = this.canvas.width >> 1, y = this.canvas.height >> 1, glides = true): void {
    const pending = this.moves.reduce((sum, move) => sum + ("steps" in move ? move.steps : 0), 0);
    const { cellPixels, scale } = this.status ?? { cellPixels: 1, scale: 0 };
    const room = Math.log2(LARGEST_CELL_PIXELS / cellPixels) + scale - pending;
    const shown = glides ? this.rest.power : Math.min(this.rest.power + power, room);
    const steps = Math.min(Math.round(glides ? power : shown), room);
    this.rest = { power: shown - steps, x, y };
    this.needsPaint = true;
    this.schedule();
    if (steps === 0) return;
    this.moves.push({ steps, x, y });
    this.tell(this.session.zoom(steps, x, y));
  }

  private schedule(): void {
    if (this.isScheduled || !this.isActive) return;
    this.isScheduled = true;
    requestAnimationFrame(() => {
      this.isScheduled = false;
      if (this.isActive) this.tick();
    });
  }

  private tick(): void {
    if (this.rest.power !== 0 && !this.isPinched) {
      this.rest.power = Math.abs(this.rest.power) < 0.01 ? 0 : this.rest.power * ZOOM_EASING;
      this.needsPaint = true;
    }
    if (this.needsFrame && !this.isDrawing) void this.fetchFrame();
    if (this.needsPaint) this.paint();
    if (this.rest.power !== 0) this.schedule();
  }

  private resize(): void {
    const width = Math.max(this.canvas.clientWidth, 1);
    const height = Math.max(this.canvas.clientHeight, 1);
    Object.assign(this.canvas, { width, height });
    this.tell(this.session.resize(width, height));
    this.paint();
  }

  private async fetchFrame(): Promise<void> {
    [this.needsFrame, this.isToolOutdated, this.isDrawing] = [false, false, true];
    const shownMoves = this.moves.length;
    try {
      const frame = await this.session.frame();
      this.moves.splice(0, shownMoves);
      this.show(frame);
      this.hasFailed = false;
      this.needsFrame ||= frame.status.isMoving;
    } catch (error) {
      this.onError(error);
      // A step that fails leaves the pattern paused, which one more frame shows.
      this.needsFrame = !this.hasFailed;
      this.hasFailed = true;
    }
    this.isDrawing = false;
    if (this.needsFrame) this.schedule();
  }

  private show(frame: Frame): void {
    const { status, pixels, description } = frame;
    const outlines = (of?: Status): string => JSON.stringify([of?.tool, of?.cursor, of?.selection]);
    const looksDifferent = pixels !== undefined || outlines(status) !== outlines(this.status);
    this.status = status;
    if (!this.isToolOutdated) this.isPanning = status.tool === "pan" && !status.floating;
    if (pixels) {
      const { width, height } = status;
      if (this.picture.width !== width || this.picture.height !== height) Object.assign(this.picture, { width, height });
      this.picture.getContext("2d")?.putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), width, height), 0, 0);
    }
    if (description) this.canvas.style.background = description.colors[0] ?? "";
    if (looksDifferent) this.paint();
    this.onFrame(frame);
  }

  private paint(): void {
    const context = this.canvas.getContext("2d");
    if (!context || !this.status) return;
    this.needsPaint = false;
    const scaleAbout = (power: number, x: number, y: number): void =>
      context.transform(2 ** power, 0, 0, 2 ** power, x * (1 - 2 ** power), y * (1 - 2 ** power));
    context.resetTransform();
    context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    scaleAbout(this.rest.power, this.rest.x, this.rest.y);
    for (const move of this.moves.toReversed()) {
      if ("steps" in move) scaleAbout(move.steps, move.x, move.y);
      else context.translate(-move.dx, -move.dy);
    }
    context.drawImage(this.picture, 0, 0);

    const outline = (shape: Outline | undefined, color: string, fill = "transparent"): void => {
      if (!shape) return;
      Object.assign(context, { strokeStyle: color, fillStyle: fill, lineWidth: 2 });
      if (shape.corners) {
        context.beginPath();
        for (const [x, y] of shape.corners) context.lineTo(x, y);
        context.closePath();
        context.fill();
        context.stroke();
        return;
      }
      const [left, top, right, bottom] = shape.pixels;
      context.fillRect(left, top, right - left, bottom - top);
      context.strokeRect(left - 1, top - 1, right - left + 2, bottom - top + 2);
    };
    const { selection, floating, cursor, tool } = this.status;
    outline(selection, OUTLINE_COLORS.selection, SELECTION_FILL);
    outline(floating, OUTLINE_COLORS.floating);
    if (tool !== "pan" && !floating && !selection) outline(cursor, OUTLINE_COLORS.cursor);
  }
}
