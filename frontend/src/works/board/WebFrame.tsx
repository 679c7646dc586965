import { ExternalLink, Globe, RotateCw } from "lucide-react";
import { useState } from "react";
import { Button } from "@/ui/button";
import { Empty } from "@/ui/feedback";
import { useMessages } from "./messages";

// The framed page retains its own origin, which a dev server needs to load its modules. It cannot navigate this tab.
const SANDBOX = "allow-scripts allow-forms allow-popups allow-same-origin";

export function WebFrame({ url }: { url: string }) {
  const t = useMessages();
  const [loads, setLoads] = useState(0);
  // A frame of our own origin could lift its sandbox and read the token.
  const isForeign = URL.canParse(url) && new URL(url).origin !== location.origin;
  return (
    <>
      {isForeign ? (
        <iframe key={loads} title={url} src={url} sandbox={SANDBOX} className="min-h-0 w-full flex-1 bg-white" />
      ) : (
        <Empty icon={Globe} title={t.ownPage} next={t.ownPageNext} />
      )}
      <div className="flex shrink-0 items-center border-t py-0.5 pr-1 pl-2.5">
        <p className="min-w-0 flex-1 truncate text-muted-foreground text-xs">{isForeign && t.blankFrame}</p>
        <Button variant="ghost" size="sm" onClick={() => setLoads(loads + 1)}>
          <RotateCw /> {t.reload}
        </Button>
        <Button asChild variant="ghost" size="sm">
          <a href={url} target="_blank" rel="noreferrer">
            <ExternalLink /> {t.openInTab}
          </a>
        </Button>
      </div>
    </>
  );
}
