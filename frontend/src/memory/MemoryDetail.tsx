import { SearchX, X } from "lucide-react";
import { isNotFound } from "@/api/client";
import { useGet } from "@/api/queries";
import { useMemoryText } from "@/lib/notes";
import { useWords } from "@/lib/words";
import { Uses } from "@/references/Uses";
import { IconButton } from "@/ui/button";
import { Empty, Loaded } from "@/ui/feedback";
import { Evidence } from "./Evidence";
import { Instruction, isInstruction } from "./Instruction";
import { MemoryActions } from "./MemoryActions";
import { MemoryFacts } from "./MemoryFacts";
import { MemoryFlags } from "./MemoryFlags";
import { useMessages } from "./messages";

export function MemoryDetail({ id, onClose }: { id: string; onClose: () => void }) {
  const [t, words, textOf] = [useMessages(), useWords(), useMemoryText()];
  const query = useGet("/api/memories/{memory_id}", { params: { path: { memory_id: id } } });
  // A query retains its data after an error, but a memory that was erased must not stay on the screen.
  const gone = isNotFound(query.error);
  return (
    <aside
      aria-label={t.memory}
      className="relative flex @3xl:w-[28rem] w-full shrink-0 flex-col gap-4 overflow-y-auto @3xl:border-l p-4"
    >
      <div className="flex items-center gap-1.5">
        {query.data && !gone && <MemoryFlags memory={query.data} />}
        <IconButton label={words.close} onClick={onClose} className="ml-auto">
          <X />
        </IconButton>
      </div>
      {gone ? (
        <Empty icon={SearchX} title={t.gone} next={t.goneNext} />
      ) : (
        <Loaded query={query}>
          {(memory) => (
            <>
              {isInstruction(memory) ? (
                <Instruction memory={memory} />
              ) : (
                <p className="wrap-anywhere whitespace-pre-wrap text-[15px] leading-relaxed">{textOf(memory)}</p>
              )}
              <MemoryActions memory={memory} onErased={onClose} />
              {!isInstruction(memory) && <Evidence memory={memory} />}
              <MemoryUses id={memory.id} />
              <MemoryFacts memory={memory} />
            </>
          )}
        </Loaded>
      )}
    </aside>
  );
}

function MemoryUses({ id }: { id: string }) {
  const query = useGet("/api/memories/{memory_id}/uses", { params: { path: { memory_id: id } } });
  return <Loaded query={query}>{(given) => <Uses given={given} />}</Loaded>;
}
