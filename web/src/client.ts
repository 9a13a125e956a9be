// The page's end of a worker.

import { wrap } from "comlink";
import type { Remote } from "comlink";
import type { RunningSession } from "./worker.js";

/** Calls are answered in order, once the engine has loaded. */
export type Session = Remote<RunningSession>;

export const LOADING_FAILED =
  "The engine could not be loaded. Check the connection and reload. It needs a browser from 2023 or later.";

export function startWorker(onFailure: () => void): Worker {
  const worker = new Worker("worker.js", { type: "module" });
  worker.onerror = worker.onmessage = onFailure;
  return worker;
}

/** `send` must get the port to a worker. */
export function openSession(send: (port: MessagePort) => void): Session {
  const { port1, port2 } = new MessageChannel();
  send(port2);
  return wrap(port1);
}

/** After a trap, the engine's state is locked and every call fails. */
export function isFatal({ name, message }: Error): boolean {
  return name === "RuntimeError" || message.startsWith("recursive use of an object");
}

/** An error as a sentence. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  return isFatal(error) ? "The engine has stopped, perhaps for lack of memory. Reload the page to go on." : sentence(error.message);
}

export function sentence(text: string): string {
  return text.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}
