import type { ComponentProps } from "react";
import { useGet } from "@/api/queries";
import { outline } from "@/lib/outline";
import { Select } from "@/ui/field";

const GOAL_CHARACTERS = 120;

/** Returns the running works in the tree's order, each with its depth as `level`. */
export function useRunningWorks() {
  const { data } = useGet("/api/works", { params: { query: { status: "running" } } });
  return data && outline(data).flatMap(({ work, level }) => (work.status === "running" ? { ...work, level } : []));
}

/** `none` labels the empty choice. */
type Props = ComponentProps<"select"> & { none: string; except?: string[] };

export function WorkSelect({ none, except = [], ...props }: Props) {
  const works = useRunningWorks();
  // An archived work is not among the choices, but must not show as none while it is the chosen one.
  const unlisted = props.value && works?.every(({ id }) => id !== props.value);
  return (
    <Select {...props}>
      <option value="">{none}</option>
      {unlisted && <option>{props.value}</option>}
      {works
        ?.filter(({ id }) => !except.includes(id))
        .map(({ id, goal, level }) => (
          <option key={id} value={id}>
            {"\u2003".repeat(level - 1) + goal.slice(0, GOAL_CHARACTERS)}
          </option>
        ))}
    </Select>
  );
}
