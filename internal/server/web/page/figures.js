// Writes numbers for people, and turns counts into rates.

const exact = new Intl.NumberFormat("en", { maximumFractionDigits: 2 });
const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** @type {(n: number) => string} */
export const count = (n) => exact.format(n);

/** @type {(n: number) => string} */
export const roughly = (n) => compact.format(n);

/** @type {(n: number, noun: string) => string} */
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;

/** @type {(text: string, most: number) => string} */
export const shorten = (text, most) => ([...text].length > most ? [...text].slice(0, most - 1).join("") + "…" : text);

/** @type {(bytes: number) => string} */
export function size(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${(bytes / 1024 ** power).toFixed(power > 0 ? 1 : 0)} ${["B", "KB", "MB", "GB", "TB"][power]}`;
}

/** @type {[number, string][]} */
const spans = [[86400, "d"], [3600, "h"], [60, "min"]];

/** @type {(seconds: ?number) => string} */
export function span(seconds) {
  if (seconds === null) return "–";
  const [length, unit] = spans.find(([length]) => Math.abs(seconds) >= 2 * length) ?? [1, "s"];
  return `${(seconds / length).toFixed(1)} ${unit}`;
}

/** Rates remembers the counts of the last few seconds. */
export class Rates {
  /** @type {Map<string, {at: number, total: number}[]>} */
  #earlier = new Map();
  /** @type {Map<string, {at: number, total: number}[]>} */
  #present = new Map();

  /** Starts a round of counts, and forgets those that the last round did not have. */
  next() {
    [this.#earlier, this.#present] = [this.#present, new Map()];
  }

  /**
   * Takes a count and its time in seconds, and returns its rate as text.
   * @type {(key: string, at: number, total: number) => string}
   */
  of(key, at, total) {
    const kept = 3;
    const samples = (this.#earlier.get(key) ?? []).filter((sample) => sample.total <= total).slice(-kept);
    this.#present.set(key, [...samples, { at, total }]);
    if (samples.length === 0) return "–";
    return roughly(at > samples[0].at ? (total - samples[0].total) / (at - samples[0].at) : 0);
  }
}
