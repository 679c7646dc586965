import { useId } from "react";
import type { Schemas } from "@/api/client";
import { useGet } from "@/api/queries";
import { useWords } from "@/lib/words";
import { Checkbox, Field, LiteralInput, Select } from "@/ui/field";
import { useMessages } from "./board/messages";

type Worklet = Schemas["Worklet"];

/** A place is where a program starts. An empty `host` means the server. */
export type Place = { host: string; directory: string; worktree: boolean };

/** Returns the places of the worklets on a host. A removed worktree is replaced by a new one of the same repository. */
const placesOn = (host: string, worklets: Worklet[]): Place[] =>
  worklets.flatMap(({ cwd, cwd_in_repository: inRepository, ...each }) =>
    cwd && (each.host ?? "") === host ? { host, directory: inRepository ?? cwd, worktree: Boolean(inRepository) } : [],
  );

/** Returns the place of the last of these worklets that runs on the host, or else an empty place there. */
export const placeOn = (host: string, worklets: Worklet[]): Place =>
  placesOn(host, worklets).at(-1) ?? { host, directory: "", worktree: false };

/** Converts a place to the API's fields. Only `%` has a special meaning in the path of a worklet's URI. */
export const launchOf = (scheme: string, { host, directory, worktree }: Place) => ({
  uri: `${scheme}://${directory.trim().replaceAll("%", "%25")}`,
  ...(host ? { host } : { worktree }),
});

/** The directories of the `nearby` worklets are suggested. */
type Props = { place: Place; nearby: Worklet[]; onChange: (place: Place) => void };

export function PlaceFields({ place, nearby, onChange }: Props) {
  const [t, words, suggestions] = [useMessages(), useWords(), useId()];
  const hosts = useGet("/api/hosts").data ?? [];
  const projects = useGet("/api/projects").data ?? [];
  const onServer = projects.map(({ location }) => location).filter((at) => at.startsWith("/"));
  const used = placesOn(place.host, nearby).map(({ directory }) => directory);
  const known = new Set([...used, ...(place.host ? [] : onServer)]);
  return (
    <>
      {(hosts.length > 0 || place.host) && (
        <Field label={t.host} error={hosts.find(({ name }) => name === place.host)?.problem}>
          <Select value={place.host} onChange={(event) => onChange(placeOn(event.target.value, nearby))}>
            <option value="">{t.thisServer}</option>
            {hosts.map(({ name, reachable }) => (
              <option key={name} value={name}>
                {reachable ? name : `${name} (${words.states.unreachable})`}
              </option>
            ))}
          </Select>
        </Field>
      )}
      <Field label={t.directory} hint={t.directoryHint(place.host)}>
        <LiteralInput
          list={suggestions}
          placeholder="~/code/shop"
          value={place.directory}
          onChange={(event) => onChange({ ...place, directory: event.target.value })}
        />
      </Field>
      <datalist id={suggestions}>
        {[...known].map((directory) => (
          <option key={directory} value={directory} />
        ))}
      </datalist>
      {!place.host && (
        <Checkbox
          label={t.worktree}
          checked={place.worktree}
          onChange={(event) => onChange({ ...place, worktree: event.target.checked })}
        />
      )}
    </>
  );
}
