import { Plus, SquareTerminal } from "lucide-react";
import { useState } from "react";
import { useIsPhone } from "@/lib/media";
import { Button } from "@/ui/button";
import { Empty } from "@/ui/feedback";
import { type Board, BoardContext } from "./board";
import { Columns } from "./Columns";
import { useMessages } from "./messages";
import { OneAtATime } from "./OneAtATime";
import { OpenWorkletDialog } from "./OpenWorkletDialog";
import { useRevealed } from "./useRevealed";

export function BoardView(board: Omit<Board, "typingIn" | "setTypingIn" | "askToOpen">) {
  const [t, phone] = [useMessages(), useIsPhone()];
  const [opening, setOpening] = useState<{ column?: string }>();
  const [typingIn, setTypingIn] = useState<string>();
  const askToOpen = (column?: string) => setOpening({ column });
  const isBare = !board.worklets.length && (phone || board.columns.length === 1);
  const isRunning = board.work.status === "running";
  useRevealed(board, setTypingIn);

  return (
    <BoardContext value={{ ...board, typingIn, setTypingIn, askToOpen }}>
      {isBare && (
        <Empty icon={SquareTerminal} title={t.empty} next={isRunning ? t.emptyNext : t.emptyArchived}>
          {isRunning && (
            <Button variant="primary" onClick={() => askToOpen()}>
              <Plus /> {t.openWorklet}
            </Button>
          )}
        </Empty>
      )}
      {!isBare && (phone ? <OneAtATime /> : <Columns />)}
      {opening && (
        <OpenWorkletDialog
          column={opening.column}
          onClose={() => setOpening(undefined)}
          onOpened={({ id }) => {
            setOpening(undefined);
            setTypingIn(id);
            board.select(id);
          }}
        />
      )}
    </BoardContext>
  );
}
