const UNITS = [
  ["day", 86_400_000],
  ["hour", 3_600_000],
  ["minute", 60_000],
  ["second", 1000],
] as const;

export function duration(milliseconds: number, locale: string) {
  const [unit, size] = UNITS.find(([, size]) => milliseconds >= size) ?? ["millisecond", 1];
  const amount = milliseconds / size;
  return amount.toLocaleString(locale, {
    style: "unit",
    unit,
    unitDisplay: "narrow",
    maximumFractionDigits: amount < 10 ? 1 : 0,
  });
}

export const compact = (count: number, locale: string) => count.toLocaleString(locale, { notation: "compact" });
