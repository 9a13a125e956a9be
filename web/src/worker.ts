// Runs the engine off the page's thread. Each port that is sent here gets a session of its own.

import { expose, transfer } from "comlink";
import load, { Session } from "../generated/lidka.js";
import type { Frame } from "../generated/lidka.js";

/** Goes on with a long step in slices, so that calls are answered in between. */
export class RunningSession extends Session {
  // Unlike a timer, a message comes back without delay, and still behind the page's calls.
  private readonly slices = new MessageChannel();
  private isWorking = false;
  private failure: Error | undefined;

  constructor() {
    super();
    this.slices.port1.onmessage = () => {
      this.isWorking = false;
      try {
        if (this.work()) this.workSoon();
      } catch (error) {
        this.failure = error as Error;
      }
    };
  }

  /** Throws what went wrong since the last frame, if anything did. */
  override frame(): Frame {
    const failure = this.failure;
    this.failure = undefined;
    if (failure) throw failure;
    const frame = super.frame();
    if (frame.status.isMoving) this.workSoon();
    return transfer(frame, frame.pixels ? [frame.pixels.buffer] : []);
  }

  private workSoon(): void {
    if (!this.isWorking) this.slices.port2.postMessage(null);
    this.isWorking = true;
  }
}

const loading = load({ module_or_path: new URL("lidka.wasm", import.meta.url) });
// A failure may come before the first message, and must not count as unhandled.
const hasLoaded = loading.then(() => true, () => false);

self.onmessage = async ({ ports: [port] }) => {
  if (await hasLoaded) expose(new RunningSession(), port);
  else self.postMessage("failed");
};
