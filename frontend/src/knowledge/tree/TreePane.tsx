import { X } from "lucide-react";
import { useState } from "react";
import { Link, useMatch, useSearchParams } from "react-router";
import { useGet } from "@/api/queries";
import { links } from "@/lib/links";
import { useParam } from "@/lib/params";
import { useLayerName, useWords } from "@/lib/words";
import { IconButton } from "@/ui/button";
import { Select } from "@/ui/field";
import { useMessages } from "../messages";
import { TopicTree } from "./TopicTree";

export function TreePane({ onClose }: { onClose: () => void }) {
  const [t, words, layerName, [params]] = [useMessages(), useWords(), useLayerName(), useSearchParams()];
  const layers = useGet("/api/metas/layers").data ?? [];
  const openLayer = useMatch("/knowledge/:layer/*")?.params.layer;
  const path = params.get("path");
  const at = path ? { layer: openLayer, path } : { path: params.get("under") ?? "" };

  // A folder's URL includes the filter. An object's URL does not, so the last filter remains while an object is open.
  const [inUrl, setInUrl] = useParam("layer");
  const [filter, setFilter] = useState(inUrl);
  if (!openLayer && filter !== inUrl) setFilter(inUrl);

  return (
    <nav aria-label={t.topics} className="flex w-full shrink-0 flex-col md:w-56 md:border-r xl:w-64">
      <div className="flex h-12 shrink-0 items-center gap-2 border-b pr-2 pl-4">
        <Link to={links.folder("", filter)} className="mr-auto font-semibold">
          {t.topics}
        </Link>
        <Select
          aria-label={t.layer}
          value={filter}
          onChange={(event) => (openLayer ? setFilter : setInUrl)(event.target.value)}
          className="h-7 w-auto max-w-32 text-xs"
        >
          <option value="">{t.allLayers}</option>
          {layers.map(({ name }) => (
            <option key={name} value={name}>
              {layerName(name)}
            </option>
          ))}
        </Select>
        <IconButton label={words.close} onClick={onClose} className="md:hidden">
          <X />
        </IconButton>
      </div>
      <TopicTree at={at} layer={filter} />
    </nav>
  );
}
