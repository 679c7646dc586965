import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { api } from "@/api/client";

const ROUTE = "/api/works/{work_id}/trace";
const PAGE = 1000;
const STATUS_ERROR = 2;

/** A mark is a span or a point in time. Times are in milliseconds, and an open span has no end. */
export type Mark = {
  id: string;
  parent?: string;
  name: string;
  start: number;
  end?: number;
  isPoint?: boolean;
  failed?: boolean;
  attributes: Record<string, string | undefined>;
};

type Attributes = { key: string; value: Record<string, unknown> }[];
type Span = {
  spanId: string;
  parentSpanId?: string;
  name: string;
  startTimeUnixNano: string;
  endTimeUnixNano: string;
  status: { code: number };
  attributes: Attributes;
};
type Point = { spanId?: string; eventName: string; timeUnixNano: string; attributes: Attributes };
type Traces = { resourceSpans: [{ scopeSpans: [{ spans: Span[] }] }] };
type Logs = { resourceLogs: [{ scopeLogs: [{ logRecords: Point[] }] }] };

const milliseconds = (nanoseconds: string) => Number(nanoseconds) / 1e6;
const plain = (attributes: Attributes) =>
  Object.fromEntries(attributes.map(({ key, value }) => [key, String(Object.values(value)[0])]));

const fromSpan = (span: Span): Mark => ({
  id: span.spanId,
  parent: span.parentSpanId,
  name: span.name,
  start: milliseconds(span.startTimeUnixNano),
  end: plain(span.attributes)["memorytalk.open"] ? undefined : milliseconds(span.endTimeUnixNano),
  failed: span.status.code === STATUS_ERROR,
  attributes: plain(span.attributes),
});

function fromPoint(point: Point): Mark {
  const at = milliseconds(point.timeUnixNano);
  const id = `${point.eventName} ${point.timeUnixNano}`;
  return {
    id,
    parent: point.spanId,
    name: point.eventName,
    start: at,
    end: at,
    isPoint: true,
    attributes: plain(point.attributes),
  };
}

/** Fetches a work's trace. After an event, it fetches only what has changed. */
export const useTrace = (work: string, subtree: boolean) =>
  useQuery({
    queryKey: [ROUTE, work, subtree],
    queryFn: async ({ client, queryKey }) => {
      const known = client.getQueryData<{ marks: Map<string, Mark>; after: number }>(queryKey);
      const marks = new Map(known?.marks);
      let after = known?.after ?? 0;
      for (;;) {
        const page = await api("get", ROUTE, {
          params: { path: { work_id: work }, query: { subtree, after, limit: PAGE } },
        });
        const changed = [
          ...(page.traces as Traces).resourceSpans[0].scopeSpans[0].spans.map(fromSpan),
          ...(page.logs as Logs).resourceLogs[0].scopeLogs[0].logRecords.map(fromPoint),
        ];
        for (const mark of changed) marks.set(mark.id, mark);
        after = Number(page.seq);
        if (changed.length < PAGE) return { marks, after };
      }
    },
    placeholderData: keepPreviousData,
  });
