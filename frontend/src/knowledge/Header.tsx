import { ListTree } from "lucide-react";
import { createContext, Fragment, type ReactNode, use } from "react";
import { Link } from "react-router";
import { links } from "@/lib/links";
import { nameOf, parentOf, prefixes } from "@/lib/paths";
import { IconButton } from "@/ui/button";
import { PageHeader } from "@/ui/page";
import { useMessages } from "./messages";

export const ToggleTree = createContext(() => {});

export function Header({ path, actions }: { path: string; actions?: ReactNode }) {
  const t = useMessages();
  return (
    <PageHeader actions={actions}>
      <IconButton label={t.toggleTree} onClick={use(ToggleTree)} className="-ml-2">
        <ListTree />
      </IconButton>
      {path && (
        <nav aria-label={t.breadcrumbs} className="flex min-w-0 gap-2 text-muted-foreground max-md:hidden">
          {["", ...prefixes(parentOf(path))].map((folder) => (
            <Fragment key={folder}>
              <Link to={links.folder(folder)} className="truncate hover:text-foreground">
                {nameOf(folder) || t.knowledge}
              </Link>
              <span aria-hidden>/</span>
            </Fragment>
          ))}
        </nav>
      )}
      <h1>{nameOf(path) || t.knowledge}</h1>
    </PageHeader>
  );
}
