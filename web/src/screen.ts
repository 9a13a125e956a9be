// The canvas. The engine draws whole frames at powers of two; in between, the last frame is moved
// and scaled here, so that panning and zooming follow the hand whatever the engine is doing.

import type { Client } from "./client.js";
import { element, showError } from "./dom.js";
import type { Move, Status } from "./engine.js";

const LARGEST_CELL_PIXELS = 64;
const ZOOM_EASING = 0.72;

export class Screen {
  readonly canvas = element("canvas", HTMLCanvasElement);
  onStatus: (status: Status) => void = () => {};
  /** While this is true, a zoom between two powers of two stays where it is. */
  isPinched = false;

  private readonly frame = document.createElement("canvas");
  private status: Status | undefined;
  /** Moves that the engine has been told of, and that the frame does not show yet. */
  private moves: Move[] = [];
  /** What is left of a zoom, as a power of two about a point. It eases to nothing. */
  private rest = { power: 0, x: 0, y: 0 };
  private needsFrame = false;
  private isDrawing = false;
  private needsPaint = false;

  constructor(private readonly client: Client) {
    this.resize();
    new ResizeObserver(() => this.resize()).observe(this.canvas);
  }

  /** Asks for a new frame. */
  refresh(): void {
    this.needsFrame = true;
  }

  pan(dx: number, dy: number): void {
    this.move({ do: "pan", dx, dy });
  }

  /** Zooms by `power` powers of two about a point; `glides` animates instead of following. */
  zoom(power: number, x: number, y: number, glides: boolean): void {
    const pending = this.moves.reduce((sum, move) => sum + (move.do === "zoom" ? move.steps : 0), 0);
    const { cellPixels, scale } = this.status ?? { cellPixels: 1, scale: 0 };
    const room = Math.log2(LARGEST_CELL_PIXELS / cellPixels) + scale - pending;
    const shown = glides ? this.rest.power : Math.min(this.rest.power + power, room);
    const steps = Math.min(Math.round(glides ? power : shown), room);
    this.rest = { power: shown - steps, x, y };
    this.needsPaint = true;
    if (steps !== 0) this.move({ do: "zoom", steps, x, y });
  }

  /** Call once for each animation frame. */
  tick(): void {
    if (this.rest.power !== 0 && !this.isPinched) {
      this.rest.power = Math.abs(this.rest.power) < 0.01 ? 0 : this.rest.power * ZOOM_EASING;
      this.needsPaint = true;
    }
    if (this.needsFrame && !this.isDrawing) this.fetchFrame().catch(showError);
    if (this.needsPaint) this.paint();
  }

  png(): Promise<Blob | null> {
    return new Promise((resolve) => this.frame.toBlob(resolve, "image/png"));
  }

  private move(move: Move): void {
    this.moves.push(move);
    this.client.ask(move).catch(showError);
    this.needsFrame = this.needsPaint = true;
  }

  private resize(): void {
    const width = Math.max(this.canvas.clientWidth, 1);
    const height = Math.max(this.canvas.clientHeight, 1);
    Object.assign(this.canvas, { width, height });
    this.client.ask({ do: "resize", width, height }).catch(showError);
    this.refresh();
    this.paint();
  }

  private async fetchFrame(): Promise<void> {
    [this.needsFrame, this.isDrawing] = [false, true];
    const shownMoves = this.moves.length;
    try {
      const { value: status, bytes } = await this.client.ask<Status>({ do: "draw" });
      const { width, height } = status;
      Object.assign(this.frame, { width, height });
      const pixels = new ImageData(new Uint8ClampedArray(bytes.buffer), width, height);
      this.frame.getContext("2d")?.putImageData(pixels, 0, 0);
      this.moves.splice(0, shownMoves);
      [this.status, this.needsPaint] = [status, true];
      this.onStatus(status);
    } finally {
      this.isDrawing = false;
    }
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
      if (move.do === "pan") context.translate(-move.dx, -move.dy);
      else scaleAbout(move.steps, move.x, move.y);
    }
    context.drawImage(this.frame, 0, 0);
  }
}
