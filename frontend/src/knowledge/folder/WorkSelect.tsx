import type { ComponentProps } from "react";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { Select } from "@/ui/field";

type Work = Schemas["WorkNode"];

const flatten = (works: Work[]): Work[] => works.flatMap((work) => [work, ...flatten(work.children ?? [])]);

export function useRunningWorks() {
  const { data } = useGet("/api/works", { params: { query: { status: "running" } } });
  return data && flatten(data).filter((work) => work.status === "running");
}

/** `none` labels the empty choice. */
export const WorkSelect = ({ none, ...props }: ComponentProps<"select"> & { none: string }) => (
  <Select {...props}>
    <option value="">{none}</option>
    {useRunningWorks()?.map((work) => (
      <option key={work.id} value={work.id}>
        {work.goal}
      </option>
    ))}
  </Select>
);
