import { useState } from "react";
import { Navigate, Route, Routes, useLocation } from "react-router";
import { cn } from "@/lib/cn";
import { links } from "@/lib/links";
import { useIsPhone } from "@/lib/media";
import { useStored } from "@/lib/stored";
import { FolderPage } from "./folder/FolderPage";
import { MetaFormPage } from "./forms/MetaFormPage";
import { ToggleTree } from "./Header";
import { ObjectPage } from "./object/ObjectPage";
import { TreePane } from "./tree/TreePane";

export default function KnowledgePage() {
  const [phone, { pathname, search }] = [useIsPhone(), useLocation()];
  const [docked, setDocked] = useStored("topics", true);
  // On a phone, the tree fills the screen until the person picks something. `place` leaves out the filter, so that
  // changing the filter does not close the tree.
  const place = `${pathname}?${new URLSearchParams(search).get("path")}`;
  const [browsingAt, setBrowsingAt] = useState<string | null>(null);
  if (browsingAt && browsingAt !== place) setBrowsingAt(null);
  const browsing = phone && browsingAt === place;
  return (
    <div className="flex min-h-0 flex-1">
      {(phone ? browsing : docked) && <TreePane onClose={() => setBrowsingAt(null)} />}
      <div className={cn("flex min-w-0 flex-1 flex-col", browsing && "hidden")}>
        <ToggleTree value={() => (phone ? setBrowsingAt(place) : setDocked(!docked))}>
          <Routes>
            <Route index element={<FolderPage />} />
            <Route path=":layer" element={<ObjectPage />} />
            <Route path=":layer/edit" element={<MetaFormPage mode="edit" />} />
            <Route path=":layer/new" element={<MetaFormPage mode="new" />} />
            <Route path="*" element={<Navigate to={links.folder()} replace />} />
          </Routes>
        </ToggleTree>
      </div>
    </div>
  );
}
