// `<lidka-viewer>`: a small player for other people's pages. All of them on a page share one worker.

import { LOADING_FAILED, messageOf, openSession, sentence } from "./client.js";
import type { Session } from "./client.js";
import { listenToPointers, listenToWheel } from "./gestures.js";
import { fragmentFor } from "./link.js";
import { readable } from "./numbers.js";
import { Screen } from "./screen.js";
import css from "./viewer.css";

const HOME = new URL(".", (document.currentScript as HTMLScriptElement).src);
/** A frame that has loaded and has not spoken by then holds an error page. */
const RELAY_MILLISECONDS = 3000;
const BUTTONS = { reset: "Reset", play: "Play", step: "Step", "zoom-out": "−", "zoom-in": "+" };

const sheet = new CSSStyleSheet();
sheet.replaceSync(css);

let relay: { frame: HTMLIFrameElement; ready: Promise<void>; failed: Promise<void> } | undefined;

function startRelay(): NonNullable<typeof relay> {
  const frame = Object.assign(document.createElement("iframe"), { src: new URL("relay.html", HOME).href, title: "Lidka's engine" });
  frame.style.display = "none";
  const heard = (word: string): Promise<void> =>
    new Promise((resolve) => {
      addEventListener("message", ({ source, data }) => source === frame.contentWindow && data === word && resolve());
    });
  const ready = heard("ready");
  const silent = new Promise<void>((resolve) => {
    frame.onload = () => {
      const timer = setTimeout(resolve, RELAY_MILLISECONDS);
      void ready.then(() => clearTimeout(timer));
    };
  });
  document.documentElement.append(frame);
  return { frame, ready, failed: Promise.race([heard("failed"), silent]) };
}

function make<K extends keyof HTMLElementTagNameMap>(tag: K, id: string, ...children: (Node | string)[]): HTMLElementTagNameMap[K] {
  const made = Object.assign(document.createElement(tag), { id });
  made.append(...children);
  return made;
}

/** In a picture, spaces may be dead cells, so all rows must lose the same number. */
function withoutIndent(text: string): string {
  const lines = text.replace(/^\s*\n/, "").trimEnd().split("\n");
  const indent = lines.reduce((least, line) => (line.trim() ? Math.min(least, line.search(/\S/)) : least), Infinity);
  return lines.map((line) => line.slice(indent)).join("\n");
}

class Viewer extends HTMLElement {
  private readonly canvas = Object.assign(make("canvas", "canvas"), { role: "img", ariaLabel: "A cellular automaton" });
  private readonly message = make("p", "message", "Loading…");
  private readonly generation = make("span", "generation");
  private readonly link = Object.assign(make("a", "edit", "Edit in Lidka"), { target: "_blank", rel: "noopener" });
  private readonly buttons = Object.entries(BUTTONS).map(([id, text]) => make("button", id, text));
  private readonly sight = new IntersectionObserver((entries) => this.setInView(entries.at(-1)?.isIntersecting === true));
  private engine: { session: Session; screen: Screen } | undefined;
  private isInView = false;
  /** The text that the engine was last given, and whether it shows it by now. */
  private opened: string | undefined;
  private isOpen = false;
  /** Whether it plays whenever it is in view. */
  private plays = false;

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    const stage = make("div", "stage", this.canvas, this.generation, this.message);
    root.append(make("div", "player", stage, make("div", "bar", ...this.buttons, this.link)));
    new MutationObserver(() => this.takeText()).observe(this, { childList: true, characterData: true, subtree: true });
    for (const button of this.buttons) {
      if (button.id.startsWith("zoom")) button.ariaLabel = sentence(button.id.replace("-", " "));
      button.onclick = () => this.press(button.id);
    }
  }

  connectedCallback(): void {
    // While the page is being read, the element's text may not all be there.
    if (document.readyState === "loading") return addEventListener("DOMContentLoaded", () => this.connectedCallback());
    this.sight.observe(this);
    this.takeText();
  }

  disconnectedCallback(): void {
    this.sight.disconnect();
    this.setInView(false);
    // Its cells would otherwise stay in the engine that the others share.
    this.opened = undefined;
    void this.engine?.session.open(new TextEncoder().encode("o!"), "", "first").catch(() => {});
  }

  private get text(): string {
    return withoutIndent(this.textContent);
  }

  private takeText(): void {
    this.link.href = new URL(fragmentFor(this.text), HOME).href;
    if (this.isInView && this.opened !== this.text) this.open(this.text).catch((error) => this.say(messageOf(error)));
  }

  private setInView(isInView: boolean): void {
    this.isInView = isInView;
    this.takeText();
    this.update();
  }

  private update(): void {
    if (!this.engine || !this.isOpen) return;
    const { session, screen } = this.engine;
    screen.tell(this.plays && this.isInView ? session.play() : session.pause());
    screen.setActive(this.isInView);
  }

  private say(text: string): void {
    Object.assign(this.message, { textContent: text, hidden: text === "" });
  }

  private start(): { session: Session; screen: Screen } {
    const { frame, ready, failed } = (relay ??= startRelay());
    void failed.then(() => this.say(LOADING_FAILED));
    const session = openSession((port) => void ready.then(() => frame.contentWindow?.postMessage(null, HOME.origin, [port])));
    const screen = new Screen(this.canvas, session);
    screen.onError = (error) => this.say(messageOf(error));
    screen.onFrame = ({ status, description }) => {
      this.generation.textContent = `Generation ${readable(status.generation)}`;
      const [play, label] = [this.buttons[1], status.isPlaying ? "Pause" : "Play"];
      if (play && play.textContent !== label) play.textContent = label;
      if (description?.name) this.canvas.ariaLabel = description.name;
    };
    listenToPointers(screen, session);
    // The plain wheel scrolls the page around it.
    listenToWheel(screen, (event) => event.ctrlKey);
    return { session, screen };
  }

  private async open(text: string): Promise<void> {
    const { session, screen } = (this.engine ??= this.start());
    [this.opened, this.isOpen] = [text, false];
    screen.setActive(false);
    const outcome = await session.open(new TextEncoder().encode(text), "", "first");
    if ("rule" in outcome) throw new Error(`a pattern in ${outcome.rule} needs that rule's table after its cells`);
    // Only a ship is followed, since following a gun would zoom out for ever.
    if ((await session.follow(true)) === undefined) await session.follow(false);
    if (this.opened !== text) return;
    this.say("");
    this.isOpen = true;
    this.plays = this.hasAttribute("autoplay") && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.update();
  }

  private press(id: string): void {
    if (!this.engine || !this.isOpen) return;
    const { session, screen } = this.engine;
    if (id.startsWith("zoom")) return screen.zoom(id === "zoom-in" ? 1 : -1);
    this.say("");
    this.plays = id === "play" && !this.plays;
    if (id === "play") this.update();
    else screen.tell(id === "step" ? session.goBy(1) : session.reset());
  }
}

if (!customElements.get("lidka-viewer")) customElements.define("lidka-viewer", Viewer);
