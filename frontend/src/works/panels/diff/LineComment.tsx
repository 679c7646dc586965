import { useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Button } from "@/ui/button";
import { Loaded } from "@/ui/feedback";
import type { PatchLine } from "@/ui/patch";
import { toast } from "@/ui/toast";
import { SendBox } from "../SendBox";
import { sendTo, takesText, tell } from "../send";
import { useMessages } from "./messages";

const QUOTED_CHARACTERS = 300;

const quoting = ({ file, number, kind, text }: PatchLine, comment: string) =>
  `On ${file}:${number}${kind === "del" ? " (removed)" : ""}: ${comment}\n> ${text.slice(0, QUOTED_CHARACTERS)}`;

type Props = { work: string; selected?: string; line: PatchLine; onClose: () => void };

export function LineComment({ work, selected, line, onClose }: Props) {
  const [t, words] = [useMessages(), useWords()];
  const schemes = useGet("/api/works/servers");
  const worklets = useGet("/api/works/{work_id}/worklets", { params: { path: { work_id: work } } });
  // Offer only agents, because a shell would run the comment as a command.
  const agents = worklets.data?.filter(({ scheme }) =>
    schemes.data?.some(({ name, agent }) => agent && name === scheme),
  );
  // If an agent is selected but cannot accept text, do not send the comment to another agent instead.
  const chosen = agents?.find(({ id }) => id === selected);
  const agent = (chosen ? [chosen] : agents)?.find(takesText);
  const note = (
    <div className="flex items-center justify-between gap-2">
      {agent ? t.toAgent(agent.scheme) : t.toInbox}
      <Button size="sm" variant="ghost" onClick={onClose}>
        {words.cancel}
      </Button>
    </div>
  );
  return (
    <div className="border-b bg-muted">
      <Loaded query={worklets}>
        {() => (
          <SendBox
            autoFocus
            draft={`comment:${work}:${line.file}`}
            label={t.comment}
            placeholder={t.placeholder}
            note={note}
            held={schemes.isPending}
            send={(text) => (agent ? sendTo(work, agent, quoting(line, text)) : tell(work, quoting(line, text)))}
            onSent={() => {
              toast(t.sent);
              onClose();
            }}
          />
        )}
      </Loaded>
    </div>
  );
}
