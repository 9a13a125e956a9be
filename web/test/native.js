// The `lidka` command, which says what the page should give.

import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

const LIDKA = process.env.LIDKA ?? fileURLToPath(new URL("../../target/debug/lidka", import.meta.url));
export const GLIDER = "x = 3, y = 3\nbo$2bo$3o!";

export const lidka = (input, ...args) => execFileSync(LIDKA, args, { input, maxBuffer: 1 << 26 }).toString();
/** Rule, position, generation and cells, without the comments. */
export const cells = (rle) => rle.replace(/^#(?!CXRLE|[RG] ).*\n/gm, "");
/** The cells alone, wherever they lie. */
export const shape = (rle) => rle.replace(/^(#|x =).*\n/gm, "").replaceAll("\n", "");

export function render(input, extension, ...args) {
  const folder = mkdtempSync(join(tmpdir(), "lidka-"));
  const path = join(folder, `picture.${extension}`);
  try {
    lidka(input, "render", "-o", path, ...args);
    return readFileSync(path);
  } finally {
    rmSync(folder, { recursive: true });
  }
}
