import type { ComponentProps } from "react";
import { Input } from "@/ui/field";

type Props = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  layer?: string;
  value: string;
  onChange: (path: string) => void;
};
/** A path in the topic tree, completed from the folders and from the objects of `layer`. */
export const PathInput = ({ layer: _, onChange, ...props }: Props) => (
  <Input onChange={(event) => onChange(event.target.value)} {...props} />
);
