// The population at the generations that have been shown.

import type { Frame } from "../generated/lidka.js";
import { element, setText } from "./dom.js";
import { readable } from "./numbers.js";

type Sample = [generation: bigint, population: bigint];

const MOST_SAMPLES = 1000;
/** The side of the picture's own square of coordinates. */
const SIDE = 1000n;

let samples: Sample[] = [];

export function addSample({ status, description }: Frame): void {
  const [generation, population] = [BigInt(status.generation), BigInt(status.population)];
  const last = samples.at(-1);
  if (!description && last?.[0] === generation && last[1] === population) return;
  // Going back leaves the later generations behind.
  samples = description ? [] : samples.filter(([earlier]) => earlier < generation).slice(1 - MOST_SAMPLES);
  samples.push([generation, population]);
  drawGraph();
}

export function drawGraph(): void {
  if (element("graph").hidden || samples.length === 0) return;
  const range = (axis: 0 | 1): [bigint, bigint] => {
    const values = samples.map((sample) => sample[axis]);
    return [values.reduce((a, b) => (a < b ? a : b)), values.reduce((a, b) => (a > b ? a : b))];
  };
  const [across, up] = [range(0), range(1)];
  const place = (value: bigint, [least, most]: [bigint, bigint]): bigint =>
    most === least ? SIDE / 2n : ((value - least) * SIDE) / (most - least);
  const points = samples.map(([generation, population]) => `${place(generation, across)},${SIDE - place(population, up)}`);
  document.querySelector("#graph polyline")?.setAttribute("points", points.join(" "));
  const span = (ends: bigint[]): string => [...new Set(ends)].map((end) => readable(String(end))).join(" to ");
  setText("graph-population", `Population ${span(up)}`);
  setText("graph-generation", `Generation ${span(across)}`);
}
