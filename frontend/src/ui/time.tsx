import { useSyncExternalStore } from "react";
import { language } from "@/lib/i18n";

const UNITS = [
  ["year", 525_600],
  ["month", 43_200],
  ["day", 1440],
  ["hour", 60],
  ["minute", 1],
] as const;

const everyMinute = (listener: () => void) => {
  const timer = setInterval(listener, 60_000);
  return () => clearInterval(timer);
};

/** Shows a relative time such as "3 hr. ago", with the exact time on hover. */
export function Time({ at }: { at: string }) {
  useSyncExternalStore(everyMinute, () => Math.floor(Date.now() / 60_000));
  const [locale, date] = [language.use(), new Date(at)];
  const minutes = (date.getTime() - Date.now()) / 60_000;
  const [unit, size] = UNITS.find(([, size]) => Math.abs(minutes) >= size) ?? ["second", 0];
  return (
    <time
      dateTime={at}
      title={date.toLocaleString(locale)}
      className="shrink-0 whitespace-nowrap text-muted-foreground text-xs"
    >
      {new Intl.RelativeTimeFormat(locale, { numeric: "auto", style: "short" }).format(
        size && Math.round(minutes / size),
        unit,
      )}
    </time>
  );
}
