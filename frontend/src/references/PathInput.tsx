import { Popover } from "radix-ui";
import { type ComponentProps, type KeyboardEvent, useId, useState } from "react";
import { defineMessages } from "@/lib/i18n";
import { isEnter } from "@/lib/keys";
import { LayerIcon } from "@/ui/badges";
import { Input } from "@/ui/field";
import { type Completion, useCompletions } from "./useCompletions";

const useMessages = defineMessages({ en: { suggestions: "Suggestions" }, zh: { suggestions: "建议" } });

type Props = Omit<ComponentProps<"input">, "value" | "onChange"> & {
  layer?: string;
  /** This name is appended when a folder is picked. With neither `leaf` nor `layer`, the folder itself is the value. */
  leaf?: string;
  value: string;
  onChange: (path: string) => void;
};

/** Shows an input for a path in the topic tree, and suggests folders and the objects of `layer`. */
export function PathInput({ layer, leaf, value, onChange, onKeyDown, onBlur, ...props }: Props) {
  const [t, id] = [useMessages(), useId()];
  const [asking, setAsking] = useState(false);
  const [active, setActive] = useState(-1);
  const completions = useCompletions(value, layer, asking);
  const open = asking && completions.length > 0;
  const chosen = open ? completions[active] : undefined;

  function change(path: string, goOn: boolean) {
    onChange(path);
    setAsking(goOn);
    setActive(-1);
  }
  function take(completion: Completion) {
    const onTheWay = Boolean(layer && !completion.layer);
    if (leaf !== undefined && !completion.layer) change(`${completion.path}/${leaf}`, !leaf);
    else change(onTheWay ? `${completion.path}/` : completion.path, onTheWay);
  }
  function steer(event: KeyboardEvent<HTMLInputElement>) {
    if (event.nativeEvent.isComposing) return;
    if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      const step = event.key === "ArrowDown" ? 1 : -1;
      setActive(open ? Math.max(-1, Math.min(active + step, completions.length - 1)) : 0);
      setAsking(true);
    } else if (chosen && isEnter(event)) take(chosen);
    else return onKeyDown?.(event);
    event.preventDefault();
  }

  return (
    <Popover.Root open={open}>
      <Popover.Anchor asChild>
        <Input
          role="combobox"
          aria-autocomplete="list"
          aria-expanded={open}
          aria-controls={open ? id : undefined}
          aria-activedescendant={chosen && `${id}-${active}`}
          autoComplete="off"
          spellCheck={false}
          {...props}
          value={value}
          onChange={(event) => change(event.target.value, true)}
          onClick={() => setAsking(true)}
          onKeyDown={steer}
          onBlur={(event) => {
            setAsking(false);
            onBlur?.(event);
          }}
        />
      </Popover.Anchor>
      <Popover.Portal>
        <Popover.Content
          id={id}
          role="listbox"
          aria-label={t.suggestions}
          align="start"
          sideOffset={4}
          onOpenAutoFocus={(event) => event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
          onEscapeKeyDown={() => setAsking(false)}
          onMouseDown={(event) => event.preventDefault()}
          className="pointer-events-auto z-50 w-(--radix-popover-trigger-width) rounded-lg border bg-card p-1 shadow-lg"
        >
          {completions.map((completion, index) => (
            <button
              key={`${completion.layer}:${completion.path}`}
              id={`${id}-${index}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={index === active}
              onClick={() => take(completion)}
              className="flex h-7 w-full items-center gap-2 rounded-md px-2 hover:bg-muted aria-selected:bg-accent max-md:h-9"
            >
              <LayerIcon layer={completion.layer} />
              <span className="truncate">{completion.path}</span>
            </button>
          ))}
        </Popover.Content>
      </Popover.Portal>
    </Popover.Root>
  );
}
