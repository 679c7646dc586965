import { ChevronRight, FolderGit2 } from "lucide-react";
import { Link } from "react-router";
import { cn } from "@/lib/cn";
import { nameOf } from "@/lib/paths";
import { LayerIcon } from "@/ui/badges";
import { useMessages } from "../messages";
import type { Line } from "./useOutline";

type Props = {
  line: Line;
  id: string;
  to: string;
  selected: boolean;
  active: boolean;
  onPick: () => void;
  onToggle: () => void;
};

export function TreeLine({ line: { item, depth, open }, id, to, selected, active, onPick, onToggle }: Props) {
  const t = useMessages();
  const [isFolder, projects] = [item.kind === "dir", item.projects ?? []];
  return (
    <Link
      id={id}
      to={to}
      role="treeitem"
      tabIndex={-1}
      aria-level={depth + 1}
      aria-selected={selected}
      aria-expanded={isFolder ? open : undefined}
      title={projects.length ? t.belongsTo(projects) : nameOf(item.path)}
      // The tree keeps the focus, since a line leaves the page when it scrolls away.
      onMouseDown={(event) => event.preventDefault()}
      onClick={onPick}
      style={{ paddingLeft: depth * 14 }}
      className={cn(
        "mx-1.5 flex h-7 items-center gap-1.5 rounded-md pr-2 -outline-offset-1 hover:bg-muted aria-selected:bg-accent aria-selected:font-medium max-md:h-10",
        active && "group-focus-visible:outline-2",
      )}
    >
      <span
        aria-hidden
        className="-mr-1.5 grid h-full w-5 shrink-0 place-items-center text-muted-foreground max-md:w-9"
        onClick={(event) => {
          if (!isFolder) return;
          event.preventDefault();
          event.stopPropagation();
          onToggle();
        }}
      >
        {isFolder && <ChevronRight className={cn("size-3.5 transition-transform", open && "rotate-90")} />}
      </span>
      {projects.length ? <FolderGit2 className="text-muted-foreground" /> : <LayerIcon layer={item.layer} />}
      <span className="truncate">{nameOf(item.path)}</span>
      {projects.length > 0 && (
        <span className="ml-auto max-w-24 truncate rounded border px-1 font-normal text-[11px] text-muted-foreground leading-4">
          {projects.map((project) => (project === item.name ? t.project : project)).join(", ")}
        </span>
      )}
    </Link>
  );
}
