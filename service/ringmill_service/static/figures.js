// How numbers are written.

export function withPrefix(value, unit) {
  const rounded = Number(value.toPrecision(3));
  const step = Math.min(4, Math.max(0, Math.floor(Math.log10(rounded) / 3)));
  const figure = Number((rounded / 1000 ** step).toPrecision(3));
  const prefix = ["", "k", "M", "G", "T"][step];
  return unit ? `${figure} ${prefix}${unit}` : `${figure}${prefix}`;
}

export function duration(seconds) {
  const rounded = Number(seconds.toPrecision(3));
  const [scale, unit] = rounded >= 1 ? [1, "s"] : rounded >= 1e-3 ? [1e3, "ms"] : [1e6, "µs"];
  return `${Number((rounded * scale).toPrecision(3))} ${unit}`;
}

export const byteRate = (value) => withPrefix(value, "B/s");
export const itemRate = (value) => `${withPrefix(value, "")}/s`;
export const percent = (share) => `${Math.min(100, Math.round(100 * share))}%`;

export function counted(count, one, several = `${one}s`) {
  return `${count.toLocaleString("en")} ${count === 1 ? one : several}`;
}
