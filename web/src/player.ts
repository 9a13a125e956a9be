// Time: playing at some speed, single steps, and going to a generation.

import type { Client } from "./client.js";
import { element, readable, setText, showError } from "./dom.js";
import type { Request } from "./engine.js";
import type { Screen } from "./screen.js";

/** Generations a second at the slider's first places. Each later one doubles the step of a frame. */
const SLOW_SPEEDS = [1, 2, 5, 10, 20, 30, 60];
const FRAMES_PER_DOUBLING = 8;
/** Hyperspeed stays within the depth of the engine's tree. */
const LARGEST_EXPONENT = 1000;
const LONG_STEP_MILLISECONDS = 250;

export class Player {
  private readonly slider = element("speed", HTMLInputElement);
  private readonly hyperspeed = element("hyperspeed", HTMLInputElement);
  private isPlaying = false;
  /** When the engine was given a goal that it has not reached yet. */
  private busySince: number | undefined;
  private lastStep = 0;
  private hyperFrames = 0;

  constructor(
    private readonly client: Client,
    private readonly screen: Screen,
  ) {
    client.onIdle = (error) => {
      this.busySince = undefined;
      screen.refresh();
      if (error === undefined) return;
      this.isPlaying = false;
      showError(error);
    };
    this.hyperspeed.addEventListener("change", () => (this.hyperFrames = 0));
    // A slower speed should not have to wait for a long step at the old one.
    this.slider.addEventListener("input", () => this.abandonStep());
  }

  play(): void {
    this.isPlaying = true;
  }

  pause(): void {
    this.isPlaying = false;
    this.abandonStep();
  }

  toggle(): void {
    if (this.isPlaying || this.busySince !== undefined) this.pause();
    else this.play();
  }

  /** Pauses for a new pattern, and says whether it was playing. */
  reset(): boolean {
    const wasPlaying = this.isPlaying;
    this.pause();
    this.hyperFrames = 0;
    return wasPlaying;
  }

  changeSpeed(places: number): void {
    this.slider.valueAsNumber += places;
    this.abandonStep();
  }

  step(generations: 1 | -1): Promise<void> {
    if (this.isPlaying) this.pause();
    return this.go({ do: "goBy", generations: String(generations) });
  }

  goTo(generation: string): Promise<void> {
    this.pause();
    return this.go({ do: "goTo", generation });
  }

  /** Call once for each animation frame. */
  tick(now: number): void {
    const place = this.slider.valueAsNumber;
    const doublings = this.hyperspeed.checked ? this.hyperFrames / FRAMES_PER_DOUBLING : 0;
    const exponent = Math.max(place - SLOW_SPEEDS.length + 1, 0) + Math.floor(doublings);
    const step = String(1n << BigInt(Math.min(exponent, LARGEST_EXPONENT)));
    const perSecond = this.hyperspeed.checked ? undefined : SLOW_SPEEDS[place];
    // Frames come a little early or late, and should not be missed for that.
    const isDue = perSecond === undefined || now - this.lastStep > 1000 / perSecond - 4;
    if (this.isPlaying && this.busySince === undefined && isDue) {
      this.lastStep = now;
      this.hyperFrames++;
      this.go({ do: "goBy", generations: step }).catch(showError);
    }
    const isLong = now - (this.busySince ?? now) > LONG_STEP_MILLISECONDS;
    if (isLong && now - this.lastStep > LONG_STEP_MILLISECONDS) {
      this.lastStep = now;
      this.screen.refresh();
    }
    element("working", HTMLElement).hidden = !isLong;
    setText("play", this.isPlaying ? "Pause" : isLong ? "Stop" : "Play");
    setText("speed-text", perSecond ? `${perSecond} a second` : `${readable(step)} a frame`);
  }

  private abandonStep(): void {
    this.client.ask({ do: "stop" }).catch(showError);
    this.screen.refresh();
  }

  private async go(request: Request): Promise<void> {
    this.busySince ??= performance.now();
    try {
      await this.client.ask(request);
    } catch (error) {
      [this.busySince, this.isPlaying] = [undefined, false];
      throw error;
    }
  }
}
