export const nameOf = (path: string) => path.slice(path.lastIndexOf("/") + 1);
export const parentOf = (path: string) => path.slice(0, Math.max(path.lastIndexOf("/"), 0));
export const join = (folder: string, name: string) => (folder ? `${folder}/${name}` : name);

/** Returns a path and its ancestors: `a/b` gives `a` and `a/b`. */
export const prefixes = (path: string): string[] => (path ? [...prefixes(parentOf(path)), path] : []);
