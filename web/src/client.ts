// The page's end of a worker.

import type { Answer, Bytes, Request } from "./engine.js";
import type { FromWorker, ToWorker } from "./worker.js";

export class Client {
  /** Called when the engine stops working toward its goal, with the reason if it failed. */
  onIdle: (error: string | undefined) => void = () => {};

  private readonly worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  private readonly waiting = new Map<number, (reply: FromWorker) => void>();
  private nextId = 0;

  constructor() {
    this.worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if (data.id === null) return this.onIdle(data.error);
      this.waiting.get(data.id)?.(data);
      this.waiting.delete(data.id);
    };
    this.worker.onerror = () => {
      const error = "the engine could not start; the page needs a web server and a recent browser";
      for (const [id, answer] of this.waiting) answer({ id, error });
    };
  }

  /** Requests are answered in order. */
  ask<T = unknown>(request: Request, bytes?: Bytes): Promise<Answer<T>> {
    const message: ToWorker = { id: this.nextId++, request, bytes };
    this.worker.postMessage(message);
    return new Promise((resolve, reject) => {
      this.waiting.set(message.id, (reply) => {
        if (reply.error === undefined) resolve(reply as Answer<T>);
        else reject(new Error(reply.error));
      });
    });
  }

  /** Ends the worker at once. Requests that are still open are never answered. */
  close(): void {
    this.worker.terminate();
  }
}
