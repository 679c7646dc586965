import { PageHeader } from "@/ui/page";
import { Memories } from "./Memories";
import { useMessages } from "./messages";

/** Shows the list of memories with only the instructions in it. `useFilters` recognises this page by its route. */
export default function InstructionsPage() {
  const t = useMessages().instructions;
  return (
    <>
      <PageHeader>
        <h1 className="shrink-0">{t.title}</h1>
        <span className="truncate text-muted-foreground max-md:hidden">{t.about}</span>
      </PageHeader>
      <Memories />
    </>
  );
}
