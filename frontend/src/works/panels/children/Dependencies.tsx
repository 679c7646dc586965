import type { Schemas } from "@/api/client";
import { cn } from "@/lib/cn";
import { isDone } from "@/works/board/board";

type Work = Schemas["WorkNode"];

export const ROW_HEIGHT = 56;
const WIDTH = 44;
const NODE_X = WIDTH - 10;

/** Sorts works so that each comes after those that it waits on. */
export function inOrder(works: Work[]) {
  const unplaced = new Map(works.map((work) => [work.id, work]));
  const place = (id: string): Work[] => {
    const work = unplaced.get(id);
    unplaced.delete(id);
    return work ? [...work.after.flatMap(place), work] : [];
  };
  return works.flatMap(({ id }) => place(id));
}

/**
 * Draws a dot beside each row, and an arrow from each work to those that wait on it. The rows say the same in words.
 */
export function Dependencies({ works }: { works: Work[] }) {
  const rows = new Map(works.map(({ id }, row) => [id, row]));
  const y = (row: number) => row * ROW_HEIGHT + 19;
  const arrow = (from: number, to: number) => {
    const [edge, bend] = [NODE_X - 7, NODE_X - Math.min(12 + 7 * (to - from), NODE_X)];
    return `M${edge},${y(from)} Q${bend},${y(from)} ${bend},${y(from) + 14} V${y(to) - 14} Q${bend},${y(to)} ${edge},${y(to)} m-3,-3 l3,3 l-3,3`;
  };
  return (
    <svg
      aria-hidden="true"
      width={WIDTH}
      height={works.length * ROW_HEIGHT}
      strokeWidth={1.5}
      className="ml-2 shrink-0 overflow-visible fill-none"
    >
      {works.map((work, row) => (
        <g key={work.id}>
          {work.after.map((id) => {
            const from = rows.get(id);
            const tone = work.waiting_on.includes(id) ? "stroke-warning" : "stroke-input";
            return from !== undefined && <path key={id} d={arrow(from, row)} className={tone} />;
          })}
          <circle
            cx={NODE_X}
            cy={y(row)}
            r={4}
            className={cn(
              work.status === "running" && !work.waiting_on.length ? "stroke-primary" : "stroke-muted-foreground",
              isDone(work) && "fill-success stroke-success",
            )}
          />
        </g>
      ))}
    </svg>
  );
}
