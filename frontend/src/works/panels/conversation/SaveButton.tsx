import { BookmarkPlus } from "lucide-react";
import { type MouseEvent, use } from "react";
import { IconButton } from "@/ui/button";
import type { Round } from "./entries";
import { useMessages } from "./messages";
import { RowState } from "./rowState";

/** Saves the text that is selected within the enclosing `data-round` element, or else the whole round. */
export function SaveButton({ round }: { round: Round }) {
  const { save } = use(RowState);
  const open = (event: MouseEvent) => {
    const selection = getSelection();
    const isHere = event.currentTarget.closest("[data-round]")?.contains(selection?.anchorNode ?? null);
    save({ round, text: (isHere && selection?.toString().trim()) || round.text });
  };
  return (
    <IconButton
      label={useMessages().save}
      onMouseDown={(event) => event.preventDefault()}
      onClick={open}
      className="-my-1 ml-auto pointer-fine:opacity-0 focus-visible:opacity-100 group-hover/round:opacity-100"
    >
      <BookmarkPlus />
    </IconButton>
  );
}
