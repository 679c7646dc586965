import createClient, { type MaybeOptionalInit } from "openapi-fetch";
import type { HttpMethod, PathsWithMethod, RequiredKeysOf, SuccessResponseJSON } from "openapi-typescript-helpers";
import { language } from "@/lib/i18n";
import { replaceIds } from "./names";
import { nextStep, worded } from "./phrases";
import type { components, paths } from "./schema";
import { currentToken, session } from "./session";

export type Schemas = components["schemas"];

export const authorization = (): Record<string, string> =>
  currentToken() ? { Authorization: `Bearer ${currentToken()}` } : {};

export class Refusal extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly hint = "",
    readonly faults: Schemas["Fault"][] = [],
    readonly phrase?: object,
  ) {
    super(message);
  }
}

/** Resolves if the person insists, and otherwise rejects with the refusal to show. */
type Ask = (refusal: Refusal, route: string) => Promise<void>;

/** `InsistDialog` registers itself here. It asks for confirmation whenever a route refuses a write as `unsafe`. */
export const insisting: { ask?: Ask } = {};

export type Path<M extends HttpMethod> = PathsWithMethod<paths, M>;
export type Init<M extends HttpMethod, P extends Path<M>> = MaybeOptionalInit<paths[P], M>;
export type InitArgument<I> = RequiredKeysOf<I> extends never ? [init?: I] : [init: I];
type Unwrapped<T> = T extends { data: infer Data; message: string } ? Data : T;
export type Result<M extends HttpMethod, P extends Path<M>> = paths[P][M] extends { responses: object }
  ? Unwrapped<SuccessResponseJSON<paths[P][M]>>
  : never;

type Request = { params?: { query?: object }; body?: object; headers?: object };
type Translatable = { phrases?: Schemas["PlacedPhrase"][] };
type Reply = {
  data?: { data: unknown } & Translatable;
  error?: Partial<Schemas["Refusal"]>;
  response: Response;
};
const send = createClient<paths>().request as (method: string, path: string, init: object) => Promise<Reply>;

/**
 * Calls the API and returns the reply's `data`, or throws a `Refusal`. If the person may override a refusal, they are
 * asked first.
 */
export async function api<M extends HttpMethod, P extends Path<M>>(
  method: M,
  path: P,
  ...[init]: InitArgument<Init<M, P>>
): Promise<Result<M, P>> {
  const given = (init ?? {}) as Request;
  return requestWithNames(method, path, given).catch(async (refusal: Refusal) => {
    if (refusal.code !== "unsafe" || !insisting.ask) throw refusal;
    await insisting.ask(refusal, path);
    const params = { ...given.params, query: { ...given.params?.query, insist: true } };
    const insistence = method === "delete" ? { params } : { body: { ...given.body, insist: true } };
    return requestWithNames(method, path, { ...given, ...insistence });
  }) as Promise<Result<M, P>>;
}

export const withNames = (text: string) => replaceIds(text, (route, params) => request("get", route, { params }));

const requestWithNames = (method: string, path: string, init: Request) =>
  request(method, path, init).catch(async (refusal: Refusal) => {
    refusal.message = await withNames(refusal.message);
    throw refusal;
  });

/** Puts each text that the server itself wrote, such as a warning, into the reader's language. */
function translate(body?: Translatable) {
  type Node = { [key: string]: Node | string };
  for (const { path, phrase } of body?.phrases ?? []) {
    const holder = path.slice(0, -1).reduce((node, key) => node[key] as Node, body as Node);
    const key = String(path.at(-1));
    holder[key] = worded(holder[key] as string, phrase);
  }
}

async function request(method: string, path: string, init: Request) {
  const sentWith = currentToken();
  const wantsPhrases = language.get() !== "en" && { "X-Memory-Talk-Phrases": "1" };
  const headers = { ...init.headers, ...authorization(), ...wantsPhrases };
  const { data, error, response } = await send(method, path, { ...init, headers }).catch(() => {
    throw new Refusal("unreachable", "The server did not answer.");
  });
  translate(data ?? error);
  if (response.ok) return path.startsWith("/api") ? data?.data : data;
  if (response.status === 401 && sentWith) void noticeIfRevoked();
  const {
    error: code = "http",
    message = `${response.status} ${response.statusText}`,
    hint = "",
    phrase,
    faults,
  } = error ?? {};
  throw new Refusal(code, worded(message, phrase), nextStep(hint, phrase), faults, phrase);
}

export const isNotFound = (error: Error | null) => error instanceof Refusal && error.code === "not_found";

/**
 * Asks the server whether the sign-in is still valid. A 401 alone does not tell, since a wrong password causes one too.
 */
export async function noticeIfRevoked() {
  const asked = session.get();
  const status = await api("get", "/api/auth/status").catch(() => null);
  if (asked && status?.authenticated === false && currentToken() === asked.token)
    session.set({ ...asked, token: null });
}
