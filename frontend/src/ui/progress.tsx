import { Progress as Radix } from "radix-ui";

export function Progress({ label, value, max }: { label: string; value: number; max: number }) {
  const percent = max ? Math.min(100, Math.round((100 * value) / max)) : 0;
  return (
    <Radix.Root aria-label={label} value={percent} className="h-1.5 w-full overflow-hidden rounded-full bg-accent">
      <Radix.Indicator className="h-full rounded-full bg-primary transition-[width]" style={{ width: `${percent}%` }} />
    </Radix.Root>
  );
}
