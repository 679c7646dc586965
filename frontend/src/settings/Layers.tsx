import { useState } from "react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import type { FileRule, Protocol } from "@/knowledge/forms/schema";
import { useWording } from "@/knowledge/forms/wording";
import { links } from "@/lib/links";
import { useLayerName } from "@/lib/words";
import { Badge, LayerIcon } from "@/ui/badges";
import { Button } from "@/ui/button";
import { ErrorNote, Loaded } from "@/ui/feedback";
import { List, Section } from "@/ui/page";
import { LayerDialog } from "./LayerDialog";
import { useMessages } from "./messages";
import { About, AddButton } from "./parts";

export function Layers() {
  const [t, layers] = [useMessages(), useGet("/api/metas/layers")];
  const [adding, setAdding] = useState(false);
  return (
    <Section
      title={t.sections.layers}
      count={layers.data?.length}
      actions={<AddButton onClick={() => setAdding(true)}>{t.addLayer}</AddButton>}
    >
      <About text={t.layersAbout} />
      <Loaded query={layers}>
        {(all) => (
          <List>
            {all.map((layer) => (
              <Layer key={layer.name} {...layer} />
            ))}
          </List>
        )}
      </Loaded>
      {adding && <LayerDialog onClose={() => setAdding(false)} />}
    </Section>
  );
}

function Layer({ name, description, builtin, recall, read_only, problem, protocol }: Schemas["LayerInfo"]) {
  const [t, layerName] = [useMessages(), useLayerName()];
  const about = builtin ? t.builtInLayers[name] : description;
  // A layer whose definition has never been valid has no `files`.
  const { files = [] } = protocol as Partial<Protocol>;
  return (
    <li className="grid grid-cols-1 gap-1.5 p-3">
      <div className="flex items-center gap-2">
        <LayerIcon layer={name} />
        <h3 className="truncate font-medium">{layerName(name)}</h3>
        {builtin && <Badge>{t.builtIn}</Badge>}
        {recall && <Badge tone="primary">{t.recalled}</Badge>}
        {read_only && <Badge tone="danger">{t.readOnly}</Badge>}
        <Button asChild variant="ghost" size="sm" className="ml-auto">
          <Link to={links.folder("", name)}>{t.browse}</Link>
        </Button>
      </div>
      {about && <p className="wrap-anywhere pl-6 text-muted-foreground">{about}</p>}
      {files.map((file) => (
        <FileFields key={file.pattern} layer={name} {...file} />
      ))}
      {problem && <ErrorNote error={new Error(problem)} className="ml-6" />}
    </li>
  );
}

function FileFields({ layer, example, format }: FileRule & { layer: string }) {
  const [t, wording] = [useMessages(), useWording(layer)];
  return (
    <div className="flex gap-x-3 gap-y-1 pl-6 text-xs leading-5 max-md:flex-col">
      <code className="wrap-anywhere shrink-0 md:w-40">{example}</code>
      <div className="flex flex-wrap gap-1">
        {Object.entries(format.fields).map(([name, field]) => (
          <span
            key={name}
            title={wording.field(name, field).filter(Boolean).join(" · ")}
            className="wrap-anywhere rounded bg-muted px-1.5"
          >
            {name}{" "}
            <span className="text-muted-foreground">
              {field.values?.join(" | ") ?? t.fieldTypes[field.type] ?? field.type}
              {field.required && ` · ${t.required}`}
            </span>
          </span>
        ))}
      </div>
    </div>
  );
}
