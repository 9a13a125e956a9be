// Ways out of the page: downloads, a link, and a report on the pattern.

import { Client } from "./client.js";
import { notify } from "./dom.js";
import type { Screen } from "./screen.js";

const LINK_PREFIX = "#pattern=";
/** Longer links get cut by chat and mail programs. */
const LONGEST_LINK = 8000;

let identifier: Client | undefined;

function download(name: string, blob: Blob): void {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function downloadRle(client: Client): Promise<void> {
  const { value: warnings, bytes } = await client.ask<string[]>({ do: "write", format: "rle" });
  download("pattern.rle", new Blob([bytes], { type: "text/plain" }));
  notify(warnings.join("\n"));
}

export async function downloadPng(screen: Screen): Promise<void> {
  const blob = await screen.png();
  if (!blob) throw new Error("the browser could not make the picture");
  download("pattern.png", blob);
}

export async function share(client: Client): Promise<void> {
  const { bytes } = await client.ask({ do: "write", format: "rle" });
  const fragment = LINK_PREFIX + encodeURIComponent(new TextDecoder().decode(bytes));
  if (fragment.length > LONGEST_LINK) {
    throw new Error("this pattern is too large for a link; download it as RLE instead");
  }
  history.replaceState(null, "", fragment);
  try {
    await navigator.clipboard.writeText(location.href);
    notify("The link is copied. It holds the pattern itself, so nothing was uploaded.");
  } catch {
    notify("The address bar now has a link to this pattern.");
  }
}

/** The pattern in the page's address, if there is one. */
export function linkedPattern(): string | undefined {
  if (!location.hash.startsWith(LINK_PREFIX)) return undefined;
  try {
    return decodeURIComponent(location.hash.slice(LINK_PREFIX.length));
  } catch {
    throw new Error("the pattern in this link is damaged");
  }
}

/** Runs in a worker of its own, since it may take long and cannot pause. */
export async function identify(client: Client): Promise<void> {
  stopIdentifying();
  const own = (identifier = new Client());
  notify("Identifying…");
  try {
    await own.ask({ do: "open" }, (await client.ask({ do: "write" })).bytes);
    notify((await own.ask<string>({ do: "identify" })).value);
  } finally {
    own.close();
  }
}

export function stopIdentifying(): void {
  identifier?.close();
}
