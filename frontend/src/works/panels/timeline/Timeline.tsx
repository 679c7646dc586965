import { ZoomOut } from "lucide-react";
import { useMemo, useState } from "react";
import { Virtuoso } from "react-virtuoso";
import { language } from "@/lib/i18n";
import { Button } from "@/ui/button";
import { Loaded } from "@/ui/feedback";
import { Checkbox } from "@/ui/field";
import { Toolbar } from "../Toolbar";
import { useToggled } from "../useToggled";
import { compact } from "./format";
import { useMessages } from "./messages";
import { TimelineRow } from "./TimelineRow";
import { grow, linesOf, total } from "./tree";
import { useTrace } from "./useTrace";

export function Timeline({ work }: { work: string }) {
  const [t, locale] = [useMessages(), language.use()];
  const [subtree, setSubtree] = useState(false);
  const [onlyFailures, setOnlyFailures] = useState(false);
  const [zoom, setZoom] = useState("");
  const [toggled, toggle] = useToggled();
  const trace = useTrace(work, subtree);

  const tree = useMemo(() => grow(trace.data?.marks ?? new Map()), [trace.data]);
  const zoomed = tree.byId.get(zoom);
  const roots = useMemo(() => (zoomed ? [zoomed] : tree.roots), [zoomed, tree]);
  const lines = useMemo(() => linesOf(roots, toggled, onlyFailures), [roots, toggled, onlyFailures]);
  // The axis ends at the last event and not at the present, or a quiet weekend would squeeze everything into a corner.
  const [from, to] = [roots[0]?.start ?? 0, Math.max(...roots.map((root) => root.last))];

  const zoomOut = zoomed && (
    <Button size="sm" onClick={() => setZoom("")}>
      <ZoomOut />
      {t.zoomOut}
    </Button>
  );
  return (
    <Loaded query={trace}>
      {() => (
        <>
          <Toolbar actions={zoomOut}>
            <Checkbox label={t.withChildren} checked={subtree} onChange={(event) => setSubtree(event.target.checked)} />
            <Checkbox
              label={t.onlyFailures(total(roots, "failures"))}
              checked={onlyFailures}
              onChange={(event) => setOnlyFailures(event.target.checked)}
            />
          </Toolbar>
          <Virtuoso
            role="region"
            aria-label={t.timeline}
            className="min-h-0 flex-1"
            data={lines}
            computeItemKey={(_, line) => line.branch.id}
            itemContent={(_, line) => (
              <TimelineRow
                line={line}
                from={from}
                to={to}
                onToggle={() => toggle(line.branch.id)}
                onZoom={() => setZoom(line.branch.id)}
              />
            )}
          />
          <p className="flex shrink-0 flex-wrap justify-between gap-x-3 border-t px-3 py-2 text-muted-foreground text-xs">
            <span>{new Date(from).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" })}</span>
            <span>{t.tokens(compact(total(roots, "input"), locale), compact(total(roots, "output"), locale))}</span>
          </p>
        </>
      )}
    </Loaded>
  );
}
