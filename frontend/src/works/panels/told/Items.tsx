import { Brain, Inbox } from "lucide-react";
import { Link } from "react-router";
import type { Schemas } from "@/api/client";
import { links } from "@/lib/links";
import { Badge, LayerIcon, StandingBadge } from "@/ui/badges";
import { useMessages } from "./messages";

type Item = Schemas["Omission"] | Schemas["BriefItem"];

export const Items = ({ items, work }: { items: Item[]; work: string }) => (
  <ul className="grid grid-cols-1 gap-2.5 p-3">
    {items.map((item, index) => (
      <ItemRow key={index} item={item} work={work} />
    ))}
  </ul>
);

function ItemRow({ item, work }: { item: Item; work: string }) {
  const t = useMessages();
  const given = "standing" in item ? item : undefined;
  const name = given?.path ?? item.id ?? "";
  const Icon = { memory: Brain, inbox: Inbox }[item.kind];
  const target = { memory: links.memory({ id: name }), inbox: links.work(work, { panel: "inbox" }) }[item.kind];
  return (
    <li className="flex gap-2">
      {Icon ? <Icon className="mt-0.5 text-muted-foreground" /> : <LayerIcon layer={item.kind} className="mt-0.5" />}
      <div className="wrap-anywhere min-w-0 flex-1">
        <Link to={target ?? links.meta(item.kind, name)} className="font-medium hover:underline">
          {t.kinds[item.kind] ?? name}
        </Link>
        <p className="text-muted-foreground text-xs">{item.why}</p>
      </div>
      {item.kind !== "inbox" && (
        <div className="flex flex-col items-end gap-1">
          <StandingBadge standing={given?.standing} />
          {given?.shown === "title" && <Badge>{t.titleOnly}</Badge>}
        </div>
      )}
    </li>
  );
}
