// Ways out of the page: downloads, a link, and a report on the pattern.

import type { FileKind, Written } from "../generated/lidka.js";
import { holdInAddress } from "./address.js";
import { LOADING_FAILED, messageOf, openSession, startWorker } from "./client.js";
import type { Session } from "./client.js";
import { writeClipboard } from "./clipboard.js";
import { element, setShown, setText } from "./dom.js";
import { fragmentFor } from "./link.js";
import { notify, screen, session } from "./page.js";
import type { Action } from "./page.js";
import { saveSoon } from "./saving.js";

/** Longer links get cut by chat and mail programs. */
const LONGEST_LINK = 8000;
const KIND_NAMES: Record<FileKind, string> = {
  rle: "RLE",
  mc: "macrocell",
  pbm: "PBM",
  json: "JSON",
  rule: "the rule file",
  png: "PNG",
  gif: "GIF",
};

/** Work that may take long and cannot pause. It runs on a copy of the session, in its own worker. */
class Job {
  private worker: Worker | undefined;

  /** Never settles if it is stopped. */
  run<T>(task: (copy: Session) => Promise<T>): Promise<T> {
    this.stop();
    return new Promise((resolve, reject) => {
      const worker = (this.worker = startWorker(() => reject(new Error(LOADING_FAILED))));
      const copy = openSession((port) => worker.postMessage(null, [port]));
      void copy.setLightTheme(matchMedia("(prefers-color-scheme: light)").matches);
      const done = session.save([]).then((work) => copy.restore(work)).then(() => task(copy));
      done.then(resolve, reject).finally(() => worker.terminate()).catch(reject);
    });
  }

  stop(): void {
    this.worker?.terminate();
  }
}

const [identifying, animating] = [new Job(), new Job()];
/** The version that the report on screen is about. */
let reportedVersion: number | undefined;

function offerDownload(kind: FileKind | undefined): Record<string, Action> {
  return kind ? { [`Download ${KIND_NAMES[kind]}`]: () => download(kind) } : {};
}

function animate(): Promise<Written> {
  notify("Making the GIF…", { Cancel: () => animating.stop() });
  return animating.run((copy) => copy.write("gif"));
}

export async function download(wanted: FileKind): Promise<void> {
  const { kind, bytes, warnings, remedy } = await (wanted === "gif" ? animate() : session.write(wanted));
  // Other programs find a rule file by its name.
  const stem = kind === "rule" ? element("rule", HTMLInputElement).defaultValue.split(":")[0] : "pattern";
  const href = URL.createObjectURL(new Blob([bytes]));
  Object.assign(document.createElement("a"), { href, download: `${stem}.${kind}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  const change = kind === wanted ? [] : ["The pattern is too large for RLE, so this is a macrocell file."];
  notify([...change, ...warnings], offerDownload(remedy));
}

export async function share(): Promise<void> {
  void session.pause();
  const written = session.write("rle");
  const link = written.then(({ kind, bytes }) => {
    const fragment = fragmentFor(new TextDecoder().decode(bytes.subarray(0, LONGEST_LINK)));
    if (kind !== "rle" || fragment.length > LONGEST_LINK) throw new RangeError();
    holdInAddress(fragment, "shared");
    saveSoon();
    return location.href;
  });
  const [isCopied, { bytes, warnings, remedy }] = await Promise.all([writeClipboard(link), written]);
  if (await link.then(() => false, () => true)) {
    const hasTable = new TextDecoder().decode(bytes.subarray(0, 1 << 20)).includes("\n@RULE");
    return notify(`This pattern${hasTable ? ", with its rule's table," : ""} is too large for a link.`, offerDownload("rle"), "error");
  }
  const news = isCopied ? "The link is copied. It holds the pattern itself, so nothing was uploaded." : "The address bar now has a link to this pattern.";
  notify([news, ...warnings], offerDownload(remedy));
}

export async function identify(): Promise<void> {
  reportedVersion = screen.status?.version;
  setText("report-text", "Identifying…");
  setShown("report", true);
  element("report").scrollIntoView({ block: "nearest" });
  setText("report-text", await identifying.run((copy) => copy.identify()).catch(messageOf));
}

export function closeReport(): void {
  identifying.stop();
  setShown("report", false);
  reportedVersion = undefined;
}

/** A report stays until the pattern is edited. */
export function closeReportUnlessAbout(version: number): void {
  if (reportedVersion !== undefined && reportedVersion !== version) closeReport();
}
