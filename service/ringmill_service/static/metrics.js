// Readings of /metrics. A reading maps each series' text to {name, labels, value}.

export function parseMetrics(text) {
  const reading = new Map();
  for (const [, series, name, value] of text.matchAll(/^((\w+)(?:\{.*\})?) (\S+)$/gm)) {
    const pairs = [...series.matchAll(/(\w+)="([^"]*)"/g)].map((match) => match.slice(1));
    reading.set(series, { name, labels: Object.fromEntries(pairs), value: Number(value) });
  }
  return reading;
}

export function select(reading, name, wanted = () => true) {
  return [...reading.values()].filter((s) => s.name === `ringmill_${name}` && wanted(s.labels));
}

export function total(reading, name, wanted) {
  return select(reading, name, wanted).reduce((sum, sample) => sum + sample.value, 0);
}

export function sumBy(label, reading, name, wanted) {
  const sums = {};
  for (const { labels, value } of select(reading, name, wanted)) {
    sums[labels[label]] = (sums[labels[label]] ?? 0) + value;
  }
  return sums;
}

/** Each series' rise, or null if the readings are not of one process. */
export function risesBetween(before, after) {
  const started = (reading) => reading.get("process_start_time_seconds")?.value;
  if (started(before) !== started(after)) return null;
  const rises = new Map();
  for (const [series, sample] of after) {
    const rise = sample.value - (before.get(series)?.value ?? 0);
    if (rise < 0 && sample.name.endsWith("_total")) return null;
    rises.set(series, { ...sample, value: rise });
  }
  return rises;
}

export function perSecond(rises, seconds) {
  return new Map([...rises].map(([series, s]) => [series, { ...s, value: s.value / seconds }]));
}

/** As Prometheus's histogram_quantile, of [upper bound, count up to it] pairs in rising order. */
export function quantile(share, buckets) {
  const rank = share * buckets.at(-1)[1];
  if (!(rank > 0)) return null;
  const place = buckets.findIndex(([, count]) => count >= rank);
  const [bound, count] = buckets[place];
  const [lowerBound, lowerCount] = buckets[place - 1] ?? [0, 0];
  if (bound === Infinity) return lowerBound;
  return lowerBound + ((bound - lowerBound) * (rank - lowerCount)) / (count - lowerCount);
}

/** The share of its clock's cycles in which the FPGA had work, or null if there is none. */
export function fabricShare({ reading, rates }) {
  const clock = total(reading, "overlay_clock_hertz");
  return clock && rates ? Math.min(1, total(rates, "overlay_cycles_total") / clock) : null;
}
