// Runs the engine off the page's thread, in slices, so that requests are answered in between.

import { Engine, messageOf } from "./engine.js";
import type { Bytes, Request } from "./engine.js";

export interface ToWorker {
  id: number;
  request: Request;
  bytes?: Bytes | undefined;
}

/** `id` is null for news: the goal was reached, or could not be. */
export interface FromWorker {
  id: number | null;
  value?: unknown;
  bytes?: Bytes;
  error?: string;
}

const SLICE_NANOSECONDS = 4e6;
/** A snapshot makes stepping back quick, but may take no more than this share of the time. */
const SNAPSHOT_SHARE = 0.02;
const LEAST_SNAPSHOT_GAP_MILLISECONDS = 1000;

const starting = Engine.start();
// Unlike a timer, a message comes back without delay, and still behind the page's requests.
const nextSlice = new MessageChannel();
let isWorking = false;
let nextSnapshot = 0;

function post(message: FromWorker): void {
  self.postMessage(message, { transfer: message.bytes ? [message.bytes.buffer] : [] });
}

function rememberNowAndThen(engine: Engine): void {
  const started = performance.now();
  if (started < nextSnapshot) return;
  try {
    engine.ask({ do: "remember" });
  } catch {
    // Without the snapshot, stepping back only takes longer.
  }
  const gap = (performance.now() - started) / SNAPSHOT_SHARE;
  nextSnapshot = started + Math.max(gap, LEAST_SNAPSHOT_GAP_MILLISECONDS);
}

function work(engine: Engine): void {
  try {
    isWorking = engine.ask<boolean>({ do: "work", nanoseconds: SLICE_NANOSECONDS }).value;
  } catch (error) {
    isWorking = false;
    post({ id: null, error: messageOf(error) });
    return;
  }
  if (isWorking) {
    nextSlice.port2.postMessage(null);
  } else {
    rememberNowAndThen(engine);
    post({ id: null });
  }
}

nextSlice.port1.onmessage = () => void starting.then(work);

self.onmessage = async ({ data: { id, request, bytes } }: MessageEvent<ToWorker>) => {
  try {
    const engine = await starting;
    post({ id, ...engine.ask(request, bytes) });
    if ((request.do === "goBy" || request.do === "goTo") && !isWorking) work(engine);
  } catch (error) {
    post({ id, error: messageOf(error) });
  }
};
