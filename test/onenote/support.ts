import type { TestApp } from '../support/app.ts';

export const titles = (result) => result.items.map((row) => row.title);

/** What `work` resolves to, and how many OneNote requests it took. */
export async function spending<T>(app: TestApp, work: () => Promise<T>): Promise<[T, number]> {
  app.microsoft.clearRequests();
  const result = await work();
  return [result, app.microsoft.requests.length];
}

/** Every reply of a paged tool, each later one asked for by its cursor alone. */
export async function allReplies(app: TestApp, tool: string, args: Record<string, unknown>) {
  const replies = [await app.call(tool, args)];
  for (let cursor; (cursor = replies.at(-1).nextCursor);) replies.push(await app.call(tool, { cursor }));
  return replies;
}

/** The same behaviour is owed with the mirror filled, still empty, and off. */
export const modes = [
  { name: 'mirrored', env: {}, synced: true },
  { name: 'with an empty mirror', env: {}, synced: false },
  { name: 'live', env: { MIRROR_READ_ENABLED: 'false' }, synced: false },
] as { name: string; env: Record<string, string>; synced: boolean }[];
