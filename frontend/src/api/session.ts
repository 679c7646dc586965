import { stored } from "@/lib/stored";

/** A sign-in that was revoked, or has expired, keeps its user and has no token. */
type Session = { user: string; token: string | null };

/**
 * The token is in the browser's storage. A cookie would also be sent to anything that an agent serves on another port
 * of this host.
 */
export const session = stored<Session | null>("session", null);

export const signIn = ({ user, token }: { user: { name: string }; token: string }) =>
  session.set({ user: user.name, token });

export const currentToken = () => session.get()?.token;
export const useToken = () => session.use()?.token;
export const useMyName = () => session.use()?.user;
