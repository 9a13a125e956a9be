// The WebAssembly engine. `crates/lidka-wasm/src/request.rs` has the same list of requests.

export type Edges = "dead" | "wrap" | "open";

export interface Builtin {
  name: string;
  title: string;
  description: string;
}

export interface Description {
  name: string | null;
  author: string | null;
  comments: string[];
  warnings: string[];
  rule: string;
  /** Null on a grid whose edges are twisted. */
  edges: Edges | null;
}

export interface Status {
  width: number;
  height: number;
  cellPixels: number;
  scale: number;
  generation: string;
  goal: string;
  population: string;
}

export type Move =
  | { do: "pan"; dx: number; dy: number }
  | { do: "zoom"; steps: number; x: number; y: number };

export type Change =
  | { do: "open" | "clear" }
  | { do: "soup"; size: number; seed: number }
  | { do: "setRule"; rule: string }
  | { do: "setEdges"; edges: Edges };

export type Request =
  | Move
  | Change
  | { do: "builtins" | "stop" | "remember" | "fit" | "draw" | "identify" }
  | { do: "goBy"; generations: string }
  | { do: "goTo"; generation: string }
  | { do: "work"; nanoseconds: number }
  | { do: "resize"; width: number; height: number }
  | { do: "startStroke" | "extendStroke"; x: number; y: number }
  | { do: "write"; format?: string };

export type Bytes = Uint8Array<ArrayBuffer>;

export interface Answer<T> {
  value: T;
  bytes: Bytes;
}

interface Exports {
  memory: WebAssembly.Memory;
  resize_buffer(which: number, length: number): number;
  buffer_start(which: number): number;
  buffer_length(which: number): number;
  call(): void;
}

const TEXT = 0;
const BYTES = 1;

export class Engine {
  private constructor(private readonly exports: Exports) {}

  static async start(): Promise<Engine> {
    // Not streamed, since some hosts give the file the wrong media type.
    const response = await fetch(new URL("lidka.wasm", import.meta.url));
    const { instance } = await WebAssembly.instantiate(await response.arrayBuffer());
    return new Engine(instance.exports as unknown as Exports);
  }

  /** Throws the engine's message if it refuses. */
  ask<T>(request: Request, bytes: Uint8Array = new Uint8Array()): Answer<T> {
    this.fill(TEXT, new TextEncoder().encode(JSON.stringify(request)));
    this.fill(BYTES, bytes);
    this.exports.call();
    const reply = JSON.parse(new TextDecoder().decode(this.buffer(TEXT))) as {
      value: T;
      error?: string;
    };
    if (reply.error !== undefined) throw new Error(reply.error);
    return { value: reply.value, bytes: this.buffer(BYTES).slice() };
  }

  private fill(which: number, bytes: Uint8Array): void {
    if (!this.exports.resize_buffer(which, bytes.length)) {
      throw new Error("the file is too large for the browser's memory");
    }
    this.buffer(which).set(bytes);
  }

  private buffer(which: number): Bytes {
    const start = this.exports.buffer_start(which) >>> 0;
    return new Uint8Array(this.exports.memory.buffer, start, this.exports.buffer_length(which));
  }
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
